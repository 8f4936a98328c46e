"""GRPO on one CPU core, measured by level on the test split before and after."""

import argparse
import json
import signal
import time
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback, set_seed
from trl import GRPOConfig, GRPOTrainer

import zerogym

TRAINED_LAYERS = 6

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--levels", choices=["curriculum", "uniform"], default="curriculum")
parser.add_argument("--steps", type=int, default=150)
parser.add_argument("--families", nargs="+", default=["arithmetic"])
parser.add_argument("--max-level", type=int, default=8, help="the highest level that is trained on")
parser.add_argument("--test-levels", type=int, nargs="+", default=[0, 1, 2, 4, 8])
parser.add_argument("--test-tasks", type=int, default=100, help="for each family and level")
parser.add_argument("--max-tokens", type=int, default=32)
parser.add_argument("--answer-format", choices=["marked", "tags", "boxed"], default="marked")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, help="by default runs/training-run-LEVELS")
flags = parser.parse_args()
out = flags.out or Path(f"runs/training-run-{flags.levels}")

torch.set_num_threads(1)
tokenizer = AutoTokenizer.from_pretrained(flags.model, padding_side="left")
# Training only the top layers spares most of the backward pass.
model = AutoModelForCausalLM.from_pretrained(flags.model, dtype=torch.float32).requires_grad_(False)
model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
results: dict[str, Any] = {"flags": {**vars(flags), "out": str(out)}, "curve": []}


def save(**more: Any) -> None:
    results.update(more, cpu_seconds=round(time.process_time()))
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").write_text(json.dumps(results))


class Curve(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "reward" in logs:
            save(curve=[*results["curve"], {"step": state.global_step, **logs}])


def greedy(conversations: list[list[dict[str, str]]]) -> list[dict[str, str]]:
    texts = tokenizer.apply_chat_template(conversations, add_generation_prompt=True, tokenize=False)
    given = tokenizer(texts, padding=True, return_tensors="pt")
    whole = model.eval().generate(**given, do_sample=False, max_new_tokens=flags.max_tokens)
    return [
        {
            "text": tokenizer.decode(ids, skip_special_tokens=True),
            "finish_reason": "stop" if tokenizer.eos_token_id in ids else "length",
        }
        for ids in whole[:, given.input_ids.shape[1] :].tolist()
    ]


def measure(env: zerogym.Env, title: str) -> dict[str, Any]:
    evaluation = env.evaluate(greedy, flags.test_tasks, batch_size=50)
    # A change in the replies that were cut off or held no answer is one of format, and not of skill.
    kinds = [verdict.kind if (verdict := each.outcomes[-1].verdict) else "" for each in evaluation.rollouts]
    print(f"{title}: {evaluation}; {dict(Counter(kinds))}", flush=True)
    return {
        "solve_rate": evaluation.solve_rate,
        "interval": evaluation.interval,
        "verdicts": kinds,
        "replies": [each.completions[0]["text"] for each in evaluation.rollouts],
    }


def measure_all(env: zerogym.Env, moment: str) -> None:
    found = {}
    for family in flags.families:
        for level in flags.test_levels:
            name = f"{family}, level {level}"
            found[name] = measure(env.with_options(family=family, level=level), f"{moment}, {name}")
    save(**{moment: found})


config = GRPOConfig(
    output_dir=str(out),
    max_steps=flags.steps,
    per_device_train_batch_size=8,
    num_generations=8,
    max_completion_length=flags.max_tokens,
    learning_rate=5e-5,
    lr_scheduler_type="constant",
    logging_steps=1,
    save_strategy="no",
    activation_checkpointing=False,
    use_cpu=True,
    bf16=False,
    seed=flags.seed,
)

with zerogym.launch(data=out / "data", workers=1) as client:
    set_seed(flags.seed)
    env = client.env(
        "selfevo",
        interface="single_turn",
        answer_format=flags.answer_format,
        strategy={"prompt_style": "direct", "reasoning_depth": 1},
    )
    measure_all(env, "before")
    curriculum = zerogym.Curriculum(
        [env.with_options(family=family) for family in flags.families],
        seed=flags.seed,
        max_level=flags.max_level,
        adaptive=flags.levels == "curriculum",
    )
    trainer = GRPOTrainer(model, args=config, **curriculum.trl())
    trainer.add_callback(Curve())
    # Ctrl-C ends the training after its step, and the model is still measured.
    usual = signal.signal(signal.SIGINT, lambda *_: setattr(trainer.control, "should_training_stop", True))
    trainer.train()
    signal.signal(signal.SIGINT, usual)
    measure_all(env, "after")
