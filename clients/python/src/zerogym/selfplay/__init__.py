"""Absolute Zero self-play around the caller's `generate`."""

from zerogym.selfplay.loop import AsyncSelfPlay, Iteration, SelfPlay

__all__ = ["AsyncSelfPlay", "Iteration", "SelfPlay"]
