"""A stored record as a row, and as the chat that its model had."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from zerogym.export.entries import Entry, Message, compact, exact_json, shared_cells, verdict_kind

Record = Mapping[str, Any]


def entry_of(record: Record) -> Entry:
    spec, steps, labels = record["spec"], record["steps"], record.get("labels", {})
    messages = _messages_of(record)
    row = {
        **{name: record[name] for name in ("episode_id", "started_at", "status")},
        **{name: spec["options"].get(name) for name in ("family", "level", "task_set", "index")},
        **shared_cells(labels, record["return"], record["score"], messages),
        "env": spec["env"],
        "seed": spec["seed"],
        "steps": len(steps),
        "verdict": verdict_kind([step["metadata"] for step in steps]),
        "prompt_tokens": _tokens(steps, "prompt"),
        "completion_tokens": _tokens(steps, "completion"),
        "prompt": record["observation"]["prompt"],
        "record": exact_json(record),
    }
    task = [spec["env"], spec["seed"], spec["options"]]
    group = [labels.get("run"), labels.get("step"), labels.get("group", task)]
    return Entry(row, messages, record["observation"].get("tools", []), group)


def _tokens(steps: Sequence[Record], kind: str) -> int | None:
    counts = [step["tokens"][kind] for step in steps if kind in step.get("tokens", {})]
    return sum(counts) if counts else None


def _messages_of(record: Record) -> list[Message]:
    spec, observation = record["spec"], record["observation"]
    # A proposal is rated by completions that were written in other chats.
    rated = spec["env"].startswith("azr-")
    steps = [step for step in record["steps"] if not (rated and step["action"].get("type") == "attempts")]
    if record.get("notes", {}).get("agent") and (noted := _agent_chat(steps)):
        return noted
    last, given = {"role": "user", "content": observation["prompt"]}, observation.get("messages")
    opening = given if isinstance(given, list) and given[-1:] == [last] else [last]
    native = spec["options"].get("interface") == "native_tools"
    return opening + [message for step in steps for message in _turn_of(step, native)][:-1]


def _turn_of(step: Record, native: bool) -> list[Message]:
    action, prompt = step["action"], step["observation"]["prompt"]
    if native and action.get("type") == "use_tool":
        call = _call_of(action["tool"], action.get("input"))
        return [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "name": action["tool"], "content": prompt},
        ]
    is_text = isinstance(action.get("text"), str) and action.keys() <= {"text", "finish_reason"}
    return [
        {"role": "assistant", "content": action["text"] if is_text else compact(action)},
        {"role": "user", "content": prompt},
    ]


def _call_of(name: str, arguments: Any) -> dict[str, Any]:
    return {
        "type": "function",
        "function": {"name": name, "arguments": {} if arguments is None else arguments},
    }


def _agent_chat(steps: Sequence[Record]) -> list[Message]:
    """The reference agents note their whole chat, with its instructions and thinking."""
    noted = [calls for step in steps if isinstance(calls := step.get("notes", {}).get("calls"), list)]
    calls = [call for calls in noted for call in calls if isinstance(call, dict)]
    return [_from_agent(message) for call in calls for message in call.get("messages", [])]


def _from_agent(noted: Record) -> Message:
    message = {"role": noted["role"], "content": noted["content"]}
    if "tool_name" in noted:
        message["name"] = noted["tool_name"]
    if noted.get("thinking"):
        message["reasoning_content"] = noted["thinking"]
    if noted.get("tool_calls"):
        message["tool_calls"] = [_call_of(call["name"], call["input"]) for call in noted["tool_calls"]]
    return message
