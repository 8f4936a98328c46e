"""The clients, with the environment handles and episodes that they give."""

from zerogym.client.clients import AsyncClient, AsyncEnv, BaseClient, Client, Env
from zerogym.client.connecting import RETRY_SECONDS, connect, connect_async

__all__ = [
    "RETRY_SECONDS",
    "AsyncClient",
    "AsyncEnv",
    "BaseClient",
    "Client",
    "Env",
    "connect",
    "connect_async",
]
