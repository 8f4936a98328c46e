"""Runs the library's scorers on a model's text without running that text."""

from __future__ import annotations

import ast
import contextlib
import io
import re
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any
from unittest.mock import patch

import sympy  # type: ignore[import-not-found,import-untyped,unused-ignore]

from zerogym.reasoning_gym.expressions import parse_expr

CPU_SECONDS = 10
#: Several scorers pay a near miss almost in full, and from 0.9 an episode counts as solved.
BEST_MISS = 0.89
#: Their scorers hand the answer to `eval`, to read a list.
EVALUATE_LISTS = {"binary_matrix", "n_queens", "spiral_matrix", "string_insertion"}


def _makes_24(answer: str, entry: Mapping[str, Any]) -> bool:
    used = sorted(int(number) for number in re.findall(r"\d+", answer))
    return used == sorted(entry["metadata"]["numbers"]) and bool(parse_expr(answer) == 24)


#: These scorers pay some wrong answers in full, so a full score must pass one more test.
CONFIRMATIONS: dict[str, Callable[[str, Mapping[str, Any]], bool]] = {
    "coin_flip": lambda answer, entry: (
        abs(Fraction(answer.replace(",", "")) - Fraction(entry["answer"])) <= 1e-4
    ),
    "complex_arithmetic": lambda answer, _: "nan" not in answer.lower(),
    "game_of_life_halting": lambda answer, entry: answer.lower() == entry["answer"].lower(),
    "puzzle24": _makes_24,
}


class _OutOfTime(BaseException):
    """The scorers catch `Exception`."""


def score(name: str, dataset: Any, answer: str, entry: Mapping[str, Any]) -> float:
    """An answer on which the scorer fails or never ends is the policy's own, so it scores 0."""
    module = sys.modules[type(dataset).__module__]
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(patch.object(sympy, "parse_expr", parse_expr))
        if name in ("countdown", "puzzle24"):
            stack.enter_context(patch.object(module, "parse_expr", parse_expr))
        if name in EVALUATE_LISTS:
            stack.enter_context(patch.object(module, "eval", ast.literal_eval, create=True))
        try:
            with _time_limit():
                given = float(dataset.score_answer(answer, entry))
                if given >= 1 and name in CONFIRMATIONS and not CONFIRMATIONS[name](answer, entry):
                    return 0
        except (Exception, _OutOfTime):
            return 0
    if given >= 1:
        return 1
    return min(given, BEST_MISS) if given > 0 else 0


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*_: Any) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    # It fires again, in case a bare `except` swallows it.
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
