"""Runs a batch of the user's functions, plain or async, for a blocking or an asyncio client."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

LOOP_THREAD = "zerogym-functions"


class Limit:
    """How many of a handle's functions run at once, over all its calls. A pickled copy counts its own."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._by_loop: weakref.WeakKeyDictionary[Any, tuple[asyncio.Semaphore, ThreadPoolExecutor]]
        self._by_loop = weakref.WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return Limit, (self.size,)

    async def run(self, job: Job) -> Any:
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            self._by_loop[loop] = asyncio.Semaphore(self.size), ThreadPoolExecutor(self.size, "zerogym")
        places, threads = self._by_loop[loop]
        async with places:
            if job.is_async:
                result = job.call()
            else:
                result = await loop.run_in_executor(threads, contextvars.copy_context().run, job.call)
            return await result if inspect.isawaitable(result) else result


class Job(NamedTuple):
    call: Callable[[], Any]
    is_async: bool
    #: With none, a plain function runs on the caller's thread, where it may use signals and needs no lock.
    limit: Limit | None


class Raised(NamedTuple):
    cause: BaseException


async def run_all(jobs: Sequence[Job], evented: bool) -> list[Any]:
    """Gives each job's result, or `Raised`."""
    results = [job.limit.run(job) if job.limit else _call(job) for job in jobs]
    waiting = [place for place, result in enumerate(results) if inspect.isawaitable(result)]
    if waiting:
        together = _gather([results[place] for place in waiting])
        for place, result in zip(waiting, await together if evented else _wait_for(together), strict=True):
            results[place] = result
    return results


def is_async(function: Any) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _call(job: Job) -> Any:
    try:
        return job.call()
    except Exception as cause:
        return Raised(cause)


async def _gather(awaitables: Sequence[Awaitable[Any]]) -> list[Any]:
    return await asyncio.gather(*map(_caught, awaitables))


async def _caught(awaitable: Awaitable[Any]) -> Any:
    try:
        return await awaitable
    # An exit inside a task would stop the loop under the others.
    except (Exception, SystemExit) as cause:
        return Raised(cause)


def _wait_for(work: Coroutine[Any, Any, list[Any]]) -> list[Any]:
    if threading.current_thread().name == LOOP_THREAD:
        work.close()
        raise RuntimeError("an async grader or tool cannot wait on a blocking client: use client.aio() in it")
    with _starting:
        loop = _loop_of(os.getpid())
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()


_starting = threading.Lock()


@functools.cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """One loop serves every batch, since an HTTP client stays bound to the loop that first used it.

    It has its own thread, since the caller's may be running a loop already, as in a notebook.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=LOOP_THREAD, daemon=True).start()
    return loop
