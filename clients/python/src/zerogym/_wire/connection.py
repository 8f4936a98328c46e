"""One socket's requests and their replies, matched by id. It never waits: its subclasses do."""

from __future__ import annotations

import json
import logging
import socket
import ssl
from collections.abc import Callable, Sequence
from typing import Any

from zerogym._wire.endpoint import Endpoint
from zerogym._wire.stream import PlayStream
from zerogym.errors import GymError, read_error, unavailable
from zerogym.v1 import gym_pb2 as pb

#: One call by its name in a frame, such as `{"close": {"episode_id": "a"}}`.
Request = dict[str, Any]

FRAME_REQUESTS = 1024
FRAME_BYTES = 1 << 20
READ_BYTES = 1 << 16
# A sender of many requests waits while more than this is still to be written.
BACKLOG_BYTES = 2 << 20

# A caller that waits counts silent ticks, not the clock, so that its own pauses never condemn a server.
TICK_SECONDS = 5.0
SILENT_TICKS = 6
# A server that answers pings and no request is reported after so many ticks.
REPORTED_TICKS = (6, 24, 96, 384)

log = logging.getLogger("zerogym")

WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class Ticket:
    """The replies to requests that were sent together."""

    __slots__ = ("first_id", "missing", "replies", "wake")

    def __init__(self, first_id: int, count: int) -> None:
        self.first_id = first_id
        self.missing = count
        self.replies: list[Any] = [None] * count
        self.wake: Callable[[], object] | None = None

    def settle(self) -> None:
        self.missing = 0
        if self.wake:
            self.wake()


def failure(error: GymError) -> pb.Response:
    reply = pb.Response(error=pb.Error(code=error.code, message=error.message, retryable=error.retryable))
    reply.error.details_json = json.dumps(error.details)
    return reply


