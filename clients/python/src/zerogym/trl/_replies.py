"""What the model wrote, from what TRL hands to a reward function."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from zerogym.client.calls.completions import CUT_OFF, Reply
from zerogym.training.thinking import THINKING_TAG, ends_in_open_thinking, opens, unread_tokens

Completion = str | Sequence[Mapping[str, Any]]

#: The share of a run's replies that is cut off is judged once there are this many.
FEWEST_REPLIES = 8

log = logging.getLogger("zerogym")


def last_reply(completion: Completion) -> Reply:
    """The model's last message. A tool's output is never taken for it, and its calls are not played again."""
    if isinstance(completion, str):
        return Reply({"role": "assistant", "content": completion})
    spoken = [message for message in completion if message.get("role", "assistant") == "assistant"]
    return Reply({**(spoken[-1] if spoken else {}), "role": "assistant", "tool_calls": None})


class Sampler:
    """A trainer's token limit, tokenizer and chat template, which say how to read its completions."""

    def __init__(self, trainer: Any) -> None:
        self.trainer = trainer
        processor = trainer.processing_class
        self._tokenizer = getattr(processor, "tokenizer", processor)
        self._ends = {*trainer.eos_token_ids, self._tokenizer.pad_token_id}
        self._dropped = self._ends | unread_tokens(self._tokenizer)
        #: Whether the chat template opens the thinking itself.
        self.prefilled = False
        if trainer.chat_template or processor.chat_template:
            prompt = processor.apply_chat_template(
                [{"role": "user", "content": "?"}],
                chat_template=trainer.chat_template,
                add_generation_prompt=True,
                tokenize=False,
                **trainer.chat_template_kwargs,
            )
            self.prefilled = ends_in_open_thinking(prompt)
        self._replies = self._cut = 0
        self._warned = False

    def only_turn(self, completion: Completion, ids: Sequence[int], told: bool) -> Reply:
        """`told` says that the episode knows of prefilled thinking. Else the text opens the thinking."""
        reply = last_reply(completion)
        if reply.thinking is None:
            opener = "<think>" if self.prefilled and not told and not isinstance(completion, str) else ""
            reply = Reply({"role": "assistant", "content": opener + self._decode(ids)})
        return self._finished(reply, ids)._replace(tokens=(None, len(ids)))

    def last_turn(self, completion: Completion, ids: Sequence[int]) -> Reply:
        """`ids` are those of every turn. TRL has parsed each, and may have dropped its tags."""
        reply = last_reply(completion)
        if reply.thinking is None:
            tags = list(THINKING_TAG.finditer(self._decode(ids)))
            if opens(tags[-1]) if tags else self.prefilled:
                reply = Reply({"role": "assistant", "content": f"<think>{reply.text}"})
            elif self.prefilled:
                reply = Reply({**reply.message, "reasoning_content": ""})
        return self._finished(reply, ids)

    def check_limit(self, replies: Sequence[Reply]) -> None:
        """Warns, once, when most replies so far were cut off."""
        self._replies += len(replies)
        self._cut += sum(reply.cut_off for reply in replies)
        if not self._warned and self._replies >= FEWEST_REPLIES and 2 * self._cut > self._replies:
            self._warned = True
            log.warning(
                "%d of %d replies were cut off at max_completion_length=%d, and such a reply has no answer; "
                "raise it in GRPOConfig. A thinking model needs thousands of tokens",
                *(self._cut, self._replies, self.trainer.max_completion_length),
            )

    def _finished(self, reply: Reply, ids: Sequence[int]) -> Reply:
        # A stop string ends a reply with no end token too, but under the limit.
        limit = self.trainer.max_completion_length
        cut = limit is not None and len(ids) >= limit and ids[-1] not in self._ends
        return reply._replace(finish_reason=CUT_OFF if cut else "stop")

    def _decode(self, ids: Sequence[int]) -> str:
        """As TRL decodes, but the tags of thinking stay, also where they are special tokens."""
        return str(self._tokenizer.decode([number for number in ids if number not in self._dropped]))
