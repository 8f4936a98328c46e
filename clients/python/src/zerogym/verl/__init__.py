"""Trains with verl: a writer of its Parquet rows, which `agent_loop` plays. `dataset` adds a curriculum."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from zerogym.curriculum.parts import Mix
from zerogym.training.rows import Row, rows_of, write_rows

__all__ = ["compute_score", "write_parquet"]

NEEDS_LOOP = (
    "verl tells a reward function neither that a reply was cut off nor where its thinking is, so only "
    "zerogym's agent loop grades: write the rows with single_turn=True in place of agent_loop=False"
)


def write_parquet(
    env: Mix,
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    single_turn: bool = False,
    first_seed: int = 0,
    system: str | None = None,
    agent_loop: bool = True,
) -> int:
    """Writes the tasks of a handle or a mix as verl's rows, and gives their number.

    `single_turn` offers no tools and no retry. `agent_loop=False` is refused.
    """
    if not agent_loop:
        raise ValueError(NEEDS_LOOP)
    rows = rows_of(env, n, first_seed=first_seed, system=system, single_turn=single_turn)
    return write_rows([record_of(row, index) for index, row in enumerate(rows)], path)


def record_of(row: Row, index: int) -> dict[str, Any]:
    return {
        "data_source": f"zerogym/{row.env}",
        "agent_name": "zerogym",
        "prompt": row.messages,
        # verl reads this column of every row. The server knows the answer.
        "reward_model": {"style": "rule", "ground_truth": ""},
        "extra_info": {"index": index, "zerogym": row.ticket},
    }


def settings_of(config: Any) -> Any:
    """The one block of verl's config that takes keys of our own."""
    return config.reward.custom_reward_function.get("reward_kwargs") or {}


def compute_score(*_: Any, **__: Any) -> NoReturn:
    """verl's reward function. It refuses, since verl calls it only for a row that our loop has not played."""
    raise ValueError(NEEDS_LOOP)
