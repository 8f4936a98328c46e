"""A file that takes the place of an old one only when it is whole."""

from __future__ import annotations

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

#: The files being written, each with its process, since a forked child inherits them.
_partials: dict[Path, int] = {}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the path to write to."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}; make it first")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a plain file; name one")
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    _partials[partial] = os.getpid()
    _swap_handler(signal.SIG_DFL, _terminate)
    try:
        yield partial
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        del _partials[partial]
        if not _partials:
            _swap_handler(_terminate, signal.SIG_DFL)


def _swap_handler(old: signal._HANDLER, new: signal._HANDLER) -> None:
    """A program's own handler of SIGTERM stays. Only the main thread may set one."""
    if signal.getsignal(signal.SIGTERM) is old:
        with suppress(ValueError):
            signal.signal(signal.SIGTERM, new)


def _terminate(*_: object) -> None:
    """By default SIGTERM ends the process and runs no `finally`."""
    for partial, owner in list(_partials.items()):
        if owner == os.getpid():
            partial.unlink(missing_ok=True)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)
