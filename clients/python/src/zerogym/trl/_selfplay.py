"""Absolute Zero self-play as GRPO: an iteration's six groups are the six groups of one generation batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from zerogym.client import Client
from zerogym.selfplay import SelfPlay
from zerogym.selfplay.samples import Prompt
from zerogym.trl._dataset import dataset_of
from zerogym.trl._labels import run_name
from zerogym.trl._replies import Sampler

#: Two roles in three modes.
GROUPS = 6
#: Its place in a checkpoint's trainer_state.json, under `stateful_callbacks`.
STATE_KEY = "zerogym.SelfPlay"


class Completion(NamedTuple):
    text: str
    finish_reason: str | None
    prompt_token_ids: list[int]
    token_ids: list[int]
    logprobs: list[float] | None


def selfplay_arguments(
    client: Client, iterations: int = 100, *, env: str = "azr", **settings: Any
) -> dict[str, Any]:
    """Gives GRPOTrainer's `train_dataset`, `rollout_func`, `reward_funcs` and `callbacks`.

    `settings` go to `SelfPlay`. Its `tasks` is the trainer's `num_generations`, and a generation batch
    holds six times as many.
    """
    if taken := sorted({"tasks", "include_attempts"} & settings.keys()):
        raise TypeError(f"leave out {taken[0]}=: TRL trains on six groups of GRPOConfig's num_generations")
    if iterations < 1:
        raise ValueError(f"iterations must be 1 or more, not {iterations}")
    games = Games(client, {"env": env, **settings})
    # TRL draws a row for each group, and the prompts that count come from the server.
    placeholder = [{"role": "user", "content": "(self-play)"}]
    return {
        "train_dataset": dataset_of({"prompt": [placeholder] * (GROUPS * iterations)}),
        "rollout_func": games.play,
        "reward_funcs": [games.zerogym],
        "callbacks": [_checkpointing(games)],
    }


class Games:
    """Plays an iteration with the trainer's own sampler whenever it asks for a batch."""

    def __init__(self, client: Client, settings: dict[str, Any]) -> None:
        self._client, self._settings = client, settings
        self._sampler: Sampler
        self._metrics: dict[str, float] = {}
        self.run: SelfPlay

    def begin(self, args: Any) -> None:
        if args.world_size > 1:
            raise ValueError("self-play in TRL runs in one process: the ranks would race for one buffer")
        if args.generation_batch_size != GROUPS * args.num_generations:
            raise ValueError(
                f"self-play needs generation_batch_size={GROUPS * args.num_generations}, six times "
                f"num_generations, and not {args.generation_batch_size}; set it in GRPOConfig"
            )
        labels = {"run": run_name(args), **(self._settings.get("labels") or {})}
        settings = {**self._settings, "tasks": args.num_generations, "labels": labels}
        self.run = SelfPlay(self._client, self._generate, **settings)

    def play(self, _prompts: Sequence[Any], trainer: Any) -> dict[str, Any]:
        self._sampler = getattr(self, "_sampler", None) or Sampler(trainer)
        iteration = self.run.iterate()
        figures = dict(iteration.metrics)
        rates = {f"solve_rate/{mode}": rate for mode, rate in figures.pop("solve_rate").items()}
        written: list[Completion] = [sample.completion for sample in iteration.samples]
        self._metrics = {name: value for name, value in figures.items() if isinstance(value, int | float)}
        self._metrics |= rates
        return {
            "prompt_ids": [each.prompt_token_ids for each in written],
            "completion_ids": [each.token_ids for each in written],
            "logprobs": None if written[0].logprobs is None else [each.logprobs for each in written],
            "earned": [sample.reward for sample in iteration.samples],
        }

    def zerogym(self, *, earned: Sequence[float], log_metric: Any, **_: Any) -> list[float]:
        """The reward function, after which TRL names its metrics."""
        for name, value in self._metrics.items():
            log_metric(f"zerogym/{name}", value)
        return list(earned)

    def _generate(self, prompts: list[Prompt]) -> list[Completion]:
        trainer = self._sampler.trainer
        # There are many attempts for each proposal, and only vLLM bounds its own memory.
        size = len(prompts) if trainer.use_vllm else trainer.args.generation_batch_size
        completions = []
        for first in range(0, len(prompts), size):
            chats = [prompt.messages for prompt in prompts[first : first + size]]
            # What follows the ids is for models that see images, and differs between TRL's releases.
            given, *media = trainer._tokenize_prompts(chats)
            written, logprobs, _ = trainer._generate_single_turn(given, *media, 1)
            replies = [self._sampler.only_turn([], ids, {}) for ids in written]
            self._sampler.check_limit(replies)
            completions += [
                Completion(reply.text, reply.finish_reason, *tokens)
                for reply, *tokens in zip(
                    replies, given, written, logprobs or [None] * len(chats), strict=True
                )
            ]
        return completions


def _checkpointing(games: Games) -> Any:
    from transformers import TrainerCallback

    class SelfPlayCheckpoint(TrainerCallback):  # type: ignore[misc]
        def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            games.begin(args)
            if STATE_KEY in state.stateful_callbacks:
                games.run.load_state_dict(state.stateful_callbacks[STATE_KEY])

        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            state.stateful_callbacks[STATE_KEY] = games.run.state_dict()

    return SelfPlayCheckpoint()
