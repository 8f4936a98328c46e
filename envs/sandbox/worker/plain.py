"""Writes plain data as Python source. It calls no method that a program can override."""

import collections
import math
import sys

# Bound now, since a program in a fork can change the builtins.
from builtins import repr, type
from collections.abc import Iterable
from typing import Any

from .failure import Failure

# Python's own parser stops at this depth too.
MAX_DEPTH = 200
BASES = (int, float, complex, str, bytes, list, tuple, dict, set, frozenset)
PROGRAM_MODULES = ("program", "__main__")
# Below this, a number is within the interpreter's limit on digits.
SHORT_INT_BITS = 14_000


def is_program_class(value: object) -> bool:
    return isinstance(value, type) and value.__module__ in PROGRAM_MODULES


class Writer:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.left = limit

    def too_large(self) -> Failure:
        return Failure("too_large", f"The result is larger than {self.limit} bytes.")

    def write(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is str or kind is bytes:
            if len(value) > self.left:
                raise self.too_large()
            text = repr(value)
        elif kind is int:
            text = repr(value) if value.bit_length() < SHORT_INT_BITS else self.long_int(value)
        elif value is None or kind is bool:
            text = repr(value)
        elif kind is float or kind is complex:
            if math.isnan(value.real) or math.isnan(value.imag):
                raise Failure("not_plain", "The result holds NaN, which equals nothing, not even itself.")
            text = repr(value)
        else:
            return self.container(value, depth)
        self.left -= len(text)
        if self.left < 0:
            raise self.too_large()
        return text

    def long_int(self, value: int) -> str:
        if value.bit_length() > 4 * self.left:
            raise self.too_large()
        head, tail = divmod(abs(value), 10**4000)
        digits = repr(head) if head.bit_length() < SHORT_INT_BITS else self.long_int(head)
        return f"{'-' if value < 0 else ''}{digits}{tail:04000}"

    def container(self, value: Any, depth: int) -> str:
        kind = type(value)
        if depth >= MAX_DEPTH:
            raise Failure("too_large", f"The result holds itself or nests deeper than {MAX_DEPTH} levels.")
        if kind is list:
            return f"[{', '.join(self.items(value, depth))}]"
        if kind is tuple:
            return f"({', '.join(self.items(value, depth))}{',' * (len(value) == 1)})"
        if kind is dict:
            pairs = zip(self.items(value, depth), self.items(value.values(), depth), strict=True)
            return f"{{{', '.join(map(': '.join, pairs))}}}"
        if kind is set or kind is frozenset:
            # A set's own order depends on the hash seed and on addresses.
            members = sorted(zip(map(sort_key, value), self.items(value, depth), strict=True))
            body = f"{{{', '.join(text for _, text in members)}}}" if members else ""
            return body if kind is set and body else f"{kind.__name__}({body})"
        return self.write(as_base(value), depth)

    def items(self, values: Iterable[Any], depth: int) -> list[str]:
        texts = []
        for value in values:
            self.left -= 1
            texts.append(self.write(value, depth + 1))
        if self.left < 0:
            raise self.too_large()
        return texts


def sort_key(value: Any) -> tuple[int, float]:
    return (0, value) if type(value) in (int, float, bool) else (1, 0)


def as_base(value: Any) -> object:
    kind = type(value)
    base = next((base for base in BASES if issubclass(kind, base)), None)
    is_named_tuple = base is tuple and hasattr(kind, "_fields") and kind.__eq__ is vars(tuple)["__eq__"]
    if base is None or (is_program_class(kind) and not is_named_tuple):
        raise Failure(
            "not_plain",
            f"The result holds a value of type {kind.__name__[:100]}. Plain data is None, bool, int, float, "
            "complex, str, bytes, list, tuple, dict, set and frozenset.",
        )
    if base is dict:
        ordered = issubclass(kind, collections.OrderedDict)
        return dict(collections.OrderedDict.items(value) if ordered else dict.items(value))
    if base in (list, tuple, set, frozenset):
        return base(vars(base)["__iter__"](value))
    parts = vars(base)["__getnewargs__"](value)
    return base(*parts)


def literal(value: object, limit: int) -> str:
    writer = Writer(limit)
    text = writer.write(value, 0)
    if len(text) > limit or (not text.isascii() and len(text.encode()) > limit):
        raise writer.too_large()
    return text


def try_literal(value: object) -> str | None:
    try:
        return literal(value, sys.maxsize)
    except Failure:
        return None
