"""Keeps an argument list that a policy wrote from changing or inspecting the function and the worker."""

import ast
import builtins
import copy
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import plain
from ..failure import Failure
from . import sharing
from .facts import Facts

Namespace = dict[str, Any]

# Ways to build values of modules that a program may have imported.
CONSTRUCTORS = sharing.words("""
    Decimal arange array date datetime eye float64 int64 linspace ones reshape time timedelta zeros
""")
# What leads from a value to code, frames or modules, even when the program itself uses it.
INTROSPECTIVE_PREFIXES = ("_", "gi_", "cr_", "ag_", "f_", "tb_", "co_")
INTROSPECTIVE = sharing.words("""
    Formatter attrgetter ctypes get_type_hints make_dataclass methodcaller modules mro new_class setattr sys
    update_wrapper wraps
""")
BUILTINS = {name: getattr(builtins, name) for name in sharing.BUILTINS}


def refuse(what: str) -> Failure:
    return Failure("forbidden_input", f"The input may not {what}. Write the arguments as plain values.")


def check(source: str, facts: Facts, program: Facts, entry: str) -> None:
    """Judges the input before anything runs."""
    if facts.other or facts.intricate:
        raise refuse("set attributes or define coroutines")
    if entry in facts.read:
        raise refuse(f"use {entry} itself")
    for name in sorted(facts.read | facts.written):
        is_builtin = hasattr(builtins, name) and name not in program.written
        if name.startswith("__") or name in INTROSPECTIVE or (is_builtin and name not in BUILTINS):
            raise refuse(f"use {name}")
    for name in sorted(facts.attributes - sharing.ATTRIBUTES - CONSTRUCTORS):
        known = name in program.attributes or name in program.written or name in program.other
        if not known or name in INTROSPECTIVE or name.startswith(INTROSPECTIVE_PREFIXES):
            raise refuse(f"use the attribute {name}")
    if not sharing.FORMATTERS.isdisjoint(facts.attributes) and not formats_plainly(source):
        raise refuse("format with a template that is computed or that reads attributes")


def formats_plainly(source: str) -> bool:
    return all(
        isinstance(node.value, ast.Constant) and sharing.has_plain_fields(node.value.value)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr in sharing.FORMATTERS
    )


class Scope:
    """The globals that a guarded input sees: the program's own, with copies in place of its data."""

    def __init__(self, facts: Facts, program: Namespace, function: Callable[..., object]) -> None:
        self.program = program
        self.names: Namespace = {"__builtins__": BUILTINS}
        self.copies: list[tuple[object, object]] = []
        for name in sorted(facts.read & program.keys()):
            self.names[name] = self.lend(name, program[name], function)
        # A helper function or a class can change the program's data for the input.
        self.before = self.fingerprint() if len(self.names) > 1 else None

    def lend(self, name: str, value: object, function: Callable[..., object]) -> object:
        own_name = getattr(value, "__name__", "") if callable(value) else ""
        is_other_builtin = getattr(builtins, own_name, self) is value and own_name not in BUILTINS
        if value is function or own_name in INTROSPECTIVE or is_other_builtin:
            raise refuse(f"use {name}")
        if callable(value) or isinstance(value, ModuleType):
            return value
        try:
            lent = copy.deepcopy(value)
        except TypeError:
            raise refuse(f"use {name}") from None
        self.copies.append((lent, value))
        return lent

    def fingerprint(self) -> list[object]:
        values = [value for name, value in self.program.items() if not name.startswith("__")]
        owners = [value for value in values if plain.is_program_class(value) or hasattr(value, "__code__")]
        values += [member for owner in owners for member in vars(owner).values()]
        values += [getattr(owner, "__defaults__", None) for owner in owners]
        return [plain.try_literal(getattr(value, "__dict__", None) or value) for value in values]

    def check_unchanged(self) -> None:
        if self.before is not None and self.before != self.fingerprint():
            raise refuse("change the program's globals")

    def restore(self, argument: object) -> object:
        """A global that is passed whole and unchanged is passed itself, as it would be in Python."""
        for lent, value in self.copies:
            if argument is lent and (plain.try_literal(lent) or "?") == plain.try_literal(value):
                return value
        return argument
