"""The gRPC call `Play` as bytes in and bytes out, on the h2 library.

grpcio is no faster, and its threads do not survive the forks of data loaders and vector environments.
"""

from __future__ import annotations

import logging
from collections import Counter
from urllib.parse import unquote

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import H2Error
from h2.settings import SettingCodes, Settings

from zerogym._wire.endpoint import Endpoint
from zerogym.errors import GymError, unavailable

STREAM_ID = 1
WINDOW_BYTES = 16 << 20
PREFIX_BYTES = 5

# The gRPC statuses that another try would meet again.
FINAL_STATUSES = {"7": "UNAUTHENTICATED", "8": "TOO_LARGE", "12": "UNAVAILABLE", "16": "UNAUTHENTICATED"}

# The same of the HTTP statuses with which a proxy answers in the server's place.
FINAL_HTTP_STATUSES = {"401": "UNAUTHENTICATED", "403": "UNAUTHENTICATED", "413": "TOO_LARGE"}

# By default nginx cuts a stream that has carried this much, and says nothing but that it is nginx.
PROXY_BODY_BYTES = 1 << 20
PROXY_HINT = "a proxy may limit the size of a request; in nginx, set `client_max_body_size 0;`"
# One such cut may be a server that died. After this many in a row with no reply, another try is of no use.
FRUITLESS_CUTS = 3
_fruitless_cuts: Counter[str] = Counter()

# At DEBUG, h2's header coder logs each encoded block, and one of them holds the token.
logging.getLogger("hpack").setLevel(logging.INFO)


class PlayStream:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._unsent = bytearray()
        self._unread = bytearray()
        self.greeted = False
        self._proxied = False
        self._bytes_sent = 0
        self._frames_read = 0
        #: Why the stream is over, once it is.
        self.end: GymError | None = None
        self._http = H2Connection(H2Configuration(client_side=True))
        self._http.local_settings = Settings(
            initial_values={SettingCodes.INITIAL_WINDOW_SIZE: WINDOW_BYTES, SettingCodes.ENABLE_PUSH: 0}
        )
        self._http.initiate_connection()
        self._http.increment_flow_control_window(WINDOW_BYTES)
        headers = [
            (":method", "POST"),
            (":scheme", "https" if endpoint.tls else "http"),
            (":path", "/zerogym.v1.Gym/Play"),
            (":authority", str(endpoint)),
            ("content-type", "application/grpc"),
            ("te", "trailers"),
        ]
        if endpoint.token:
            headers.append(("authorization", f"Bearer {endpoint.token}"))
        self._http.send_headers(STREAM_ID, headers)

    @property
    def backlog(self) -> int:
        """The bytes that flow control holds back."""
        return len(self._unsent)

    def send(self, frame: bytes) -> None:
        self._unsent += b"\0" + len(frame).to_bytes(4, "big")
        self._unsent += frame

    def ping(self) -> None:
        self._http.ping(b"zerogym?")

    def outgoing(self) -> bytes:
        """Gives the bytes that flow control lets out now."""
        http, unsent = self._http, self._unsent
        while unsent:
            size = min(len(unsent), http.local_flow_control_window(STREAM_ID), http.max_outbound_frame_size)
            if size <= 0:
                break
            http.send_data(STREAM_ID, bytes(unsent[:size]))
            del unsent[:size]
            self._bytes_sent += size
        return http.data_to_send()

    def receive(self, data: bytes) -> list[bytes]:
        """Takes bytes from the socket and gives the frames that they complete."""
        if not self.greeted and data.startswith(b"HTTP/1"):
            self.end = GymError(
                "UNAVAILABLE", f"{self._endpoint} is an HTTP port; give the server's gRPC port (--grpc-port)"
            )
            return []
        self.greeted = True
        try:
            for event in self._http.receive_data(data):
                self._handle(event)
        except H2Error as error:
            self.end = self.end or unavailable(f"the connection to {self._endpoint} broke ({error})")
        frames, unread = [], self._unread
        while len(unread) >= PREFIX_BYTES:
            end = PREFIX_BYTES + int.from_bytes(unread[1:PREFIX_BYTES], "big")
            if len(unread) < end:
                break
            frames.append(bytes(unread[PREFIX_BYTES:end]))
            del unread[:end]
        self._frames_read += len(frames)
        return frames

    def _handle(self, event: events.Event) -> None:
        if isinstance(event, events.DataReceived):
            self._unread += event.data
            self._http.acknowledge_received_data(event.flow_controlled_length, STREAM_ID)
        elif self.end:
            return
        elif isinstance(event, events.ResponseReceived | events.TrailersReceived):
            headers = {bytes(name).decode(): bytes(text).decode("latin-1") for name, text in event.headers}
            self._proxied |= "server" in headers
            self.end = self._status(headers)
        elif isinstance(event, events.StreamReset) and self._proxied and self._bytes_sent >= PROXY_BODY_BYTES:
            self.end = self._cut_by_proxy()
        elif isinstance(event, events.StreamEnded | events.StreamReset | events.ConnectionTerminated):
            self.end = unavailable(f"{self._endpoint} closed the connection")

    def _cut_by_proxy(self) -> GymError:
        address = str(self._endpoint)
        message = f"{address} cut the connection after {self._bytes_sent:,} bytes: {PROXY_HINT}"
        # The first frame answers the greeting.
        _fruitless_cuts[address] = _fruitless_cuts[address] + 1 if self._frames_read <= 1 else 0
        if _fruitless_cuts[address] < FRUITLESS_CUTS:
            return unavailable(message)
        del _fruitless_cuts[address]
        return GymError("TOO_LARGE", message)

    def _status(self, headers: dict[str, str]) -> GymError | None:
        status = headers.get("grpc-status")
        if status is None:
            if headers.get("content-type", "").startswith("application/grpc"):
                return None
            message = f"{self._endpoint} answered with HTTP {headers.get(':status')}, not with gRPC"
            code = FINAL_HTTP_STATUSES.get(headers.get(":status", ""))
            if code is None:
                return unavailable(message)
            fix = PROXY_HINT if code == "TOO_LARGE" else "a proxy in front of the server refuses this caller"
            return GymError(code, f"{message}: {fix}")
        message = f"{self._endpoint}: {unquote(headers.get('grpc-message', '')) or 'the stream ended'}"
        if status not in FINAL_STATUSES or headers.get("zerogym-retryable") == "true":
            return unavailable(message)
        if status == "16":
            message += " (in Python, pass token=... or set ZEROGYM_TOKEN)"
        return GymError(headers.get("zerogym-code", FINAL_STATUSES[status]), message)
