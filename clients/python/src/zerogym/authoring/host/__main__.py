"""Serves the calls that arrive on file descriptor 3, until the server closes it."""

from __future__ import annotations

import ctypes
import faulthandler
import functools
import os
import signal
import sys
from typing import Any

from zerogym.authoring import services
from zerogym.authoring.host.channel import Channel
from zerogym.authoring.host.loading import Loaded
from zerogym.authoring.host.running import Running

CHANNEL, ANSWERS = 3, 4
PR_SET_PDEATHSIG = 1


def main() -> None:
    if sys.platform == "linux":
        # A host in an endless loop would never see that its server has gone.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # The server's error then says where a host crashed or hung.
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGTERM, all_threads=False, chain=True)
    # It is set for this process alone, and would change what the author's own scripts can import.
    os.environ.pop("PYTHONSAFEPATH", None)
    running = Running(Channel(CHANNEL, ANSWERS), functools.partial(_serve, Loaded()))
    services.ask = running.ask
    running.serve()


def _serve(loaded: Loaded, method: str, of: int | None = None, **arguments: Any) -> Any:
    return getattr(loaded if of is None else loaded.served[of], method)(**arguments)


if __name__ == "__main__":
    main()