class Connection:
    def __init__(self, endpoint: Endpoint, sock: socket.socket) -> None:
        self.alive = True
        #: The server's limits, once `greet` has asked for them.
        self.limits: dict[str, int] = {}
        #: Whether the server has loaded task sets, documents or code.
        self.has_pins = False
        self._endpoint = endpoint
        self._socket = sock
        self._stream = PlayStream(endpoint)
        self._tickets: dict[int, Ticket] = {}
        self._next_id = 1
        self._outbox: list[tuple[bytes, int]] = []
        self._unsent = bytearray()
        self._awaiting_room: list[Ticket] = []
        self._silent_ticks = 0
        self._unanswered_ticks = 0
        self._error = unavailable("the client was closed")

    @property
    def busy(self) -> bool:
        return bool(self._tickets)

    def send(self, requests: Sequence[Request]) -> Ticket:
        """Starts sending. Every request gets a reply, which is an error if the connection is lost."""
        raise NotImplementedError

    async def wait(self, ticket: Ticket) -> list[pb.Response]:
        raise NotImplementedError

    def room(self) -> Ticket:
        """Gives a ticket with no reply, which is due once little is left to write."""
        ticket = Ticket(0, 0)
        if self.alive and self._backlog() > BACKLOG_BYTES:
            ticket.missing = 1
            self._awaiting_room.append(ticket)
        return ticket

    def close(self) -> None:
        self._fail(self._error)

    def abandon(self) -> None:
        """Lets go of the socket in a forked child, with no effect on the parent's use of it."""
        self.alive = False
        self._socket.close()

    def __del__(self) -> None:
        self._socket.close()

    async def greet(self) -> None:
        try:
            [reply] = await self.wait(self.send([{"list_environments": {}}]))
            if reply.HasField("error"):
                raise read_error(reply.error)
        except BaseException:
            self.close()
            raise
        self.limits = json.loads(reply.list_environments.limits_json)
        self.has_pins = bool(reply.list_environments.pins_json)

    def _enqueue(self, requests: Sequence[Request]) -> Ticket:
        first, count = self._next_id, len(requests)
        self._next_id += count
        ticket = Ticket(first, count)
        if not self.alive:
            ticket.replies, ticket.missing = [failure(self._error)] * count, 0
            return ticket
        pieces: list[tuple[bytes, int]] = []
        refused = self._encode(requests, first, pieces)
        self._tickets.update(dict.fromkeys(range(first, first + count), ticket))
        self._outbox += pieces
        if refused:
            self._answer(refused)
        return ticket

    def _encode(
        self, requests: Sequence[Request], first: int, pieces: list[tuple[bytes, int]]
    ) -> list[pb.Response]:
        """Adds pieces that each fit a frame, and gives a refusal for each request that fits none."""
        limit = self.limits.get("frame_bytes", FRAME_BYTES)
        frame = pb.PlayRequest()
        add = frame.requests.add
        for number, request in enumerate(requests, first):
            add(id=number, **request)
        if len(requests) <= FRAME_REQUESTS and len(data := frame.SerializeToString()) <= min(
            limit, FRAME_BYTES
        ):
            pieces.append((data, len(requests)))
            return []
        refused = []
        for message in frame.requests:
            data = pb.PlayRequest(requests=[message]).SerializeToString()
            if len(data) <= limit:
                pieces.append((data, 1))
            else:
                cause = f"a request of {len(data):,} bytes is over the server's frame limit of {limit:,}"
                refused.append(pb.Response(id=message.id, error=pb.Error(code="TOO_LARGE", message=cause)))
        return refused

    def _write(self) -> None:
        """Joins what is queued into frames, and writes as much as the socket takes."""
        if self._outbox:
            self._join_outbox()
        unsent = self._unsent
        unsent += self._stream.outgoing()
        try:
            while unsent:
                del unsent[: self._socket.send(unsent)]
        except WOULD_BLOCK:
            pass
        except OSError as error:
            # The server may have said why before it hung up.
            self._read()
            self._lose(error.strerror)
        if self._awaiting_room and self._backlog() <= BACKLOG_BYTES:
            self._give_room()

    def _backlog(self) -> int:
        return sum(len(data) for data, _ in self._outbox) + self._stream.backlog + len(self._unsent)

    def _give_room(self) -> None:
        tickets, self._awaiting_room = self._awaiting_room, []
        for ticket in tickets:
            ticket.settle()

    def _join_outbox(self) -> None:
        # Serialised frames that are put end to end read as one frame with all their requests.
        limit = min(FRAME_BYTES, self.limits.get("frame_bytes", FRAME_BYTES))
        joined: list[bytes] = []
        size = total = 0
        for data, count in self._outbox:
            if joined and (size + len(data) > limit or total + count > FRAME_REQUESTS):
                self._stream.send(b"".join(joined))
                joined, size, total = [], 0, 0
            joined.append(data)
            size += len(data)
            total += count
        self._stream.send(b"".join(joined))
        self._outbox.clear()

    def _read(self) -> None:
        """Takes what the socket has, and answers the tickets that it concerns."""
        try:
            # TLS keeps nothing back from a poll, since one record is smaller than one read.
            data = self._socket.recv(READ_BYTES)
        except WOULD_BLOCK:
            return
        except OSError as error:
            return self._lose(error.strerror)
        if not data:
            return self._lose("it was closed")
        self._silent_ticks = 0
        for frame in self._stream.receive(data):
            self._answer(pb.PlayResponse.FromString(frame).responses[:])
        if self._stream.end:
            self._fail(self._stream.end)

    def _answer(self, replies: list[pb.Response]) -> None:
        take = self._tickets.pop
        self._unanswered_ticks = 0
        for reply in replies:
            number = reply.id
            ticket = take(number, None)
            if ticket is not None:
                ticket.replies[number - ticket.first_id] = reply
                ticket.missing -= 1
                if not ticket.missing and ticket.wake:
                    ticket.wake()
            elif number == 0:
                self._fail(read_error(reply.error))

    def _tick(self) -> None:
        self._silent_ticks += 1
        if self._silent_ticks >= SILENT_TICKS:
            return self._lose("it answers no ping")
        self._unanswered_ticks += 1
        if self._unanswered_ticks in REPORTED_TICKS:
            log.warning(
                "%s is alive, and has worked on %d requests for %.0f s; code that never ends takes its "
                "whole time limit, and all callers share the server's --workers",
                self._endpoint,
                len(self._tickets),
                self._unanswered_ticks * TICK_SECONDS,
            )
        self._stream.ping()
        self._write()

    def _lose(self, cause: str | None) -> None:
        hint = "" if self._stream.greeted or self._endpoint.tls else "; if the server uses TLS, pass tls=..."
        self._fail(unavailable(f"lost the connection to {self._endpoint} ({cause}){hint}"))

    def _fail(self, error: GymError) -> None:
        if not self.alive:
            return
        self.alive, self._error = False, error
        self._release()
        reply = failure(error)
        tickets = set(self._tickets.values())
        self._tickets.clear()
        for ticket in tickets:
            ticket.replies = [reply if known is None else known for known in ticket.replies]
            ticket.settle()
        self._give_room()

    def _release(self) -> None:
        raise NotImplementedError
