"""A mix of environments that keeps its tasks where a model has something to learn."""

from zerogym.curriculum.mix import Curriculum, Draw

__all__ = ["Curriculum", "Draw"]
