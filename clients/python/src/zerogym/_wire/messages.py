"""Turns Python values into messages and back. A field `x_json` is the value `x`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message


def _plain(value: Any) -> Any:
    """Reads NumPy's and PyTorch's values, and mappings that are not dicts."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent; use strings, numbers, lists and dicts")


to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain).encode


def write_fields(descriptor: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """Gives the arguments of a message's constructor."""
    known = descriptor.fields_by_name
    fields: dict[str, Any] = {}
    for name, value in values.items():
        if value is None:
            continue
        if field := known.get(f"{name}_json"):
            many = isinstance(field.default_value, list)
            fields[field.name] = [_entry_json(item) for item in value] if many else to_json(value)
        elif name not in known:
            names = ", ".join(each.removesuffix("_json") for each in known)
            raise TypeError(f"{descriptor.name} has no field {name!r} (known: {names})")
        elif (inner := known[name].message_type) is None:
            fields[name] = value
        elif isinstance(value, Mapping):
            fields[name] = write_fields(inner, value)
        else:
            fields[name] = [write_fields(inner, item) for item in value]
    return fields


def _entry_json(item: Any) -> str:
    return "" if item is None else to_json(item)


def read_fields(message: Message) -> dict[str, Any]:
    """Gives a message as the WebSocket's JSON has it."""
    values: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        name, value = field.name, getattr(message, field.name)
        if (field.containing_oneof or isinstance(value, Message)) and not message.HasField(name):
            continue
        if name.endswith("_json"):
            if value:
                values[name.removesuffix("_json")] = json.loads(value)
        elif isinstance(value, Message):
            values[name] = read_fields(value)
        elif field.message_type is None:
            values[name] = value if isinstance(value, str | int | float) else list(value)
        elif field.message_type.GetOptions().map_entry:
            values[name] = dict(sorted(value.items()))
        else:
            values[name] = [read_fields(item) for item in value]
    if message.DESCRIPTOR.name == "Outcome":
        values["observation"] = {"prompt": values.pop("prompt"), **values.get("observation", {})}
        values.setdefault("metadata", {})
    return values
