"""The clients, blocking and asyncio. They share every line of logic."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from zerogym import _grade, _play
from zerogym._judge import Grader
from zerogym._moves import Action
from zerogym._stored import StoredCalls
from zerogym._tasks import Row
from zerogym._wire.blocking import blocking
from zerogym._wire.endpoint import DEFAULT_PORT, Endpoint
from zerogym._wire.pool import Pool
from zerogym.env import AsyncEnv, BaseEnv, Env
from zerogym.episode import BaseEpisode
from zerogym.errors import all_or_raise
from zerogym.outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Self

V = TypeVar("V", bound=BaseEnv[Any])

RETRY_SECONDS = 120.0

Addresses = str | Sequence[str] | None
Tls = bool | str | os.PathLike[str]


class BaseClient(StoredCalls, Generic[V]):
    """What `Client` and `AsyncClient` share. A pickled or forked copy makes its own connections."""

    _env: type[V]

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        #: Stops the servers that this client started.
        self._stop: Callable[[], None] | None = None

    @property
    def addresses(self) -> list[str]:
        return [str(endpoint) for endpoint in self._pool.endpoints]

    def env(
        self,
        name: str,
        /,
        *,
        tasks: Iterable[Row] | None = None,
        grader: Grader | None = None,
        **options: Any,
    ) -> V:
        """Gives a handle on an environment with these options.

        `tasks` plays the user's own rows. `grader(answer, row)` scores their answers in this process.
        """
        return self._env(self, name, options, tasks, grader)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._pool,)

    def __repr__(self) -> str:
        return f"<zerogym.{type(self).__name__} {', '.join(self.addresses)}>"

    def _twin(self, evented: bool) -> Pool:
        return Pool(self._pool.endpoints, self._pool.retry_seconds, evented, self._pool.reached)

    async def _step_many(
        self, episodes: Sequence[BaseEpisode], actions: Sequence[Action], *, notes: _play.Notes | None = None
    ) -> list[Outcome]:
        """Plays one action in each episode, in one round trip."""
        if isinstance(actions, str | Mapping) or len(episodes) != len(actions):
            raise ValueError(f"step_many needs a list of {len(episodes)} actions, one for each episode")
        return all_or_raise(await _play.step(self._pool, episodes, actions, notes))

    async def _close_many(self, episodes: Iterable[BaseEpisode]) -> None:
        """Frees episodes, in one round trip."""
        await _play.close(episodes)

    async def _grade(self, items: Iterable[tuple[V, int | None, Action]]) -> list[Outcome]:
        """Plays one-step episodes of several handles in one call. An item is `(env, seed, completion)`."""
        listed = list(items)
        starts = [env._start(seed) for env, seed, _ in listed]
        return all_or_raise(await _grade.grade(self._pool, starts, [action for _, _, action in listed]))

    async def _close(self) -> None:
        """Ends the connections, and stops the servers if this client started them."""
        try:
            await self._pool.flush()
        finally:
            self._pool.close()
            if self._stop:
                self._stop()


class Client(BaseClient[Env]):
    """A blocking client, from `connect` or `launch`. Threads can share it."""

    _env = Env

    step_many = blocking(BaseClient[Env]._step_many)
    close_many = blocking(BaseClient[Env]._close_many)
    grade = blocking(BaseClient[Env]._grade)
    close = blocking(BaseClient[Env]._close)
    call = blocking(StoredCalls._call)
    environments = blocking(StoredCalls._environments)
    record = blocking(StoredCalls._record)
    records = blocking(StoredCalls._records)
    list_records = blocking(StoredCalls._list_records)
    replay = blocking(StoredCalls._replay)
    create_buffer = blocking(StoredCalls._create_buffer)
    list_buffers = blocking(StoredCalls._list_buffers)
    buffer_stats = blocking(StoredCalls._buffer_stats)
    commit = blocking(StoredCalls._commit)
    branch = blocking(StoredCalls._branch)
    import_buffer = blocking(StoredCalls._import_buffer)
    export_buffer = blocking(StoredCalls._export_buffer)

    def aio(self) -> AsyncClient:
        """Gives an asyncio client of the same servers."""
        return AsyncClient(self._twin(evented=True))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(BaseClient[AsyncEnv]):
    """An asyncio client, from `connect_async` or `Client.aio`. Concurrent calls share frames."""

    _env = AsyncEnv

    step_many = BaseClient[AsyncEnv]._step_many
    close_many = BaseClient[AsyncEnv]._close_many
    grade = BaseClient[AsyncEnv]._grade
    close = BaseClient[AsyncEnv]._close
    call = StoredCalls._call
    environments = StoredCalls._environments
    record = StoredCalls._record
    records = StoredCalls._records
    list_records = StoredCalls._list_records
    replay = StoredCalls._replay
    create_buffer = StoredCalls._create_buffer
    list_buffers = StoredCalls._list_buffers
    buffer_stats = StoredCalls._buffer_stats
    commit = StoredCalls._commit
    branch = StoredCalls._branch
    import_buffer = StoredCalls._import_buffer
    export_buffer = StoredCalls._export_buffer

    def blocking(self) -> Client:
        """Gives a blocking client of the same servers."""
        return Client(self._twin(evented=False))

    async def __aenter__(self) -> Self:
        await self._pool.limits()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, AsyncClient]:
        return self.__aenter__().__await__()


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
