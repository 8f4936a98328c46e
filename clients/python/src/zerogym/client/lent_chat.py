"""A transcript as a policy gets it, turn after turn, without copying all of its messages each time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from zerogym.client.chat import Message


def _noting(method: Callable[..., Any]) -> Any:
    def change(self: _LentMessage, *arguments: Any, **keywords: Any) -> Any:
        self.changed.append(self.place)
        return method(self, *arguments, **keywords)

    return change


class _LentMessage(dict[str, Any]):
    """Notes its place when it is changed. A copy of it is a plain dict."""

    __slots__ = ("changed", "place")
    changed: list[int]
    place: int

    __setitem__ = _noting(dict.__setitem__)
    __delitem__ = _noting(dict.__delitem__)
    __ior__ = _noting(dict.__ior__)
    clear = _noting(dict.clear)
    pop = _noting(dict.pop)
    popitem = _noting(dict.popitem)
    setdefault = _noting(dict.setdefault)
    update = _noting(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class LentChat:
    """What a policy does to its chat reaches neither the transcript nor the chat of a later turn."""

    def __init__(self, transcript: list[Message]) -> None:
        self._transcript = transcript
        self._copies: list[Message] = []
        self._changed: list[int] = []

    def lend(self) -> list[Message]:
        self._copies += map(self._copy, range(len(self._copies), len(self._transcript)))
        while self._changed:
            place = self._changed.pop()
            self._copies[place] = self._copy(place)
        return self._copies[:]

    def _copy(self, place: int) -> Message:
        message = _LentMessage(self._transcript[place])
        message.changed, message.place = self._changed, place
        return message
