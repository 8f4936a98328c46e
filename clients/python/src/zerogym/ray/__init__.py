"""Runs one server on each node of the Ray cluster that the trainer already uses."""

from __future__ import annotations

import contextlib
import os
import secrets
import socket
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zerogym.client import RETRY_SECONDS, Client, connect
from zerogym.errors import GymError
from zerogym.launcher.server_process import STOP_SECONDS, Server

try:
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ImportError as error:
    raise ImportError("zerogym.ray needs Ray: install this package with its `ray` extra") from error

# After a restart, the server of the dead actor may hold the port while it drains.
RESTART_SECONDS = 60.0


class ClusterClient(Client):
    """A client with a server on each node. A pickled copy is a plain `Client` of those servers."""

    _actors: list[Any]

    @property
    def pids(self) -> list[int]:
        """Of each server on its own node, in the order of `addresses`."""
        return list(ray.get([actor.pid.remote() for actor in self._actors]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self._pool,)


def launch(
    *, command: str | Sequence[str] | None = None, retry_seconds: float = RETRY_SECONDS, **settings: Any
) -> ClusterClient:
    """Starts a server on each live node, and gives a client that spreads episodes over them.

    The settings are those of `zerogym.launch`, and their paths are read on each node. Buffers need
    `store="postgres://..."`, so that all servers see them. Servers listen on their node's address, with a
    random token unless one is given. A dead one starts again. All stop with `client.close()` or the Ray job.
    """
    if not ray.is_initialized():
        raise GymError("UNAVAILABLE", "call ray.init() first, so that the servers join the trainer's cluster")
    settings["token"] = settings.get("token") or os.environ.get("ZEROGYM_TOKEN") or secrets.token_urlsafe(32)
    nodes = [node for node in ray.nodes() if node["Alive"]]
    places = [
        {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)}
        for node in nodes
    ]
    hosts = [settings.get("host") or node["NodeManagerAddress"] for node in nodes]
    # The port is an argument of the actor, so that Ray restarts it at the address that clients know.
    find_port, keeper = ray.remote(_free_port), ray.remote(_Keeper)
    ports = ray.get(
        [find_port.options(**place).remote(host) for place, host in zip(places, hosts, strict=True)]
    )
    actors = [
        keeper.options(**place, max_restarts=-1, max_task_retries=-1).remote(
            command, {"grpc_port": port, **settings, "host": host}
        )
        for place, host, port in zip(places, hosts, ports, strict=True)
    ]
    try:
        for node, problem in zip(nodes, ray.get([actor.problem.remote() for actor in actors]), strict=True):
            if problem:
                raise GymError("UNAVAILABLE", f"on node {node['NodeManagerHostname']}: {problem}")
        addresses = [
            _address(node["NodeManagerAddress"], settings.get("grpc_port", port))
            for node, port in zip(nodes, ports, strict=True)
        ]
        tls = settings.get("tls_cert") or False
        client = ClusterClient(
            connect(addresses, token=settings["token"], tls=tls, retry_seconds=retry_seconds)._pool
        )
    except BaseException:
        _stop(actors)
        raise
    client._actors, client._stop = actors, lambda: _stop(actors)
    return client


class _Keeper:
    """The actor that owns a node's server."""

    def __init__(self, command: str | Sequence[str] | None, settings: dict[str, Any]) -> None:
        # Nodes often share a home folder, and SQLite must not be shared over a network file system.
        shared = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "zerogym")
        settings["data"] = Path(settings.get("data") or shared, f"node-{socket.gethostname()}")
        restarted = ray.get_runtime_context().was_current_actor_reconstructed
        deadline = time.monotonic() + (RESTART_SECONDS if restarted else 0)
        self._server: Server | None = None
        self._problem = ""
        while self._server is None:
            try:
                self._server = Server(command, settings)
            except GymError as error:
                if time.monotonic() >= deadline:
                    self._problem = error.message
                    return
                time.sleep(1)

    def problem(self) -> str:
        return self._problem

    def pid(self) -> int:
        if self._server is None:
            raise GymError("UNAVAILABLE", self._problem)
        return self._server.pid

    def stop(self) -> None:
        if self._server:
            self._server.stop()


def _free_port(host: str) -> int:
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        probe.bind((host, 0))
        return int(probe.getsockname()[1])


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _stop(actors: list[Any]) -> None:
    # After ray.shutdown() the actors are gone, and any call would start a new Ray.
    if actors and ray.is_initialized():
        with contextlib.suppress(ray.exceptions.RayError):
            ray.wait([actor.stop.remote() for actor in actors], num_returns=len(actors), timeout=STOP_SECONDS)
            for actor in actors:
                ray.kill(actor)
    actors.clear()
