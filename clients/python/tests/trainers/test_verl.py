"""verl's own config, dataset, reward manager and agent-loop worker, with a scripted sampler and no Ray."""

import asyncio
import runpy
import sys
from pathlib import Path

import numpy as np
import own_handles
import pytest
import ray
import torch
from hydra import compose, initialize_config_dir
from transformers import AutoTokenizer
from verl import DataProto
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.trainer.ppo.reward import load_reward_manager
from verl.utils.config import validate_config
from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
from verl.workers.rollout.replica import TokenOutput

import zerogym
from zerogym._wire.connection import Connection
from zerogym.verl import write_parquet

ROOT = Path(__file__).parents[4]
SUM = [{"question": "What is 2 + 2?", "expected": 4}]
CALL = '<tool_call>{"name": "distance", "arguments": {"city": "Oslo"}}</tool_call>'
END = "<|im_end|>"


class Script:
    """Stands for vLLM: it gives the next reply of each conversation, up to the limit that it is sent."""

    def __init__(self, tokenizer, replies):
        self.tokenizer, self.replies, self.prompts = tokenizer, replies, {}

    async def generate(self, request_id, *, prompt_ids, sampling_params, **_):
        earlier = self.prompts.setdefault(request_id, [])
        ids = self.tokenizer.encode(self.replies[len(earlier)])[: sampling_params.get("max_tokens")]
        earlier.append(list(prompt_ids))
        return TokenOutput(token_ids=ids, log_probs=[-1.0] * len(ids), stop_reason="completed")


class Trainer:
    def __init__(self, model, folder, run):
        self.model, self.file, self.run = model, str(folder / "rows.parquet"), run
        self.tokenizer = AutoTokenizer.from_pretrained(model)

    def config(self, *overrides):
        settings = [
            f"actor_rollout_ref.model.path={self.model}",
            "actor_rollout_ref.rollout.calculate_log_probs=true",
            f"actor_rollout_ref.rollout.agent.agent_loop_config_path={ROOT}/examples/verl/agent_loops.yaml",
            f"reward.custom_reward_function.reward_kwargs.handles='{own_handles.__file__}:trip'",
            f"trainer.experiment_name='{self.run}'",
            "data.filter_overlong_prompts=false",
        ]
        with initialize_config_dir(str(ROOT / "examples/verl"), version_base=None):
            return compose("zerogym", [*settings, *overrides])

    def batch(self, config, copies=1):
        dataset = RLHFDataset([self.file], self.tokenizer, config.data)
        batch = DataProto.from_single_dict(collate_fn([dataset[place] for place in range(len(dataset))]))
        batch.non_tensor_batch["uid"] = np.array([f"uid-{n}" for n in range(len(batch))], dtype=object)
        batch.non_tensor_batch["global_steps"] = np.array([3] * len(batch), dtype=object)
        return batch.repeat(copies)

    def roll_out(self, replies, *overrides, copies=1):
        config, self.script = self.config(*overrides), Script(self.tokenizer, replies)

        async def play():
            return await AgentLoopWorker(config, self.script).generate_sequences(self.batch(config, copies))

        return asyncio.run(play())

    def score(self, completions):
        """Through the reward manager, one call for each completion and all at once."""
        config = self.config()
        samples = (
            [self.batch(config)[:1]]
            if len(completions) == 1
            else self.batch(config, len(completions)).chunk(len(completions))
        )
        for sample, text in zip(samples, completions, strict=True):
            ids = torch.tensor([self.tokenizer.encode(text)])
            sample.batch["responses"], sample.batch["attention_mask"] = ids, torch.ones_like(ids)
            sample.non_tensor_batch["tool_extra_fields"] = np.array([{"global_steps": 4}], dtype=object)

        async def play():
            manager = load_reward_manager(config, self.tokenizer)
            return await asyncio.gather(*map(manager.run_single, samples))

        return [result["reward_score"] for result in asyncio.run(play())]


@pytest.fixture
def trainer(client, tiny_model, tmp_path, monkeypatch, request):
    monkeypatch.setenv("ZEROGYM_ADDRESS", client.addresses[0])
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    yield Trainer(tiny_model, tmp_path, request.node.name)
    assert not ray.is_initialized()


