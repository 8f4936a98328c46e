"""Makes the library's datasets at a level of their curricula."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from reasoning_gym.factory import CURRICULA, DATASETS

LEFT_OUT = {
    "codeio": "It is not deterministic: the programs that it runs draw from the shared random generator.",
    "composite": "It only mixes the other generators.",
    "list_functions": "It is not deterministic: it draws from the shared random generator.",
}
#: Past these levels one problem can take many seconds to make, or there are only a few.
LAST_LEVEL = {"game_of_life_halting": 1, "jugs": 1, "n_queens": 3, "zebra_puzzles": 3}
#: Its boxes seldom fit the board of level 0, so one problem takes many seconds.
FIRST_LEVEL = {"sokoban": 1}
#: These take long to set up, and read their seed only when they make a problem.
REUSED = {"arc_agi", "figlet_font", "group_anagrams", "n_queens", "word_ladder"}

NAMES = sorted(DATASETS.keys() - LEFT_OUT.keys())


def category(name: str) -> str:
    return str(DATASETS[name][0].__module__.split(".")[1])


def highest_level(name: str) -> int:
    attributes = CURRICULA[name]().attributes.values() if name in CURRICULA else ()
    listed = max((len(each.levels) for each in attributes), default=1)
    levels = range(min(listed, LAST_LEVEL.get(name, listed) + 1))
    return max((level for level in levels if _configuration(name, level, 0)), default=0)


def dataset(name: str, level: int, seed: int) -> Any:
    """A dataset whose first entry is the problem of this seed."""
    if name not in REUSED:
        return new_dataset(name, level, seed)
    kept = _kept(name, level)
    kept.seed = kept.config.seed = seed
    return kept


def new_dataset(name: str, level: int, seed: int) -> Any:
    """A level whose settings the library itself refuses falls to the one below, and then to the defaults."""
    kind, defaults = DATASETS[name]
    lower = (_configuration(name, each, seed) for each in range(max(level, FIRST_LEVEL.get(name, 0)), -1, -1))
    return kind(next(filter(None, lower), None) or defaults(seed=seed, size=1))


@functools.cache
def _kept(name: str, level: int) -> Any:
    return new_dataset(name, level, 0)


def _configuration(name: str, level: int, seed: int) -> Any:
    if name in CURRICULA:
        curriculum = CURRICULA[name]()
        curriculum.set_global_level(level)
        with contextlib.suppress(AssertionError):
            configuration = curriculum.generate_configuration({"seed": seed, "size": 1})
            getattr(configuration, "validate", bool)()
            return configuration
    return None
