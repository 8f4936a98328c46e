"""The tasks of a dataset, and the way back from one of its rows to an episode."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zerogym._wire.blocking import blocking
from zerogym._wire.messages import to_json
from zerogym.client import Env
from zerogym.client.calls import playing
from zerogym.client.chat import opening
from zerogym.client.episode import Episode
from zerogym.errors import all_or_raise

OPEN_AT_ONCE = 512

Definitions = list[Mapping[str, Any]]


class Tasks:
    """Names environments and their options in the column `source`, and finds them again from there.

    A row is thus graded as the task that it shows, also in a dataset that mixes splits or difficulties.
    """

    def __init__(self, env: Env, *others: Env, part: int = 0) -> None:
        self.env = env
        rows = hashlib.sha256(to_json(env._row_tasks).encode()).hexdigest()[:16] if env.tasks else None
        # Two handles of a mix may differ only in their functions, so each has its number.
        self._identity = {"env": env.name, "rows": rows, **({"part": part} if part else {})}
        self._pins = {"pins": pins} if (pins := env._pinned()) else {}
        self.source = self.source_of(0, {})
        self._handles = {self.source: env}
        #: The other handles of a mix.
        self._others: list[Tasks] = [Tasks(other, part=place) for place, other in enumerate(others, 1)]

    def source_of(self, part: int, options: Mapping[str, Any]) -> str:
        """Names a handle of the mix, with more options."""
        own = self._others[part - 1] if part else self
        return to_json({**own._identity, **own._pins, "options": {**own.env.options, **options}})

    def env_of(self, source: str | None) -> Env:
        source = source or self.source
        if source not in self._handles:
            identity = json.loads(source)
            options, pins = identity.pop("options"), identity.pop("pins", "")
            env = next((each.env for each in (self, *self._others) if each._identity == identity), None)
            if env is None:
                raise ValueError(
                    f"a dataset row is from another environment or other tasks= than {self.env!r}; take the "
                    "dataset and the rewards from one call, as in zerogym.trl.trainer_arguments([a, b])"
                )
            self._handles[source] = env.with_options(**dict.fromkeys(env.options) | options)._with_pins(pins)
        return self._handles[source]


class Shown(NamedTuple):
    """The columns `prompt`, `seed` and `source` of some rows, and the tools that each row offers."""

    columns: dict[str, list[Any]]
    tools: list[Definitions]


def show(tasks: Tasks, rows: Sequence[tuple[str, int]], system: str | None) -> Shown:
    """Resets the episode of each source and seed, to see what it shows."""
    pool, prompts, tools = tasks.env.client._pool, [], []
    distinct: dict[str, Definitions] = {}
    for first in range(0, len(rows), OPEN_AT_ONCE):
        starts = [tasks.env_of(source)._start(seed) for source, seed in rows[first : first + OPEN_AT_ONCE]]
        episodes = all_or_raise(blocking(playing.reset)(pool, Episode, starts))
        for episode in episodes:
            prompts.append(opening(episode.outcome, system))
            offered = episode.observation.get("tools") or []
            tools.append(distinct.setdefault(to_json(offered), offered))
        tasks.env.client.close_many(episodes)
    sources, seeds = [source for source, _ in rows], [seed for _, seed in rows]
    return Shown({"prompt": prompts, "seed": seeds, "source": sources}, tools)
