"""Real steps of TRL's GRPOTrainer on the CPU, with rewards from the server."""

from collections import Counter

import pytest
import torch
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


def test_grpo_trains_through_the_environment_factory_and_a_tool_call_is_charged(client, tiny_model, tmp_path):
    question = "How much is 17 times 23?"
    env = client.env("selfevo", tasks=[{"question": question, "expected": 391}], tools=["calculator"])
    env = env.with_options(reward="shaped", budget=10)
    model = AutoModelForCausalLM.from_pretrained(tiny_model)
    teach_a_tool_call(model, AutoTokenizer.from_pretrained(tiny_model), env.trl(tools=True))
    steps = train(model, env.trl(tools=True), tmp_path, max_completion_length=160, temperature=0.5)

    played = [record for record in records_of(client, question) if "text" in last_action(record)]
    assert len(played) == 16
    assert_labelled(played, tmp_path.name)
    assert sum(step["reward"] for step in steps) * 8 == pytest.approx(sum(each["return"] for each in played))
    charged = [record for record in played if record["steps"][0]["action"].get("tool") == "calculator"]
    assert {record["steps"][0]["observation"]["budget_remaining"] for record in charged} == {9.5}
    assert {record["score"] for record in charged} == {0, 1}
    assert all(step["tools/call_frequency"] > 0 for step in steps)
    assert min(step["zerogym/parts/tool_cost"] for step in steps) < 0


def last_action(record):
    return record["steps"][-1]["action"] if record["steps"] else {}


def assert_labelled(records, run):
    """Two steps, each of one group of eight."""
    assert {record["labels"]["run"] for record in records} == {run}
    groups = Counter((record["labels"]["step"], record["labels"]["group"]) for record in records)
    assert sorted((step, size) for (step, _), size in groups.items()) == [("1", 8), ("2", 8)]
