"""Turns a tool definition into a method, from which transformers reads the same definition back."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal

TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list, "object": dict}


def tool_method(definition: Mapping[str, Any], together: bool = False) -> Callable[..., Any]:
    """With `together` the method is async, since TRL runs only such tools side by side."""
    function = definition.get("function", definition)
    name, schema = function["name"], function.get("parameters", {})
    if name in ("reset", "get_reward") or name.startswith("_"):
        raise ValueError(f"TRL cannot offer a tool named {name!r}; rename it")
    properties, required = schema.get("properties", {}), schema.get("required", [])

    # It takes any arguments, so that wrong ones are a step with the environment's own answer.
    def plain(self: Any, /, **arguments: Any) -> str:
        reply: str = self._use(name, arguments)
        return reply

    async def awaited(self: Any, /, **arguments: Any) -> str:
        reply: str = await self._use_in_turn(name, arguments)
        return reply

    method = awaited if together else plain

    hints = {key: _hint(value) for key, value in properties.items()}
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    for key, hint in hints.items():
        default = inspect.Parameter.empty if key in required else None
        parameters.append(
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
        )
    described = [f"    {key}: {value.get('description') or key}" for key, value in properties.items()]
    method.__name__ = method.__qualname__ = name
    method.__doc__ = "\n".join([function.get("description") or name, "", "Args:", *described])
    method.__annotations__ = hints
    method.__dict__["__signature__"] = inspect.Signature(parameters)
    return method


def _hint(schema: Mapping[str, Any]) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    return TYPES.get(str(schema.get("type")), Any)
