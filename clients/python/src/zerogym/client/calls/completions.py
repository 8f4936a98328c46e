"""Reads a model's reply in the shapes that samplers give it."""

from __future__ import annotations

import contextlib
import enum
import json
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from zerogym._wire.messages import to_json
from zerogym.client.calls.tokens import Tokens, tokens_in

Message = dict[str, Any]

CUT_OFF = "length"
OTHER_WORDS_FOR_CUT_OFF = ("max_tokens", "max_output_tokens")
#: Where parsers put the thinking that they take out of a reply.
THINKING_KEYS = ("reasoning_content", "reasoning", "thinking")
# The server takes actions nested 64 deep.
MAX_ARGUMENT_DEPTH = 60


class Reply(NamedTuple):
    """An assistant message, and why the sampler stopped writing it."""

    message: Message
    finish_reason: str | None = None
    tokens: Tokens | None = None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == CUT_OFF

    @property
    def text(self) -> str:
        content = self.message.get("content") or ""
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    @property
    def thinking(self) -> str | None:
        """What a parser has taken out of the text, if one has."""
        return next((found for key in THINKING_KEYS if isinstance(found := self.message.get(key), str)), None)

    @property
    def whole_text(self) -> str:
        return self.text if self.thinking is None else f"<think>{self.thinking}</think>{self.text}"

    @property
    def calls(self) -> list[Mapping[str, Any]]:
        """The tool calls to play. A reply that was cut off has none."""
        return [] if self.cut_off else list(self.message.get("tool_calls") or [])


def read_completion(given: Any) -> Reply | None:
    """Takes text, anything with `text`, an assistant message or a chat choice. A typed action gives None."""
    if isinstance(given, Reply):
        return given
    if isinstance(given, str):
        return Reply({"role": "assistant", "content": given})
    reason, tokens = finish_reason_of(_field(given, "finish_reason")), tokens_in(given)
    for message in (given, _field(given, "message")):
        if _field(message, "role") == "assistant":
            return Reply(_as_dict(message), reason, tokens)
    text = _field(given, "text")
    if isinstance(given, Mapping):
        # An environment's own action may have a field named text too.
        is_sample = "finish_reason" in given and "type" not in given
        return (
            Reply({"role": "assistant", "content": text}, reason, tokens)
            if is_sample and isinstance(text, str)
            else None
        )
    if not isinstance(text, str):
        raise TypeError(
            "an action is a string, a dict, an assistant message or an object with .text, "
            f"not {type(given).__name__}"
        )
    return Reply({"role": "assistant", "content": text}, reason, tokens)


def finish_reason_of(given: Any) -> str | None:
    """Samplers give a word, a member of an enum, or a dict with a `type`."""
    if isinstance(given, Mapping):
        given = given.get("type")
    if isinstance(given, enum.Enum):
        given = given.name
    if not isinstance(given, str) or not given:
        return None
    return CUT_OFF if given.lower() in OTHER_WORDS_FOR_CUT_OFF else given.lower()


def with_finish_reason(completion: Any, reason: Any) -> Any:
    """A typed action stays as it is, and so does a completion when `reason` is None."""
    reply = None if reason is None else read_completion(completion)
    return reply._replace(finish_reason=finish_reason_of(reason)) if reply else completion


def call_action(call: Mapping[str, Any]) -> dict[str, Any]:
    """The typed action of a native tool call.

    Arguments that cannot travel are the policy's fault, so they go as text, which the environment answers.
    """
    function = call.get("function", call)
    arguments = given = function.get("arguments", {})
    if isinstance(given, str):
        with contextlib.suppress(ValueError, RecursionError):
            arguments = json.loads(given)
    if not _travels(arguments):
        arguments = given if isinstance(given, str) else "(arguments that are not plain JSON)"
    return {"type": "use_tool", "tool": str(function.get("name") or ""), "input": arguments}


def _travels(value: Any) -> bool:
    layer = [value]
    for _ in range(MAX_ARGUMENT_DEPTH):
        if any(isinstance(each, int) and abs(each) > sys.float_info.max for each in layer):
            break
        holders = [each for each in layer if isinstance(each, Mapping | list | tuple)]
        layer = [item for each in holders for item in (each.values() if isinstance(each, Mapping) else each)]
        if not layer:
            with contextlib.suppress(ValueError, TypeError):
                return bool(to_json(value))
            break
    return False


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _as_dict(message: Any) -> Message:
    if isinstance(message, Mapping):
        return {key: value for key, value in message.items() if key != "finish_reason"}
    if hasattr(message, "model_dump"):
        return dict(message.model_dump(exclude_none=True))
    keys = ("role", "content", "tool_calls", *THINKING_KEYS)
    plain = {key: value for key in keys if (value := getattr(message, key, None)) is not None}
    return dict(json.loads(json.dumps(plain, default=vars)))
