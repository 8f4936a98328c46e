"""The files that stand for what `load=` names."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from zerogym.authoring import packing


class LoadFiles:
    """A folder that only this user can read, and that outlasts a restart of the server.

    It holds the packed objects, and the hosts' copies of the user's modules.
    """

    def __init__(self, load: Any) -> None:
        items = list(load) if isinstance(load, list | tuple) else [] if load is None else [load]
        self.paths = [os.fspath(each) for each in items if isinstance(each, str | os.PathLike)]
        self.folder: str | None = None
        self._owner = os.getpid()
        objects = [each for each in items if not isinstance(each, str | os.PathLike)]
        data = packing.pack(objects) if objects else None
        if items:
            self.folder = tempfile.mkdtemp(prefix="zerogym-code-")
            atexit.register(self.remove)
            if data:
                self.paths.append(f"{self.folder}/objects{packing.SUFFIX}")
                Path(self.paths[-1]).write_bytes(data)

    def remove(self) -> None:
        if self.folder and os.getpid() == self._owner:
            shutil.rmtree(self.folder, ignore_errors=True)
            atexit.unregister(self.remove)
