"""An `Environment` class, as the server calls it."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from zerogym.authoring.environment import Environment
from zerogym.authoring.host.calling import Arguments, parameter_names, then
from zerogym.authoring.host.faults import Fault
from zerogym.authoring.host.fingerprints import attributes_of
from zerogym.authoring.host.served_tool import ServedTool
from zerogym.authoring.host.steps import fields_of, opening_of
from zerogym.tools import Tool

NEEDS = {"reset": "reset(self, random)", "step": "step(self, text)"}


class ServedEnvironment:
    def __init__(self, kind: type[Environment]) -> None:
        if not isinstance(getattr(kind, "name", None), str):
            raise Fault(f'give class {kind.__name__} a name, as in name = "{kind.__name__.lower()}"')
        for name, form in NEEDS.items():
            method = getattr(kind, name, None)
            if not callable(method) or len(parameter_names(method)) < 2:
                raise Fault(f"give class {kind.__name__} a method {form}")
        self._kind = kind
        self._options = Arguments(kind.reset, parameter_names(kind.reset)[:2])
        self._takes_reason = "finish_reason" in parameter_names(kind.step)
        fields = self._options.schema["properties"]
        for field in fields.values():
            # A record holds each default, and `top: int = None` would not take its own back.
            if field.get("default", ...) is None:
                del field["default"]
        self._defaults = {
            name: json.dumps(each["default"]) for name, each in fields.items() if "default" in each
        }
        methods = [member for _, member in inspect.getmembers(kind, lambda each: isinstance(each, Tool))]
        self.tools = [ServedTool(each) for each in kind.tools if each not in methods]
        self.tools += [ServedTool(each, "self") for each in methods]
        self._episodes: dict[int, Environment] = {}
        #: Those whose reset has failed, or has yet to end.
        self._unready: set[int] = set()

    def describe(self) -> dict[str, Any]:
        kind = self._kind
        return {
            "name": kind.name,
            "version": kind.version,
            "description": inspect.cleandoc(kind.__doc__ or ""),
            "options": self._options.schema,
            "max_steps": kind.max_steps,
            "takes_cut_off": self._takes_reason,
        }

    def reset(self, episode: int, seed: str, options: Mapping[str, Any]) -> Any:
        # A default stays the author's own object, and not its copy from JSON.
        chosen = {
            name: each for name, each in options.items() if json.dumps(each) != self._defaults.get(name)
        }
        given = self._options.read(chosen)
        if isinstance(given, str):
            raise Fault(given, "INVALID_OPTIONS")
        own = self._episodes[episode] = self._kind()
        self._unready.add(episode)

        def opened(first: Any) -> dict[str, Any]:
            self._unready.discard(episode)
            # A secret that is drawn anew shows in no prompt.
            return {**opening_of(first), "attributes": attributes_of(own)}

        return then(own.reset(Random(int(seed)), *given[0], **given[1]), opened)

    def step(self, episode: int, text: str, finish_reason: str | None = None) -> Any:
        reason = {"finish_reason": finish_reason} if self._takes_reason else {}
        return then(self._episodes[episode].step(text, **reason), fields_of)

    def use(self, episode: int, tool: int, input: Mapping[str, Any]) -> Any:
        return self.tools[tool].run(input, episode=self._episodes[episode])

    def attributes(self, episode: int) -> dict[str, int]:
        return attributes_of(self._episodes[episode])

    def close(self, episode: int) -> Any:
        own = self._episodes.pop(episode, None)
        # After a failed reset, `close` may miss what it is to free.
        excused = [AttributeError] if episode in self._unready else []
        self._unready.discard(episode)
        method = getattr(type(own), "close", None)
        # A tool or a helper may have this name.
        if inspect.isfunction(method) and _needs_only_self(method):
            with contextlib.suppress(*excused):
                return then(method(own), lambda _: None)
        return None


@functools.cache
def _needs_only_self(method: Callable[..., Any]) -> bool:
    return len(parameter_names(method)) == 1
