"""Replaces a method of a built-in type, which Python code cannot otherwise do."""

import ctypes
import gc

from ..settings import StartError

IMMUTABLE = 1 << 8
# Where `tp_flags` stands in CPython's type object, in pointers.
FLAGS_FIELD = 21

# The interpreter's caches may point at a replaced method without owning it.
replaced: list[object] = []


def replace_method(owner: type, name: str, method: object) -> None:
    flags = ctypes.c_ulong.from_address(id(owner) + FLAGS_FIELD * ctypes.sizeof(ctypes.c_void_p))
    if flags.value != owner.__flags__:
        raise StartError("This is not a standard build of CPython. Name one with --python.")
    immutable = flags.value & IMMUTABLE
    flags.value &= ~IMMUTABLE
    # From 3.12 on, `setattr` misses a built-in type's real dictionary, but it still updates the slots.
    members = gc.get_referents(vars(owner))[0]
    replaced.append(members.get(name))
    members[name] = method
    try:
        setattr(owner, name, method)
    finally:
        flags.value |= immutable
