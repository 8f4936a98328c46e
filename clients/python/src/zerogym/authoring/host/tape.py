"""What `zerogym.recorded` gives in one call of an environment."""

from __future__ import annotations

import asyncio
import collections
import contextlib
import inspect
import json
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any

from zerogym.authoring import recording
from zerogym.authoring.host.channel import ENCODER
from zerogym.authoring.host.faults import Fault
from zerogym.authoring.host.fingerprints import fingerprint

Function = Callable[..., Any]


class Tape:
    """Results are JSON text, which keeps long numbers and the order of keys on its way through the server.

    A key stands for the function and its arguments, so calls that run at once may come in another order.
    """

    def __init__(
        self,
        given: Mapping[str, str],
        is_whole: bool,
        note: Callable[[str, str], None],
        finish: Callable[[Awaitable[Any]], Any],
    ) -> None:
        self._given, self._is_whole, self._note, self._finish = given, is_whole, note, finish
        self._counts: dict[str, int] = collections.defaultdict(int)

    def now(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        key = self._key(function, args, kwargs)
        if key in self._given:
            return _result(self._given[key])
        with self._outside(key):
            value = function(*args, **kwargs)
            if inspect.isawaitable(value):
                value = self._finish(value)
        return self._keep(key, value)

    def later(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Awaitable[Any]:
        key = self._key(function, args, kwargs)

        async def run() -> Any:
            if key not in self._given:
                with self._outside(key):
                    value = await recording.awaited(function, args, kwargs)
                return self._keep(key, value)
            if self._given[key] == _CANCELLED:
                # The author's own time-out ends this wait, as it did the first.
                await asyncio.Future()
            return _result(self._given[key])

        return run()

    def _key(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        name = getattr(function, "__name__", type(function).__name__)
        call = f"{name}/{fingerprint([args, kwargs]):x}"
        self._counts[call] += 1
        key = f"{call}/{self._counts[call]}"
        if self._is_whole and key not in self._given:
            raise Fault(
                f"it cannot be played again: zerogym.recorded({name}) was not called with these arguments "
                "the first time; get whatever differs between runs from zerogym.recorded too"
            )
        return key

    @contextlib.contextmanager
    def _outside(self, key: str) -> Iterator[None]:
        """The author may catch a failure and go on, so that is recorded too."""
        token = recording.recorder.set(None)
        try:
            yield
        except asyncio.CancelledError:
            self._note(key, _CANCELLED)
            raise
        except Exception as error:
            kinds = [[kind.__module__, kind.__qualname__] for kind in type(error).__mro__[:-2]]
            is_text = all(isinstance(each, str) for each in error.args)
            self._note(key, json.dumps({"raises": kinds, "args": error.args if is_text else [str(error)]}))
            raise
        finally:
            recording.recorder.reset(token)

    def _keep(self, key: str, value: Any) -> Any:
        text = ENCODER.encode({"value": value})
        self._note(key, text)
        return _result(text)


_CANCELLED = '{"cancelled":true}'


def _result(text: str) -> Any:
    kept = json.loads(text)
    if "value" in kept:
        return kept["value"]
    # A record may come from anywhere, so it imports nothing and runs no constructor.
    found = (getattr(sys.modules.get(module), name, None) for module, name in kept["raises"])
    kind = next((each for each in found if isinstance(each, type) and issubclass(each, Exception)), Exception)
    error = kind.__new__(kind)
    error.args = tuple(kept["args"])
    raise error
