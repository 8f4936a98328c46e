"""The Python client of zerogym, an environment server for language-model agents."""

from zerogym._moves import Action
from zerogym.client import AsyncClient, Client, connect, connect_async
from zerogym.env import AsyncEnv, Env
from zerogym.episode import AsyncEpisode, Episode
from zerogym.errors import BatchError, GymError
from zerogym.launcher import launch
from zerogym.outcome import Outcome
from zerogym.pass_rates import PassRates, evaluate
from zerogym.rollouts import Evaluation, Rollout, Rollouts, rollout
from zerogym.samples import Prompt, Sample
from zerogym.selfplay import AsyncSelfPlay, Iteration, SelfPlay

__version__ = "0.1.0"

__all__ = [
    "Action",
    "AsyncClient",
    "AsyncEnv",
    "AsyncEpisode",
    "AsyncSelfPlay",
    "BatchError",
    "Client",
    "Env",
    "Episode",
    "Evaluation",
    "GymError",
    "Iteration",
    "Outcome",
    "PassRates",
    "Prompt",
    "Rollout",
    "Rollouts",
    "Sample",
    "SelfPlay",
    "connect",
    "connect_async",
    "evaluate",
    "launch",
    "rollout",
]
