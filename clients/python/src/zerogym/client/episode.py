"""An episode in play."""

from __future__ import annotations

import json
from typing import Any, TypeVar

from zerogym._wire.blocking import blocking
from zerogym.client.calls import playing
from zerogym.client.calls.actions import Action
from zerogym.client.calls.recovery import Session
from zerogym.client.calls.tokens import Tokens
from zerogym.errors import GymError, all_or_raise, one_or_raise
from zerogym.outcome import Outcome

E = TypeVar("E", bound="BaseEpisode")


class BaseEpisode(Session):
    """What `Episode` and `AsyncEpisode` share."""

    __slots__ = ()

    @property
    def id(self) -> str:
        return self._id

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def spec(self) -> dict[str, Any]:
        """The resolved specification. With the actions it settles every observation and reward."""
        return self._spec()

    @property
    def labels(self) -> dict[str, str]:
        return dict(json.loads(self._labels or "{}"))

    @property
    def outcome(self) -> Outcome:
        """Of the last step, or of the reset."""
        return self._outcomes[-1]

    @property
    def outcomes(self) -> list[Outcome]:
        """Of the reset, then of each step."""
        return self._outcomes[:]

    @property
    def prompt(self) -> str:
        """The next message for the model."""
        return self._outcomes[-1].prompt

    @property
    def observation(self) -> dict[str, Any]:
        return self._outcomes[-1].observation

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The chat that opens the episode: any system message and earlier turns, then the first prompt."""
        return self._outcomes[0].messages

    @property
    def done(self) -> bool:
        return self._outcomes[-1].done

    @property
    def score(self) -> float:
        return self._outcomes[-1].score

    @property
    def step_count(self) -> int:
        return len(self._moves)

    @property
    def total_reward(self) -> float:
        total = 0.0
        for outcome in self._outcomes:
            total += outcome.reward
        return total

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._id} seed={self.seed} steps={self.step_count} done={self.done}>"

    async def _step(
        self, action: Action, *, notes: playing.Notes | None = None, tokens: Tokens | None = None
    ) -> Outcome:
        """Plays a model's whole completion, or a typed action.

        `notes` go into the record, and so do `tokens`: the counts of the prompt and of the completion.
        """
        [result] = await playing.step(
            self._pool, [self], [action], notes, None if tokens is None else [tokens]
        )
        return one_or_raise(result)

    async def _state(self) -> dict[str, Any]:
        """Gives the id, step count, status and return so far, with what the environment adds."""
        state = (await playing.look_up(self, "state")).state
        return {
            **json.loads(state.details_json or "{}"),
            **{name: getattr(state, name) for name in ("episode_id", "step_count", "status", "total_reward")},
        }

    async def _fork(self: E, n: int = 1, *, step_count: int | None = None) -> list[E]:
        """Gives `n` copies that go their own ways, from here or from after `step_count` steps."""
        kept = len(self._moves) if step_count is None else step_count
        if n < 0 or not 0 <= kept <= len(self._moves):
            raise GymError(
                "INVALID_REQUEST", f"fork needs n of 0 or more, and a step_count from 0 to {len(self._moves)}"
            )
        return all_or_raise(await playing.fork(self, n, kept))

    async def _record(self) -> dict[str, Any]:
        """Gives the record, which `client.replay` and `zerogym replay` confirm."""
        record: dict[str, Any] = json.loads(
            (await playing.look_up(self, "get_record")).get_record.record_json
        )
        return record

    async def _close(self) -> None:
        """Frees the episode on the server. One that is simply dropped is freed with the next call."""
        await playing.close([self])


class Episode(BaseEpisode):
    """An episode of a blocking client. A server that loses it costs the caller only a pause."""

    __slots__ = ()

    step = blocking(BaseEpisode._step)
    state = blocking(BaseEpisode._state)
    record = blocking(BaseEpisode._record)
    close = blocking(BaseEpisode._close)

    def fork(self, n: int = 1, *, step_count: int | None = None) -> list[Episode]:
        """Gives `n` copies that go their own ways, from here or from after `step_count` steps."""
        return blocking(self._fork)(n, step_count=step_count)

    def __enter__(self) -> Episode:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncEpisode(BaseEpisode):
    """An episode of an asyncio client. A server that loses it costs the caller only a pause."""

    __slots__ = ()

    step = BaseEpisode._step
    state = BaseEpisode._state
    fork = BaseEpisode._fork
    record = BaseEpisode._record
    close = BaseEpisode._close

    async def __aenter__(self) -> AsyncEpisode:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
