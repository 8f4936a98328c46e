"""Joins servers that already run."""

from __future__ import annotations

import os
from collections.abc import Sequence

from zerogym._wire.blocking import blocking
from zerogym._wire.endpoint import DEFAULT_PORT, Endpoint
from zerogym._wire.pool import Pool
from zerogym.client.clients import AsyncClient, Client

RETRY_SECONDS = 120.0

Addresses = str | Sequence[str] | None
Tls = bool | str | os.PathLike[str]


def connect(
    address: Addresses = None,
    *,
    token: str | None = None,
    tls: Tls = False,
    retry_seconds: float = RETRY_SECONDS,
) -> Client:
    """Joins a server by its gRPC address, or several replicas by a list of them.

    `address` and `token` default to `ZEROGYM_ADDRESS` and `ZEROGYM_TOKEN`. `tls` is True, or a PEM file of
    the authority to trust. Calls wait up to `retry_seconds` for a server that is away or overloaded.
    """
    pool = Pool(_endpoints(address, token, tls), retry_seconds, evented=False)
    blocking(pool.limits)()
    return Client(pool)


def connect_async(
    address: Addresses = None,
    *,
    token: str | None = None,
    tls: Tls = False,
    retry_seconds: float = RETRY_SECONDS,
) -> AsyncClient:
    """As `connect`, for asyncio. It connects when it is awaited, entered or first used."""
    return AsyncClient(Pool(_endpoints(address, token, tls), retry_seconds, evented=True))


def _endpoints(address: Addresses, token: str | None, tls: Tls) -> list[Endpoint]:
    if address is None:
        address = os.environ.get("ZEROGYM_ADDRESS") or f"127.0.0.1:{DEFAULT_PORT}"
    addresses = address.split(",") if isinstance(address, str) else list(address)
    if not addresses:
        raise ValueError("the list of addresses is empty")
    secret = (os.environ.get("ZEROGYM_TOKEN", "") if token is None else token).strip()
    trust = tls if isinstance(tls, bool) else os.path.abspath(tls)
    return [Endpoint.parse(each.strip(), secret or None, trust) for each in addresses]
