"""Runs a command as on a kernel that lacks some features: `without.py landlock,namespaces COMMAND...`."""

import ctypes
import errno
import os
import sys

ALLOW, ERRNO = 0x7FFF0000, 0x50000

library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
calls = {
    "landlock": 444,
    "namespaces": library.seccomp_syscall_resolve_name(b"unshare"),
    "seccomp": library.seccomp_syscall_resolve_name(b"prctl"),
}
rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
for feature in sys.argv[1].split(","):
    assert library.seccomp_rule_add(rules, ERRNO | errno.ENOSYS, calls[feature], 0) == 0
assert library.seccomp_load(rules) == 0
os.execvp(sys.argv[2], sys.argv[2:])
