"""pass@k of a model on a held-out set of azr tasks."""

from __future__ import annotations

from collections.abc import Coroutine, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

from zerogym._intervals import pass_at, wilson
from zerogym._wire.blocking import blocking
from zerogym.client import AsyncClient, BaseClient, Client
from zerogym.client.calls import grading, playing
from zerogym.client.episode import BaseEpisode
from zerogym.client.tasks import Row
from zerogym.errors import GymError, all_or_raise
from zerogym.selfplay.samples import (
    DEFAULT_ENV,
    Generate,
    Mode,
    action_of,
    check_count,
    check_env_name,
    complete,
    derive_seed,
    prompts_of,
)


class PassAtK(NamedTuple):
    """A rate, and its 95% Wilson interval over the rows."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class PassRates:
    #: For each k from 1 to `samples`.
    pass_at: dict[int, PassAtK]
    #: How many samples of each scored row were right, by the row's index.
    right: dict[int, int] = field(repr=False)
    #: Why each row that is not a valid task was not scored, by its index.
    skipped: dict[int, str]


@overload
def evaluate(
    client: Client,
    generate: Generate,
    task_set: str | Iterable[Row],
    mode: Mode,
    samples: int = 1,
    **settings: Any,
) -> PassRates: ...
@overload
def evaluate(
    client: AsyncClient,
    generate: Generate,
    task_set: str | Iterable[Row],
    mode: Mode,
    samples: int = 1,
    **settings: Any,
) -> Coroutine[Any, Any, PassRates]: ...
def evaluate(
    client: BaseClient[Any],
    generate: Generate,
    task_set: str | Iterable[Row],
    mode: Mode,
    samples: int = 1,
    **settings: Any,
) -> PassRates | Coroutine[Any, Any, PassRates]:
    """Samples every row `samples` times, and writes to no buffer. Await it for an asyncio client.

    `task_set` names one of the server's, or is the rows themselves. Either way they are played as written.
    The settings are `env`, `seed` for the prompts' seeds, `batch_rows` for each call of `generate` (256),
    `options` and `notes`.
    """
    run = _evaluate if client._pool.evented else blocking(_evaluate)
    return run(client, generate, task_set, mode, samples, **settings)


async def _evaluate(
    client: BaseClient[Any],
    generate: Generate,
    task_set: str | Iterable[Row],
    mode: Mode,
    samples: int,
    *,
    env: str = DEFAULT_ENV,
    seed: int = 0,
    batch_rows: int = 256,
    options: Mapping[str, Any] | None = None,
    notes: Mapping[str, Any] | None = None,
) -> PassRates:
    check_count("samples", samples, 1)
    check_count("batch_rows", batch_rows, 1)
    pool = client._pool
    source = {"task_set": task_set} if isinstance(task_set, str) else {"tasks": task_set}
    given = {"screen": False, **(options or {}), "role": "solve", "mode": mode, **source}
    handle = client.env(check_env_name(env), **given)
    size = await client._count_rows(task_set) if isinstance(task_set, str) else len(handle.tasks)
    right: dict[int, int] = {}
    skipped: dict[int, str] = {}
    for first in range(0, size, batch_rows):
        indexes = range(first, min(size, first + batch_rows))
        starts = {
            i: handle.with_options(index=i)._start(derive_seed(seed, "evaluate", mode, i)) for i in indexes
        }
        opened: dict[int, BaseEpisode] = {}
        for index, result in zip(
            indexes, await playing.reset(pool, BaseEpisode, starts.values(), notes), strict=True
        ):
            if not isinstance(result, GymError):
                opened[index] = result
            elif result.code == "INVALID_OPTIONS" and "reason" in result.details:
                skipped[index] = result.message
            else:
                raise result
        prompts = [each for episode in opened.values() for each in prompts_of(episode, "evaluate", samples)]
        texts = list(map(action_of, await complete(generate, prompts, pool.evented)))
        # The open episode takes a row's first sample, and each other sample is an episode like it.
        firsts = await client._step_many(list(opened.values()), texts[::samples])
        await playing.close(opened.values())
        del texts[::samples]
        rows = [index for index in opened for _ in range(samples - 1)]
        others = all_or_raise(await grading.grade(pool, [starts[index] for index in rows], texts, notes))
        for index, outcome in zip([*opened, *rows], firsts + others, strict=True):
            right[index] = right.get(index, 0) + outcome.solved
    if not right:
        raise GymError("INVALID_OPTIONS", f"no row can be played in mode {mode}: {skipped.get(0)}")
    return PassRates(
        {k: _pass_at(k, samples, list(right.values())) for k in range(1, samples + 1)}, right, skipped
    )


def _pass_at(k: int, samples: int, counts: list[int]) -> PassAtK:
    value = pass_at(k, samples, counts)
    return PassAtK(value, *wilson(value * len(counts), len(counts)))
