"""Takes the way to the server along to a Ray cluster that is already running."""

from __future__ import annotations

import os
from typing import Any


def runtime_env() -> dict[str, Any]:
    """For the task that runs a trainer, from which its workers inherit it.

    Trainers print and log their config, so the token stays out of that.
    """
    names = ("ZEROGYM_ADDRESS", "ZEROGYM_TOKEN")
    return {"env_vars": {name: os.environ[name] for name in names if name in os.environ}}
