"""The marks of a model's thinking, in a chat template's prompt and among a tokenizer's special tokens."""

from __future__ import annotations

import re
from typing import Any

THINKING_TAG = re.compile(r"<(/?)(?:think|thinking|thought)>|\[(/?)THINK\]", re.IGNORECASE)
#: gpt-oss marks its thinking with these.
CHANNEL_TOKENS = ("<|channel|>", "<|message|>")
#: Some tokenizers have these as special tokens, and the server reads a reply's calls by them.
CALL_TOKENS = ("<tool_call>", "</tool_call>")


def opens(tag: re.Match[str]) -> bool:
    return not (tag[1] or tag[2])


def ends_in_open_thinking(prompt: str) -> bool:
    """A system message may speak of the tags, so only one at the very end counts."""
    prompt = prompt.rstrip()
    return any(opens(tag) and tag.end() == len(prompt) for tag in THINKING_TAG.finditer(prompt))


def unread_tokens(tokenizer: Any) -> set[int]:
    """The special tokens to leave out of a reply's text: all but the marks that the server reads."""
    return {
        number
        for number, token in tokenizer.added_tokens_decoder.items()
        if token.special
        and not THINKING_TAG.fullmatch(str(token))
        and str(token) not in (*CHANNEL_TOKENS, *CALL_TOKENS)
    }
