"""Self-play in TRL's GRPOTrainer, with real gradient steps on the CPU."""

import json

import pytest
import torch
from transformers import AutoModelForCausalLM
from trl import GRPOConfig, GRPOTrainer

from zerogym.trl import selfplay_arguments

PROGRAM = "<answer>\n```python\ndef f(x):\n    return x * 3 + 1\n```\n```input\n2\n```\n</answer>"
SOLUTION = "<answer>\n```output\n'Hello World'\n```\n</answer>"
SETTINGS = {"seed_tasks": 0, "options": {"attempts": 2}}


class Coached(GRPOTrainer):
    """An untrained model earns the same every time, so every second reply is replaced by a sound one."""

    def _generate_single_turn(self, prompt_ids, *arguments):
        written, *others = super()._generate_single_turn(prompt_ids, *arguments)
        self.batches = [*getattr(self, "batches", []), len(prompt_ids)]
        tokenizer = self.processing_class
        for place in range(0, len(written), 2):
            text = (
                SOLUTION
                if "Hello World" in tokenizer.decode(prompt_ids[place])
                and "```output" in tokenizer.decode(prompt_ids[place])[-900:]
                and len(self.batches) % 3 != 1
                else PROGRAM
            )
            written[place] = tokenizer.encode(text + tokenizer.eos_token)
        return written, *others

    def _generate_and_score_completions(self, inputs):
        self.scored = super()._generate_and_score_completions(inputs)
        return self.scored


def config(folder, **settings):
    small = {"num_generations": 2, "per_device_train_batch_size": 2, "gradient_accumulation_steps": 6}
    plain = {"use_cpu": True, "bf16": False, "activation_checkpointing": False, "logging_steps": 1}
    return GRPOConfig(str(folder), max_completion_length=4, **{**small, **plain, **settings})


def test_both_roles_train_on_their_task_relative_advantages(client, tiny_model, tmp_path):
    model = AutoModelForCausalLM.from_pretrained(tiny_model)
    before = model.lm_head.weight.detach().clone()
    arguments = selfplay_arguments(client, 1, buffer="both-roles", **SETTINGS)
    trainer = Coached(model, args=config(tmp_path, max_steps=1, run_name="both-roles"), **arguments)
    trainer.train()

    assert not torch.equal(model.lm_head.weight, before)
    assert trainer.batches[0] == trainer.batches[-1] == 6
    records = client.records(None, labels={"run": "both-roles", "step": 1})
    expected = []
    for role in ("propose", "solve"):
        for mode in ("deduction", "abduction", "induction"):
            group = [
                each
                for each in records
                if {"role": role, "mode": mode}.items() <= each["spec"]["options"].items()
            ]
            coached, own = sorted(
                group, key=lambda each: "<answer>" not in each["steps"][0]["action"]["text"]
            )
            gap = coached["return"] - own["return"]
            # Of two rewards that differ, each is 1 / sqrt(2) of their sample deviation from the mean.
            advantage = ((gap > 0) - (gap < 0)) * 0.5**0.5
            expected += [advantage, -advantage]
    assert trainer.scored["advantages"].tolist() == pytest.approx(expected, abs=1e-3)
    assert any(expected[:6]) and any(expected[6:])
    assert trainer.state.log_history[0]["zerogym/valid_share"] > 0


def test_a_resumed_run_goes_on_from_its_iteration(client, tiny_model, tmp_path):
    for steps, checkpoint in ((1, None), (2, str(tmp_path / "checkpoint-1"))):
        arguments = selfplay_arguments(client, 2, buffer="resumed", **SETTINGS)
        GRPOTrainer(tiny_model, args=config(tmp_path, max_steps=steps), **arguments).train(checkpoint)
    state = json.loads((tmp_path / "checkpoint-2/trainer_state.json").read_text())
    assert state["stateful_callbacks"]["zerogym.SelfPlay"]["iteration"] == 2


def test_a_batch_that_is_not_six_groups_is_refused(client, tiny_model, tmp_path):
    args = config(tmp_path, gradient_accumulation_steps=1)
    with pytest.raises(ValueError, match="generation_batch_size=12"):
        GRPOTrainer(tiny_model, args=args, **selfplay_arguments(client)).train()
