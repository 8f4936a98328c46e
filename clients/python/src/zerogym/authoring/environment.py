"""The class that an environment written in Python extends."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar


@dataclass
class Step:
    """What a step gives. `prompt` is the next message for the model.

    `reward` is a number, or named parts that add up to it. `score`, from 0 to 1, says how well the task is
    done; it is the reward, cut to that range, unless it is given, and an episode keeps its best. `metadata`
    is JSON for the caller, which the model never sees.
    """

    prompt: str
    reward: float | Mapping[str, float] = 0
    done: bool = False
    _: KW_ONLY
    truncated: bool = False
    score: float | None = None
    metadata: Mapping[str, Any] | None = None


class Environment:
    """One episode, in ordinary attributes. Give it a `name`, `reset` and `step`; either may be async.

    `reset(self, random, **options)` returns the first prompt, or a chat. `random` is a seeded
    `random.Random`, and the other parameters are the episode's options. `step(self, text)` is given the
    model's whole reply and returns a `Step`, as a tool may. A reply that was cut off reaches `step` only if
    it has a `finish_reason` parameter.

    The object stays in one process. A fork plays the episode again in a new one, so whatever the seed and the
    replies do not settle must come from `zerogym.recorded`.
    """

    name: ClassVar[str]
    #: Raise it whenever what a seed yields changes.
    version: ClassVar[int] = 1
    #: Functions that the model can call, besides the methods that have `@zerogym.tool`.
    tools: ClassVar[Sequence[Callable[..., Any]]] = ()
    #: An episode is truncated after this many replies.
    max_steps: ClassVar[int | None] = None

    reset: Callable[..., Any]
    step: Callable[..., Any]

    def close(self) -> Any:
        """Frees what `reset` made, when the episode ends or is closed. It may be async."""
