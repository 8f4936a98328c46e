"""`rollout` as a function, of a handle or a curriculum."""

from __future__ import annotations

from collections.abc import Coroutine, Iterable
from typing import Any, overload

from zerogym.client import AsyncEnv, Env
from zerogym.client.rollouts import Policy, Rollouts
from zerogym.curriculum.mix import Curriculum


@overload
def rollout(
    policy: Policy, env: Env, seeds: Iterable[int], group_size: int = 1, *, system: str | None = None
) -> Rollouts: ...
@overload
def rollout(
    policy: Policy, env: AsyncEnv, seeds: Iterable[int], group_size: int = 1, *, system: str | None = None
) -> Coroutine[Any, Any, Rollouts]: ...
@overload
def rollout(
    policy: Policy,
    env: Curriculum,
    seeds: int | Iterable[int],
    group_size: int = 1,
    *,
    system: str | None = None,
) -> Any: ...
def rollout(
    policy: Policy,
    env: Env | AsyncEnv | Curriculum,
    seeds: Any,
    group_size: int = 1,
    *,
    system: str | None = None,
) -> Rollouts | Coroutine[Any, Any, Rollouts]:
    """The same as `env.rollout(policy, seeds, group_size)`. Await it for an asyncio client's `env`.

    A curriculum takes the number of groups in place of seeds.
    """
    if isinstance(env, str):
        raise TypeError(f"env must be a handle, such as client.env({env!r})")
    return env.rollout(policy, seeds, group_size, system=system)
