"""Runs a call to the outside once, and gives its result again when an episode is played again."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol


class Recorder(Protocol):
    def now(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def later(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...


#: A host sets it for each reset, step and method tool.
recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


def recorded(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls `function` once. Forks, replays and rebuilds get its result, which is JSON, from the record.

    In async code, await it: a plain function then runs in a thread. In plain code it gives the result.
    """
    current = recorder.get()
    if is_in_loop():
        return current.later(function, args, kwargs) if current else awaited(function, args, kwargs)
    if current:
        return current.now(function, args, kwargs)
    result = function(*args, **kwargs)
    return asyncio.run(result) if inspect.iscoroutine(result) else result


async def awaited(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    result = await asyncio.to_thread(function, *args, **kwargs)
    return await result if inspect.isawaitable(result) else result


def is_in_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
