"""Refuses a task's program that imports what is not allowed or reaches the clock, randomness, `id` or `hash`.

The compiled code is read first, which covers branches that do not run. Traps then catch what is reached by a
computed name or through a library. A trap is remembered, so catching its exception does not help.
"""

import _random
import builtins
import operator
import random
import sys
from collections.abc import Callable, Collection, Sequence
from types import CodeType, FrameType
from typing import Any, NoReturn

from ..analysis.facts import Facts
from ..failure import Failure
from . import clock_and_random

IMPURE_MODULES = {
    "time": "the clock",
    "timeit": "the clock",
    "random": "randomness",
    "secrets": "randomness",
    "uuid": "randomness",
    "numpy.random": "randomness",
}
IMPURE_ATTRIBUTES = {"__hash__": "hash", "buffer_info": "an object's address"}
IDENTITIES = ("id", "hash")

trapped: Failure | None = None


def impure(what: str) -> Failure:
    return Failure("impure", f"The program reaches {what}, so its output does not follow from its input.")


def spring(failure: Failure) -> NoReturn:
    global trapped
    trapped = trapped or failure
    raise failure


def trap(what: str) -> Callable[..., NoReturn]:
    return lambda *arguments, **keywords: spring(impure(what))


def judge_import(name: str, allowed: Collection[str]) -> Failure | None:
    if name in IMPURE_MODULES:
        return impure(f"{IMPURE_MODULES[name]} (import {name})")
    if name in allowed or name.partition(".")[0] in allowed:
        return None
    listed = ", ".join(sorted(module for module in allowed if not module.startswith("_")))
    return Failure("forbidden_import", f"The module {name[:100]} may not be imported. Allowed: {listed}.")


def judge(facts: Facts, allowed: Collection[str], defined: Collection[str] = ()) -> Failure | None:
    for name in sorted(facts.imports):
        if failure := judge_import(name, allowed):
            return failure
    for name in IDENTITIES:
        if name in facts.read and name not in facts.written and name not in defined:
            return impure(name)
    return judge_attributes(facts)


def judge_attributes(facts: Facts) -> Failure | None:
    return next((impure(what) for name, what in IMPURE_ATTRIBUTES.items() if name in facts.attributes), None)


def builtins_for(allowed: Collection[str]) -> dict[str, Any]:
    """What a pure program has in place of the real builtins of the same names."""
    real_import = builtins.__import__

    def checked_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> object:
        if fromlist == []:
            # This is how C code imports, as `strptime` does. It takes the module from sys.modules.
            real_import(name)
            return None
        if failure := judge_import(name, allowed):
            spring(failure)
        return real_import(name, globals, locals, fromlist, level)

    return {"__import__": checked_import, **{name: trap(name) for name in IDENTITIES}}


def set_traps(program_builtins: dict[str, Any]) -> None:
    """Changes the process for good, so it is for forks only. Shareable code cannot reach any of this."""
    clock_and_random.on_reach = refuse_unless_importing
    for name in IDENTITIES:
        setattr(builtins, name, for_libraries_only(name, getattr(builtins, name)))
    for name in ("random", "getrandbits"):
        setattr(random, name, trap("randomness"))
        setattr(_random.Random, name, trap("randomness"))
    if numpy_random := sys.modules.get("numpy.random"):
        vars(numpy_random).update(dict.fromkeys(numpy_random.__all__, trap("randomness")))
    program_builtins["getattr"] = without_hash(getattr)
    for name in ("attrgetter", "methodcaller"):
        setattr(operator, name, without_hash(getattr(operator, name)))
    sys.addaudithook(judge_evaluated)


def refuse_unless_importing(what: str) -> None:
    """A module may read the clock while it loads, as `logging` does."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "_call_with_frames_removed" and is_library(frame):
            return
        frame = frame.f_back
    spring(impure(what))


def is_library(frame: FrameType) -> bool:
    """Evaluated text is the program's, but for the `__hash__` that `dataclasses` writes."""
    code = frame.f_code
    evaluated = code.co_filename == "<string>" and code.co_name != "__hash__"
    return frame.f_builtins is vars(builtins) and not evaluated


def for_libraries_only(name: str, real: Callable[[object], int]) -> Callable[[object], int]:
    """`deepcopy` needs `id` and `Fraction` needs `hash`; neither lets the number out."""

    def guarded(value: object) -> int:
        caller = sys._getframe(1)
        if not (is_library(caller) and name in caller.f_code.co_names + caller.f_code.co_varnames):
            spring(impure(name))
        return real(value)

    return guarded


def without_hash(real: Callable[..., object]) -> Callable[..., object]:
    def guarded(*arguments: object, **keywords: object) -> object:
        if any(isinstance(name, str) and "__hash__" in name for name in arguments):
            spring(impure("hash"))
        return real(*arguments, **keywords)

    return guarded


def judge_evaluated(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "exec" or not isinstance(arguments[0], CodeType) or is_library(sys._getframe(1)):
        return
    if failure := judge_attributes(Facts(arguments[0])):
        spring(failure)
