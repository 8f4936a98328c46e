"""Plays rows in a trainer's worker. A failure on our side is raised, and is never a reward."""

from __future__ import annotations

import functools
import pkgutil
import runpy
import threading
from collections.abc import Callable, Mapping
from typing import Any

from zerogym.client import BaseClient, connect, connect_async
from zerogym.client.calls.completions import Reply
from zerogym.client.chat import Message, opening
from zerogym.client.env import BaseEnv
from zerogym.client.episode import BaseEpisode
from zerogym.curriculum.parts import Mix, weighted
from zerogym.errors import GymError
from zerogym.outcome import Outcome
from zerogym.training.rows import Ticket, by_fingerprint, digest

_opening = threading.Lock()


class Play:
    """One row's episode, as a chat."""

    def __init__(self, episode: BaseEpisode, messages: list[Message], untold: bool) -> None:
        self.episode = episode
        #: The chat that opens it.
        self.messages = messages
        #: Whether the template opens the thinking, and the environment has no option that says so.
        self._untold = untold
        self._cut_off = False

    async def step(self, reply: Reply) -> Outcome:
        if self._untold and reply.thinking is None:
            reply = reply._replace(message={**reply.message, "content": f"<think>{reply.text}"})
        self._cut_off |= reply.cut_off
        return await self.episode._step(reply)

    def figures(self) -> dict[str, float]:
        """The same keys for every episode, since trainers stack them into columns."""
        return {
            "best_score": self.episode.score,
            "solved": float(self.episode.outcome.solved),
            "cut_off": float(self._cut_off),
            "steps": float(self.episode.step_count),
        }

    async def close(self) -> None:
        await self.episode._close()


class Player:
    """A process's client, and the user's handles that have Python functions."""

    def __init__(self, client: BaseClient[Any], handles: str | None) -> None:
        self._client = client
        listed = [env for env, _ in weighted(load_function(handles)(client))] if handles else []
        self._handles = by_fingerprint(listed)

    async def start(self, ticket: Ticket, labels: Mapping[str, Any], prefilled: bool = False) -> Play:
        """`labels` are what the trainer tells. A label of the row's handle comes before them."""
        env = self._env_of(ticket)
        prefilled = prefilled or ticket.prefilled
        if prefilled and ticket.thinker and "thinking" not in env.options:
            env = env.with_options(thinking="prefilled")
        known = {name: value for name, value in labels.items() if value is not None}
        episode = await env.with_labels(**known | ticket.labels)._reset(ticket.seed)
        messages = opening(episode.outcome, ticket.system)
        if digest(messages) != ticket.shown:
            await episode._close()
            raise GymError(
                "SPEC_MISMATCH",
                f"seed {ticket.seed} of {ticket.env} now shows another task than its row does; use the "
                "server and the task files that wrote the dataset, or write it again",
            )
        return Play(episode, messages, prefilled and env.options.get("thinking") != "prefilled")

    def _env_of(self, ticket: Ticket) -> BaseEnv[Any]:
        if ticket.handle is None:
            env: BaseEnv[Any] = self._client.env(ticket.env)
        elif ticket.handle in self._handles:
            env = self._handles[ticket.handle]
        else:
            raise GymError(
                "INVALID_OPTIONS",
                f"this row of {ticket.env} needs your Python grader or tools: set `handles` to "
                "FILE.py:FUNCTION, where FUNCTION(client) gives the handles that wrote the dataset",
            )
        return env.with_options(**dict.fromkeys(env.options) | ticket.options)._with_pins(ticket.pins)


def player(address: str | None, handles: str | None, *, evented: bool) -> Player:
    """Rollouts share one, so that their calls share frames and the user's rows are read once."""
    with _opening:
        return _player(address, handles, evented)


@functools.cache
def _player(address: str | None, handles: str | None, evented: bool) -> Player:
    return Player(connect_async(address) if evented else connect(address), handles)


def load_function(name: str) -> Callable[[Any], Mix]:
    """Takes `FILE.py:FUNCTION` or `MODULE:FUNCTION`."""
    place, _, attribute = name.rpartition(":")
    if not place:
        raise ValueError(f"`handles` is FILE.py:FUNCTION or MODULE:FUNCTION, not {name!r}")
    names = runpy.run_path(place) if place.endswith(".py") else vars(pkgutil.resolve_name(place))
    function: Callable[[Any], Mix] | None = names.get(attribute)
    if not callable(function):
        raise ValueError(f"{place} has no function named {attribute}")
    return function
