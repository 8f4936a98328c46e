"""GRPO in SkyRL: python examples/skyrl/train.py [KEY=VALUE ...]

Set ZEROGYM_ADDRESS and any ZEROGYM_TOKEN. On a cluster, every node must see this folder under the same path.
"""

import sys
from pathlib import Path

from skyrl.train.config import SkyRLTrainConfig

import zerogym
from zerogym.skyrl import write_parquet
from zerogym.skyrl.experiment import train

GPUS = 8
folder = Path("runs/skyrl").resolve()
settings = {
    "data.train_data": f"['{folder}/train.parquet']",
    "data.val_data": f"['{folder}/test.parquet']",
    "environment.env_class": "zerogym",
    "trainer.policy.model.path": "Qwen/Qwen3-8B",
    "trainer.placement.policy_num_gpus_per_node": GPUS,
    "trainer.placement.ref_num_gpus_per_node": GPUS,
    "generator.inference_engine.num_engines": GPUS,
    "trainer.train_batch_size": 128,
    "trainer.policy_mini_batch_size": 32,
    "trainer.max_training_steps": 200,
    "generator.n_samples_per_prompt": 8,
    "trainer.max_prompt_length": 8192,
    "generator.max_input_length": 16384,
    "generator.sampling_params.max_generate_length": 8192,
    "generator.max_turns": 10,
    "trainer.ckpt_path": folder / "checkpoints",
    "trainer.export_path": folder / "exports",
    "trainer.ckpt_interval": 20,
    "trainer.eval_interval": 20,
    "trainer.run_name": "skyrl-selfevo",
    "trainer.logger": "console",
}

if __name__ == "__main__":
    config = SkyRLTrainConfig.from_cli_overrides(
        [f"{key}={value}" for key, value in settings.items()] + sys.argv[1:]
    )
    count = config.trainer.train_batch_size * config.trainer.max_training_steps
    with zerogym.connect() as client:
        env = client.env("selfevo", difficulty="medium")
        write_parquet(env, folder / "train.parquet", count)
        write_parquet(env.with_options(split="test"), folder / "test.parquet", min(count, 200))
    train(config)
