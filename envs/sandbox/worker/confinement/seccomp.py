"""System-call allow-lists, compiled once by libseccomp. Any call that is not listed fails with EPERM."""

import ctypes
import errno
import fcntl
import mmap
import os
import signal

from ..settings import StartError

ALLOW = 0x7FFF0000
ERRNO = 0x00050000
MASKED_EQUAL = 7
# The kernel runs a new filter once for every call number, so a tree also loads faster than a list.
OPTIMIZE, AS_TREE = 8, 2
ALL_BITS = 2**64 - 1
CLONE_THREAD = 0x10000
# A new process that has the same parent as the caller.
CLONE_SIBLING = 0x8000 | signal.SIGCHLD
PR_SET_PDEATHSIG, PR_SET_NAME = 1, 15

COMMON = """
    read readv pread64 write writev lseek close fstat brk munmap mremap mprotect madvise futex
    clock_gettime clock_getres gettimeofday time getrandom getpid gettid getuid geteuid getgid getegid getcwd
    sched_yield sched_getaffinity rt_sigreturn restart_syscall exit exit_group
"""
# From glibc 2.33 `fstat` is `newfstatat`. Some builds of Python load a codec with the old `stat`.
METADATA = "stat lstat newfstatat"
NODE = """
    execve arch_prctl set_tid_address set_robust_list rseq rt_sigaction rt_sigprocmask sigaltstack access
    faccessat statx readlink readlinkat poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    pipe2 nanosleep clock_nanosleep capget uname pkey_alloc pkey_free pkey_mprotect
"""
# Without F_SETOWN and its kin, which send signals.
FCNTL_COMMANDS = [fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL]
# Older kernels' Landlock does not see O_TRUNC, and none sees O_PATH.
WRITE_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_APPEND | os.O_PATH


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Filter:
    def __init__(self, default: int = ERRNO | errno.EPERM) -> None:
        try:
            self.library = ctypes.CDLL("libseccomp.so.2")
        except OSError as error:
            raise StartError(
                "libseccomp is not installed, so code cannot be confined. Install it (apt install "
                "libseccomp2, dnf install libseccomp), or pass --sandbox none to run code unconfined."
            ) from error
        self.library.seccomp_init.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(self.library.seccomp_init(default))
        self.library.seccomp_attr_set(self.context, OPTIMIZE, AS_TREE)

    def number_of(self, name: str) -> int:
        return int(self.library.seccomp_syscall_resolve_name(name.encode()))

    def add_cloning(self, action: int) -> None:
        """The calls by which a notebook is copied."""
        self.add("clone", action, where=((0, ALL_BITS, CLONE_SIBLING),))
        self.add("accept", action)

    def add(self, names: str, action: int = ALLOW, where: tuple[tuple[int, int, int], ...] = ()) -> None:
        """`where` holds (argument, mask, value): the rule applies when each masked argument has its value."""
        tests = (Comparison * len(where))(*(Comparison(at, MASKED_EQUAL, *test) for at, *test in where))
        for name in names.split():
            number = self.number_of(name)
            # A negative number is a call that this architecture or this libseccomp does not have.
            if number >= 0 and self.library.seccomp_rule_add_array(
                self.context, action, number, len(where), tests
            ):
                raise StartError(f"libseccomp refused the rule for {name}. Upgrade it to 2.4 or later.")

    def export(self) -> Program:
        reader, writer = os.pipe()
        self.library.seccomp_export_bpf(self.context, writer)
        self.library.seccomp_release(self.context)
        os.close(writer)
        with open(reader, "rb") as stream:
            instructions = stream.read()
        return Program(len(instructions) // 8, instructions)


def compile_filter(kind: str, *, files: bool, supervised: bool = False) -> Program:
    """`supervised` says that the fork parent is asked about each call that copies a notebook."""
    rules = Filter()
    rules.add(COMMON)
    rules.add(METADATA)
    rules.add("ioctl", ERRNO | errno.ENOTTY)
    for command in FCNTL_COMMANDS:
        rules.add("fcntl", where=((1, ALL_BITS, command),))
    if files:
        rules.add("getdents64")
        rules.add("open", where=((1, WRITE_FLAGS, 0),))
        rules.add("openat", where=((2, WRITE_FLAGS, 0),))
    if kind in ("reused", "notebook"):
        rules.add("setitimer")
    if kind == "notebook":
        # Memory that is both would stay shared between a notebook and its copies.
        for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
            rules.add("mmap", where=((3, flag, 0),))
        if supervised:
            rules.add_cloning(ALLOW)
            rules.add("prctl", where=((0, ALL_BITS, PR_SET_PDEATHSIG), (1, ALL_BITS, signal.SIGKILL)))
    else:
        rules.add("mmap")
    if kind == "trial":
        # Its only writable files are the two in memory that stand for its standard input and output.
        rules.add("ftruncate")
        for standard in (0, 1, 2):
            for name in ("dup2", "dup3"):
                rules.add(name, where=((1, ALL_BITS, standard),))
    if kind == "javascript":
        rules.add(NODE)
        rules.add("clone", where=((0, CLONE_THREAD, CLONE_THREAD),))
        # The flags of clone3 are out of a filter's sight; this answer makes libc fall back on clone.
        rules.add("clone3", ERRNO | errno.ENOSYS)
        rules.add("prlimit64", where=((0, ALL_BITS, 0), (2, ALL_BITS, 0)))
        rules.add("prctl", where=((0, ALL_BITS, PR_SET_NAME),))
    else:
        # It succeeds and blocks nothing. Refused, it makes systemd's part of `getpwuid` abort the process.
        rules.add("rt_sigprocmask", ERRNO)
    return rules.export()
