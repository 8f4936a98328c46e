"""TRL's dataset."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

from zerogym._wire.messages import to_json
from zerogym.training.tasks import Definitions, Tasks

# Pickled reward functions name `Tasks` by this path.
__all__ = ["Tasks", "dataset_of", "toolset_name"]


def toolset_name(definitions: Definitions) -> str:
    """For the column `environment`, by which TRL picks among factories."""
    return hashlib.sha256(to_json(definitions).encode()).hexdigest()[:12]


def dataset_of(columns: Mapping[str, Any]) -> Any:
    try:
        from datasets import Dataset
    except ImportError as error:
        raise ImportError("env.trl() needs TRL: pip install trl") from error
    return Dataset.from_dict(columns)
