"""`python -m zerogym.verl` is verl's `main_ppo`, whose workers also get ZEROGYM_ADDRESS and ZEROGYM_TOKEN."""

from __future__ import annotations

from typing import Any

import hydra
from verl.trainer import main_ppo

from zerogym.training.cluster import runtime_env


def train(config: Any) -> None:
    if not config.trainer.use_v1:
        raise ValueError("verl has deprecated the trainer that trainer.use_v1=False picks; leave that out")
    if "root" in config:
        # verl resolves its config on the cluster, where the working folder is another.
        config.root = str(config.root)
    main_ppo.auto_set_device(config)
    main_ppo.validate_config(config, main_ppo.need_reference_policy(config), main_ppo.need_critic(config))
    main_ppo.run_ppo(config, main_ppo.TaskRunnerV1.options(runtime_env=runtime_env()))


if __name__ == "__main__":
    hydra.main(version_base=None)(train)()
