"""Copies a notebook's process, which cannot start another by itself.

The kernel hands two of its system calls to the fork parent. That lets one `clone` through each time the
server asks, and answers the `accept` of each of the two processes with a new socket, so that neither can hear
the other. A notebook leads a process group, so a copy that never asks for its socket ends with its original.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..confinement import seccomp
from ..confinement.confine import CHANNEL, SIGKILL, prctl
from ..confinement.supervisor import ADD_FD, RECEIVE, SEND, numbers

NOTIFICATION_BYTES = 80
CONTINUE = SET_FD = 1

syscall = ctypes.PyDLL(None).syscall


def clone_self() -> None:
    """Runs in a notebook, and returns in it and in its copy."""
    none = ctypes.c_ulong(0)
    if syscall(numbers["clone"], ctypes.c_ulong(seccomp.CLONE_SIBLING), none, none, none, none) == 0:
        prctl(seccomp.PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    syscall(numbers["accept"], CHANNEL, none, none)


class Server(Protocol):
    def connect(self, ticket: str, hand_over: Callable[[int], int]) -> None: ...

    def refuse(self, ticket: str, reason: str) -> None: ...


@dataclass
class Permit:
    # By whether it is for the original. A ticket goes once its socket has been handed over.
    tickets: dict[bool, str]
    used: bool = False


class Cloning:
    """Runs in the fork parent."""

    def __init__(self, listener: int, server: Server) -> None:
        self.listener = listener
        self.server = server
        self.permits: dict[int, Permit] = {}
        self.aborted: set[int] = set()

    def permit(self, pid: int, own_ticket: str, copy_ticket: str) -> None:
        self.permits[pid] = Permit({True: own_ticket, False: copy_ticket})
        os.kill(pid, signal.SIGCONT)

    def abort(self, pid: int) -> None:
        permit = self.permits.pop(pid, None)
        if permit:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
                self.aborted.add(pid)
            for ticket in permit.tickets.values():
                self.server.refuse(ticket, "the notebook did not copy itself")

    def reaped(self, pid: int) -> None:
        """Reaps the copy that the server never heard of."""
        if pid in self.aborted:
            self.aborted.remove(pid)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(-pid, 0)

    def answer(self) -> None:
        # A process may be killed or stopped while its call waits.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            notification = fcntl.ioctl(self.listener, RECEIVE, bytes(NOTIFICATION_BYTES))
            key, pid, _, number = struct.unpack_from("=QIIi", notification)
            original = os.getpgid(pid)
            permit = self.permits.get(original)
            if permit and number == numbers["clone"] and not permit.used:
                permit.used = True
                self.reply(key, flags=CONTINUE)
            elif (
                permit and number == numbers["accept"] and permit.used and (pid == original) in permit.tickets
            ):
                self.reconnect(key, pid, original, permit)
            else:
                self.reply(key, error=errno.EPERM)

    def reconnect(self, key: int, pid: int, original: int, permit: Permit) -> None:
        def hand_over(channel: int) -> int:
            fcntl.ioctl(self.listener, ADD_FD, struct.pack("=QIIII", key, SET_FD, channel, CHANNEL, 0))
            self.reply(key)
            os.setpgid(pid, pid)
            del permit.tickets[pid == original]
            return pid

        self.server.connect(permit.tickets[pid == original], hand_over)
        if not permit.tickets:
            del self.permits[original]

    def reply(self, key: int, error: int = 0, flags: int = 0) -> None:
        fcntl.ioctl(self.listener, SEND, struct.pack("=QqiI", key, 0, -error, flags))
