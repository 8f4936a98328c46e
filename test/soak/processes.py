"""Reads from /proc what a process and its descendants hold."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

MEBIBYTE = 2**20


class Usage(NamedTuple):
    mebibytes: float
    descriptors: int
    processes: int


def descendants(pid):
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def usage(pids):
    memory = descriptors = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            memory += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            descriptors += len(os.listdir(f"/proc/{pid}/fd"))
    return Usage(memory / MEBIBYTE, descriptors, len(pids))
