"""Passes what a launched server prints to the `zerogym` logger, and shows its progress."""

from __future__ import annotations

import collections
import contextlib
import json
import logging
import sys
import time
from typing import IO

log = logging.getLogger("zerogym")

KEPT_LINES = 20
PROGRESS = "Loading task set "
# Between two lines of progress in a log file; a terminal redraws one line.
PROGRESS_SECONDS = 10.0
LEVELS = {'{"level":"warn"': logging.WARNING, '{"level":"error"': logging.ERROR}


class ServerOutput:
    def __init__(self) -> None:
        self.last_lines: collections.deque[str] = collections.deque(maxlen=KEPT_LINES)
        self.progressed = time.monotonic()
        self._shown = -PROGRESS_SECONDS

    def relay(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                text = line.decode(errors="replace").rstrip()
                if text.startswith(PROGRESS):
                    self._show_progress(text)
                else:
                    self.last_lines.append(text)
                    log.log(*_entry(text))

    def _show_progress(self, text: str) -> None:
        self.progressed = time.monotonic()
        last = "100%" in text
        # The pipe must be read on whatever becomes of stderr, or the server blocks.
        with contextlib.suppress(OSError, ValueError):
            if sys.stderr.isatty():
                print(f"\r{text}\x1b[K", end="\n" if last else "", file=sys.stderr, flush=True)
            elif last or self.progressed - self._shown >= PROGRESS_SECONDS:
                self._shown = self.progressed
                print(text, file=sys.stderr, flush=True)


def _entry(text: str) -> tuple[int, str]:
    """Gives a line's level and message. Loaded code prints to the same pipes, so any text can come."""
    if level := LEVELS.get(text.partition(",")[0]):
        with contextlib.suppress(ValueError, KeyError):
            fields = json.loads(text)
            rest = {name: value for name, value in fields.items() if name not in ("level", "time", "msg")}
            return level, f"{fields['msg']} {json.dumps(rest)}" if rest else fields["msg"]
    return logging.DEBUG, f"server: {text}"
