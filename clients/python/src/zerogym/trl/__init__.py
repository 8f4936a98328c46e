"""Trains with TRL's GRPOTrainer: `GRPOTrainer(model, **env.trl(n=20_000, tools=True))`."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Sequence
from typing import Any

from zerogym.client import Env
from zerogym.client.env_names import bare_name, find_environment
from zerogym.client.rollouts import takes_system
from zerogym.curriculum import Curriculum
from zerogym.curriculum.parts import Mix, weighted
from zerogym.errors import GymError
from zerogym.replies import EnvironmentInfo
from zerogym.trl._curriculum import Lessons, checkpointing
from zerogym.trl._dataset import Tasks, dataset_of, show, toolset_name
from zerogym.trl._rewards import SingleTurnReward, ToolUseReward, TooManyFailures
from zerogym.trl._tool_use import EnvironmentFactory

__all__ = ["TooManyFailures", "trainer_arguments"]

DEFAULT_TASKS = 10_000


def trainer_arguments(
    env: Mix | Curriculum,
    n: int | None = None,
    *,
    tools: bool = False,
    first_seed: int = 0,
    system: str | None = None,
) -> dict[str, Any]:
    """Gives `train_dataset` and `reward_funcs`, and with `tools=True` an `environment_factory`.

    `env` is a handle, a list of handles, a dict of their weights, or a curriculum, which adds `callbacks`.
    The dataset has the tasks of `n` seeds from `first_seed` on: by default 10,000, or your own rows once.
    `system` is a message to put before each task. The reward is `outcome` unless a handle names another.
    """
    if not isinstance(tools, bool):
        raise TypeError("tools= is True or False; to choose the tools, use client.env(name, tools=[...])")
    if n is not None and n < 1:
        raise ValueError(f"n must be 1 or more, not {n}")
    pairs = [(part.env, part.weight) for part in env._parts] if isinstance(env, Curriculum) else weighted(env)
    handles = [handle for handle, _ in pairs if isinstance(handle, Env)]
    if not handles:
        raise TypeError("TRL needs a blocking client: use client.blocking().env(...).trl()")
    tasks = _tasks_of(handles, tools, first_seed, system)

    lessons = Lessons(env, tasks, system, tools) if isinstance(env, Curriculum) else None
    if lessons:
        shown = show(tasks, lessons.first_rows(first_seed), system)
        dataset = dataset_of({"draw": range(first_seed, first_seed + (n or DEFAULT_TASKS))})
        dataset.set_transform(lessons.rows)
        arguments = {"train_dataset": dataset, "callbacks": [checkpointing(lessons.curriculum)]}
    else:
        counts = _counts(handles, [weight for _, weight in pairs], n)
        shown = show(tasks, _interleaved(tasks, counts, first_seed), system)
        arguments = {"train_dataset": dataset_of(shown.columns)}
    if not tools:
        return {**arguments, "reward_funcs": [SingleTurnReward(tasks, lessons)]}

    # A family may have tools of its own, and TRL shows a row the tools of its factory.
    names = list(map(toolset_name, shown.tools))
    offered = dict(zip(names, shown.tools, strict=True))
    if not any(offered.values()):
        raise _refusal(f"{tasks.env!r} offers no tools; leave out tools=True")
    together = any(handle._runs_together() for handle in handles)
    factories = {name: EnvironmentFactory(tasks, each, together) for name, each in offered.items()}
    arguments["reward_funcs"] = [ToolUseReward(lessons)]
    if lessons:
        return {**arguments, "environment_factory": factories}
    if len(factories) == 1:
        return {**arguments, "environment_factory": factories[names[0]]}
    dataset = arguments["train_dataset"].add_column("environment", names)
    return {**arguments, "train_dataset": dataset, "environment_factory": factories}


def _tasks_of(handles: Sequence[Env], tools: bool, first_seed: int, system: str | None) -> Tasks:
    listed = handles[0].client.environments()
    prepared, thinkers = [], []
    for handle in handles:
        info = find_environment(listed, handle.name)
        env = handle.with_options(**_training_options(handle, info, tools))
        if system and takes_system(info, env.options):
            env = env.with_options(system=system)
        with env.reset(first_seed) as first:
            # A commit during the run would otherwise change the task behind a prompt.
            prepared.append(env.with_options(buffer_version=first.spec["options"].get("buffer_version")))
        if "prefilled" in _choices(info).get("thinking", []):
            thinkers.append(env.name)
    return Tasks(*prepared, thinkers=thinkers)


def _counts(handles: Sequence[Env], weights: Sequence[float], n: int | None) -> list[int]:
    """Shares `n` rows out by weight. By default, handles of the user's own rows play as many as they have."""
    if n is None and all(env.tasks for env in handles):
        sizes = [len(env._own_indexes()) for env in handles]
        if len(set(weights)) == 1:
            return sizes
        n = sum(sizes)
    ends = [round((n or DEFAULT_TASKS) * total / sum(weights)) for total in itertools.accumulate(weights)]
    return [end - start for start, end in itertools.pairwise([0, *ends])]


def _interleaved(tasks: Tasks, counts: Sequence[int], first_seed: int) -> list[tuple[str, int]]:
    """Spreads each handle's rows evenly, so that a trainer which does not shuffle still sees the mix."""
    sources = [tasks.source_of(part, {}) for part in range(len(counts))]
    spaced = [[(place / count, part, place) for place in range(count)] for part, count in enumerate(counts)]
    return [(sources[part], first_seed + place) for _, part, place in heapq.merge(*spaced)]


def _training_options(env: Env, info: EnvironmentInfo | None, tools: bool) -> dict[str, Any]:
    if bare_name(env.name) == "azr" and env.options.get("role") == "propose":
        raise _refusal("a proposal's reward needs the solver's attempts: train it with zerogym.SelfPlay")
    choices = _choices(info)
    options: dict[str, Any] = {}
    if "outcome" in choices.get("reward", []) and not {"reward", "reward_weights"} & env.options.keys():
        options["reward"] = "outcome"
    if tools and "max_submissions" in choices:
        # TRL stops at the first answer, so the prompt must not promise a retry.
        options["max_submissions"] = 1
    if choices.get("interface"):
        wanted = "native_tools" if tools else "single_turn"
        if wanted not in choices["interface"]:
            raise _refusal(f"{env.name} has no {wanted} interface; pass tools={not tools}")
        if env.options.get("interface", wanted) != wanted:
            raise _refusal(f"trl(tools={tools}) plays the {wanted} interface; leave out interface=")
        options["interface"] = wanted
    return options


def _choices(info: EnvironmentInfo | None) -> dict[str, list[Any]]:
    """The environment's options, each with the values that it can take if it lists them."""
    properties = info["options_schema"].get("properties", {}) if info else {}
    return {name: schema.get("enum", []) for name, schema in properties.items()}


def _refusal(message: str) -> GymError:
    return GymError("INVALID_OPTIONS", message)
