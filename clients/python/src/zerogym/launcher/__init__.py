"""Starts a server beside the trainer."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from zerogym.client import RETRY_SECONDS, Client, connect
from zerogym.launcher.load_files import LoadFiles
from zerogym.launcher.server_process import Server


class LaunchedClient(Client):
    """A client with a server of its own. A pickled copy is a plain `Client` of that server."""

    _server: Server

    @property
    def url(self) -> str:
        """The server's HTTP base, where its page and the OpenEnv routes are."""
        return self._server.url

    @property
    def pid(self) -> int:
        return self._server.pid

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self._pool,)


def launch(
    *,
    load: Any = None,
    command: str | Sequence[str] | None = None,
    retry_seconds: float = RETRY_SECONDS,
    **settings: Any,
) -> LaunchedClient:
    """Starts a server on free ports, and gives its client.

    Each setting is a flag of `zerogym serve`: `data="runs/a"`, `workers=4`, `allow_import=["numpy"]`,
    `task_sets={"gsm8k": "test.jsonl"}`. The server starts again if it dies, and stops with `client.close()`
    or with this process, however that ends.

    `load` lists your own environments, families and tools: the objects, or their files or modules' names.
    """
    with contextlib.ExitStack() as stack:
        files = LoadFiles(load)
        stack.callback(files.remove)
        server = Server(command, {**settings, "load": files.paths}, files.folder)
        stack.callback(server.stop)
        tls = settings.get("tls_cert") or False
        pool = connect(
            server.address, token=settings.get("token"), tls=tls, retry_seconds=retry_seconds
        )._pool
        client = LaunchedClient(pool)
        client._server, client._stop = server, stack.pop_all().close
    return client
