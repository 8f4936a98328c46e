"""Landlock rule sets: read-only access to the listed paths, and none to any other file."""

import ctypes
import os
import struct
from collections.abc import Iterable

# These calls have the same numbers on every architecture that Node runs on.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, READ_FILE, READ_DIR = 1, 4, 8
# Every right of the first version. Later ones govern calls that seccomp refuses.
HANDLED = (1 << 13) - 1
PATH_BENEATH = 1

syscall = ctypes.CDLL(None, use_errno=True).syscall


def available() -> bool:
    return bool(syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1) >= 1)


def create_ruleset(rules: Iterable[tuple[str, int]]) -> int:
    """Takes paths with their rights, which reach everything beneath a folder. Gives a descriptor."""
    ruleset = checked(syscall(CREATE_RULESET, struct.pack("Q", HANDLED), ctypes.c_size_t(8), 0))
    for path, rights in rules:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue
        granted = rights if os.path.isdir(path) else rights & ~READ_DIR
        if granted:
            checked(syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", granted, target), 0))
        os.close(target)
    return ruleset


def restrict(ruleset: int) -> None:
    checked(syscall(RESTRICT_SELF, ruleset, 0))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
