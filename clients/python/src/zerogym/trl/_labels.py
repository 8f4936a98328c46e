"""The labels that a trainer's episodes get."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from zerogym.client import Env


def trainer_labels(trainer: Any) -> dict[str, Any]:
    """`step` is the one under which TRL logs the batch. Evaluation is a run of its own."""
    if not hasattr(trainer, "processing_class"):
        return {}
    run, step = run_name(trainer.args), trainer.state.global_step
    return {"run": run, "step": step + 1} if trainer.model.training else {"run": f"{run}/eval", "step": step}


def run_name(args: Any) -> str:
    return args.run_name or Path(args.output_dir).resolve().name


def labelled(env: Env, labels: dict[str, Any]) -> Env:
    """The handle's own labels come first."""
    return env.with_labels(**{**labels, **env.labels})
