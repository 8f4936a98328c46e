"""Serves the calls that arrive on file descriptor 3, until the server closes it."""

from __future__ import annotations

import ctypes
import faulthandler
import os
import signal
import sys
from typing import Any

from zerogym.authoring import services
from zerogym.authoring.host.channel import Channel
from zerogym.authoring.host.faults import error_of
from zerogym.authoring.host.loading import Loaded

CHANNEL = 3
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
    os.set_inheritable(CHANNEL, False)
    channel = Channel(CHANNEL)
    services.ask = channel.ask
    loaded = Loaded()
    for call in channel.calls():
        try:
            reply = channel.encode({"value": _serve(loaded, **call)})
        except BaseException as error:
            reply = channel.encode({"error": error_of(error)})
        channel.write(reply)


def _serve(loaded: Loaded, method: str, of: int | None = None, **arguments: Any) -> Any:
    return getattr(loaded if of is None else loaded.served[of], method)(**arguments)


if __name__ == "__main__":
    main()
