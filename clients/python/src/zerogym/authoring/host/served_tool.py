"""A tool, as the server calls it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

from zerogym.authoring.host import snapshots
from zerogym.authoring.host.calling import Arguments, finished, parameter_names
from zerogym.tools import Tool, output_text

#: What a tool is given besides the model's arguments: its environment, or its family's problem.
Subject = Literal["self", "problem"] | None


class ServedTool:
    def __init__(self, function: Callable[..., Any], subject: Subject = None) -> None:
        self._tool = tool = function if isinstance(function, Tool) else Tool(function)
        names = parameter_names(tool.function)
        self._subject = None if subject == "problem" and subject not in names else subject
        filled = {None: [], "self": names[:1], "problem": ["problem"]}[self._subject]
        self._arguments = Arguments(tool.function, filled)

    def describe(self) -> dict[str, Any]:
        tool = self._tool
        return {
            "name": tool.name,
            "description": tool.definition["description"],
            "cost": tool.cost,
            "parameters": self._arguments.schema,
            "subject": self._subject,
        }

    def run(self, input: Mapping[str, Any], snapshot: str | None = None) -> dict[str, Any]:
        given = self._arguments.read(input)
        if isinstance(given, str):
            return {"ok": False, "output": given}
        placed, named = given
        subject = snapshot and snapshots.restore(snapshot)
        if self._subject == "self":
            placed = (subject, *placed)
        elif self._subject == "problem":
            named["problem"] = subject
        result = {"ok": True, "output": output_text(finished(self._tool.function(*placed, **named)))}
        return result | {"snapshot": snapshots.take(subject)} if self._subject == "self" else result
