"""The Python client of zerogym, an environment server for language-model agents."""

from zerogym._moves import Action
from zerogym.client import AsyncClient, Client, connect, connect_async
from zerogym.env import AsyncEnv, Env
from zerogym.episode import AsyncEpisode, Episode
from zerogym.errors import BatchError, GymError
from zerogym.launcher import launch
from zerogym.outcome import Outcome
from zerogym.rollouts import Evaluation, Rollout, Rollouts, rollout

__version__ = "0.1.0"

__all__ = [
    "Action",
    "AsyncClient",
    "AsyncEnv",
    "AsyncEpisode",
    "BatchError",
    "Client",
    "Env",
    "Episode",
    "Evaluation",
    "GymError",
    "Outcome",
    "Rollout",
    "Rollouts",
    "connect",
    "connect_async",
    "launch",
    "rollout",
]
