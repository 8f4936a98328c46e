"""Trains with verl: a writer of its Parquet rows, and a reward function. `agent_loop` plays many turns."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from zerogym.client.calls.completions import Reply
from zerogym.curriculum.parts import Mix
from zerogym.training.playing import player
from zerogym.training.rows import Ticket, rows_of, write_rows

__all__ = ["compute_score", "write_parquet"]


def write_parquet(
    env: Mix,
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    agent_loop: bool = True,
    first_seed: int = 0,
    system: str | None = None,
    prefilled: bool = False,
) -> int:
    """Writes the tasks of a handle or a mix as verl's rows, and gives their number.

    With `agent_loop=False` verl's own loop samples one completion, and `compute_score` grades it. That sees
    no prompt, so `prefilled` must tell it if the chat template opens the thinking.
    """
    rows = rows_of(
        env, n, first_seed=first_seed, system=system, prefilled=prefilled, single_turn=not agent_loop
    )
    records = [
        {
            "data_source": f"zerogym/{row.env}",
            "agent_name": "zerogym" if agent_loop else "single_turn_agent",
            "prompt": row.messages,
            # verl reads this column of every row. The server knows the answer.
            "reward_model": {"style": "rule", "ground_truth": ""},
            "extra_info": {"index": index, "zerogym": row.ticket},
        }
        for index, row in enumerate(rows)
    ]
    return write_rows(records, path)


async def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any = None,
    extra_info: Mapping[str, Any] | None = None,
    *,
    address: str | None = None,
    handles: str | None = None,
    run: str | None = None,
    **_: Any,
) -> dict[str, float]:
    """Plays a completion as the one step of its row's episode. Concurrent calls share frames."""
    info = extra_info or {}
    ticket = Ticket.read(info.get("zerogym"))
    # Of the step, verl tells a reward function only how often the sampler's weights were updated.
    updates = info.get("global_steps")
    step = None if updates is None else int(updates) + 1
    labels = {"run": run, "step": step, "group": f"{data_source}/{info.get('index')}"}
    play = await player(address, handles, evented=True).start(ticket, labels)
    try:
        await play.step(Reply({"role": "assistant", "content": solution_str}))
    finally:
        await play.close()
    return {"score": play.episode.total_reward, "acc": float(play.episode.outcome.solved), **play.figures()}
