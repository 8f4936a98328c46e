"""Trains and evaluates with verifiers, whose id for these classes is `zerogym-verifiers`."""

from __future__ import annotations

import importlib
from typing import Any

_MODULES = {"ZerogymEnv": "taskset", "ZerogymTaskset": "taskset", "ChatHarness": "harness"}


def __getattr__(name: str) -> Any:
    """The classes extend verifiers' own, so it is imported when one of them is first used."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
