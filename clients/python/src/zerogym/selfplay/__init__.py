"""Absolute Zero self-play around the caller's `generate`."""

from zerogym.selfplay.loop import (
    MODES,
    SEEDING_ROUNDS,
    STATE_KEYS,
    AsyncSelfPlay,
    BaseSelfPlay,
    C,
    Iteration,
    SelfPlay,
)

__all__ = [
    "MODES",
    "SEEDING_ROUNDS",
    "STATE_KEYS",
    "AsyncSelfPlay",
    "BaseSelfPlay",
    "C",
    "Iteration",
    "SelfPlay",
]
