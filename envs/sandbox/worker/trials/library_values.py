"""The library's values that pass between assertions and a function, each as a call on plain data."""

import re
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .values import NAMES, TYPES, Writer

# For each type: the name that it is written with, how to take it apart, and how to make it again.
KINDS: dict[type, tuple[str, Callable[[Any], tuple[object, ...]], Callable[..., object]]] = {
    range: ("range", lambda value: (value.start, value.stop, value.step), range),
    bytearray: ("bytearray", lambda value: (bytes(value),), bytearray),
    deque: ("deque", lambda value: (list(value),), deque),
    Counter: ("Counter", lambda value: (dict(value),), Counter),
    OrderedDict: ("OrderedDict", lambda value: (dict(value),), OrderedDict),
    Fraction: ("Fraction", Fraction.as_integer_ratio, Fraction),
    Decimal: ("Decimal", lambda value: (str(value),), Decimal),
    re.Match: ("Match", lambda value: (str(value[0]),), re.compile(".*", re.DOTALL).fullmatch),
    type({}.keys()): ("keys", lambda value: (list(value),), lambda keys: dict.fromkeys(keys).keys()),
    type({}.items()): ("items", lambda value: (list(value),), lambda pairs: dict(pairs).items()),
    type({}.values()): (
        "values",
        lambda value: (list(value),),
        lambda items: dict(enumerate(items)).values(),
    ),
}
MAKERS = {"iter": iter, **{name: make for name, _, make in KINDS.values()}}
RESULT_NAMES = {**NAMES, **MAKERS}
ARGUMENT_NAMES = {**RESULT_NAMES, **TYPES}


class ResultWriter(Writer):
    def container(self, value: Any, depth: int) -> str:
        if type(value) in KINDS:
            name, parts_of, _ = KINDS[type(value)]
            return f"{name}({', '.join(self.items(parts_of(value), depth))})"
        if type(value) not in (list, tuple, dict) and isinstance(value, Iterator):
            return f"iter([{', '.join(self.items(value, depth))}])"
        return super().container(value, depth)


class ArgumentWriter(ResultWriter):
    def write(self, value: Any, depth: int) -> str:
        if type(value) is type and value in TYPES.values():
            return value.__name__
        return super().write(value, depth)
