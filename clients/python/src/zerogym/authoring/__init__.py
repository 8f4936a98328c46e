"""Environments and task families written in Python, and the process that runs them for a server."""

from zerogym.authoring.environment import Environment, Step
from zerogym.authoring.families import Family, family
from zerogym.authoring.recording import recorded
from zerogym.authoring.services import Run, find_answer, grade, run_code

__all__ = ["Environment", "Family", "Run", "Step", "family", "find_answer", "grade", "recorded", "run_code"]
