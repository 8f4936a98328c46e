"""A strand is one source of tasks in a curriculum, with what has been learned about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

# A group that is all solved points this many levels above its own, and one that is all failed as many below.
# Moving toward that point, and not by a fixed step, keeps a large batch of one level from overshooting.
REACH = 2.0
#: How far one group moves a strand's figures toward what it shows.
PULL = 0.3
#: The least weight of a family or a row, so that a model which has changed meets it again.
FLOOR = 0.05
#: A row's weight halves with this many more episodes that all end alike.
HALVING_EPISODES = 3


class Strand:
    """Tasks that only a seed tells apart."""

    def __init__(self, name: str, options: Mapping[str, Any], needs_turns: bool = False) -> None:
        self.name = name
        #: What it adds to its handle's options.
        self.options = options
        #: Whether its tasks cannot be played in a single turn.
        self.needs_turns = needs_turns
        self.groups = 0
        #: The recent share of groups that held both a solved and a failed episode.
        self.spread = 1.0

    @property
    def weight(self) -> float:
        return max(FLOOR, self.spread)

    def choose(self, random: Random, adaptive: bool) -> dict[str, int]:
        """Gives the options that this strand varies."""
        return {}

    def learn(self, chosen: Mapping[str, int], solved: Sequence[bool]) -> None:
        self.groups += 1
        if len(solved) > 1:
            self.spread += PULL * ((0 < sum(solved) < len(solved)) - self.spread)

    def state_dict(self) -> dict[str, Any]:
        return {"groups": self.groups, "spread": self.spread}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.groups, self.spread = state["groups"], state["spread"]


class Levels(Strand):
    """A generated family. Its level settles where half of the episodes are solved."""

    def __init__(
        self, name: str, options: Mapping[str, Any], needs_turns: bool, first: int, top: int
    ) -> None:
        super().__init__(name, options, needs_turns)
        self.top = top
        self.level = self._within(first)

    def choose(self, random: Random, adaptive: bool) -> dict[str, int]:
        if not adaptive:
            return {"level": random.randint(0, self.top)}
        return {"level": round(self._within(self.level + random.triangular(-1, 1)))}

    def learn(self, chosen: Mapping[str, int], solved: Sequence[bool]) -> None:
        super().learn(chosen, solved)
        aim = chosen["level"] + REACH * (2 * sum(solved) / len(solved) - 1)
        self.level = self._within(self.level + PULL * (aim - self.level))

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "level": self.level}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self.level = self._within(state["level"])

    def _within(self, level: float) -> float:
        return float(min(max(level, 0), self.top))


class Rows(Strand):
    """A fixed set of tasks. A row that is always or never solved is drawn less."""

    def __init__(self, name: str, indexes: Sequence[int]) -> None:
        super().__init__(name, {})
        self.indexes = indexes
        #: By row, how many episodes running were solved, or below 0, how many failed.
        self.streaks: dict[int, int] = {}

    def choose(self, random: Random, adaptive: bool) -> dict[str, int]:
        while True:
            index = random.choice(self.indexes)
            repeats = max(0, abs(self.streaks.get(index, 0)) - 1)
            if not adaptive or random.random() < max(FLOOR, 0.5 ** (repeats / HALVING_EPISODES)):
                return {"index": index}

    def learn(self, chosen: Mapping[str, int], solved: Sequence[bool]) -> None:
        super().learn(chosen, solved)
        earlier = self.streaks.pop(chosen["index"], 0)
        if all(solved):
            self.streaks[chosen["index"]] = max(earlier, 0) + len(solved)
        elif not any(solved):
            self.streaks[chosen["index"]] = min(earlier, 0) - len(solved)

    def state_dict(self) -> dict[str, Any]:
        streaks = [list(pair) for pair in sorted(self.streaks.items())]
        return {**super().state_dict(), "rows": len(self.indexes), "streaks": streaks}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if state["rows"] != len(self.indexes):
            raise ValueError(f"{self.name} has {len(self.indexes)} rows, and had {state['rows']} when saved")
        super().load_state_dict(state)
        self.streaks = dict(state["streaks"])
