"""An episode played in tokens, for a trainer that hands over its sampler."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from zerogym.training.chat_format import ChatFormat
from zerogym.training.playing import Play


class Sampled(NamedTuple):
    ids: list[int]
    logprobs: list[float] | None
    cut_off: bool


@dataclass
class Trajectory:
    """`mask` and `logprobs` cover the response. 1 marks the model's tokens, which are as it sampled them."""

    prompt: list[int]
    response: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    logprobs: list[float] | None = field(default_factory=list)
    #: Of each reply.
    rewards: list[float] = field(default_factory=list)
    sampling_seconds: float = 0.0
    playing_seconds: float = 0.0

    def extend(self, ids: list[int], logprobs: list[float] | None, is_models: bool) -> None:
        self.response += ids
        self.mask += [int(is_models)] * len(ids)
        self.logprobs = None if self.logprobs is None or logprobs is None else self.logprobs + logprobs


async def converse(
    play: Play,
    form: ChatFormat,
    prompt: list[int],
    sample: Callable[[list[int]], Awaitable[Sampled]],
    max_turns: int | None,
    max_length: int,
) -> Trajectory:
    """Plays until the episode ends, a reply is cut off, or the next prompt would be over `max_length`.

    The response ends on a token of the model's, since trainers put the reward on the last one.
    """
    path = Trajectory(prompt)
    while True:
        given, started = path.prompt + path.response, time.perf_counter()
        ids, logprobs, cut_off = await sample(given)
        sampled, earned = time.perf_counter(), play.episode.total_reward
        path.extend(ids, logprobs, True)
        answers = await play.step(form.read(given, ids, cut_off, play.tools, play.options))
        path.rewards.append(play.episode.total_reward - earned)
        path.sampling_seconds += sampled - started
        path.playing_seconds += time.perf_counter() - sampled
        if play.episode.done or cut_off or len(path.rewards) == max_turns:
            return path
        bridge = form.bridge(ids[-1], answers)
        if len(given) + len(ids) + len(bridge) > max_length:
            return path
        path.extend(bridge, [0.0] * len(bridge), False)
