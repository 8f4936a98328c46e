"""One episode at a time."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from zerogym.client import Client, connect
from zerogym.client.calls.actions import MAX_SEED, Action
from zerogym.client.episode import Episode
from zerogym.gymnasium._space import AnyText
from zerogym.launcher import launch
from zerogym.outcome import Outcome

Info = dict[str, Any]


class TextEnv(gymnasium.Env[str, Action]):
    """An observation is the next message for the model. An action is its completion, or a typed action.

    `options` are those of `client.env`. With no `client` it joins `ZEROGYM_ADDRESS`, or else starts one
    server for this process.
    """

    def __init__(self, name: str, *, client: Client | None = None, **options: Any) -> None:
        self.observation_space = AnyText()
        self.action_space = AnyText()
        self._env = (client or default_client()).env(name, **options)
        #: The episode in play, for its id, state and record.
        self.episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        """Starts the episode of `seed`. Later resets with none draw theirs from it."""
        super().reset(seed=seed)
        episode = self._env.reset(draw_seed(self.np_random) if seed is None else seed, **options or {})
        self.close()
        self.episode = episode
        return episode.prompt, opening_info(episode)

    def step(self, action: Action) -> tuple[str, float, bool, bool, Info]:
        if self.episode is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        outcome = self.episode.step(action)
        return outcome.prompt, outcome.reward, outcome.terminated, outcome.truncated, info_of(outcome)

    def close(self) -> None:
        episode, self.episode = self.episode, None
        if episode is not None:
            episode.close()


def default_client() -> Client:
    return _client_of(os.environ.get("ZEROGYM_ADDRESS"))


@functools.cache
def _client_of(address: str | None) -> Client:
    return connect(address) if address else launch()


def draw_seed(random: np.random.Generator) -> int:
    return int(random.integers(MAX_SEED, endpoint=True))


def opening_info(episode: Episode) -> Info:
    return {**info_of(episode.outcome), "seed": episode.seed}


def info_of(outcome: Outcome) -> Info:
    """The observation's other fields, the metadata, the score and the reward's parts."""
    fields = {**outcome.observation, **outcome.metadata}
    del fields["prompt"]
    return {**_batchable(fields), "score": outcome.score, "reward_parts": outcome.reward_parts}


def _batchable(fields: Mapping[str, Any]) -> Info:
    """Gymnasium types a batched field by its first value, so a budget of 10 would cut one of 9.5 to 9."""
    return {
        key: _batchable(value) if isinstance(value, dict) else float(value) if type(value) is int else value
        for key, value in fields.items()
        if value is not None
    }
