"""Prepares the handles of a mix for training, and shares a dataset's rows out among them."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from zerogym.client import Env
from zerogym.client.env_names import bare_name, find_environment
from zerogym.client.rollouts import takes_system
from zerogym.errors import GymError
from zerogym.replies import EnvironmentInfo
from zerogym.training.tasks import Tasks

DEFAULT_TASKS = 10_000

#: Gives the options that one trainer needs of a handle, or refuses it.
TrainerOptions = Callable[[Env, EnvironmentInfo | None], dict[str, Any]]


def prepare(handles: Sequence[Env], first_seed: int, system: str | None, needed: TrainerOptions) -> Tasks:
    """The reward is `outcome` where an environment has it, unless the handle names another."""
    listed = handles[0].client.environments()
    prepared = []
    for handle in handles:
        if bare_name(handle.name) == "azr" and handle.options.get("role") == "propose":
            raise GymError(
                "INVALID_OPTIONS",
                "a proposal's reward needs the solver's attempts: train it with zerogym.SelfPlay",
            )
        info = find_environment(listed, handle.name)
        choices = option_choices(info)
        env = handle.with_options(**needed(handle, info))
        if "outcome" in choices.get("reward", []) and not {"reward", "reward_weights"} & env.options.keys():
            env = env.with_options(reward="outcome")
        if system and takes_system(info, env.options):
            env = env.with_options(system=system)
        with env.reset(first_seed) as first:
            # A commit during the run would otherwise change the task behind a prompt.
            prepared.append(env.with_options(buffer_version=first.spec["options"].get("buffer_version")))
    return Tasks(*prepared)


def option_choices(info: EnvironmentInfo | None) -> dict[str, list[Any]]:
    """The environment's options, each with the values that it can take if it lists them."""
    properties = info["options_schema"].get("properties", {}) if info else {}
    return {
        name: [value for variant in schema.get("anyOf", [schema]) for value in variant.get("enum", [])]
        for name, schema in properties.items()
    }


def row_counts(handles: Sequence[Env], weights: Sequence[float], n: int | None) -> list[int]:
    """Shares `n` rows out by weight. By default, handles of the user's own rows play as many as they have."""
    if n is None and all(env.tasks for env in handles):
        sizes = [len(env._own_indexes()) for env in handles]
        if len(set(weights)) == 1:
            return sizes
        n = sum(sizes)
    ends = [round((n or DEFAULT_TASKS) * total / sum(weights)) for total in itertools.accumulate(weights)]
    return [end - start for start, end in itertools.pairwise([0, *ends])]


def interleaved(tasks: Tasks, counts: Sequence[int], first_seed: int) -> list[tuple[str, int]]:
    """Spreads each handle's rows evenly, so that a trainer which does not shuffle still sees the mix."""
    sources = [tasks.source_of(part, {}) for part in range(len(counts))]
    spaced = [[(place / count, part, place) for place in range(count)] for part, count in enumerate(counts)]
    return [(sources[part], first_seed + place) for _, part, place in heapq.merge(*spaced)]
