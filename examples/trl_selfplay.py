"""Absolute Zero self-play in TRL: one model learns to propose tasks and to solve them."""

import sys

import torch
from trl import GRPOConfig, GRPOTrainer

import zerogym
from zerogym.trl import selfplay_arguments

model = sys.argv[1] if len(sys.argv) > 1 else "Qwen/Qwen2.5-Coder-3B-Instruct"
iterations, tasks, tokens = map(int, sys.argv[2:] or (100, 8, 1024))
config = GRPOConfig(
    "runs/trl-selfplay",
    num_generations=tasks,  # episodes in each of the six groups
    per_device_train_batch_size=tasks,
    gradient_accumulation_steps=6,  # so that one step trains on one iteration
    max_completion_length=tokens,
    num_train_epochs=1,
    logging_steps=1,
    use_cpu=not torch.cuda.is_available(),
    bf16=torch.cuda.is_available(),
)
with zerogym.launch(data="runs/trl-selfplay/data") as client:
    GRPOTrainer(model, args=config, **selfplay_arguments(client, iterations)).train()
