"""Trains with TRL's GRPOTrainer: `GRPOTrainer(model, **env.trl(n=20_000, tools=True))`."""

from __future__ import annotations

from typing import Any

from zerogym.client import Env
from zerogym.client.env_names import bare_name, find_environment
from zerogym.errors import GymError
from zerogym.trl._dataset import Tasks, seeded_dataset
from zerogym.trl._rewards import SingleTurnReward, ToolUseReward, TooManyFailures
from zerogym.trl._tool_use import EnvironmentFactory

__all__ = ["TooManyFailures", "trainer_arguments"]

DEFAULT_TASKS = 10_000


def trainer_arguments(
    env: Env, n: int | None = None, *, tools: bool = False, first_seed: int = 0, system: str | None = None
) -> dict[str, Any]:
    """Gives `train_dataset` and `reward_funcs`, and with `tools=True` an `environment_factory`.

    The dataset has the tasks of `n` seeds from `first_seed` on: by default 10,000, or your own rows once.
    `system` is a message to put before each task. The reward is `outcome` unless `env` names another.
    """
    if not isinstance(env, Env):
        raise TypeError("TRL needs a blocking client: use client.blocking().env(...).trl()")
    if not isinstance(tools, bool):
        raise TypeError("tools= is True or False; to choose the tools, use client.env(name, tools=[...])")
    if n is None:
        n = len(env.tasks) if env.tasks else DEFAULT_TASKS
    if n < 1:
        raise ValueError(f"n must be 1 or more, not {n}")
    env = env.with_options(**_training_options(env, tools))
    with env.reset(first_seed) as first:
        definitions, resolved = first.observation.get("tools"), first.spec["options"]
    if tools and not definitions:
        raise _refusal(f"{env!r} offers no tools; leave out tools=True")
    # A commit during the run would otherwise change the task behind a prompt.
    tasks = Tasks(env.with_options(buffer_version=resolved.get("buffer_version")))
    dataset = seeded_dataset(tasks, range(first_seed, first_seed + n), system)
    if not tools:
        return {"train_dataset": dataset, "reward_funcs": [SingleTurnReward(tasks)]}
    factory = EnvironmentFactory(tasks, list(definitions or []))
    return {"train_dataset": dataset, "reward_funcs": [ToolUseReward()], "environment_factory": factory}


def _training_options(env: Env, tools: bool) -> dict[str, Any]:
    if bare_name(env.name) == "azr" and env.options.get("role") == "propose":
        raise _refusal("a proposal's reward needs the solver's attempts: train it with zerogym.SelfPlay")
    choices = _choices(env)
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


def _choices(env: Env) -> dict[str, list[Any]]:
    """The environment's options, each with the values that it can take if it lists them."""
    info = find_environment(env.client.environments(), env.name)
    properties = info["options_schema"].get("properties", {}) if info else {}
    return {name: schema.get("enum", []) for name, schema in properties.items()}


def _refusal(message: str) -> GymError:
    return GymError("INVALID_OPTIONS", message)
