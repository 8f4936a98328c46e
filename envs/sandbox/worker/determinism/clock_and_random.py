"""The clock and the randomness that code sees: both follow from the job's seed, and `sleep` does not wait."""

import datetime
import os
import random
import sys
import time
from collections.abc import Callable
from typing import Any

from .builtin_types import replace_method

EPOCH_SECONDS = 1_735_689_600  # 2025-01-01T00:00:00Z
YEAR_SECONDS = 365 * 86_400
# Each reading moves the clock, so that a loop that waits for it ends.
TICK_NS = 1_000_000
COUNTERS = ("monotonic", "perf_counter", "process_time", "thread_time")

start_ns = EPOCH_SECONDS * 10**9
elapsed_ns = 0
entropy = random.Random(0)
_draw_bits = random.Random.getrandbits
_seed = random.Random.seed
# Told what was reached. A pure run replaces it with a refusal.
on_reach: Callable[[str], None] = lambda what: None  # noqa: E731


def begin(seed: int) -> None:
    global start_ns, elapsed_ns
    start_ns, elapsed_ns = (EPOCH_SECONDS + seed % YEAR_SECONDS) * 10**9, 0
    random.seed(seed)
    entropy.seed(seed + 2**32)
    for name in ("numpy.random", "sympy.core.random"):
        if name in sys.modules:
            sys.modules[name].seed(seed)


def counter_ns() -> int:
    global elapsed_ns
    on_reach("the clock")
    elapsed_ns += TICK_NS
    return elapsed_ns


def now() -> float:
    return (start_ns + counter_ns()) / 1e9


def sleep(seconds: float) -> None:
    global elapsed_ns
    on_reach("the clock")
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    elapsed_ns += int(seconds * 1e9)


def urandom(size: int, flags: int = 0) -> bytes:
    on_reach("randomness")
    return _draw_bits(entropy, 8 * size).to_bytes(size, "little")


def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, int.from_bytes(urandom(16), "little") if a is None else a, version)


def now_by_default(convert: Callable[[float], object]) -> Callable[..., object]:
    return lambda seconds=None: convert(now() if seconds is None else seconds)


def install() -> None:
    gmtime, asctime, strftime = time.gmtime, time.asctime, time.strftime
    clock: dict[str, Callable[..., object]] = {
        "time": now,
        "time_ns": lambda: start_ns + counter_ns(),
        "clock_gettime": lambda which: now(),
        "clock_gettime_ns": lambda which: start_ns + counter_ns(),
        "sleep": sleep,
        "asctime": lambda moment=None: asctime(moment or gmtime(now())),
        "strftime": lambda form, moment=None: strftime(form, moment or gmtime(now())),
        **{name: now_by_default(getattr(time, name)) for name in ("gmtime", "localtime", "ctime")},
        **dict.fromkeys(COUNTERS, lambda: counter_ns() / 1e9),
        **{f"{name}_ns": counter_ns for name in COUNTERS},
    }
    # Like the builtins that they replace, these do not bind when a class holds them.
    vars(time).update({name: staticmethod(function) for name, function in clock.items()})
    for module in (os, sys.modules["posix"]):
        vars(module).update(urandom=staticmethod(urandom), getrandom=staticmethod(urandom))
    machine = os.uname_result(("Linux", "sandbox", "", "", os.uname().machine))
    vars(os).update(uname=lambda: machine)
    replace_method(random.Random, "seed", seed_generator)
    vars(random).update(_urandom=urandom, seed=vars(random)["_inst"].seed)
    moment = datetime.datetime
    replace_method(moment, "now", classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz)))
    replace_method(moment, "utcnow", classmethod(lambda cls: cls.fromtimestamp(now())))
    replace_method(datetime.date, "today", classmethod(lambda cls: cls.fromtimestamp(now())))
