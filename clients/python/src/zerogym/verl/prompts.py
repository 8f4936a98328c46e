"""A row's prompt in the model's tokens, as the agent loop and the dataset both make it."""

from __future__ import annotations

from typing import Any

from zerogym.training.chat_format import ChatFormat, format_of
from zerogym.training.playing import Play


def chat_format(tokenizer: Any, processor: Any, data_config: Any) -> ChatFormat:
    """A model that sees images may keep its template in its processor."""
    template = getattr(processor, "chat_template", None)
    own = {"chat_template": template} if template and not tokenizer.chat_template else {}
    return format_of(tokenizer, {**own, **(data_config.get("apply_chat_template_kwargs") or {})})


def fitted_prompt(form: ChatFormat, play: Play, limit: int) -> list[int]:
    """verl would cut the start off a long prompt, and the task with it."""
    prompt = form.prompt(play.messages, play.tools)
    if len(prompt) > limit:
        raise ValueError(f"a prompt has {len(prompt)} tokens, so raise data.max_prompt_length from {limit}")
    return prompt
