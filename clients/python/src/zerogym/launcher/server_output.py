"""Passes what a launched server prints to the `zerogym` logger, and shows its progress."""

from __future__ import annotations

import collections
import contextlib
import json
import logging
import os
import sys
import time
from typing import IO

log = logging.getLogger("zerogym")

KEPT_LINES = 60
# The server puts this before each line that loaded Python prints.
PRINTED = "[python] "
UNSHOWN_FIELDS = ("level", "time", "msg", "err")
PROGRESS = "Loading task set "
# Between two lines of progress in a log file; a terminal redraws one line.
PROGRESS_SECONDS = 10.0
LEVELS = {'{"level":"warn"': logging.WARNING, '{"level":"error"': logging.ERROR}


class ServerOutput:
    def __init__(self) -> None:
        self.last_lines: collections.deque[str] = collections.deque(maxlen=KEPT_LINES)
        self.progressed = time.monotonic()
        self._shown = -PROGRESS_SECONDS
        self._terminal = os.isatty(2)

    def relay(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                text = line.decode(errors="replace").rstrip()
                if text.startswith(PROGRESS):
                    self._show_progress(text)
                elif f"{text} ".startswith(PRINTED):
                    _show(f"{text[len(PRINTED) :]}\n")
                else:
                    self.last_lines.append(text)
                    log.log(*_entry(text))

    def _show_progress(self, text: str) -> None:
        self.progressed = time.monotonic()
        last = "100%" in text
        if self._terminal:
            _show(f"\r{text}\x1b[K" + ("\n" if last else ""))
        elif last or self.progressed - self._shown >= PROGRESS_SECONDS:
            self._shown = self.progressed
            _show(f"{text}\n")


def _show(text: str) -> None:
    # The pipe must be read on whatever becomes of stderr, or the server blocks.
    with contextlib.suppress(OSError, ValueError):
        print(text, end="", file=sys.stderr, flush=True)


def _entry(text: str) -> tuple[int, str]:
    """Gives a line's level and message. Loaded code prints to the same pipes, so any text can come."""
    if level := LEVELS.get(text.partition(",")[0]):
        with contextlib.suppress(ValueError, KeyError):
            fields = json.loads(text)
            rest = {name: value for name, value in fields.items() if name not in UNSHOWN_FIELDS}
            return level, f"{fields['msg']} {json.dumps(rest)}" if rest else fields["msg"]
    return logging.DEBUG, f"server: {text}"
