"""How long to pause between tries, and when to give up."""

from __future__ import annotations

import asyncio
import logging
import random
import time

SHORTEST_SECONDS = 0.02
LONGEST_SECONDS = 2.0
# A wait is reported after this long, and then ever less often.
QUIET_SECONDS = 5.0

log = logging.getLogger("zerogym")

# Its own source, so that a retry never shifts the trainer's seeded `random`.
jitter = random.SystemRandom()


class Backoff:
    def __init__(self, patience_seconds: float, evented: bool) -> None:
        self.patience_seconds = patience_seconds
        self.tries = 0
        self._evented = evented
        self._pause = 0.0
        self._since = 0.0
        self._began = time.monotonic()
        self._report_after = QUIET_SECONDS

    async def wait(self, progressed: bool, cause: str = "the server is busy") -> bool:
        """Pauses before another try, or gives False when nothing has succeeded for too long.

        The first retry comes at once, since a connection that was idle may simply have been dropped.
        """
        if progressed or not self.tries:
            self._since, self._pause = time.monotonic(), min(self._pause, SHORTEST_SECONDS)
        if self.tries and time.monotonic() - self._since >= self.patience_seconds:
            return False
        if (waited := time.monotonic() - self._began) >= self._report_after:
            self._report_after *= 4
            log.warning("still trying after %.0f s: %s", waited, cause)
        seconds = self._pause * jitter.uniform(0.5, 1.0)
        self._pause = min(LONGEST_SECONDS, self._pause * 2 or SHORTEST_SECONDS)
        self.tries += 1
        if self._evented:
            await asyncio.sleep(seconds)
        else:
            time.sleep(seconds)
        return True
