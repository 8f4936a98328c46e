"""A connection for asyncio. The calls of one turn of the loop leave in one frame."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Sequence

from zerogym._wire.connection import TICK_SECONDS, Connection, Request, Ticket
from zerogym._wire.endpoint import Endpoint
from zerogym.v1 import gym_pb2 as pb


class EventedConnection(Connection):
    def __init__(self, endpoint: Endpoint, sock: socket.socket) -> None:
        super().__init__(endpoint, sock)
        self._loop = asyncio.get_running_loop()
        self._awaits_room = False
        self._timer: asyncio.TimerHandle | None = None
        self._loop.add_reader(sock.fileno(), self._act, self._read)

    def send(self, requests: Sequence[Request]) -> Ticket:
        if not self._outbox:
            self._loop.call_soon(self._act, None)
        if self._timer is None and self.alive:
            self._timer = self._loop.call_later(TICK_SECONDS, self._check_silence)
        return self._enqueue(requests)

    async def wait(self, ticket: Ticket) -> list[pb.Response]:
        if ticket.missing:
            answered = self._loop.create_future()
            ticket.wake = lambda: None if answered.done() else answered.set_result(None)
            try:
                await answered
            finally:
                ticket.wake = None
        return ticket.replies

    def _check_silence(self) -> None:
        self._timer = None
        if self._tickets:
            self._timer = self._loop.call_later(TICK_SECONDS, self._check_silence)
            self._act(self._tick)

    def _act(self, action: Callable[[], None] | None) -> None:
        try:
            if action and self.alive:
                action()
            if self.alive:
                self._write()
        except BaseException:
            self._lose("it was interrupted")
            raise
        if self.alive and self._awaits_room != bool(self._unsent):
            self._awaits_room = not self._awaits_room
            if self._awaits_room:
                self._loop.add_writer(self._socket.fileno(), self._act, None)
            else:
                self._loop.remove_writer(self._socket.fileno())

    def _release(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not self._loop.is_closed():
            self._loop.remove_reader(self._socket.fileno())
            self._loop.remove_writer(self._socket.fileno())
        self._socket.close()
