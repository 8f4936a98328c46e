"""Calls an author's functions with arguments that came as JSON."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from zerogym.tools import Tool

Given = tuple[tuple[Any, ...], dict[str, Any]]


def then(result: Any, read: Callable[[Any], Any]) -> Any:
    """Reads what a function returned. For an async function it gives a coroutine that does."""
    return _later(result, read) if inspect.isawaitable(result) else read(result)


async def _later(result: Awaitable[Any], read: Callable[[Any], Any]) -> Any:
    return read(await result)


def parameter_names(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


class Arguments:
    """The schema of a function's parameters, less those that the host fills in."""

    def __init__(self, function: Callable[..., Any], without: Collection[str]) -> None:
        # A stand-in has the other parameters, and returns what it is given.
        @functools.wraps(getattr(function, "func", function))
        def collect(*placed: Any, **named: Any) -> Given:
            return placed, named

        hidden = {*without, *getattr(function, "keywords", ()), "return"}
        listed = inspect.signature(function).parameters.values()
        collect.__dict__["__signature__"] = inspect.Signature([p for p in listed if p.name not in hidden])
        collect.__annotations__ = {k: v for k, v in collect.__annotations__.items() if k not in hidden}
        self._tool = Tool(collect, name=collect.__name__.strip("<>"))
        self.schema: dict[str, Any] = self._tool.definition["parameters"]

    def read(self, arguments: Mapping[str, Any]) -> Given | str:
        """Gives the arguments in the types that the function declares, or a text that says why not."""
        given: Given | str = self._tool.run(arguments)
        return given
