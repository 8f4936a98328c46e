"""Runs a task's assertions. The function under test is a proxy: its calls go to the player as plain data."""

import builtins
import dis
import re
import sys
from collections import deque
from types import FrameType
from typing import Any

from ..channel import receive, send
from ..determinism import clock_and_random
from ..failure import Failure, exception_failure
from . import values
from .collection import run_uncalled
from .library_values import RESULT_NAMES, ArgumentWriter, read_shared
from .scope import Scope, compile_starter, missing_imports
from .suite import GUARD, suite_of

CACHE, POP_TOP = dis.opmap.get("CACHE"), dis.opmap["POP_TOP"]
MUTABLE = (list, dict, set, deque, bytearray)
SPEAKS_OF_NAN = re.compile(r"(?:\b|is|_)nan\b", re.IGNORECASE)
# What a program may raise into the tests. The two that are left out would end a loop of theirs in silence.
ERRORS = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and not name.startswith("Stop")
}


class Judge:
    def __init__(self, code: str, entry: str, starter: str = "") -> None:
        self.suite = suite_of(code, entry)
        self.entry = entry
        self.starter = compile_starter(starter)
        self.starter += missing_imports([*self.starter, self.suite.source], entry)
        self.scope = Scope([*self.starter, self.suite.source])
        self.shared = False
        # Kept apart from the exception, which the tests could catch.
        self.failure: Failure | None = None
        self.result_names = dict(RESULT_NAMES)
        # NaN is no further than any tolerance from any number, so only tests that speak of it are given one.
        if not SPEAKS_OF_NAN.search(code):
            del self.result_names["nan"]

    def start(self) -> tuple[str, str]:
        if not self.shared:
            clock_and_random.begin(0)
        names = self.scope.new_globals("starter", self.shared)
        for source in self.starter:
            exec(source.code, names)

        def candidate(*arguments: object, **keywords: object) -> object:
            return self.call(arguments, keywords, sys._getframe(1))

        names.update({"candidate": candidate, self.entry: candidate, "__name__": "__main__", GUARD: self})
        facts = self.suite.source.facts
        if "Solution" in facts.read:
            names["Solution"] = type("Solution", (), {self.entry: staticmethod(candidate)})
        # Met only after a call, such a name would fail every program.
        unknown = facts.read - facts.written - names.keys() - vars(builtins).keys() - {"__annotations__"}
        if unknown and "import *" not in self.suite.source.text:
            raise NameError(f"name {min(unknown)!r} is not defined")
        exec(self.suite.source.code, names)
        run_uncalled(names, facts.written - facts.read, candidate)
        if self.failure:
            raise self.failure
        return "done", ""

    def __enter__(self) -> None:
        """The judge is the guard around the tests' assertions."""

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        """An exception out of an assertion is a failure even when caught, unless the tests name it."""
        named = (self.suite.source.facts.read & ERRORS.keys()) - {"Exception", "AssertionError"}
        if isinstance(error, Exception) and not isinstance(error, tuple(ERRORS[name] for name in named)):
            self.failure = self.failure or exception_failure(error)

    def call(self, arguments: tuple[object, ...], keywords: dict[str, object], caller: FrameType) -> object:
        if self.failure:
            raise self.failure
        given = (*arguments, *keywords.values())
        discarded = is_discarded(caller)
        inspected = given if discarded else self.inspected_after(caller)
        watched = [
            place
            for place, argument in enumerate(given)
            if isinstance(argument, MUTABLE) and any(argument is other for other in inspected)
        ]
        try:
            send("call", values.write((arguments, keywords, discarded, watched), sys.maxsize, ArgumentWriter))
            [(_, kind, text)] = receive()
            reply = read_shared(text, self.result_names)
            if kind != "raised":
                result, changes = reply
                for place, changed in zip(watched, changes, strict=True):
                    overwrite(given[place], changed)
                return result
            error = error_of(*reply)
        except Failure as failure:
            self.failure = Failure("not_plain", failure.message.replace("The result", "An argument"))
            raise self.failure from None
        except Exception:
            self.failure = Failure("not_plain", "The result cannot be read.")
            raise self.failure from None
        raise error

    def inspected_after(self, caller: FrameType) -> list[object]:
        """The data whose changes the tests look for. They keep the rest as it was.

        Else `assert f(x) == sorted(x)` would pay a function that empties `x`.
        """
        return [
            caller.f_locals.get(name, caller.f_globals.get(name))
            for name, line in self.suite.inspected.items()
            if line >= caller.f_lineno
        ]


def error_of(name: str, message: str) -> Exception:
    """Made without its constructor, since some take other arguments than a message."""
    kind = ERRORS.get(name, RuntimeError)
    error = kind.__new__(kind)
    error.args = (message,)
    return error


def is_discarded(caller: FrameType) -> bool:
    """Whether the call is a statement of its own, and so is made for what it does to its arguments."""
    code, at = caller.f_code.co_code, caller.f_lasti + 2
    while code[at] == CACHE:
        at += 2
    return code[at] == POP_TOP


def overwrite(argument: Any, changed: Any) -> None:
    argument.clear()
    (argument.update if isinstance(argument, dict | set) else argument.extend)(changed)
