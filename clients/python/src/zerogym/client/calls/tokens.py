"""Token counts of a step: given by the caller, or read from a sampler's reply."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence, Sized
from typing import Any

from zerogym.errors import GymError

#: How many tokens the prompt and the completion had. Either may be unknown.
Tokens = tuple[int | None, int | None]

MAX_COUNT = 2**31 - 1
#: Fields that hold a count or the ids, in the words of OpenAI, Anthropic, Ollama, vLLM, SGLang and TRL.
PROMPT_KEYS = ("prompt_tokens", "input_tokens", "prompt_eval_count", "prompt_token_ids", "prompt_ids")
COMPLETION_KEYS = ("completion_tokens", "output_tokens", "eval_count", "token_ids", "completion_ids")


def tokens_in(reply: Any) -> Tokens | None:
    holders = [
        each for each in (_field(reply, "usage"), _field(reply, "meta_info"), reply) if each is not None
    ]
    found = _count(holders, PROMPT_KEYS), _count(holders, COMPLETION_KEYS)
    return None if found == (None, None) else found


def token_fields(tokens: Tokens) -> dict[str, int]:
    try:
        named = zip(("prompt", "completion"), tokens, strict=True)
        fields = {name: operator.index(count) for name, count in named if count is not None}
        if all(0 <= count <= MAX_COUNT for count in fields.values()):
            return fields
    except (TypeError, ValueError):
        pass
    message = f"tokens is a pair of counts, (prompt, completion), such as (120, 45), not {tokens!r:.80}"
    raise GymError("INVALID_REQUEST", message)


def add_tokens(moves: Sequence[dict[str, Any]], tokens: Sequence[Tokens | None]) -> None:
    """The caller's own counts come before those that a reply carries."""
    if len(tokens) != len(moves):
        raise ValueError(f"tokens needs a list of {len(moves)} pairs, one for each action")
    for move, pair in zip(moves, tokens, strict=True):
        if pair is not None and (fields := token_fields(pair)):
            move["tokens"] = {**move.get("tokens", {}), **fields}


def _count(holders: Sequence[Any], keys: Sequence[str]) -> int | None:
    for holder in holders:
        for key in keys:
            value = _field(holder, key)
            if type(value) is int and 0 <= value <= MAX_COUNT:
                return value
            if isinstance(value, Sized) and not isinstance(value, str) and getattr(value, "ndim", 1) == 1:
                return len(value)
    return None


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
