"""The library's values that pass between assertions and a function, each as a call on plain data."""

import re
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .values import NAMES, TYPES, Writer, read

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


SHAREABLE = frozenset((list, dict, set))
HOLDERS = SHAREABLE | {tuple}


def met_twice(value: object) -> set[int]:
    """The ids of the lists, dicts and sets that stand in a value more than once."""
    seen: set[int] = set()
    twice: set[int] = set()
    waiting: list[Any] = [value]
    while waiting:
        holder = waiting.pop()
        if id(holder) not in seen:
            seen.add(id(holder))
            parts = holder.values() if type(holder) is dict else holder
            if not HOLDERS.isdisjoint(map(type, parts)):
                waiting += [part for part in parts if type(part) in HOLDERS]
        elif type(holder) in SHAREABLE:
            twice.add(id(holder))
    return twice


def read_shared(text: str, names: dict[str, Any]) -> Any:
    """Reads what `ResultWriter` gives: `shared(n, value)` the first time, and then `shared(n)`."""
    known: dict[int, object] = {}

    def shared(number: int, *first: object) -> object:
        return known.setdefault(number, *first) if first else known[number]

    return read(text, {**names, "shared": shared} if "shared(" in text else names)


class ResultWriter(Writer):
    """Keeps one object one, so that the tests see the fault in `[[0] * n] * n`."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self.twice: set[int] = set()
        self.numbers: dict[int, int] = {}

    def write(self, value: Any, depth: int) -> str:
        if depth == 0:
            self.twice = met_twice(value)
        if not self.twice or id(value) not in self.twice:
            return super().write(value, depth)
        self.left -= len("shared()")
        if id(value) in self.numbers:
            return f"shared({self.numbers[id(value)]})"
        text = super().write(value, depth)
        number = self.numbers[id(value)] = len(self.numbers)
        return f"shared({number}, {text})"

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
