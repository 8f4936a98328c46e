"""GRPO on SelfEvo with TRL: python examples/grpo_selfevo.py [MODEL] [STEPS]"""

import sys

import torch
from trl import GRPOConfig, GRPOTrainer

import zerogym

model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 10
gpu = torch.cuda.is_available()

config = GRPOConfig(
    output_dir="runs/grpo-selfevo",
    max_steps=steps,
    per_device_train_batch_size=8,
    num_generations=4,
    max_completion_length=64,
    learning_rate=1e-5,
    logging_steps=1,
    activation_checkpointing=False,
    use_cpu=not gpu,
    bf16=gpu,
)

with zerogym.launch() as client:
    env = client.env("selfevo", family="arithmetic", level=0)
    # With a model whose chat template has tool calls, such as Qwen3, add tools=True.
    GRPOTrainer(model, args=config, **env.trl(n=1000)).train()
