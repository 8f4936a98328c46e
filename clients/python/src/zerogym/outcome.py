"""What a reset or a step gives."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from zerogym.v1 import gym_pb2 as pb

SOLVED_SCORE = 0.9


class Verdict(NamedTuple):
    #: In selfevo `right`, `partial`, `wrong`, `no_answer`, `unreadable` or `cut_off`.
    kind: str
    score: float
    reason: str
    #: The part of the reply that was graded, where the grader names it.
    candidate: str | None = None


class Outcome:
    """The result of a reset or a step. Its JSON fields are parsed only when they are read."""

    __slots__ = ("_message",)

    def __init__(self, message: pb.Outcome) -> None:
        self._message = message

    @property
    def prompt(self) -> str:
        """The next message for the model: the whole task at reset, then only what is new."""
        return self._message.prompt

    @property
    def observation(self) -> dict[str, Any]:
        """The prompt and the environment's own fields."""
        return {"prompt": self._message.prompt, **json.loads(self._message.observation_json or "{}")}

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
        return self._message.reward

    @property
    def reward_parts(self) -> dict[str, float]:
        return dict(sorted(self._message.reward_parts.items()))

    @property
    def score(self) -> float:
        """The best score so far, from 0 to 1."""
        return self._message.score

    @property
    def solved(self) -> bool:
        return self._message.score >= SOLVED_SCORE

    @property
    def terminated(self) -> bool:
        return self._message.terminated

    @property
    def truncated(self) -> bool:
        """Whether the episode ran out of steps."""
        return self._message.truncated

    @property
    def done(self) -> bool:
        return self._message.terminated or self._message.truncated

    @property
    def metadata(self) -> dict[str, Any]:
        """For the caller, not for the model."""
        metadata: dict[str, Any] = json.loads(self._message.metadata_json or "{}")
        return metadata

    def to_dict(self) -> dict[str, Any]:
        """Gives the fields as a record has them."""
        names = ("observation", "reward", "reward_parts", "score", "terminated", "truncated", "metadata")
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcome) and self.to_dict() == other.to_dict()

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self._message.SerializeToString(),)

    def __repr__(self) -> str:
        prompt = self.prompt if len(self.prompt) <= 80 else f"{self.prompt[:77]}..."
        return f"Outcome(reward={self.reward:g}, score={self.score:g}, done={self.done}, prompt={prompt!r})"


def _load(data: bytes) -> Outcome:
    return Outcome(pb.Outcome.FromString(data))
