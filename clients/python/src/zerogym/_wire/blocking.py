"""A connection for plain calls. It has no thread of its own: a caller that waits reads for all."""

from __future__ import annotations

import contextlib
import functools
import selectors
import socket
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, ParamSpec, TypeVar

from zerogym._wire.connection import TICK_SECONDS, Connection, Request, Ticket
from zerogym._wire.endpoint import Endpoint
from zerogym.v1 import gym_pb2 as pb

P = ParamSpec("P")
T = TypeVar("T")

# How soon a caller looks again while another reads, if bytes are still to be written.
WRITE_AGAIN_SECONDS = 0.002
# Windows has no poll. Unlike epoll, neither of these holds a descriptor that a forked child would share.
Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def blocking(method: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Makes a plain function of a coroutine function.

    The client's logic is written once, as coroutines. On a blocking connection none of them ever suspends,
    so they need no event loop, and work inside a running one, as in a notebook.
    """

    @functools.wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            method(*args, **kwargs).send(None)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        raise RuntimeError("a blocking call was suspended")

    return run


class BlockingConnection(Connection):
    def __init__(self, endpoint: Endpoint, sock: socket.socket) -> None:
        super().__init__(endpoint, sock)
        self._lock = threading.Lock()
        self._reader: Ticket | None = None
        self._sleepers: dict[Ticket, threading.Event] = {}
        self._selector = Selector()
        self._selector.register(sock, selectors.EVENT_READ)

    def send(self, requests: Sequence[Request]) -> Ticket:
        with self._lock:
            ticket = self._enqueue(requests)
        # The lock is free in between, so that one write can carry the requests of several threads.
        self._act(self._write)
        return ticket

    async def wait(self, ticket: Ticket) -> list[pb.Response]:
        try:
            while ticket.missing:
                self._take_turn(ticket)
        finally:
            with self._lock:
                self._sleepers.pop(ticket, None)
                if self._reader is ticket:
                    self._reader = None
                if self._reader is None and self._sleepers:
                    next(iter(self._sleepers.values())).set()
        return ticket.replies

    def room(self) -> Ticket:
        with self._lock:
            return super().room()

    def close(self) -> None:
        with self._lock:
            super().close()

    def _take_turn(self, ticket: Ticket) -> None:
        with self._lock:
            if not ticket.missing:
                return
            if self._reader is None or self._reader is ticket:
                self._reader, alarm = ticket, None
                writes = selectors.EVENT_WRITE if self._unsent else 0
                self._selector.modify(self._socket, selectors.EVENT_READ | writes)
            else:
                alarm = self._sleepers[ticket] = threading.Event()
                ticket.wake = alarm.set
        if alarm is None:
            self._act(self._exchange if self._selector.select(TICK_SECONDS) else self._tick)
        elif not alarm.wait(WRITE_AGAIN_SECONDS if self._unsent else TICK_SECONDS):
            self._act(self._write)

    def _exchange(self) -> None:
        self._read()
        if self.alive:
            self._write()

    def _act(self, action: Callable[[], None]) -> None:
        with self._lock:
            try:
                if self.alive:
                    action()
            except BaseException:
                # Ctrl-C can land between any two lines, and the stream cannot be trusted after that.
                self._lose("it was interrupted")
                raise

    def _release(self) -> None:
        # Unlike a close, this wakes a thread that polls. The descriptor goes with the last reference.
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
