"""Makes the arguments that a program is tried on. They depend on its own input alone."""

import random
import string
from typing import Any

ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
# A whole number below this, beside other data, is often a setting such as an index or a modulus.
SETTING = 20


def nearby(arguments: list[Any], seed: int) -> list[Any]:
    """Other values in the same build: every text and list keeps its length."""
    return [
        value if is_setting(value, arguments) else changed(value, random.Random(f"{seed} {place}"), 99)
        for place, value in enumerate(arguments)
    ]


def standard(arguments: list[Any], seed: int) -> list[Any]:
    """Values that are the same for all inputs of the same types."""
    return [
        value if is_setting(value, arguments) else typical(value, random.Random(f"{seed} {place}"))
        for place, value in enumerate(arguments)
    ]


def is_setting(value: object, arguments: list[Any]) -> bool:
    def is_small(each: object) -> bool:
        return isinstance(each, int) and abs(each) < SETTING

    return is_small(value) and not all(map(is_small, arguments))


def changed(value: Any, draws: random.Random, reach: int) -> Any:
    kind = type(value)
    if kind is bool:
        return draws.random() < 0.5
    if kind is int:
        return draws.randint(1, max(reach, 2 * abs(value))) * (-1 if value < 0 else 1)
    if kind is float:
        return round(draws.uniform(0, 2) * (value or 1), 3)
    if kind is str:
        return "".join(other_character(character, value, draws) for character in value)
    if kind is bytes:
        return draws.randbytes(len(value))
    if kind is dict:
        return {key: changed(item, draws, 999) for key, item in value.items()}
    if kind in (list, tuple, set, frozenset):
        return kind(changed(item, draws, 999) for item in value)
    return value


def other_character(character: str, text: str, draws: random.Random) -> str:
    if character.isalnum():
        return draws.choice(next((each for each in ALPHABETS if character in each), ALPHABETS[0]))
    return character if any(map(str.isalnum, text[:100])) else draws.choice(text)


def typical(value: Any, draws: random.Random) -> Any:
    kind = type(value)
    if kind in (int, float):
        return kind(draws.randint(-3, 2 ** draws.randint(3, 7)))
    if kind is str:
        return "".join(draws.choices("aabcdeeilnorstuAEZ127  ,-", k=draws.randint(1, 16)))
    if kind is tuple:
        return tuple(typical(item, draws) for item in value)
    if kind is list and value:
        return [typical(value[0], draws) for _ in range(draws.randint(2, 9))]
    return changed(value, draws, 99)
