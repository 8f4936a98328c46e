"""One server of a client: its connection, made again when it is lost, and its health."""

from __future__ import annotations

import asyncio
import os
import threading
import time
import weakref

from zerogym._wire.blocking import BlockingConnection
from zerogym._wire.connection import Connection
from zerogym._wire.endpoint import Endpoint
from zerogym._wire.evented import EventedConnection
from zerogym.errors import GymError

LONGEST_REST_SECONDS = 30.0


class Replica:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        #: Ids of episodes to close with the next frame.
        self.abandoned: list[str] = []
        self._connections: dict[asyncio.AbstractEventLoop | None, Connection] = {}
        self._hung_up = False
        self._rest_seconds = 0.0
        self._rests_until = 0.0
        _replicas.add(self)

    @property
    def resting(self) -> bool:
        """Whether it failed lately, so that others are tried first."""
        return self._rest_seconds > 0 and time.monotonic() < self._rests_until

    def rest(self) -> None:
        if not self.resting:
            self._rest_seconds = min(LONGEST_REST_SECONDS, self._rest_seconds * 2 or 1.0)
            self._rests_until = time.monotonic() + self._rest_seconds

    def connected(self) -> Connection | None:
        connection = self._connections.get(self._owner())
        return connection if connection and connection.alive else None

    @property
    def reachable(self) -> bool:
        """Whether it is connected, or was until this client hung up."""
        return self._hung_up or self.connected() is not None

    async def connect(self) -> Connection:
        self._hung_up = False
        try:
            connection = await self._dial()
        except GymError:
            self.rest()
            raise
        self._rest_seconds = 0.0
        return connection

    def close(self) -> None:
        for connection in list(self._connections.values()):
            connection.close()
        self._connections.clear()

    def hang_up(self) -> None:
        """Closes the connection if it has requests under way. The next call makes another."""
        if (connection := self.connected()) and connection.busy:
            connection.close()
            self._hung_up = True

    def forget_parent(self) -> None:
        """Starts afresh in a forked child."""
        for connection in self._connections.values():
            connection.abandon()
        self._connections.clear()
        self.abandoned.clear()

    def _owner(self) -> asyncio.AbstractEventLoop | None:
        raise NotImplementedError

    async def _dial(self) -> Connection:
        raise NotImplementedError


class BlockingReplica(Replica):
    def __init__(self, endpoint: Endpoint) -> None:
        self._dialing = threading.Lock()
        #: The fields of the last failure. The error itself would keep sockets open, by its traceback.
        self._failure: tuple[str, str, bool] | None = None
        super().__init__(endpoint)

    def forget_parent(self) -> None:
        super().forget_parent()
        self._dialing = threading.Lock()

    def _owner(self) -> None:
        return None

    async def _dial(self) -> Connection:
        known = self._failure
        with self._dialing:
            connection = self.connected()
            if connection:
                return connection
            # Threads that queued behind a failed try share its result, and do not each wait out their own.
            if self._failure and self._failure is not known:
                raise GymError(*self._failure)
            try:
                connection = BlockingConnection(self.endpoint, self.endpoint.open())
                await connection.greet()
            except GymError as error:
                self._failure = error.code, error.message, error.retryable
                raise
            self._connections[None] = connection
            return connection


class EventedReplica(Replica):
    """Keeps a connection for each event loop, so that a client outlives one `asyncio.run`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._dialing: dict[asyncio.AbstractEventLoop, asyncio.Task[Connection | GymError]] = {}
        super().__init__(endpoint)

    def _owner(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()

    async def _dial(self) -> Connection:
        loop = self._owner()
        if loop not in self._dialing:
            self._dialing[loop] = loop.create_task(self._open(loop))
            self._dialing[loop].add_done_callback(lambda _: self._dialing.pop(loop))
        result = await asyncio.shield(self._dialing[loop])
        if isinstance(result, GymError):
            raise result
        return result

    async def _open(self, loop: asyncio.AbstractEventLoop) -> Connection | GymError:
        for old in [old for old in self._connections if old and old.is_closed()]:
            self._connections.pop(old).close()
        try:
            connection = EventedConnection(self.endpoint, await asyncio.to_thread(self.endpoint.open))
            await connection.greet()
        except GymError as error:
            return error
        self._connections[loop] = connection
        return connection


_replicas: weakref.WeakSet[Replica] = weakref.WeakSet()


def _after_fork() -> None:
    for replica in _replicas:
        replica.forget_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
