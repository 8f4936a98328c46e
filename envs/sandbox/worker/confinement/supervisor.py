"""Has the kernel ask the fork parent about the two system calls by which a notebook is copied."""

import ctypes
import errno
import fcntl
import os

from ..settings import StartError
from . import seccomp

SET_MODE_FILTER, NEW_LISTENER = 1, 8
NOTIFY = 0x7FC00000
RECEIVE, SEND, ADD_FD = 0xC0502100, 0xC0182101, 0x40182103
ADD_FD_BYTES = 24

# The numbers of the calls on this architecture.
numbers: dict[str, int] = {}


def listen() -> int | None:
    """Gives the descriptor on which the calls of all later children come, or None before Linux 5.9."""
    rules = seccomp.Filter(default=seccomp.ALLOW)
    numbers.update({name: rules.number_of(name) for name in ("seccomp", "clone", "accept")})
    try:
        rules.add_cloning(NOTIFY)
    except StartError:
        return None
    program = rules.export()
    listener: int = ctypes.CDLL(None).syscall(
        numbers["seccomp"], SET_MODE_FILTER, NEW_LISTENER, ctypes.byref(program)
    )
    if listener < 0:
        return None
    try:
        fcntl.ioctl(listener, ADD_FD, bytes(ADD_FD_BYTES))
    except OSError as error:
        # A kernel that knows the request looks for the call that it names.
        if error.errno == errno.ENOENT:
            return listener
    os.close(listener)
    return None
