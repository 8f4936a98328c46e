"""Runs a task's assertions. The function under test is a proxy: its calls go to the player as plain data."""

import builtins
import dis
import sys
from types import FrameType
from typing import Any

from ..channel import receive, send
from ..determinism import clock_and_random
from ..failure import Failure
from . import values
from .scope import Scope, compile_starter, compile_task_code

CACHE, POP_TOP = dis.opmap.get("CACHE"), dis.opmap["POP_TOP"]
# What a program may raise into the tests. The two that are left out would end a loop of theirs in silence.
ERRORS = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and not name.startswith("Stop")
}


class Judge:
    def __init__(self, code: str, entry: str, starter: str = "") -> None:
        self.tests = compile_task_code(code)
        self.entry = entry
        self.starter = compile_starter(starter)
        self.scope = Scope([*self.starter, self.tests])
        self.shared = False
        # Kept apart from the exception, which the tests could catch.
        self.failure: Failure | None = None

    def start(self) -> tuple[str, str]:
        if not self.shared:
            clock_and_random.begin(0)
        names = self.scope.new_globals("starter", self.shared)
        for source in self.starter:
            exec(source.code, names)

        def candidate(*arguments: object, **keywords: object) -> object:
            return self.call(arguments, keywords, is_discarded(sys._getframe(1)))

        names.update({"candidate": candidate, self.entry: candidate, "__name__": "__main__"})
        facts = self.tests.facts
        if "Solution" in facts.read:
            names["Solution"] = type("Solution", (), {self.entry: staticmethod(candidate)})
        exec(self.tests.code, names)
        if "check" in facts.written and "check" not in facts.read:
            names["check"](candidate)
        if self.failure:
            raise self.failure
        return "done", ""

    def call(self, arguments: tuple[object, ...], keywords: dict[str, object], for_effect: bool) -> object:
        try:
            if self.failure:
                raise self.failure
            send("call", values.write((arguments, keywords, for_effect), sys.maxsize, values.ArgumentWriter))
            [(_, kind, text)] = receive()
            result = values.read(text)
            if kind == "raised":
                error = error_of(*result)
            elif for_effect:
                for argument, changed in zip((*arguments, *keywords.values()), result, strict=True):
                    overwrite(argument, changed)
                return None
            else:
                return result
        except Failure as failure:
            self.failure = Failure("not_plain", failure.message.replace("The result", "An argument"))
            raise self.failure from None
        except Exception:
            self.failure = Failure("not_plain", "The result cannot be read.")
            raise self.failure from None
        raise error


def error_of(name: str, message: str) -> Exception:
    """Made without its constructor, since some take other arguments than a message."""
    kind = ERRORS.get(name, RuntimeError)
    error = kind.__new__(kind)
    error.args = (message,)
    return error


def is_discarded(caller: FrameType) -> bool:
    """Whether the call is a statement of its own. Only then do changes to its arguments reach the tests.

    Else `assert f(x) == sorted(x)` would pay a function that empties `x`.
    """
    code, at = caller.f_code.co_code, caller.f_lasti + 2
    while code[at] == CACHE:
        at += 2
    return code[at] == POP_TOP


def overwrite(argument: Any, changed: Any) -> None:
    if isinstance(argument, list):
        argument[:] = changed
    elif isinstance(argument, dict | set):
        argument.clear()
        argument.update(changed)
