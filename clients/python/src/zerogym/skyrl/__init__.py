"""Trains with SkyRL: a writer of its Parquet rows, and its settings. `experiment` plays them."""

from __future__ import annotations

import os

from zerogym.curriculum.parts import Mix
from zerogym.training.rows import rows_of, write_rows

__all__ = ["register", "write_parquet"]

ENV_CLASS = "zerogym"


def write_parquet(
    env: Mix,
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    single_turn: bool = False,
    first_seed: int = 0,
    system: str | None = None,
) -> int:
    """Writes the tasks of a handle or a mix as SkyRL's rows, and gives their number.

    `single_turn` offers no tools and no retry, for `generator.max_turns=1`.
    """
    rows = rows_of(env, n, first_seed=first_seed, system=system, single_turn=single_turn)
    records = [
        {
            "data_source": f"zerogym/{row.env}",
            "env_class": ENV_CLASS,
            "prompt": row.messages,
            "extra_info": {"index": index, "zerogym": row.ticket},
        }
        for index, row in enumerate(rows)
    ]
    return write_rows(records, path)


def register(*, address: str | None = None, handles: str | None = None, run: str | None = None) -> None:
    """Makes `zerogym` an `env_class` in this process. A second call replaces the settings."""
    import skyrl_gym

    skyrl_gym.registry.pop(ENV_CLASS, None)
    settings = {"address": address, "handles": handles, "run": run}
    skyrl_gym.register(ENV_CLASS, "zerogym.skyrl.environment:ZerogymEnv", settings)
