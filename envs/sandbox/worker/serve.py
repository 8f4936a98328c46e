"""A worker's loop."""

import gc
import signal
from typing import Any

from .analysis.inspection import inspect_program
from .analysis.sharing import check_formatters
from .analysis.sources import compile_program
from .calls import Caller, NeedsFork
from .channel import receive, send
from .determinism import leftovers
from .failure import exception_failure
from .scripts import run_script
from .settings import Settings

callers: dict[bool, Caller] = {}


def warm_up(settings: Settings) -> None:
    """Runs in the fork parent, so that no fork pays for a first use."""
    callers.update({reused: Caller(settings, reused=reused) for reused in (True, False)})
    for number in range(10):
        program = f"def f(x, y):\n    return [x.upper(), {{y: (1.5, {number})}}]"
        answer(callers[True], ["call", program, "f", "'a', (1, 2)", True, True])
    compile_program.cache_clear()


def answer(caller: Caller, job: list[Any]) -> tuple[str, str]:
    try:
        if job[0] == "call":
            return "value", caller.call(job[1], job[2], job[3], job[4], job[5])
        if job[0] == "inspect":
            return "program", inspect_program(job[1])
        run_script(job[1], job[2], send)
        return "done", ""
    except NeedsFork as need:
        return "fork", need.args[0]
    except BaseException as error:
        if caller.reused and isinstance(error, MemoryError):
            # Only a fresh process has the whole allowance.
            return "fork", "run"
        failure = exception_failure(error)
        return failure.kind, failure.message


def serve_one() -> None:
    for job in receive():
        send(*answer(callers[False], job))


def serve_many(slice_seconds: float) -> None:
    check_formatters()
    leftovers.watch_depth()
    gc.disable()
    while jobs := receive():
        for job in jobs:
            # A job that outlasts its slice ends the worker, and runs again in a fork.
            signal.setitimer(signal.ITIMER_PROF, slice_seconds)
            kind, text = answer(callers[True], job)
            if leftovers.went_deep():
                kind, text = "fork", "run"
            # With automatic collection off, all that the job left behind is in the youngest generation.
            gc.collect(0)
            send(kind, text)
        signal.setitimer(signal.ITIMER_PROF, 0)
