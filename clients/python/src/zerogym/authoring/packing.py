"""Objects of a script or a notebook as a file that a server can load."""

from __future__ import annotations

import contextlib
import inspect
import io
import linecache
import marshal
import os
import pickle
import pkgutil
import sys
import typing
from collections.abc import Sequence
from typing import Any

import cloudpickle

from zerogym.authoring.environment import Environment
from zerogym.authoring.families import Family
from zerogym.tools import Tool

SUFFIX = ".zerogym-objects"


def is_loadable(value: Any) -> bool:
    if isinstance(value, type):
        return Environment in value.__mro__[1:]
    return isinstance(value, Family | Tool)


class _Packer(cloudpickle.CloudPickler):  # type: ignore[misc]
    """Notes the classes and the source files that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.classes: list[type] = []
        self.files: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if inspect.iscode(value):
            # cloudpickle would drop the file's name, which a traceback needs. A host is this same Python.
            self.files.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, Family | Tool) and (name := _importable_name(value)):
            return pkgutil.resolve_name, (name,)
        reduced = super().reducer_override(value)
        if reduced is not NotImplemented and isinstance(value, type):
            self.classes.append(value)
        elif reduced is not NotImplemented and inspect.isfunction(value):
            # A pickled function loses the globals that only its annotations name.
            for name, hint in list(value.__annotations__.items()):
                if isinstance(hint, str):
                    with contextlib.suppress(Exception):
                        holder = type("Hint", (), {"__annotations__": {name: hint}})
                        hints = typing.get_type_hints(holder, value.__globals__, {}, include_extras=True)
                        value.__annotations__[name] = hints[name]
            return super().reducer_override(value)
        return reduced


def pack(objects: Sequence[Any]) -> bytes:
    for each in objects:
        if (module := sys.modules.get(_source(each).__module__)) and not _can_import(module.__name__):
            cloudpickle.register_pickle_by_value(module)
        _try_alone(each)
    file = io.BytesIO()
    packer = _Packer(file)
    # The path comes first, since the objects may import the script's own modules.
    pickle.dump([os.path.abspath(folder) for folder in sys.path], file)
    packer.dump(list(objects))
    # A notebook's cells are in no file, and a traceback should show their lines.
    packer.dump((list(packer.classes), {name: linecache.getlines(name) for name in packer.files}))
    return file.getvalue()


def unpack(data: bytes) -> tuple[list[Any], list[type]]:
    """Gives the objects, and the classes that came with them."""
    file = io.BytesIO(data)
    sys.path[:] = dict.fromkeys([*pickle.load(file), *sys.path])
    unpickler = pickle.Unpickler(file)
    objects = unpickler.load()
    classes, sources = unpickler.load()
    linecache.cache.update({name: (0, None, lines, name) for name, lines in sources.items()})
    return objects, classes


def _can_import(module: str) -> bool:
    """False for a script, and for a module that was made from a path."""
    top = module.partition(".")[0]
    return top != "__main__" and any(finder.find_spec(top, None) for finder in sys.meta_path)


def _importable_name(value: Family | Tool[..., Any]) -> str | None:
    """A decorator takes its function's name, so pickle would copy the function with all its globals."""
    function = _source(value)
    name = getattr(function, "__name__", "")
    held = getattr(sys.modules.get(function.__module__), name, None) is value
    return f"{function.__module__}:{name}" if held and _can_import(function.__module__) else None


def _source(value: Any) -> Any:
    if isinstance(value, Family | Tool):
        return value.generate if isinstance(value, Family) else value.function
    if is_loadable(value):
        return value
    fix = "pass the class itself" if isinstance(value, Environment) else "did you leave out the decorator?"
    raise TypeError(
        "load takes paths, zerogym.Environment classes, @zerogym.family and @zerogym.tool, "
        f"and not {value!r}; {fix}"
    )


def _try_alone(value: Any) -> None:
    try:
        _Packer(io.BytesIO()).dump(value)
    except Exception as error:
        name = getattr(value, "name", value)
        raise TypeError(
            f"{name} cannot be sent to the server, since something that it uses cannot be pickled ({error}). "
            "Make that inside the function, or put the code in a file and load its path"
        ) from error
