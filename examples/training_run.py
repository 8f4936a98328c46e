"""A GRPO run on one CPU core, measured on the test split before and after. See docs/training-run.md."""

import argparse
import json
import re
import signal
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback, set_seed
from trl import GRPOConfig, GRPOTrainer

import zerogym

MAX_TOKENS = 24
TRAINED_LAYERS = 6
#: Each way to decode: whether it samples, and the text that starts the reply for the model.
DECODINGS = {"sampled": (True, ""), "greedy": (False, ""), "greedy, tag given": (False, "<answer>")}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=150)
parser.add_argument("--test-tasks", type=int, default=200)
parser.add_argument("--out", type=Path, default=Path("runs/training-run"))
flags = parser.parse_args()

torch.set_num_threads(1)
tokenizer = AutoTokenizer.from_pretrained(flags.model, padding_side="left")
# Training only the top layers spares most of the backward pass.
model = AutoModelForCausalLM.from_pretrained(flags.model, dtype=torch.float32).requires_grad_(False)
model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
results: dict[str, Any] = {"curve": []}


def save(**more: Any) -> None:
    results.update(more, cpu_seconds=round(time.process_time()))
    flags.out.mkdir(parents=True, exist_ok=True)
    (flags.out / "results.json").write_text(json.dumps(results))


class Curve(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "reward" in logs:
            save(curve=[*results["curve"], {"step": state.global_step, **logs}])


def measure(env: zerogym.Env, sample: bool, start: str) -> dict[str, Any]:
    def policy(conversations: list[list[dict[str, str]]]) -> list[str]:
        texts = tokenizer.apply_chat_template(conversations, add_generation_prompt=True, tokenize=False)
        given = tokenizer([text + start for text in texts], padding=True, return_tensors="pt")
        ids = model.eval().generate(**given, do_sample=sample, top_k=0, max_new_tokens=MAX_TOKENS)
        replies = tokenizer.batch_decode(ids[:, given.input_ids.shape[1] :], skip_special_tokens=True)
        return [start + reply for reply in replies]

    set_seed(0)
    evaluation = env.evaluate(policy, flags.test_tasks, batch_size=50)
    replies = [rollout.completions[0] for rollout in evaluation.rollouts]
    # Grading each number of a reply by itself shows a right answer that its form has hidden.
    numbers = [(seed, n) for seed, reply in enumerate(replies) for n in re.findall(r"-?\d+(?:\.\d+)?", reply)]
    graded = env.grade([seed for seed, _ in numbers], [number for _, number in numbers], split="test")
    return {
        "solve_rate": evaluation.solve_rate,
        "interval": evaluation.interval,
        "solved": [rollout.seed for rollout in evaluation.rollouts if rollout.solved],
        "mentioned": sorted({seed for (seed, _), each in zip(numbers, graded, strict=True) if each.solved}),
        "tagged": sum(bool(re.search("<answer>.+</answer>", reply, re.S)) for reply in replies),
        "replies": replies,
    }


def measure_all(env: zerogym.Env, moment: str) -> None:
    save(**{moment: {name: measure(env, *decoding) for name, decoding in DECODINGS.items()}})
    for name, found in results[moment].items():
        low, high = found["interval"]
        print(f"{moment}, {name}: {found['solve_rate']:.1%} solved ({low:.1%} to {high:.1%})", flush=True)


config = GRPOConfig(
    output_dir=str(flags.out),
    max_steps=flags.steps,
    per_device_train_batch_size=8,
    num_generations=8,
    max_completion_length=MAX_TOKENS,
    learning_rate=5e-5,
    lr_scheduler_type="constant",
    logging_steps=1,
    save_strategy="no",
    activation_checkpointing=False,
    use_cpu=True,
    bf16=False,
)

with zerogym.launch(data=flags.out / "data", workers=1) as client:
    env = client.env("selfevo", family="arithmetic", interface="single_turn")
    measure_all(env, "before")
    trainer = GRPOTrainer(model, args=config, callbacks=[Curve()], **env.trl(n=1000))
    # Ctrl-C ends the training after its step, and the model is still measured.
    usual = signal.signal(signal.SIGINT, lambda *_: setattr(trainer.control, "should_training_stop", True))
    trainer.train()
    signal.signal(signal.SIGINT, usual)
    measure_all(env, "after")
