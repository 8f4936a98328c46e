"""An object as text that only the server holds. A snapshot is a pickle, so none may come from outside."""

from __future__ import annotations

import base64
import io
import pickle
from collections.abc import Iterable
from typing import Any

import cloudpickle

from zerogym.authoring.host.faults import Fault

MAX_BYTES = 16 << 20

_classes: list[type] = []
_places: dict[int, int] = {}


def know(classes: Iterable[type]) -> None:
    """Every host loads the same classes in the same order, so a snapshot names one by its place."""
    for each in classes:
        if _places.setdefault(id(each), len(_classes)) == len(_classes):
            _classes.append(each)


def _known(place: int) -> type:
    return _classes[place]


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if value is _known:
            return NotImplemented
        place = _places.get(id(value))
        return super().reducer_override(value) if place is None else (_known, (place,))


def _pickled(value: Any) -> bytes:
    file = io.BytesIO()
    _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def take(value: Any, *, read_back: bool = False) -> str:
    try:
        data = _pickled(value)
        if read_back:
            pickle.loads(data)
    except Exception as error:
        raise Fault(
            f"{_culprit(value)} cannot be snapshotted ({type(error).__name__}: {error}). Keep only what "
            "pickle can save, and make files, locks, generators and connections where they are used"
        ) from None
    if len(data) > MAX_BYTES:
        parts = _parts(value)
        largest = max(parts, key=lambda name: len(_pickled(parts[name])), default="the object")
        raise Fault(
            f"the snapshot has {len(data):,} bytes, over the limit of {MAX_BYTES:,}, most of them in "
            f"{largest}. Keep data that never changes in the module or the class"
        )
    return base64.b64encode(data).decode()


def restore(snapshot: str) -> Any:
    return pickle.loads(base64.b64decode(snapshot))


def first_difference(one: str, other: str) -> str | None:
    """Names a part in which two snapshots differ."""
    ours, theirs = _parts(restore(one)), _parts(restore(other))
    for name in sorted(ours.keys() | theirs.keys()):
        if not _same(ours.get(name), theirs.get(name)):
            return name
    return None


def _same(one: Any, other: Any) -> bool:
    try:
        return _pickled(one) == _pickled(other) or bool(one == other)
    except ValueError:
        # Arrays that differ have no single truth value.
        return False


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return {f"problem[{key!r}]": part for key, part in value.items()}
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    attributes = {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})
    return {f"self.{name}": part for name, part in attributes.items()}


def _culprit(value: Any) -> str:
    names = []
    for name, part in _parts(value).items():
        try:
            pickle.loads(_pickled(part))
        except Exception:
            names.append(name)
    return " and ".join(names) or "the object"
