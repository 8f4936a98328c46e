"""Real steps of TRL's GRPOTrainer on the CPU, with rewards from the server."""

import json
import os
import socket
import subprocess
import sys
from collections import Counter

import pytest
import torch
import two_ranks
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CALL = {"type": "function", "function": {"name": "calculator", "arguments": {"expression": "17 * 23"}}}


def train(model, arguments, folder, **settings):
    """Takes two steps, checks that the weights moved, and gives each step's metrics."""
    config = GRPOConfig(
        output_dir=folder,
        max_steps=2,
        per_device_train_batch_size=8,
        num_generations=8,
        learning_rate=1e-6,
        logging_steps=1,
        save_strategy="no",
        activation_checkpointing=False,
        use_cpu=True,
        bf16=False,
        **settings,
    )
    weight = model.model.layers[-1].mlp.down_proj.weight
    before = weight.detach().clone()
    trainer = GRPOTrainer(model, args=config, **arguments)
    trainer.train()
    assert not torch.equal(weight, before)
    return [entry for entry in trainer.state.log_history if "reward" in entry]


def records_of(client, question):
    return [record for record in client.records(env="selfevo") if question in record["observation"]["prompt"]]


def test_grpo_trains_on_the_reward_function(client, tmp_path):
    model = AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype=torch.float32)
    model.requires_grad_(False).model.layers[-1].requires_grad_(True)
    # So small a model marks its answer only when earlier turns show it how.
    shown = [
        {"role": role, "content": content}
        for a, b in ((1, 1), (3, 4), (5, 1))
        for role, content in (("user", f"What is {a} + {b}?"), ("assistant", f"\\boxed{{{a + b}}}"))
    ]
    rows = [
        {"prompt": [*shown, {"role": "user", "content": f"What is 2 + {n}?"}], "expected": 2 + n}
        for n in (2, 3)
    ]
    env = client.env("selfevo", tasks=rows, template="{question}")
    steps = train(model, env.trl(), tmp_path, max_completion_length=16)

    returns = [record["return"] for record in records_of(client, "What is 2 + ") if record["steps"]]
    assert len(returns) == 16 and set(returns) == {0, 1}
    played = [record for record in records_of(client, "What is 2 + ") if record["steps"]]
    assert_labelled(played, tmp_path.name)
    counts = [record["steps"][0]["tokens"]["completion"] for record in played]
    assert sum(counts) == pytest.approx(8 * sum(step["completions/mean_length"] for step in steps))
    assert sum(step["reward"] for step in steps) * 8 == pytest.approx(sum(returns))
    assert [step["zerogym/parts/accuracy"] for step in steps] == [step["reward"] for step in steps]


def teach_a_tool_call(model, tokenizer, arguments):
    """Drills a calculator call and then either of two answers, so that a group's rewards differ."""
    [row], environment = arguments["train_dataset"], arguments["environment_factory"]()
    environment.reset(**row)
    opening = [
        *row["prompt"],
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "content": environment.calculator(expression="17 * 23")},
    ]
    chats = [[*opening, {"role": "assistant", "content": f"\\boxed{{{n}}}"}] for n in (391, 291)]
    render = {"tools": [environment.calculator], "return_tensors": "pt", "return_dict": False}
    ids = tokenizer.apply_chat_template(chats, **render)
    given = tokenizer.apply_chat_template(row["prompt"], add_generation_prompt=True, **render).shape[1]
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, betas=(0.9, 0.95))
    for _ in range(500):
        logits = model(ids[:, :-1], logits_to_keep=ids.shape[1] - given).logits
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, given:].flatten())
        # A perfect pupil's surprise at a whole chat is ln 2, for the choice of the answer.
        if loss * logits.shape[1] < 1.5:
            return
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    pytest.fail(f"the drill did not converge: its loss is {loss}")


def test_two_ranks_train_with_a_curriculum_and_tools_and_the_summary_is_what_trl_logged(
    client, tiny_model, tmp_path
):
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(tiny_model),
        AutoTokenizer.from_pretrained(tiny_model),
    )
    teach_a_tool_call(model, tokenizer, two_ranks.curriculum_of(client).draw()[0].env.trl(tools=True))
    model.save_pretrained(tmp_path / "taught")
    tokenizer.save_pretrained(tmp_path / "taught")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    arguments = [two_ranks.__file__, client.addresses[0], tmp_path / "taught", tmp_path]
    variables = {**os.environ, "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, *launch, *arguments], env=variables, check=True, timeout=600)

    first, second = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in range(2))
    assert first["ranks"] == 2 and first["moved"] == second["moved"] > 0
    assert first["curriculum"] == second["curriculum"]
    assert first["curriculum"]["strands"]["tasks"]["groups"] == two_ranks.STEPS
    steps = client.run_summary({"run": "two-ranks", "team": "sums"})["steps"]
    assert [(step["step"], step["played"], step["groups"]) for step in steps] == [
        (str(n), 8, 1) for n in (1, 2, 3)
    ]
    same = {
        "mean_reward": "reward",
        "solve_rate": "zerogym/solved",
        "cut_off_share": "zerogym/cut_off",
        "no_spread_share": "frac_reward_zero_std",
    }
    for step, logged in zip(steps, first["logged"], strict=True):
        assert [step[ours] for ours in same] == pytest.approx([logged[theirs] for theirs in same.values()])
        records = client.records(labels={"run": "two-ranks", "step": step["step"]})
        costs = [each["reward_parts"].get("tool_cost", 0) for record in records for each in record["steps"]]
        assert logged["zerogym/parts/tool_cost"] == pytest.approx(sum(costs) / 8)
        assert logged["tools/call_frequency"] > 0
    assert min(logged["zerogym/parts/tool_cost"] for logged in first["logged"]) < 0


def assert_labelled(records, run):
    """Two steps, each of one group of eight."""
    assert {record["labels"]["run"] for record in records} == {run}
    groups = Counter((record["labels"]["step"], record["labels"]["group"]) for record in records)
    assert sorted((step, size) for (step, _), size in groups.items()) == [("1", 8), ("2", 8)]
