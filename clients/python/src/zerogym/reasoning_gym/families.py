"""The families that a host loads. `families.json` lists them for the server, in the same order."""

from __future__ import annotations

import contextlib
import functools
import io
from collections.abc import Mapping
from random import Random
from typing import Any

from zerogym.authoring import Family
from zerogym.reasoning_gym import generators, scoring

PREFIX = "rg/"
MATHEMATICS = {"algebra", "arithmetic", "geometry", "probability"}
#: Their answers come from a short list, so retries would make guessing pay.
SHORT_LISTS = {
    "acre",
    "circuit_logic",
    "course_schedule",
    "game_of_life_halting",
    "isomorphic_strings",
    "mahjong_puzzle",
    "ransom_note",
    "syllogism",
}
#: Each question holds its whole problem, so one fixed program would solve every level.
WITHOUT_PYTHON = ["calculator", "search_tool"]
MAX_DRAWS = 1000


def _generate(name: str, random: Random, level: int) -> dict[str, Any] | None:
    # Some generators add to the seed and give it to NumPy, which takes 32 bits.
    seed = random.randrange(2**31)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            entry = generators.dataset(name, level, seed)[0]
    except (ValueError, RuntimeError):
        # A generator gives up on some seeds.
        return None
    return {
        "question": entry["question"],
        "single_submission": name in SHORT_LISTS,
        "hidden": {"level": level, "seed": seed, "entry": entry},
    }


def _check(name: str, answer: str, problem: Mapping[str, Any]) -> dict[str, Any]:
    hidden = problem["hidden"]
    dataset = generators.dataset(name, hidden["level"], hidden["seed"])
    score = scoring.score(name, dataset, answer, hidden["entry"])
    return {"score": score, "reason": "The answer is right." if score == 1 else "The answer is wrong."}


def _family(name: str) -> Family:
    category = generators.category(name)
    return Family(
        functools.partial(_generate, name),
        PREFIX + name,
        "math" if category in MATHEMATICS else "reasoning",
        f"From reasoning-gym ({category}).",
        generators.highest_level(name),
        functools.partial(_check, name),
        played_with=WITHOUT_PYTHON,
    )


FAMILIES = [_family(name) for name in generators.NAMES]


def source_of(episode: Any) -> tuple[Any, dict[str, Any]]:
    """Gives the library's own dataset and entry for an episode of an `rg/` family, with its answer."""
    options, question = episode.spec["options"], episode.outcomes[0].observation["question"]
    name, level = options["family"].removeprefix(PREFIX), options["level"]
    for draw in range(MAX_DRAWS):
        problem = _generate(name, Random(f"{episode.seed}/{options['family']}/{level}/{draw}"), level)
        if problem and problem["question"] == question:
            return generators.new_dataset(name, level, problem["hidden"]["seed"]), problem["hidden"]["entry"]
    raise LookupError("no draw has this question; run Python with PYTHONHASHSEED=0, as the server does")
