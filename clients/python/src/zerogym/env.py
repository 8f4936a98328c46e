"""Another import path of the environment handles, which programs and pickles use."""

from zerogym.client import AsyncEnv, Env
from zerogym.client.env import TASK_SOURCES, BaseEnv, E

__all__ = ["TASK_SOURCES", "AsyncEnv", "BaseEnv", "E", "Env"]
