"""verl's agent loop for zerogym's rows. verl imports this module, by the name in agent_loops.yaml."""

from __future__ import annotations

import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from zerogym.client.calls.completions import CUT_OFF, Reply
from zerogym.training.playing import Play, player
from zerogym.training.rows import Ticket
from zerogym.training.thinking import ends_in_open_thinking, unread_tokens

#: Enough of a prompt's last tokens to hold a tag that opens the thinking.
PROMPT_END_TOKENS = 16


@dataclass
class Trajectory:
    """The tokens so far. `mask` and `logprobs` cover those after the prompt, and 1 marks the model's."""

    ids: list[int]
    logprobs: list[float] | None
    mask: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=lambda: {"generate_sequences": 0.0, "tool_calls": 0.0})
    extra: dict[str, Any] = field(default_factory=dict)
    routed_experts: Any = None


class ZerogymAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """Plays a row until its episode ends, or the response's tokens or turns run out."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The loop and the reward function read one block of settings.
        self._settings = self.config.reward.custom_reward_function.get("reward_kwargs") or {}

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        ticket = Ticket.read(row["extra_info"].get("zerogym"))
        messages = list(row["raw_prompt"])
        # verl's own builder would cut the start off a long prompt, and the task with it.
        build = self.continuous_token_builder.build_initial_tokens
        prompt = await self.loop.run_in_executor(None, build, messages)
        if len(prompt) > self.rollout_config.prompt_length:
            raise ValueError(
                f"a prompt of {ticket.env} has {len(prompt)} tokens; raise data.max_prompt_length, or set "
                "data.filter_overlong_prompts=True"
            )
        labels = {
            "run": self._settings.get("run") or self.config.trainer.experiment_name,
            "step": int(row["global_steps"]) if "global_steps" in row else None,
            "group": row.get("uid"),
        }
        prefilled = ends_in_open_thinking(self.tokenizer.decode(prompt[-PROMPT_END_TOKENS:]))
        players = player(self._settings.get("address"), self._settings.get("handles"), evented=True)
        play = await players.start(ticket, labels, prefilled)
        path = Trajectory(prompt, [] if sampling_params.get("logprobs") else None)
        try:
            await self._converse(play, messages, path, sampling_params)
        finally:
            await play.close()
        start = len(path.ids) - len(path.mask)
        figures = {"acc": float(play.episode.outcome.solved), **play.figures()}
        return AgentLoopOutput(
            prompt_ids=path.ids[:start],
            response_ids=path.ids[start:],
            response_mask=path.mask,
            response_logprobs=path.logprobs,
            routed_experts=path.routed_experts,
            reward_score=play.episode.total_reward,
            num_turns=2 * len(path.rewards),
            metrics=path.seconds,
            extra_fields=path.extra
            | {"turn_scores": path.rewards, "tool_rewards": [], "reward_extra_info": figures},
        )

    async def _converse(
        self, play: Play, messages: list[dict[str, Any]], path: Trajectory, sampling: dict[str, Any]
    ) -> None:
        # One id keeps a conversation on the server that has its prefix cached.
        request_id = uuid.uuid4().hex
        while True:
            reply = await self._sample(request_id, path, sampling)
            started = time.perf_counter()
            outcome = await play.step(reply)
            path.seconds["tool_calls"] += time.perf_counter() - started
            path.rewards.append(outcome.reward)
            is_last = len(path.rewards) == self.rollout_config.multi_turn.max_assistant_turns
            if outcome.done or reply.cut_off or is_last:
                return
            before = [*messages, reply.message]
            messages = [*before, {"role": "user", "content": outcome.prompt}]
            merged, mask, logprobs = await self.ct_merge_context_msg(
                before, messages, path.ids, path.mask, path.logprobs
            )
            # The response ends on a token of the model's, since verl puts the reward on the last one.
            if len(mask) >= self.rollout_config.response_length:
                return
            path.ids, path.mask, path.logprobs = merged.token_ids, mask, logprobs

    async def _sample(self, request_id: str, path: Trajectory, sampling: dict[str, Any]) -> Reply:
        room = self.rollout_config.response_length - len(path.mask)
        started = time.perf_counter()
        output = await self.server_manager.generate(
            request_id=request_id, prompt_ids=path.ids, sampling_params={**sampling, "max_tokens": room}
        )
        path.seconds["generate_sequences"] += time.perf_counter() - started
        if output.stop_reason in ("abort", "aborted") or not output.token_ids:
            raise RuntimeError("verl's sampler gave up on a reply, so its rollout has no reward")
        ids, given = output.token_ids, len(path.ids)
        merged, path.mask, path.logprobs = await self.ct_merge_assistant_token(
            path.ids, ids, path.mask, path.logprobs, None if path.logprobs is None else output.log_probs
        )
        path.ids, path.routed_experts = merged.token_ids, output.routed_experts
        # The oldest weights that wrote a part of the response are those of the first turn.
        oldest = {key: value for key, value in path.extra.items() if key == "min_global_steps"}
        path.extra = output.extra_fields | oldest
        # For vLLM, verl reports a stop and a cut alike, so the last token decides.
        unread = unread_tokens(self.tokenizer)
        limit = min(room, (self.rollout_config.max_model_len or given + room) - given)
        is_cut = (len(ids) >= limit or output.stop_reason == CUT_OFF) and ids[-1] not in unread
        text = self.tokenizer.decode([number for number in ids if number not in unread])
        return Reply({"role": "assistant", "content": text}, CUT_OFF if is_cut else "stop", (given, len(ids)))
