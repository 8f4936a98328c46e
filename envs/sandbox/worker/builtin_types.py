"""Replaces a method of a built-in type, which Python code cannot otherwise do."""

import ctypes

from .settings import StartError

IMMUTABLE = 1 << 8
# Where `tp_flags` stands in CPython's type object, in pointers.
FLAGS_FIELD = 21


def replace_method(owner: type, name: str, method: object) -> None:
    flags = ctypes.c_ulong.from_address(id(owner) + FLAGS_FIELD * ctypes.sizeof(ctypes.c_void_p))
    if flags.value != owner.__flags__:
        raise StartError("This is not a standard build of CPython. Name one with --python.")
    immutable = flags.value & IMMUTABLE
    flags.value &= ~IMMUTABLE
    try:
        setattr(owner, name, method)
    finally:
        flags.value |= immutable
