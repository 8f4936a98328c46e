"""Makes some installed packages importable, without the folder that holds them and all the others."""

import contextlib
import glob
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Iterator

from .failure import hide_paths

# What a library loads on first use, and most programs that use it need.
PARTS = {
    "numpy": "random linalg fft ma polynomial",
    "sympy": """abc assumptions.wrapper combinatorics integrals.heurisch integrals.manualintegrate
        integrals.risch physics.units sets.setexpr solvers.diophantine tensor.tensor""",
    "scipy": "integrate interpolate linalg optimize sparse spatial special stats",
    "pandas": "io.formats.string",
}
# Folders and files of a package that no program imports, and that may run when they are.
NOT_MODULES = {"__main__", "benchmarks", "conftest", "distutils", "examples", "f2py", "setup", "tests"}


class Finder:
    def __init__(self, origins: dict[str, str]) -> None:
        self.origins = origins

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        origin = self.origins.get(name)
        return importlib.util.spec_from_file_location(name, origin) if origin else None


def install(origins: dict[str, str]) -> None:
    """Takes the file of each top-level module."""
    if origins:
        sys.meta_path.append(Finder(origins))
        hide_paths(os.path.dirname(place_of(origin)) for origin in origins.values())


def place_of(origin: str) -> str:
    return os.path.dirname(origin) if os.path.basename(origin) == "__init__.py" else origin


def paths(origins: dict[str, str]) -> Iterator[str]:
    for origin in origins.values():
        yield place_of(origin)
        # A wheel keeps the shared libraries that it needs beside its package.
        yield f"{place_of(origin)}.libs"


def load(name: str) -> None:
    load_quietly([name, *(f"{name}.{part}" for part in PARTS.get(name, "").split())])


def load_whole(name: str, origin: str) -> None:
    """For workers that can open no file."""
    files = sorted(glob.glob("**/*.py", root_dir=place_of(origin), recursive=True))
    modules = [file.removesuffix(".py").removesuffix("/__init__").split("/") for file in files]
    load_quietly(
        [
            ".".join([name, *parts])
            for parts in modules
            if NOT_MODULES.isdisjoint([*parts]) and parts != ["__init__"]
        ]
    )


def load_quietly(names: list[str]) -> None:
    """A module that fails here fails again in the program that imports it, which is then told why."""
    for name in names:
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(name)