def test_only_the_models_tokens_are_trained_on(client, trainer):
    write_parquet(own_handles.trip(client), trainer.file)
    replies = [CALL + END, "<answer>412</answer>" + END]
    output = trainer.roll_out(replies, copies=2)

    tensors, decode = output.batch[0], trainer.tokenizer.decode
    mine = tensors["response_mask"].bool()
    others = tensors["attention_mask"][-len(mine) :].bool() & ~mine
    assert decode(tensors["responses"][mine]) == "".join(replies)
    assert "412" in decode(tensors["responses"][others])
    assert torch.equal(tensors["rollout_log_probs"], -mine.float())
    whole = tensors["input_ids"][tensors["attention_mask"].bool()].tolist()
    prompts = next(iter(trainer.script.prompts.values()))
    assert all(whole[: len(prompt)] == prompt for prompt in prompts)
    assert decode(whole).count("How far is Oslo?") == 1
    assert tensors["rm_scores"][mine][-1] == tensors["rm_scores"].sum() == 1

    records = client.records(labels={"run": trainer.run, "step": 3, "group": "uid-0"})
    counts = [
        {"prompt": len(given), "completion": len(trainer.tokenizer.encode(text))}
        for given, text in zip(prompts, replies, strict=True)
    ]
    assert [[step["tokens"] for step in record["steps"]] for record in records] == [counts, counts]


def test_a_reply_at_the_limit_has_an_answer_only_if_it_ends_there(client, trainer):
    write_parquet(client.env("selfevo-v2", tasks=SUM), trainer.file)
    limit = f"data.max_response_length={len(trainer.tokenizer.encode('<answer>4</answer>' + END))}"
    ended, cut = (trainer.roll_out([f"<answer>4</answer>{more}"], limit) for more in (END, " or else"))
    assert (ended.batch["rm_scores"].sum(), cut.batch["rm_scores"].sum()) == (1, 0)
    assert (ended.non_tensor_batch["cut_off"][0], cut.non_tensor_batch["cut_off"][0]) == (0, 1)


def test_an_episode_that_outlasts_the_response_ends_on_the_models_token(client, trainer):
    write_parquet(client.env("tally"), trainer.file, 1)
    tensors = trainer.roll_out(["More." + END] * 50, "data.max_response_length=60").batch[0]
    length = tensors["attention_mask"][-60:].sum()
    assert tensors["response_mask"][length - 1] == 1 and 0 in tensors["response_mask"][:length]


def test_the_loop_learns_that_the_template_opens_the_thinking(client, trainer, tmp_path):
    trainer.tokenizer.chat_template += "{% if add_generation_prompt %}<think>\n{% endif %}"
    trainer.tokenizer.add_special_tokens({"additional_special_tokens": ["</think>"]})
    trainer.tokenizer.save_pretrained(tmp_path / "thinker")
    write_parquet(client.env("selfevo-v2", tasks=SUM, interface="single_turn"), trainer.file)
    thinker = f"actor_rollout_ref.model.tokenizer_path={tmp_path / 'thinker'}"
    outputs = [trainer.roll_out([f"{start}\\boxed{{4}}{END}"], thinker) for start in ("", "So.</think>")]
    assert [output.batch["rm_scores"].sum() for output in outputs] == [0, 1]


def test_a_failure_is_raised_and_never_scored(client, trainer):
    write_parquet(own_handles.trip(client), trainer.file)
    with pytest.raises(zerogym.GymError, match="the judge is away"):
        trainer.roll_out(["<answer>boom</answer>" + END])
    with pytest.raises(zerogym.GymError, match="the judge is away"):
        trainer.score(["<answer>boom</answer>"])
    with pytest.raises(ValueError, match="max_prompt_length"):
        trainer.roll_out(["<answer>412</answer>" + END], "data.max_prompt_length=8")


def test_the_reward_managers_concurrent_calls_share_frames(client, trainer, monkeypatch):
    write_parquet(client.env("selfevo-v2", tasks=SUM), trainer.file, agent_loop=False)
    writes, write = [], Connection._write
    monkeypatch.setattr(Connection, "_write", lambda self: (writes.append(self), write(self))[1])
    assert trainer.score(["\\boxed{4}", "\\boxed{5}"] * 128) == [1, 0] * 128
    # One at a time, each would take a write for its reset, its step and its close.
    assert len(writes) < 256
    records = client.records(None, labels={"run": trainer.run, "step": 5})
    assert len(records) == 256 and len({record["labels"]["group"] for record in records}) == 1


def test_the_examples_config_is_valid_and_its_rows_are_played(trainer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["write_rows.py", "4"])
    runpy.run_path(str(ROOT / "examples/verl/write_rows.py"))
    config = trainer.config()
    validate_config(config, use_reference_policy=False, use_critic=False)
    trainer.file = config.data.val_files
    output = trainer.roll_out(["<answer>none</answer>" + END], "data.max_prompt_length=8000")
    assert output.non_tensor_batch["steps"].tolist() == [1] * 4
