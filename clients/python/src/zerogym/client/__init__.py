"""The clients, with the environment handles and episodes that they give."""

from zerogym.client.clients import AsyncClient, AsyncEnv, BaseClient, Client, Env, V
from zerogym.client.connecting import RETRY_SECONDS, Addresses, Tls, connect, connect_async

__all__ = [
    "RETRY_SECONDS",
    "Addresses",
    "AsyncClient",
    "AsyncEnv",
    "BaseClient",
    "Client",
    "Env",
    "Tls",
    "V",
    "connect",
    "connect_async",
]
