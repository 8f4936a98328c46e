"""The fields of resets and steps, checked before anything is sent."""

from __future__ import annotations

import itertools
import operator
import os
import time
from collections.abc import Mapping
from typing import Any, Protocol

from zerogym._wire.messages import to_json
from zerogym.errors import GymError

MAX_SEED = 2**53 - 1


class Completion(Protocol):
    """A model's output that carries more than its text, such as token ids."""

    @property
    def text(self) -> str: ...


#: A model's whole completion, or a typed action.
Action = str | Mapping[str, Any] | Completion


class Names:
    """Makes episode ids that no other process makes."""

    def __init__(self) -> None:
        self.renew()
        os.register_at_fork(after_in_child=self.renew)

    def renew(self) -> None:
        self.prefix = f"{os.urandom(9).hex()}-"
        self._counter = itertools.count()

    def new(self) -> str:
        return f"{self.prefix}{next(self._counter)}"


names = Names()


def now() -> int:
    return time.time_ns() // 1_000_000


def check_seed(seed: Any) -> int:
    try:
        number = operator.index(seed)
    except TypeError:
        number = -1
    if not 0 <= number <= MAX_SEED:
        raise GymError("INVALID_REQUEST", f"a seed is a whole number from 0 to 2^53-1, not {seed!r}")
    return number


def action_fields(action: Action) -> dict[str, Any]:
    if type(action) is dict or (type(action) is not str and isinstance(action, Mapping)):
        return {"action_json": to_json(action)}
    text = action if isinstance(action, str) else getattr(action, "text", None)
    if not isinstance(text, str):
        raise TypeError(f"an action is a string, a dict or an object with .text, not {type(action).__name__}")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            # Half of a surrogate pair is the policy's text too, and only JSON can carry it.
            return {"action_json": to_json({"text": text})}
    return {"text": text}
