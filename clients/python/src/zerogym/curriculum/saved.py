"""Fits a saved state to a mix, whichever versions of its environments it was saved with."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from zerogym.client.env_names import bare_name
from zerogym.curriculum.parts import Part
from zerogym.curriculum.strands import Levels, Strand

log = logging.getLogger("zerogym")

State = Mapping[str, Any]

#: All that is saved of a strand with neither levels nor rows.
PLAIN = {"groups", "spread"}


def fit(parts: Sequence[Part], saved: Mapping[str, State]) -> list[tuple[Strand, State]]:
    """Pairs each saved state with its strand, or refuses a state that has none."""
    left = dict(sorted(saved.items(), key=lambda item: _split(item[0])[1]))
    strands: list[Strand] = []
    unlevelled: list[str] = []
    for part in parts:
        # An environment whose families had no levels was one strand, and is now one for each family.
        wholes = [name for name in _like(part.env.name, left) if left[name].keys() == PLAIN]
        if wholes and "family" in part.strands[0].options:
            unlevelled.append(wholes[0])
            del left[wholes[0]]
        else:
            strands += part.strands
    pairs = []
    for strand in strands:
        if not (names := _like(strand.name, left)):
            continue
        name = strand.name if strand.name in names else names[0]
        state = left[name]
        if isinstance(strand, Levels) and state.keys() == PLAIN:
            unlevelled.append(name)
            state = {**state, "level": strand.level}
        if state.keys() == strand.state_dict().keys():
            pairs.append((strand, state))
            del left[name]
    if left:
        raise ValueError(f"the saved state has {next(iter(left))}, which this mix lacks; make the same mix")
    if unlevelled:
        log.warning(
            "%s had no levels when saved, so each starts at its handle's level", ", ".join(unlevelled)
        )
    return pairs


def _like(name: str, saved: Mapping[str, State]) -> list[str]:
    return [each for each in saved if _split(each)[0] == _split(name)[0]]


def _split(name: str) -> tuple[str, int]:
    """`azr-v2#3` is the third use of `azr`."""
    source, mark, use = name.rpartition("#")
    return (bare_name(source), int(use)) if mark and use.isdecimal() else (bare_name(name), 1)
