"""verl's agent loop for zerogym's rows. verl imports this module, by the name in agent_loops.yaml."""

from __future__ import annotations

import uuid
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput

from zerogym.client.calls.completions import CUT_OFF
from zerogym.training.playing import player
from zerogym.training.rows import Ticket
from zerogym.training.trajectory import Sampled, converse
from zerogym.verl import settings_of
from zerogym.verl.prompts import chat_format, fitted_prompt


class ZerogymAgentLoop(AgentLoopBase):  # type: ignore[misc]
    """Plays a row until its episode ends, or the response's tokens or turns run out."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._form = chat_format(self.tokenizer, self.processor, self.data_config)
        # One id keeps a conversation on the server that has its prefix cached.
        self._request_id = uuid.uuid4().hex
        self._extra: dict[str, Any] = {}
        self._routed_experts = None

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        settings, limits = settings_of(self.config), self.rollout_config
        labels = {
            "run": settings.get("run") or self.config.trainer.experiment_name,
            "step": int(row["global_steps"]) if "global_steps" in row else None,
            "group": row.get("uid"),
        }
        players = player(settings.get("address"), settings.get("handles"), evented=True)
        play = await players.start(
            Ticket.read(row["extra_info"].get("zerogym")), labels, self._form.has_tools
        )
        try:
            prompt = fitted_prompt(self._form, play, limits.prompt_length)
            whole = len(prompt) + limits.response_length
            whole = min(whole, limits.max_model_len or whole)
            path = await converse(
                play,
                self._form,
                prompt,
                lambda given: self._sample(given, whole - len(given), sampling_params),
                limits.multi_turn.max_assistant_turns,
                whole - 1,
            )
        finally:
            await play.close()
        figures = {"acc": float(play.episode.outcome.solved), **play.figures()}
        return AgentLoopOutput(
            prompt_ids=path.prompt,
            response_ids=path.response,
            response_mask=path.mask,
            response_logprobs=path.logprobs,
            routed_experts=self._routed_experts,
            reward_score=play.episode.total_reward,
            num_turns=2 * len(path.rewards),
            metrics={"generate_sequences": path.sampling_seconds, "tool_calls": path.playing_seconds},
            extra_fields=self._extra
            | {"turn_scores": path.rewards, "tool_rewards": [], "reward_extra_info": figures},
        )

    async def _sample(self, given: list[int], room: int, sampling: dict[str, Any]) -> Sampled:
        output = await self.server_manager.generate(
            request_id=self._request_id,
            prompt_ids=given,
            sampling_params={**sampling, "max_tokens": room, "stop_token_ids": sorted(self._form.ends)},
        )
        if output.stop_reason in ("abort", "aborted") or not output.token_ids:
            raise RuntimeError("verl's sampler gave up on a reply, so its rollout has no reward")
        # The oldest weights that wrote a part of the response are those of the first turn.
        oldest = {key: value for key, value in self._extra.items() if key == "min_global_steps"}
        self._extra, self._routed_experts = output.extra_fields | oldest, output.routed_experts
        # For vLLM, verl reports a stop and a cut alike, so the last token decides.
        ids = list(output.token_ids)
        has_ended = self._form.has_ended(ids, 0 if output.stop_reason == CUT_OFF else room)
        return Sampled(ids, output.log_probs if sampling.get("logprobs") else None, not has_ended)
