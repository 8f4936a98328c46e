"""What compiled code names and does. Bytecode has its scopes resolved, and is quicker to read than a tree."""

import dis
import inspect
import sys
from types import CodeType

from ..settings import StartError

READ, WRITE, ATTRIBUTE, IMPORT, OTHER = range(5)
_ROLES = {
    "LOAD_NAME": READ,
    "LOAD_GLOBAL": READ,
    "STORE_NAME": WRITE,
    "STORE_GLOBAL": WRITE,
    "DELETE_NAME": WRITE,
    "DELETE_GLOBAL": WRITE,
    "LOAD_ATTR": ATTRIBUTE,
    "LOAD_METHOD": ATTRIBUTE,
    "IMPORT_FROM": ATTRIBUTE,
    "IMPORT_NAME": IMPORT,
}
# Some instructions keep flags in the low bits of their name's index.
_SHIFTS = {
    "LOAD_GLOBAL": int(sys.version_info >= (3, 11)),
    "LOAD_ATTR": int(sys.version_info >= (3, 12)),
    "LOAD_SUPER_ATTR": 2,
}
NAMING = {op: (_ROLES.get(dis.opname[op], OTHER), _SHIFTS.get(dis.opname[op], 0)) for op in dis.hasname}


def _opcodes(*names: str) -> frozenset[int]:
    return frozenset(dis.opmap[name] for name in names if name in dis.opmap)


# A class pattern reads attributes without naming them in an instruction.
CLASSES = _opcodes("LOAD_BUILD_CLASS", "MATCH_CLASS")
HANDLERS = _opcodes("PUSH_EXC_INFO", "SETUP_FINALLY", "SETUP_WITH")
ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Facts:
    __slots__ = ("attributes", "imports", "intricate", "other", "read", "written")

    def __init__(self, code: CodeType) -> None:
        # Global and builtin names that are read, and that are bound.
        self.read: set[str] = set()
        self.written: set[str] = set()
        # Attributes that are read or imported from a module.
        self.attributes: set[str] = set()
        self.imports: set[str] = set()
        # Names in any other use, chiefly attributes that are set or deleted.
        self.other: set[str] = set()
        # Has classes, `import *`, coroutines, or generators that run code when they are collected.
        self.intricate = False
        self.add(code)

    def add(self, code: CodeType) -> None:
        raw, names = code.co_code, code.co_names
        operations = raw[::2]
        by_role = (self.read, self.written, self.attributes, self.imports, self.other)
        for at, operation in enumerate(operations):
            if operation in NAMING:
                role, shift = NAMING[operation]
                index, width = raw[2 * at + 1], 1
                while at >= width and operations[at - width] == dis.EXTENDED_ARG:
                    index |= raw[2 * (at - width) + 1] << 8 * width
                    width += 1
                by_role[role].add(names[index >> shift])
        finalizes = code.co_flags & inspect.CO_GENERATOR and not HANDLERS.isdisjoint(operations)
        if finalizes or code.co_flags & ASYNC or not CLASSES.isdisjoint(operations):
            self.intricate = True
        for constant in code.co_consts:
            if type(constant) is CodeType:
                self.add(constant)
            elif self.imports and constant == ("*",):
                self.intricate = True


def check_reader() -> None:
    """Stops the start on a Python whose bytecode this file misreads."""
    source = "def f(x):\n    from a import b\n    import c\n    x.d = e(x.g, x.h(), i)"
    try:
        facts = Facts(compile(source, "<probe>", "exec"))
        found = [facts.read, facts.written, facts.attributes, facts.imports, facts.other]
    except IndexError:
        found = []
    if found != [{"e", "i"}, {"f"}, {"b", "g", "h"}, {"a", "c"}, {"d"}]:
        raise StartError("This release cannot read this Python's bytecode. Name an older one with --python.")
