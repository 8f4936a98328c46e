"""Finds out what a process and its descendants hold."""

import contextlib
import os
import signal
import tempfile
import time
from pathlib import Path
from unittest import mock

MEBIBYTE = 2**20
SETTLING_SECONDS = 30


def descendants(pid):
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return None


def is_running(pid):
    return state(pid) not in ("Z", None)


def resting_descendants(pid):
    """Waits for killed ones to be reaped. One that goes on computing, or stays a zombie, is a leak."""
    deadline = time.monotonic() + SETTLING_SECONDS
    while True:
        states = {child: state(child) for child in descendants(pid)}
        if set(states.values()) <= {"S"}:
            return list(states)
        assert time.monotonic() < deadline, f"with no work under way, processes do not rest: {states}"
        time.sleep(0.05)


def usage(pid):
    memory = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return {"resident mebibytes": memory / MEBIBYTE, "descriptors": len(os.listdir(f"/proc/{pid}/fd"))}


@contextlib.contextmanager
def live_memory_probe():
    """Gives a function that tells the mebibytes which a server, if started inside, holds without garbage."""

    def live_mebibytes(pid):
        os.kill(pid, signal.SIGUSR2)
        deadline = time.monotonic() + SETTLING_SECONDS
        while not report.exists():
            assert time.monotonic() < deadline, "the server does not report its memory"
            time.sleep(0.05)
        held = int(report.read_text())
        report.unlink()
        return held / MEBIBYTE

    preload = Path(__file__).resolve().with_name("live-memory.mjs").as_uri()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "bytes")
        with mock.patch.dict(os.environ, NODE_OPTIONS=f"--import={preload}", LIVE_MEMORY_FILE=str(report)):
            yield live_mebibytes
