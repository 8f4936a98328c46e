"""Objects of a script or a notebook as a file that a server can load."""

from __future__ import annotations

import contextlib
import hashlib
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
from types import CodeType
from typing import Any, NamedTuple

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
    """Notes the classes and the code that it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.classes: list[type] = []
        self.codes: list[CodeType] = []

    def reducer_override(self, value: Any) -> Any:
        if inspect.iscode(value):
            # cloudpickle would drop the file's name, which a traceback needs. A host is this same Python.
            self.codes.append(value)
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


class _Digester(_Packer):
    """Writes what objects do and hold, less what differs from one run of a script to the next."""

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:
            # Equal texts are one object in some runs, and pickle would then write them once.
            return value.encode(errors="backslashreplace")
        if type(value) in (set, frozenset):
            return sorted(map(_digest, value))
        return None

    def reducer_override(self, value: Any) -> Any:
        if inspect.iscode(value):
            return tuple, ((value.co_code, value.co_consts, value.co_names, value.co_varnames),)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or not (isinstance(value, type) or inspect.isfunction(value)):
            return reduced
        # cloudpickle gives a class a random id, and a function the path of its file.
        essence = value.__bases__ if isinstance(value, type) else value.__code__
        return (reduced[0], (value.__name__, essence), *reduced[2:])


def _digest(value: Any) -> str:
    file = io.BytesIO()
    _Digester(file).dump(value)
    return hashlib.sha256(file.getbuffer()).hexdigest()


class Unpacked(NamedTuple):
    objects: list[Any]
    #: The classes and the code that came with the objects, and not by the name of a module.
    classes: list[type]
    codes: list[CodeType]
    digest: str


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
    sources = {code.co_filename: linecache.getlines(code.co_filename) for code in packer.codes}
    packer.dump((list(packer.classes), list(packer.codes), _digest(list(objects)), sources))
    return file.getvalue()


def unpack(data: bytes) -> Unpacked:
    file = io.BytesIO(data)
    sys.path[:] = dict.fromkeys([*pickle.load(file), *sys.path])
    unpickler = pickle.Unpickler(file)
    objects = unpickler.load()
    classes, codes, digest, sources = unpickler.load()
    linecache.cache.update({name: (0, None, lines, name) for name, lines in sources.items()})
    return Unpacked(objects, classes, codes, digest)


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
