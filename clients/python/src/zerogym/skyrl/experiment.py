"""SkyRL's experiment with zerogym's generator, and the task that runs it on a Ray cluster."""

from __future__ import annotations

from typing import Any

import pyarrow.parquet
import ray
from skyrl.train.entrypoints import main_base

from zerogym.skyrl import register
from zerogym.skyrl.generator import ZerogymGenerator
from zerogym.training.cluster import runtime_env
from zerogym.training.playing import player


class ZerogymExperiment(main_base.BasePPOExp):  # type: ignore[misc]
    """It refuses to go on without the rows that SkyRL drops for their length, which are the harder tasks."""

    def get_train_dataset(self) -> Any:
        return _whole(super().get_train_dataset())

    def get_eval_dataset(self) -> Any:
        return (dataset := super().get_eval_dataset()) and _whole(dataset)

    def get_generator(self, cfg: Any, tokenizer: Any, inference_engine_client: Any) -> Any:
        name = main_base.resolve_policy_model_name(cfg)
        return ZerogymGenerator(
            cfg.generator, cfg.environment.skyrl_gym, inference_engine_client, tokenizer, name
        )


def train(config: Any, *, address: str | None = None, handles: str | None = None) -> None:
    """As SkyRL's own `main`, for a `SkyRLTrainConfig`. The workers get ZEROGYM_ADDRESS and ZEROGYM_TOKEN."""
    main_base.validate_cfg(config)
    main_base.initialize_ray(config)
    task = ray.remote(_run).options(num_cpus=1, runtime_env=runtime_env())
    ray.get(task.remote(config, address, handles))


def _run(config: Any, address: str | None, handles: str | None) -> None:
    # A wrong address or token shows before the model is loaded.
    player(address, handles, evented=False)
    register(address=address, handles=handles, run=config.trainer.run_name)
    ZerogymExperiment(config).run()


def _whole(dataset: Any) -> Any:
    files = [name for name in dataset.datasets if name.endswith(".parquet")]
    written = sum(pyarrow.parquet.read_metadata(name).num_rows for name in files)
    if len(dataset) < written:
        raise ValueError(
            f"{written - len(dataset)} of {written} prompts are too long, so raise trainer.max_prompt_length "
            f"from {dataset.max_prompt_length}"
        )
    return dataset
