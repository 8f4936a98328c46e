"""Compares a result with an expected output."""

import json
import math
import re
from typing import Any

from ..failure import Failure
from . import values

DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
WHOLE = re.compile(r"[+-]?\d+", re.ASCII)
LITERAL_NAMES = {"set": set, "frozenset": frozenset, "float": float, "inf": math.inf, "infj": complex("infj")}


class Comparison:
    def __init__(
        self, form: str, relative: float, absolute: float, wrapped: bool = False, caseless: bool = False
    ) -> None:
        self.form = form
        self.relative = relative
        self.absolute = absolute
        self.wrapped = wrapped
        self.caseless = caseless

    def agrees(self, result: str, expected_text: str) -> bool:
        if self.form == "text":
            return self.same_lines(result, expected_text)
        expected = self.read_expected(expected_text)
        value = values.read(result)
        if self.form == "json":
            value = as_json(value)
        return self.same(value, expected) or (self.wrapped and self.same([value], expected))

    def read_expected(self, text: str) -> object:
        """The text is the task's, so the rarer spellings of a literal can be left to Python."""
        try:
            if self.form == "json":
                return json.loads(text)
            try:
                return values.read(text)
            except ValueError:
                return eval(f"({text}\n)", {"__builtins__": {}, "math": math, **LITERAL_NAMES})
        except Exception:
            raise Failure("syntax", "The expected output cannot be read.") from None

    def same(self, value: Any, expected: Any) -> bool:
        # JSON as Python writes it can expect NaN.
        if value == expected or (value != value and expected != expected):
            return True
        kind = type(expected)
        if kind in (list, tuple):
            return (
                type(value) is kind and len(value) == len(expected) and all(map(self.same, value, expected))
            )
        if kind is dict:
            alike = type(value) is dict and value.keys() == expected.keys()
            return alike and all(self.same(value[key], expected[key]) for key in expected)
        return {kind, type(value)} in ({float}, {int, float}) and self.close(value, expected)

    def close(self, value: float, expected: float) -> bool:
        """A whole number, or zero, gets no slack that grows with its size."""
        if type(expected) is int or expected == 0:
            slack = max(self.relative, self.absolute)
        else:
            slack = max(self.relative * abs(expected), self.absolute)
        # Past 2^53 a subtraction rounds the whole number, and would hide that it differs.
        exact = all(type(number) is float or abs(number) <= 2**53 for number in (value, expected))
        return exact and abs(value - expected) <= slack < math.inf

    def same_lines(self, printed: str, expected: str) -> bool:
        if self.caseless:
            printed, expected = printed.lower(), expected.lower()
        ours, theirs = (text.strip().split("\n") for text in (printed, expected))
        return len(ours) == len(theirs) and all(map(self.same_line, ours, theirs))

    def same_line(self, printed: str, expected: str) -> bool:
        ours, theirs = printed.split(), expected.split()
        if ours == theirs or not (self.absolute or self.relative):
            return ours == theirs
        return len(ours) == len(theirs) and all(map(self.same_token, ours, theirs))

    def same_token(self, printed: str, expected: str) -> bool:
        if printed == expected:
            return True
        if not (DECIMAL.fullmatch(printed) and DECIMAL.fullmatch(expected)):
            return False
        if not WHOLE.fullmatch(expected):
            return self.close(float(printed), float(expected))
        return not WHOLE.fullmatch(printed) and self.close(float(printed), int(expected))


def as_json(value: Any) -> Any:
    """JSON has no tuples, and only strings as keys."""
    if type(value) in (list, tuple):
        return [as_json(item) for item in value]
    if type(value) is not dict:
        return value
    keyed = {key if type(key) is str else json.dumps(key): as_json(item) for key, item in value.items()}
    return keyed if len(keyed) == len(value) else value
