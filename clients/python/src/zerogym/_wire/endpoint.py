"""Where a server is, and how to open a socket to it."""

from __future__ import annotations

import socket
import ssl
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from zerogym.errors import GymError, unavailable

DEFAULT_PORT = 50051
CONNECT_SECONDS = 5.0


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    token: str | None = field(repr=False)
    #: False for plain text, True to trust the system's authorities, or a PEM file of those to trust.
    tls: bool | str

    @staticmethod
    def parse(address: str, token: str | None, tls: bool | str) -> Endpoint:
        try:
            parts = urlsplit(address if "://" in address else f"grpc://{address}")
            host, port = parts.hostname, parts.port
        except (ValueError, TypeError):
            host = None
        if (
            not host
            or parts.scheme not in ("grpc", "grpcs")
            or parts.path.strip("/")
            or parts.netloc.count("@")
        ):
            raise ValueError(
                "an address is the host and port of the server's gRPC listener, such as "
                f"'127.0.0.1:{DEFAULT_PORT}', not {str(address).rpartition('@')[2]!r}"
            )
        return Endpoint(host, port or DEFAULT_PORT, token, tls or parts.scheme == "grpcs")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def open(self) -> socket.socket:
        """Connects directly, whatever `http_proxy` says, and gives a socket that does not block."""
        context = self._tls_context()
        try:
            sock = socket.create_connection((self.host, self.port), CONNECT_SECONDS)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if context:
                sock = context.wrap_socket(sock, server_hostname=self.host)
        except ssl.SSLCertVerificationError as error:
            raise GymError(
                "UNAVAILABLE",
                f"the certificate of {self} is not trusted ({error.verify_message}); "
                "pass tls='ca.pem' with its authority, and use a name that it lists",
            ) from None
        except ssl.SSLError as error:
            raise unavailable(
                f"no TLS with {self} ({error.reason}); was it started with --tls-cert?"
            ) from None
        except OSError as error:
            raise unavailable(
                f"cannot reach {self} ({error.strerror or error}); "
                "start a server with `zerogym serve`, or call zerogym.launch()"
            ) from None
        sock.setblocking(False)
        return sock

    def _tls_context(self) -> ssl.SSLContext | None:
        if not self.tls:
            return None
        try:
            context = ssl.create_default_context(cafile=None if self.tls is True else self.tls)
        except OSError as error:
            raise ValueError(f"tls={self.tls!r} is not a readable PEM file: {error}") from None
        context.set_alpn_protocols(["h2"])
        return context
