"""Calls the user's batched policy."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any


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
