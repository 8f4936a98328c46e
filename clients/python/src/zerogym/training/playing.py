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
from zerogym.client.chat import Message, opening, read_reply
from zerogym.client.env import BaseEnv
from zerogym.client.episode import BaseEpisode
from zerogym.curriculum.mix import Curriculum, handles_of
from zerogym.curriculum.parts import Mix
from zerogym.errors import GymError
from zerogym.training.rows import Ticket, by_fingerprint, digest
from zerogym.training.tasks import Definitions

_opening = threading.Lock()


class Play:
    """One row's episode, as a chat."""

    def __init__(self, episode: BaseEpisode, messages: list[Message], options: Mapping[str, Any]) -> None:
        self.episode = episode
        #: The chat that opens it.
        self.messages = messages
        self.options = options
        #: What the model's template is to show. There are none unless the interface is `native_tools`.
        self.tools: Definitions = episode.observation.get("tools") or []
        self._cut_off = False

    async def step(self, reply: Reply) -> list[Message]:
        """Gives the messages that answer a reply. Each tool call is a step, and is answered in its role."""
        self._cut_off |= reply.cut_off
        answers: list[Message] = []
        for action, answer in read_reply(reply)[1]:
            if not self.episode.done:
                outcome = await self.episode._step(action, tokens=None if answers else reply.tokens)
                answers.append({**answer, "content": outcome.prompt})
        return answers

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
        listed = [env for env, _ in handles_of(load_function(handles)(client))] if handles else []
        self._handles = by_fingerprint(listed)

    async def start(self, ticket: Ticket, labels: Mapping[str, Any], native: bool = False) -> Play:
        """`native` says that the model's own tool calls can be read.

        `labels` are what the trainer tells. A label of the row's handle comes before them.
        """
        env, shown = self._env_of(ticket), ticket.shown
        if native and ticket.native:
            env, shown = env.with_options(interface="native_tools"), ticket.native
        ticket.check_interface(native)
        known = {name: value for name, value in labels.items() if value is not None}
        episode = await env.with_labels(**known | ticket.labels)._reset(ticket.seed)
        messages = opening(episode.outcome, ticket.system)
        if digest(messages) != shown:
            await episode._close()
            raise GymError(
                "SPEC_MISMATCH",
                f"seed {ticket.seed} of {ticket.env} now shows another task than its row does; use the "
                "server and the task files that wrote the dataset, or write it again",
            )
        return Play(episode, messages, env.options)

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


def load_function(name: str) -> Callable[[Any], Mix | Curriculum]:
    """Takes `FILE.py:FUNCTION` or `MODULE:FUNCTION`."""
    place, _, attribute = name.rpartition(":")
    if not place:
        raise ValueError(f"`handles` is FILE.py:FUNCTION or MODULE:FUNCTION, not {name!r}")
    names = runpy.run_path(place) if place.endswith(".py") else vars(pkgutil.resolve_name(place))
    function: Callable[[Any], Mix | Curriculum] | None = names.get(attribute)
    if not callable(function):
        raise ValueError(f"{place} has no function named {attribute}")
    return function
