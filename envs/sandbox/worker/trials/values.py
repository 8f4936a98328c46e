"""Plain data on its way between the player and the judge. Reading it runs none of the writer's code."""

import ast
import json
import math
import re
from typing import Any

from .. import plain

# Tests pass these as arguments, as in `remove(items, int)`.
TYPES = {kind.__name__: kind for kind in (bool, *plain.BASES)}
NAMES: dict[str, object] = {"None": None, "True": True, "False": False, "inf": math.inf, "nan": math.nan}
ONLY_NUMBERS = re.compile(r"[\d\[\], .e-]*")
TOKEN = re.compile(
    r"""\s*(?:(-?(?:0|[1-9]\d*))(?![\w.+-])
    |(b?'[^'\\\n]*(?:\\.[^'\\\n]*)*'|b?"[^"\\\n]*(?:\\.[^"\\\n]*)*")
    |([A-Za-z]+\(|[\[({])|([\])}])|([,:])|([\w.+-]+)|\S)""",
    re.VERBOSE | re.ASCII,
)
WHOLE, TEXT, OPENING, CLOSING, SEPARATOR, WORD = range(1, 7)


class Writer(plain.Writer):
    """Also writes NaN, and long runs of numbers at the speed of `repr`."""

    def write(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is float or (kind is list and set(map(type, value)) <= {int, float}):
            text = repr(value)
            self.left -= len(text)
            if self.left < 0:
                raise self.too_large()
            return text
        return super().write(value, depth)


def write(value: object, limit: int, writer: type[Writer] = Writer) -> str:
    return writer(limit).write(value, 0)


def read(text: str, names: dict[str, Any] = NAMES) -> Any:
    """Reads what `write` gives, in far less memory than Python's parser, or raises `ValueError`."""
    if ONLY_NUMBERS.fullmatch(text):
        return json.loads(text)
    opening = ""
    items: list[Any] = []
    separators: list[str] = []
    outer: list[tuple[str, list[Any], list[str]]] = []
    for token in TOKEN.finditer(text.rstrip()):
        kind = token.lastindex
        word = token[kind or 0]
        if kind == SEPARATOR and len(separators) + 1 == len(items):
            separators.append(word)
        elif kind == CLOSING and outer:
            value = gather(opening + word, items, separators, names)
            opening, items, separators = outer.pop()
            items.append(value)
        elif len(separators) != len(items):
            raise ValueError("a separator is missing")
        elif kind == OPENING and len(outer) <= 2 * plain.MAX_DEPTH:
            outer.append((opening, items, separators))
            opening, items, separators = word, [], []
        else:
            items.append(atom(kind, word, names))
    if outer or separators or len(items) != 1:
        raise ValueError("not one value")
    return items[0]


def atom(kind: int | None, word: str, names: dict[str, Any]) -> object:
    if kind == WHOLE:
        return int(word)
    if kind == TEXT:
        return ast.literal_eval(word) if "\\" in word or word[0] == "b" else word[1:-1]
    if word in names:
        return names[word]
    # `float` takes more than Python's syntax does: `infinity`, `007`.
    unsigned = word.lstrip("+-")
    if kind != WORD or unsigned.isdigit() or (unsigned.isalpha() and unsigned not in ("inf", "infj")):
        raise ValueError("not a value")
    number = complex(word) if word.endswith("j") else float(word)
    if number != number and "nan" not in names:
        raise ValueError("not a value")
    return number


def gather(brackets: str, items: list[Any], separators: list[str], names: dict[str, Any]) -> object:
    if (
        brackets == "{}"
        and len(items) % 2 == 0
        and "," not in separators[::2]
        and ":" not in separators[1::2]
    ):
        return dict(zip(items[::2], items[1::2], strict=True))
    if ":" in separators:
        raise ValueError("a stray colon")
    if brackets == "[]":
        return items
    if brackets == "()":
        return items[0] if items and not separators else tuple(items)
    if brackets == "{}":
        return set(items)
    if brackets in ("set()", "frozenset()"):
        return TYPES[brackets[:-2]](*items)
    if brackets.endswith("()") and callable(make := names.get(brackets[:-2])):
        return make(*items)
    raise ValueError("the brackets differ")
