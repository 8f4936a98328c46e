"""What self-play asks a model for, and what it gives back to train on."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from zerogym.client.calls.completions import CUT_OFF, read_completion
from zerogym.client.calls.policies import ask
from zerogym.client.episode import BaseEpisode

#: A bare name means the newest version.
DEFAULT_ENV = "azr"

Mode = Literal["deduction", "abduction", "induction"]
#: Only `propose` and `solve` completions are trained on. An `attempt` only rates a proposal.
Purpose = Literal["seed", "propose", "attempt", "solve", "evaluate"]


@dataclass(frozen=True)
class Prompt:
    """One completion to sample, in a fresh context."""

    messages: list[dict[str, str]]
    purpose: Purpose
    mode: Mode
    #: Below 2^31, and different for each attempt. Sample with it to make a run repeatable.
    seed: int
    #: What the message shows, as fields.
    observation: dict[str, Any]


#: Gives a completion, in any shape that `step` takes, for each prompt. One call has one purpose.
Generate = Callable[[list[Prompt]], Sequence[Any] | Awaitable[Sequence[Any]]]


@dataclass
class Sample:
    """One completion to train on. Its prompt's `purpose` and `mode` name its group."""

    prompt: Prompt
    #: What `generate` returned, untouched, so that it can carry token ids and log-probabilities.
    completion: Any
    reward: float
    #: An attempt has the id of the proposal that it rates.
    episode_id: str
    #: The metadata of the episode's steps, merged; for an attempt, its verdict.
    metadata: dict[str, Any]
    #: (reward - mean) / standard deviation within the group; 0 when the group has no spread.
    advantage: float = 0.0

    @property
    def text(self) -> str:
        return text_of(self.completion)


def text_of(completion: Any) -> str:
    reply = read_completion(completion)
    if reply is None:
        raise TypeError("a typed action is no completion")
    return reply.text


def action_of(completion: Any) -> str | dict[str, str]:
    """Names the finish reason only where it counts, as the TypeScript client does."""
    reply = read_completion(completion)
    return {"text": reply.text, "finish_reason": CUT_OFF} if reply and reply.cut_off else text_of(completion)


def derive_seed(*parts: object) -> int:
    """FNV-1a, 64 bits, of the parts joined with "/", cut to its top 53 bits, as in TypeScript."""
    digest = 0xCBF29CE484222325
    for byte in "/".join(map(str, parts)).encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    return digest >> 11


def prompts_of(episode: BaseEpisode, purpose: Purpose, count: int = 1) -> list[Prompt]:
    """Gives `count` prompts for an episode's latest observation."""
    observation, seed = episode.observation, derive_seed(episode.seed, purpose)
    return [
        Prompt(
            [{"role": "user", "content": episode.prompt}],
            purpose,
            observation["mode"],
            (seed + i) % 2**31,
            observation,
        )
        for i in range(count)
    ]


async def complete(generate: Generate, prompts: list[Prompt], evented: bool) -> list[Any]:
    """Calls `generate` and checks its result: a sampler's fault must not be scored as the policy's."""
    completions = await ask(generate, prompts[:], evented) if prompts else []
    for place, each in enumerate(completions):
        try:
            text_of(each)
        except TypeError:
            kinds = "a string or an object with .text, an assistant message or a choice"
            raise TypeError(f"completion {place} is a {type(each).__name__}, not {kinds}") from None
    return completions


def check_count(name: str, value: int, least: int) -> int:
    if not isinstance(value, int) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; it is {value!r}")
    return value


def check_env_name(env: str) -> str:
    if not isinstance(env, str) or not env:
        raise TypeError(
            f"env must be a name, such as {DEFAULT_ENV!r}, and its options go in options=; it is {env!r}"
        )
    return env


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def set_advantages(samples: Sequence[Sample]) -> None:
    """The standard deviation is the group's own, with no correction for its size."""
    groups: dict[tuple[str, str], list[Sample]] = {}
    for sample in samples:
        groups.setdefault((sample.prompt.purpose, sample.prompt.mode), []).append(sample)
    for group in groups.values():
        rewards = [sample.reward for sample in group]
        # Equal rewards are told by comparing them: rounding can leave their deviation just above 0.
        if min(rewards) == max(rewards):
            continue
        centre = mean(rewards)
        deviation = math.sqrt(mean([(reward - centre) ** 2 for reward in rewards]))
        for sample in group:
            sample.advantage = (sample.reward - centre) / deviation
