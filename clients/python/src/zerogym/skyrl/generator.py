"""SkyRL's generator for zerogym's rows. SkyRL's own shows an environment only text, and a model no tools."""

from __future__ import annotations

import dataclasses
import operator
import time
import uuid
from typing import Any

import skyrl_gym
from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator, TrajectoryOutput

from zerogym.client.calls.completions import CUT_OFF
from zerogym.skyrl import ENV_CLASS, register
from zerogym.training.chat_format import format_of
from zerogym.training.playing import player
from zerogym.training.rows import Ticket
from zerogym.training.trajectory import Sampled, converse

#: Settings that the generator needs, with their values. The others change the sampled tokens, or trace them.
NEEDED = {
    "step_wise_trajectories": False,
    "use_conversation_multi_turn": True,
    "chat_template.name_or_path": None,
    "inference_engine.enable_return_routed_experts": False,
    "inference_engine.enable_return_sample_support_set": False,
}


class ZerogymGenerator(SkyRLGymGenerator):  # type: ignore[misc]
    """Plays zerogym's rows with the settings of `register`, and leaves any others to SkyRL."""

    def __init__(self, generator_cfg: Any, *args: Any, **kwargs: Any) -> None:
        for name, value in NEEDED.items():
            if operator.attrgetter(name)(generator_cfg) != value:
                raise ValueError(f"zerogym's generator needs generator.{name}={str(value).lower()}")
        super().__init__(generator_cfg, *args, **kwargs)
        # The batched path does not say which replies were cut off. The engine batches either way.
        self.batched = False
        self._form = format_of(self.tokenizer, generator_cfg.chat_template_kwargs)
        if ENV_CLASS not in skyrl_gym.registry:
            register()

    async def generate(self, input_batch: Any, *args: Any, **kwargs: Any) -> Any:
        told = dataclasses.asdict(batch) if (batch := input_batch.get("batch_metadata")) else {}
        extras = [{**each, **told} for each in input_batch["env_extras"]]
        return await super().generate({**input_batch, "env_extras": extras}, *args, **kwargs)

    async def agent_loop(
        self, prompt: Any, env_class: str, extras: Any, max_tokens: int, max_input_length: int, **more: Any
    ) -> Any:
        if env_class != ENV_CLASS:
            return await super().agent_loop(prompt, env_class, extras, max_tokens, max_input_length, **more)
        started, settings = time.monotonic(), skyrl_gym.registry[ENV_CLASS].kwargs
        ticket = Ticket.read(extras["extra_info"].get("zerogym"))
        if self.max_turns == 1 and ticket.has_turns:
            raise ValueError(
                "these rows offer tools and another try: raise generator.max_turns, or write them with "
                "single_turn=True"
            )
        is_eval = settings["run"] and extras.get("training_phase") == "eval"
        labels = {
            "run": f"{settings['run']}/eval" if is_eval else settings["run"],
            "step": extras.get("global_step"),
            "group": f"{extras['data_source']}/{extras['extra_info']['index']}",
        }
        players = player(settings["address"], settings["handles"], evented=True)
        play = await players.start(ticket, labels, self._form.has_tools)
        session = uuid.uuid4().hex
        try:
            ids = self._form.prompt(play.messages, play.tools)
            if len(ids) > max_input_length:
                raise ValueError(
                    f"a prompt has {len(ids)} tokens with its tools, so raise generator.max_input_length "
                    f"from {max_input_length}"
                )
            path = await converse(
                play,
                self._form,
                ids,
                lambda given: self._sample(
                    given, session, more.get("sampling_params"), more.get("cache_salt")
                ),
                self.max_turns,
                max_input_length,
            )
        finally:
            await play.close()
            await self.inference_engine_client.finish_session(session)
        figures = play.figures()
        return TrajectoryOutput(
            prompt_ids=path.prompt,
            response_ids=path.response,
            loss_mask=path.mask,
            rollout_logprobs=path.logprobs,
            # SkyRL's own environments are paid for each token too, and a batch may hold both.
            reward=[0.0] * (len(path.response) - 1) + [play.episode.total_reward],
            stop_reason=CUT_OFF if figures["cut_off"] else "stop",
            env_metrics=figures,
            e2e_time=time.monotonic() - started,
            time_splits={"llm": path.sampling_seconds, "env": path.playing_seconds},
        )

    async def _sample(self, given: list[int], session: str, sampling: Any, salt: str | None) -> Sampled:
        if sampling is not None:
            ends = self._form.ends.union(sampling.get("stop_token_ids") or ())
            sampling = {**sampling, "stop_token_ids": sorted(ends)}
        request = {
            "prompt_token_ids": [given],
            "session_ids": [session],
            "sampling_params": sampling,
            "cache_salt": salt,
        }
        output = await self.inference_engine_client.generate(request, model=self.policy_model_name)
        [ids], [reason] = output["response_ids"], output["stop_reasons"]
        if reason not in ("stop", CUT_OFF) or not ids:
            raise RuntimeError(f"SkyRL's sampler gave up on a reply ({reason}), so its rollout has no reward")
        [logprobs] = output.get("response_logprobs") or [None]
        return Sampled(list(ids), logprobs, reason == CUT_OFF)
