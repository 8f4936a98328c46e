"""One rank of a GRPO run with a curriculum and tools: ADDRESS MODEL FOLDER. It writes down what it saw."""

import json
import sys
from pathlib import Path

from transformers import AutoModelForCausalLM
from trl import GRPOConfig, GRPOTrainer

import zerogym

STEPS, GROUP = 3, 8


def curriculum_of(client):
    rows = [{"question": "How much is 17 times 23?", "expected": 391}]
    return zerogym.Curriculum(
        client.env("selfevo", tasks=rows, tools=["calculator"], reward="shaped", budget=10)
    )


if __name__ == "__main__":
    address, name, folder = sys.argv[1:]
    config = GRPOConfig(
        folder,
        run_name="two-ranks",
        max_steps=STEPS,
        # Each group is split between the ranks.
        per_device_train_batch_size=GROUP // 2,
        num_generations=GROUP,
        max_completion_length=160,
        temperature=0.5,
        learning_rate=1e-5,
        logging_steps=1,
        activation_checkpointing=False,
        use_cpu=True,
        bf16=False,
        ddp_backend="gloo",
    )
    model, curriculum = AutoModelForCausalLM.from_pretrained(name), curriculum_of(zerogym.connect(address))
    weight = model.model.layers[-1].mlp.down_proj.weight
    before = weight.detach().clone()
    trainer = GRPOTrainer(model, args=config, **curriculum.with_labels(team="sums").trl(tools=True))
    trainer.train()
    seen = {
        "ranks": config.world_size,
        "moved": (weight - before).abs().sum().item(),
        "curriculum": curriculum.state_dict(),
        "logged": [entry for entry in trainer.state.log_history if "reward" in entry],
    }
    Path(folder, f"rank-{config.process_index}.json").write_text(json.dumps(seen))
