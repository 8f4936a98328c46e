"""A tool, as the server calls it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

from zerogym.authoring.environment import Step
from zerogym.authoring.host import problems
from zerogym.authoring.host.calling import Arguments, parameter_names, then
from zerogym.authoring.host.steps import fields_of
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

    def run(self, input: Mapping[str, Any], hidden: str | None = None, episode: object = None) -> Any:
        given = self._arguments.read(input)
        if isinstance(given, str):
            return {"ok": False, "output": given}
        placed, named = given
        if self._subject == "self":
            placed = (episode, *placed)
        elif self._subject == "problem":
            named["problem"] = hidden and problems.unpacked(hidden)
        return then(self._tool.function(*placed, **named), _result_of)


def _result_of(result: Any) -> dict[str, Any]:
    if isinstance(result, Step):
        return {"ok": True, "output": result.prompt, "step": fields_of(result)}
    return {"ok": True, "output": output_text(result)}
