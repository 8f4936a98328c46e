"""Many episodes, stepped in one frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from zerogym.client import Client
from zerogym.client.calls.actions import Action
from zerogym.client.episode import Episode
from zerogym.gymnasium._single import Info, default_client, draw_seed, info_of, opening_info
from zerogym.gymnasium._space import AnyText

Prompts = tuple[str, ...]
Array = NDArray[Any]


class TextVectorEnv(VectorEnv[Prompts, Sequence[Action], Array]):
    """Gives what a `SyncVectorEnv` of `TextEnv`s would, without a round trip for each.

    The step after an episode's end starts the next one there, and ignores its action.
    """

    def __init__(self, name: str, num_envs: int = 1, *, client: Client | None = None, **options: Any) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = num_envs
        self.single_observation_space = AnyText()
        self.single_action_space = AnyText()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._env = (client or default_client()).env(name, **options)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        #: The episodes in play, for their ids, states and records.
        self.episodes: list[Episode] = []

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Prompts, Info]:
        """Starts the episodes of `seed`, `seed + 1` and so on, or those of a list of seeds."""
        seeds = [self._seed_for(place, given) for place, given in enumerate(self._spread(seed))]
        episodes = self._env.reset_many(seeds, **options or {})
        self.close_extras()
        self.episodes = episodes
        return self._observe([opening_info(episode) for episode in episodes])

    def step(self, actions: Sequence[Action]) -> tuple[Prompts, Array, Array, Array, Info]:
        if not self.episodes:
            raise ResetNeeded("call reset() before the first step, and after one that failed")
        if isinstance(actions, str) or len(actions) != self.num_envs:
            raise ValueError(f"step needs a list of {self.num_envs} actions, one for each episode")
        # A step that fails for some episodes has moved the others on, unseen, so then none is kept.
        episodes, self.episodes = self.episodes[:], []
        ended = [place for place, episode in enumerate(episodes) if episode.done]
        going = [place for place, episode in enumerate(episodes) if not episode.done]
        self._env.client.step_many([episodes[place] for place in going], [actions[place] for place in going])
        if ended:
            self._env.client.close_many([episodes[place] for place in ended])
            fresh = self._env.reset_many([self._seed_for(place, None) for place in ended])
            for place, episode in zip(ended, fresh, strict=True):
                episodes[place] = episode
        self.episodes = episodes
        prompts, infos = self._observe(
            [info_of(each.outcome) if each.step_count else opening_info(each) for each in episodes]
        )
        rewards = np.array([episode.outcome.reward for episode in episodes], dtype=np.float64)
        terminated = np.array([episode.outcome.terminated for episode in episodes], dtype=np.bool_)
        truncated = np.array([episode.outcome.truncated for episode in episodes], dtype=np.bool_)
        return prompts, rewards, terminated, truncated, infos

    def close_extras(self, **_: Any) -> None:
        episodes, self.episodes = self.episodes, []
        self._env.client.close_many(episodes)

    def _spread(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int):
            super().reset(seed=seed)
            return range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"reset needs one seed or a list of {self.num_envs}, not of {len(seed)}")
        return seed

    def _seed_for(self, place: int, given: int | None) -> int:
        if given is None:
            return draw_seed(self._randoms[place])
        self._randoms[place] = seeding.np_random(given)[0]
        return given

    def _observe(self, infos: list[Info]) -> tuple[Prompts, Info]:
        batched: Info = {}
        for place, info in enumerate(infos):
            batched = self._add_info(batched, info, place)
        return tuple(episode.prompt for episode in self.episodes), batched
