"""Turns a policy's reply into a chat message and the actions that it stands for."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from zerogym._wire.messages import to_json
from zerogym.client.calls.actions import Action, action_fields

Message = dict[str, Any]


class Turn(NamedTuple):
    """An action, and the fields of the message that will carry its observation."""

    action: Action
    answer: Message


def read_reply(reply: Any) -> tuple[Message, list[Turn]]:
    """Takes text, an object with `.text`, a typed action, or an assistant message and its tool calls."""
    user = {"role": "user"}
    if not isinstance(reply, Mapping):
        action_fields(reply)
        return {"role": "assistant", "content": getattr(reply, "text", reply)}, [Turn(reply, user)]
    if reply.get("role") != "assistant":
        content = reply["text"] if "text" in reply else to_json(reply)
        return {"role": "assistant", "content": content}, [Turn(reply, user)]
    turns = [_tool_turn(call) for call in reply.get("tool_calls") or []]
    return dict(reply), turns or [Turn(reply.get("content") or "", user)]


def _tool_turn(call: Mapping[str, Any]) -> Turn:
    function = call.get("function", call)
    name, arguments = function["name"], function.get("arguments", {})
    if isinstance(arguments, str):
        # Arguments that do not parse are the policy's fault, and the environment answers them as a step.
        with contextlib.suppress(ValueError, RecursionError):
            parsed = json.loads(arguments)
            to_json(parsed)
            arguments = parsed
    answer = {"role": "tool", "name": name, **({"tool_call_id": call["id"]} if "id" in call else {})}
    return Turn({"type": "use_tool", "tool": name, "input": arguments}, answer)
