"""Samples taken in turn, and the table that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, TypeVar

T = TypeVar("T")
Samples = Sequence[float]


@dataclass(frozen=True)
class Goal:
    """A bound on ours divided by theirs, or on ours alone."""

    side: Literal["at least", "at most"]
    bound: float
    on: Literal["ratio", "ours"] = "ratio"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: Samples
    beside: str = ""
    theirs: Samples = ()
    goal: Goal | None = None

    def cells(self) -> list[str]:
        ratio = median(self.ours) / median(self.theirs) if self.theirs else None
        cells = [
            self.measure,
            spread(self.ours),
            self.beside,
            spread(self.theirs),
            f"{ratio:.2f}" if ratio else "",
        ]
        if not self.goal:
            return [*cells, "", ""]
        value = ratio if ratio and self.goal.on == "ratio" else median(self.ours)
        met = value >= self.goal.bound if self.goal.side == "at least" else value <= self.goal.bound
        prefix = "ratio " if self.goal.on == "ratio" else ""
        return [*cells, f"{prefix}{self.goal.side} {self.goal.bound:g}", "yes" if met else "NO"]


HEADER = ["Measure", "zerogym", "Beside", "Theirs", "Ratio", "Goal", "Met"]


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def spread(samples: Samples) -> str:
    """The median, and the least and the most."""
    if not samples:
        return ""
    middle = median(samples)
    form = ",.0f" if middle >= 100 else ".1f" if middle >= 10 else ".2f"
    ends = f" ({min(samples):{form}} to {max(samples):{form}})" if len(samples) > 1 else ""
    return f"{middle:{form}}{ends}"


def in_turn(rounds: int, *measures: Callable[[], T], warm_up: int = 1) -> list[list[T]]:
    """Runs the measures in turn, to warm up and then `rounds` times, so that drift falls on all alike."""
    results = [[measure() for measure in measures] for _ in range(warm_up + rounds)][warm_up:]
    return [list(column) for column in zip(*results, strict=True)]


def percentile(values: Samples, share: float) -> float:
    return sorted(values)[int(share * (len(values) - 1))]
