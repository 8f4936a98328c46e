"""Finds the duplicates and relatives within one batch of proposals, as the TypeScript client does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any


def kin_among(proposals: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """For the metadata of each valid proposal, what those before it hold of its kind."""
    same: set[str] = set()
    similar: dict[str, list[int]] = {}
    found = []
    for place, metadata in enumerate(proposals):
        keys = {"same": [], "similar": []} if metadata["duplicate"] else metadata["keys"]
        duplicate = not same.isdisjoint(keys["same"])
        relatives = {other for key in keys["similar"] for other in similar.get(key, ())}
        found.append({"duplicate": duplicate, "relatives": len(relatives)})
        if not duplicate:
            same.update(keys["same"])
            for key in keys["similar"]:
                similar.setdefault(key, []).append(place)
    return found
