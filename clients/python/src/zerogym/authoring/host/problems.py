"""A family's problem as text, for its checker and tools. It is a pickle, so only the server holds it."""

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
    """Every host loads the same classes in the same order, so a pickle names one by its place."""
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


def packed(problem: dict[str, Any]) -> str:
    try:
        data = _pickled(problem)
        pickle.loads(data)
    except Exception as error:
        raise Fault(
            f"the problem cannot be kept for its checker ({type(error).__name__}: {error}). Keep only what "
            "pickle can save, and make files, locks, generators and connections where they are used"
        ) from None
    if len(data) > MAX_BYTES:
        raise Fault(
            f"the problem has {len(data):,} bytes, over the limit of {MAX_BYTES:,}. "
            "Keep data that never changes in the module"
        )
    return base64.b64encode(data).decode()


def unpacked(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


def first_difference(one: str, other: str) -> str | None:
    """Names a part in which two packed problems differ."""
    ours, theirs = unpacked(one), unpacked(other)
    for name in sorted(ours.keys() | theirs.keys()):
        if not _same(ours.get(name), theirs.get(name)):
            return f"problem[{name!r}]"
    return None


def _same(one: Any, other: Any) -> bool:
    try:
        return _pickled(one) == _pickled(other) or bool(one == other)
    except ValueError:
        # Arrays that differ have no single truth value.
        return False
