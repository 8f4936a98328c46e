"""A number for the plain data in a value, which is the same in every host."""

from __future__ import annotations

import dataclasses
import itertools
import tempfile
import zlib
from typing import Any

#: A value may lead to a large table of the module's, so only its start is read.
MOST_PARTS = 256


def fingerprint(value: Any) -> int:
    """Paths, and objects such as connections, may rightly differ between runs, and do not count."""
    pending, seen = [value], []
    for each in pending:
        room = max(0, MOST_PARTS - len(pending))
        if isinstance(each, str):
            is_path = each.startswith("/") or f"{tempfile.gettempdir()}/" in each
            seen.append(0 if is_path else zlib.crc32(each.encode(errors="backslashreplace")))
        elif isinstance(each, int | float):
            seen.append(hash(each) if each == each else 0)
        elif isinstance(each, bytes):
            seen.append(zlib.crc32(each))
        elif isinstance(each, list | tuple):
            pending += each[:room]
        elif isinstance(each, dict):
            pending += itertools.islice(itertools.chain.from_iterable(each.items()), room)
        elif isinstance(each, set | frozenset):
            members = itertools.islice(each, MOST_PARTS)
            seen.append(sum(fingerprint(member) for member in members if isinstance(member, str | int)))
        elif dataclasses.is_dataclass(each) and not isinstance(each, type):
            pending += [getattr(each, field.name, None) for field in dataclasses.fields(each)][:room]
        elif type(each).__module__ == "numpy" and hasattr(each, "flat"):
            pending += each.flat[:room].tolist()
    return zlib.crc32(repr(seen).encode())


def attributes_of(episode: object) -> dict[str, int]:
    public = ((name, value) for name, value in vars(episode).items() if not name.startswith("_"))
    return {f"self.{name}": fingerprint(value) for name, value in public}
