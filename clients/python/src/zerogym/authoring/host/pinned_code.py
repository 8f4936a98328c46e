"""Has every host of a run import the same text for each of the user's modules, whatever happens to the files.

The first host to read a module copies it to a folder that all share. Installed packages are not copied.
"""

from __future__ import annotations

import collections
import contextlib
import dis
import hashlib
import importlib.util
import linecache
import marshal
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

INSTALLED = (f"{os.path.dirname(os.__file__)}/", f"{Path(__file__).parents[2]}/")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
#: An editable install of a large library leads to thousands. Each further one is copied when it is imported.
MAX_FOLLOWED = 500
IMPORT_NAME = dis.opmap["IMPORT_NAME"]


def is_users(path: str) -> bool:
    return not path.startswith(INSTALLED) and PACKAGE_FOLDERS.isdisjoint(path.split("/"))


class PinnedCode:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        #: The hash of each text that this host has run, or will run when a function imports it.
        self._hashes: set[str] = set()
        self._unfollowed: collections.deque[tuple[CodeType, str]] = collections.deque()
        self._followed: set[str] = set()
        self._first("start", bytes)
        self._start_ns = self._entry("start").stat().st_mtime_ns
        self._settled = False

    def install(self) -> None:
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            path = os.path.abspath(loader.path)
            return self._module(name, path) if self._pins(path) else usual(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]
        sys.meta_path.append(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Finds a module whose file has since been moved or deleted."""
        try:
            return importlib.util.spec_from_file_location(
                name, os.fsdecode(self._entry(f"path {name}").read_bytes())
            )
        except FileNotFoundError:
            return None

    def code_of(self, path: str, read: Callable[[], bytes], package: str = "") -> CodeType:
        text = self._first(f"text {path}", read)
        compiled = self._first(
            f"code {path}", lambda: marshal.dumps(compile(text, path, "exec", dont_inherit=True))
        )
        lines = importlib.util.decode_source(text).splitlines(keepends=True)
        linecache.cache[path] = (len(text), None, lines, path)
        code: CodeType = marshal.loads(compiled)
        if path not in self._followed:
            self._followed.add(path)
            self.note(hashlib.sha256("".join(lines).encode()).hexdigest(), [code], package)
        return code

    def note(self, digest: str, codes: Iterable[CodeType], package: str = "") -> None:
        self._hashes.add(digest)
        self._unfollowed += [(code, package) for code in codes]

    def settle(self) -> str:
        """Copies the modules that functions will import later, and gives the digest of all the code."""
        while self._unfollowed and len(self._followed) < MAX_FOLLOWED:
            for name in _imports(*self._unfollowed.popleft()):
                # A module that does not compile is an error of the call that imports it.
                with contextlib.suppress(SyntaxError, ValueError, ImportError, OSError):
                    self._follow(name)
        self._settled = True
        return hashlib.sha256("".join(sorted(self._hashes)).encode()).hexdigest()

    def _pins(self, path: str) -> bool:
        """A file that is written during the run and only then imported may be a policy's program."""
        if not is_users(path):
            return False
        is_known = not self._settled or self._entry(f"text {path}").exists()
        return is_known or os.stat(path).st_ctime_ns < self._start_ns

    def _follow(self, dotted: str) -> None:
        """Runs nothing, as `importlib.util.find_spec` would of a module's packages."""
        name = ""
        folders: Sequence[str] | None = None
        for part in dotted.split("."):
            name = f"{name}.{part}" if name else part
            spec = getattr(sys.modules.get(name), "__spec__", None) or _find(name, folders)
            if spec is None or (spec.origin and not (spec.has_location and is_users(spec.origin))):
                return
            if isinstance(spec.loader, SourceFileLoader):
                self._module(name, os.path.abspath(spec.loader.path))
            if (folders := spec.submodule_search_locations) is None:
                return

    def _module(self, name: str, path: str) -> CodeType:
        package = name if os.path.basename(path) == "__init__.py" else name.rpartition(".")[0]
        code = self.code_of(path, Path(path).read_bytes, package)
        self._first(f"path {name}", lambda: os.fsencode(path))
        return code

    def _entry(self, key: str) -> Path:
        return self._folder / hashlib.sha256(os.fsencode(key)).hexdigest()

    def _first(self, key: str, make: Callable[[], bytes]) -> bytes:
        """Of hosts that race, the one that links its file first decides for all."""
        entry = self._entry(key)
        if not entry.exists():
            self._folder.mkdir(0o700, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder) as file, contextlib.suppress(FileExistsError):
                file.write(make())
                file.flush()
                os.link(file.name, entry)
        return entry.read_bytes()


def _find(name: str, folders: Sequence[str] | None) -> Any:
    # Finders look up the package of a dotted name, which may not be imported yet.
    asked = name if folders is None else name.rpartition(".")[2]
    finders: Sequence[Any] = sys.meta_path if folders is None else [importlib.machinery.PathFinder]
    found = (finder.find_spec(asked, folders and list(folders)) for finder in finders)
    return next(filter(None, found), None)


def _imports(code: CodeType, package: str) -> Iterator[str]:
    """What the `import` statements of some code and of its functions name."""
    if IMPORT_NAME in code.co_code[::2]:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opcode == IMPORT_NAME and package.count(".") + bool(package) >= level.argval:
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                yield from (name, *(f"{name}.{member}" for member in members.argval or ()))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)
