"""What a reset or a step gives."""

from __future__ import annotations

import json
from typing import Any, Final, NamedTuple

from zerogym.v1 import gym_pb2 as pb

SOLVED_SCORE = 0.9

#: One episode's entries in the columns of a batch. In place of its details it may hold a whole message.
Row = tuple[str, float, float, bool, bool, "str | pb.Outcome"]
PROMPT: Final = 0
REWARD: Final = 1
SCORE: Final = 2
TERMINATED: Final = 3
TRUNCATED: Final = 4
DETAILS: Final = 5


class Verdict(NamedTuple):
    #: In selfevo `right`, `partial`, `wrong`, `no_answer`, `unreadable` or `cut_off`.
    kind: str
    score: float
    reason: str
    #: The part of the reply that was graded, where the grader names it.
    candidate: str | None = None


class Outcome:
    """The result of a reset or a step. Its JSON fields are parsed only when they are read."""

    __slots__ = ("_row",)

    def __init__(self, message: pb.Outcome | Row) -> None:
        self._row: Row = (
            message
            if isinstance(message, tuple)
            else (
                message.prompt,
                message.reward,
                message.score,
                message.terminated,
                message.truncated,
                message,
            )
        )

    def _detail(self, name: str) -> dict[str, Any]:
        source = self._row[DETAILS]
        if isinstance(source, str):
            return json.loads(source).get(name, {})  # type: ignore[no-any-return]
        if name == "reward_parts":
            return dict(source.reward_parts)
        return json.loads(getattr(source, f"{name}_json") or "{}")  # type: ignore[no-any-return]

    @property
    def prompt(self) -> str:
        """The next message for the model: the whole task at reset, then only what is new."""
        return self._row[PROMPT]

    @property
    def observation(self) -> dict[str, Any]:
        """The prompt and the environment's own fields."""
        return {"prompt": self._row[PROMPT], **self._detail("observation")}

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The chat to show the model: at reset, any system message and earlier turns, then the prompt."""
        last = {"role": "user", "content": self.prompt}
        given = self.observation.get("messages")
        # An environment of the user's own may mean something else by that name.
        return given if isinstance(given, list) and given[-1:] == [last] else [last]

    @property
    def verdict(self) -> Verdict | None:
        """What the grader made of this step's answer, or None if it judged none."""
        given = self.metadata.get("verdict")
        if isinstance(given, str):
            return Verdict(given, self.score, "")
        if not isinstance(given, dict):
            return None
        score = given.get("score", self.score)
        kind = given.get("kind") or ("right" if score >= SOLVED_SCORE else "partial" if score else "wrong")
        return Verdict(kind, score, given.get("reason", ""), given.get("candidate"))

    @property
    def reward(self) -> float:
        """An increment: the rewards of an episode sum to its return."""
        return self._row[REWARD]

    @property
    def reward_parts(self) -> dict[str, float]:
        return {name: float(part) for name, part in sorted(self._detail("reward_parts").items())}

    @property
    def score(self) -> float:
        """The best score so far, from 0 to 1."""
        return self._row[SCORE]

    @property
    def solved(self) -> bool:
        return self._row[SCORE] >= SOLVED_SCORE

    @property
    def terminated(self) -> bool:
        return self._row[TERMINATED]

    @property
    def truncated(self) -> bool:
        """Whether the episode ran out of steps."""
        return self._row[TRUNCATED]

    @property
    def done(self) -> bool:
        return self._row[TERMINATED] or self._row[TRUNCATED]

    @property
    def metadata(self) -> dict[str, Any]:
        """For the caller, not for the model."""
        return self._detail("metadata")

    def to_dict(self) -> dict[str, Any]:
        """Gives the fields as a record has them."""
        names = ("observation", "reward", "reward_parts", "score", "terminated", "truncated", "metadata")
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcome) and self.to_dict() == other.to_dict()

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._row[DETAILS]
        return (Outcome, (self._row,)) if isinstance(source, str) else (_load, (source.SerializeToString(),))

    def __repr__(self) -> str:
        prompt = self.prompt if len(self.prompt) <= 80 else f"{self.prompt[:77]}..."
        return f"Outcome(reward={self.reward:g}, score={self.score:g}, done={self.done}, prompt={prompt!r})"


def _load(data: bytes) -> Outcome:
    return Outcome(pb.Outcome.FromString(data))
