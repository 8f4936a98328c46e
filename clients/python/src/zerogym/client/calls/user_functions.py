"""Calls the user's own functions: policies, and graders whose verdicts go to the server."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from zerogym.errors import GymError

#: `grader(answer, row)` gives a score from 0 to 1. With an asyncio client it may be a coroutine function.
Grader = Callable[[str, Any], float | Awaitable[float]]


class Judge(NamedTuple):
    """The user's grader, and the row that an episode plays."""

    grader: Grader
    row: Mapping[str, Any]


async def settle(value: Any, evented: bool) -> Any:
    """Gives what a user's function returned, awaited if need be."""
    if not inspect.isawaitable(value):
        return value
    if evented:
        return await value
    if inspect.iscoroutine(value):
        value.close()
    raise TypeError("an async function needs an asyncio client: use zerogym.connect_async() or client.aio()")


async def ask(policy: Callable[..., Any], batch: Sequence[Any], evented: bool) -> list[Any]:
    """Calls a batched policy, and checks that it answered each item."""
    replies = await settle(policy(batch), evented)
    if isinstance(replies, str | dict) or not isinstance(replies, Iterable):
        raise TypeError(f"the policy gets a batch and must return a list, not a {type(replies).__name__}")
    listed = list(replies)
    if len(listed) != len(batch):
        raise ValueError(f"the policy gave {len(listed)} replies for a batch of {len(batch)}")
    return listed


async def verdicts(
    cases: Sequence[tuple[Judge | None, GymError]], evented: bool
) -> list[dict[str, float] | GymError]:
    """Answers each VERDICT_NEEDED with a verdict, or with the reason that there is none."""
    if evented:
        return list(await asyncio.gather(*(_verdict(judge, asked, evented) for judge, asked in cases)))
    return [await _verdict(judge, asked, evented) for judge, asked in cases]


async def _verdict(judge: Judge | None, asked: GymError, evented: bool) -> dict[str, float] | GymError:
    if judge is None:
        message = "this task's grader is external: pass grader=fn to client.env()"
        return GymError(asked.code, message, details=asked.details)
    try:
        result = await settle(judge.grader(asked.details["answer"], judge.row), evented)
    except Exception as cause:
        error = GymError("GRADER_FAILED", f"the grader raised {cause!r}")
        error.__cause__ = cause
        return error
    if not hasattr(result, "__float__") or getattr(result, "ndim", 0) > 0 or not 0 <= float(result) <= 1:
        return GymError("GRADER_FAILED", f"the grader must return a number from 0 to 1, not {result!r}")
    return {"score": float(result)}
