"""Confines a newly forked worker. All that can be is prepared once, in the fork parent."""

import ctypes
import math
import os
import resource
import signal
import sys

from ..settings import Grant, Settings, StartError
from . import landlock, readable, seccomp, supervisor, view
from .seccomp import PR_SET_PDEATHSIG

# The worker's socket to the server: the only descriptor that it keeps.
CHANNEL = 3
# A trial also keeps two files in memory and the null device, from which it renews descriptors 0, 1 and 2.
STANDARD_FILES = (4, 5, 6)
# A trial's usual room for one input or output. Each further byte brings this many of memory.
USUAL_ROOM, MEMORY_PER_BYTE = 16 << 20, 8
TRIAL_STACK_BYTES = 512 << 20
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38
SECCOMP_MODE_FILTER = 2
SIGKILL = int(signal.SIGKILL)
CAPABILITY_VERSION_3 = 0x20080522
# CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH: root may need them to read an interpreter in a user's home.
KEPT_CAPABILITIES = 0b110
CAP_SYS_CHROOT = 1 << 18
# What Node needs for itself, thread stacks included, and the CPU time that its start may take.
NODE_BYTES = 160 << 20
NODE_START_SECONDS = 5
# The kernel ends a notebook, whatever the server does, after the CPU time of this many calls.
NOTEBOOK_CALLS = 2000

libc = ctypes.CDLL(None, use_errno=True)
prctl = libc.prctl
prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)


def choose(settings: Settings) -> str:
    """The strongest confinement that the kernel offers. Call it before any package can start a thread."""
    if not settings.confined:
        return "none"
    if landlock.available():
        return "seccomp+landlock"
    return "seccomp+chroot" if view.own_mounts() else "seccomp"


class Confinement:
    def __init__(self, settings: Settings, name: str) -> None:
        self.settings = settings
        self.parent = os.getpid()
        self.null = os.open(os.devnull, os.O_RDWR)
        self.filters: dict[str, seccomp.Program] = {}
        self.rulesets: dict[str, int] = {}
        self.views: dict[str, view.View] = {}
        self.name = name
        # Where the kernel asks whether a notebook may be copied.
        self.listener: int | None = None
        if settings.confined:
            self.prepare()
        with open("/proc/self/statm") as statm:
            self.base_bytes = int(statm.read().split()[0]) * resource.getpagesize()
        # A limit of one byte also keeps the kernel from piping a core to a crash reporter.
        lower_limit(resource.RLIMIT_CORE, 1)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)

    def prepare(self) -> None:
        rules = {
            "python": list(readable.python_rules(self.settings)),
            "javascript": list(readable.node_rules(self.settings)),
        }
        if self.name == "seccomp+landlock":
            self.rulesets = {language: landlock.create_ruleset(rules[language]) for language in rules}
        if self.name == "seccomp+chroot":
            programs = {"python": sys.executable, "javascript": self.settings.node_command[0]}
            try:
                view.make_room()
                self.views = {name: view.View(name, rules[name], programs[name]) for name in rules}
            except OSError:
                # A container may allow the namespace and refuse the mounts.
                self.name = "seccomp"
        keep_capabilities(KEPT_CAPABILITIES | (CAP_SYS_CHROOT if self.views else 0))
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.settings.notebooks:
            self.listener = supervisor.listen()
        for kind in ("reused", "fresh", "trial", "notebook", "javascript"):
            self.filters[kind] = seccomp.compile_filter(
                kind, files=self.name != "seccomp", supervised=self.listener is not None
            )
        self.try_out()

    def try_out(self) -> None:
        pid = os.fork()
        if pid == 0:
            try:
                self.restrict("fresh")
            except OSError as error:
                os._exit(error.errno or 1)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if status != 0:
            cause = os.strerror(status) if status > 0 else f"signal {-status}"
            raise StartError(
                f"The kernel refuses {self.name} ({cause}), so code cannot be confined. "
                "Use a kernel or container that allows it, or pass --sandbox none to run code unconfined."
            )

    def enter(self, kind: str, channel: int, grant: Grant) -> None:
        prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
        if os.getppid() != self.parent:
            raise ProcessLookupError("the fork parent is gone")
        if kind == "javascript":
            # V8 reserves far more address space than it uses.
            own_bytes = NODE_BYTES + self.settings.node_reserved_bytes
            lower_limit(resource.RLIMIT_DATA, self.settings.memory_bytes + own_bytes)
            lower_limit(resource.RLIMIT_CPU, math.ceil(self.settings.cpu_seconds) + NODE_START_SECONDS)
        else:
            extra = MEMORY_PER_BYTE * max(0, grant.room - USUAL_ROOM)
            lower_limit(resource.RLIMIT_AS, self.base_bytes + self.settings.memory_bytes + extra)
        if kind == "trial":
            lower_limit(resource.RLIMIT_FSIZE, grant.room)
            lower_limit(resource.RLIMIT_STACK, TRIAL_STACK_BYTES)
        if kind == "notebook":
            os.setpgid(0, 0)
            lower_limit(resource.RLIMIT_CPU, math.ceil(NOTEBOOK_CALLS * self.settings.cpu_seconds))
        if kind in ("fresh", "trial"):
            # With no handler the kernel ends the process, also in the middle of a loop in C.
            signal.setitimer(signal.ITIMER_PROF, grant.seconds or self.settings.cpu_seconds)
        self.restrict(kind, channel)

    def restrict(self, kind: str, channel: int = 0) -> None:
        language = "javascript" if kind == "javascript" else "python"
        if self.rulesets:
            landlock.restrict(self.rulesets[language])
        if self.views:
            self.views[language].enter()
            keep_capabilities(0)
        for standard in (0, 1, 2):
            os.dup2(self.null, standard)
        os.dup2(channel, CHANNEL)
        os.closerange(CHANNEL + 1, 1024)
        if kind == "trial":
            # Each takes the lowest free descriptor.
            os.memfd_create("stdin"), os.memfd_create("stdout"), os.dup(2)
        if self.filters:
            address = ctypes.addressof(self.filters[kind])
            landlock.checked(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, address, 0, 0))


def lower_limit(which: int, value: int) -> None:
    hard = resource.getrlimit(which)[1]
    limit = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(which, (limit, limit))


def keep_capabilities(kept: int) -> None:
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()
    if libc.capget(header, held) == 0:
        libc.capset(header, (ctypes.c_uint32 * 6)(held[0] & kept, held[1] & kept))
