"""The files that stand for what `load=` names."""

from __future__ import annotations

import atexit
import contextlib
import os
import tempfile
from pathlib import Path
from typing import Any

from zerogym.authoring import packing


class LoadFiles:
    """Objects go into a file that only this user can read. It outlasts a restart of the server."""

    def __init__(self, load: Any) -> None:
        items = list(load) if isinstance(load, list | tuple) else [] if load is None else [load]
        self.paths = [os.fspath(each) for each in items if isinstance(each, str | os.PathLike)]
        self._own: Path | None = None
        self._owner = os.getpid()
        if objects := [each for each in items if not isinstance(each, str | os.PathLike)]:
            data = packing.pack(objects)
            with tempfile.NamedTemporaryFile(suffix=packing.SUFFIX, delete=False) as file:
                file.write(data)
            self._own = Path(file.name)
            self.paths.append(file.name)
            atexit.register(self.remove)

    def remove(self) -> None:
        if self._own and os.getpid() == self._owner:
            with contextlib.suppress(FileNotFoundError):
                self._own.unlink()
            atexit.unregister(self.remove)
