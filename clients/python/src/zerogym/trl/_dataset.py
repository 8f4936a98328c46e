"""The dataset, and the way back from one of its rows to an episode."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from zerogym._wire.messages import to_json
from zerogym.client import Env

OPEN_AT_ONCE = 512


class Tasks:
    """Names an environment and its options in the column `source`, and finds them again from there.

    A row is thus graded as the task that it shows, also in a dataset that mixes splits or difficulties.
    """

    def __init__(self, env: Env) -> None:
        self.env = env
        rows = hashlib.sha256(to_json(env._row_tasks).encode()).hexdigest()[:16] if env.tasks else None
        self._identity = {"env": env.name, "rows": rows}
        self.source = to_json({**self._identity, "options": env.options})
        self._handles = {self.source: env}

    def env_of(self, source: str | None) -> Env:
        source = source or self.source
        if source not in self._handles:
            identity = json.loads(source)
            options = identity.pop("options")
            if identity != self._identity:
                raise ValueError(
                    f"a dataset row is from another environment or other tasks= than {self.env!r}; "
                    "take the dataset and the rewards from one env.trl() call"
                )
            self._handles[source] = self.env.with_options(**dict.fromkeys(self.env.options) | options)
        return self._handles[source]


def seeded_dataset(tasks: Tasks, seeds: range, system: str | None) -> Any:
    """Gives a Hugging Face dataset with the columns `prompt`, `seed` and `source`."""
    try:
        from datasets import Dataset
    except ImportError as error:
        raise ImportError("env.trl() needs TRL: pip install trl") from error
    opening = [{"role": "system", "content": system}] if system else []
    prompts = []
    for first in range(0, len(seeds), OPEN_AT_ONCE):
        episodes = tasks.env.reset_many(seeds[first : first + OPEN_AT_ONCE])
        prompts += [[*opening, {"role": "user", "content": episode.prompt}] for episode in episodes]
        tasks.env.client.close_many(episodes)
    return Dataset.from_dict({"prompt": prompts, "seed": list(seeds), "source": [tasks.source] * len(seeds)})
