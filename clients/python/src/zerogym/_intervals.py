"""The rates that evaluations report, and their confidence intervals."""

from __future__ import annotations

import math
from collections.abc import Sequence

Z_95 = 1.959963984540054


def wilson(successes: float, trials: int) -> tuple[float, float]:
    """Gives Wilson's 95% interval, which stays honest at a rate of 0 or 1."""
    rate, weight = successes / trials, Z_95**2 / trials
    middle = (rate + weight / 2) / (1 + weight)
    reach = Z_95 * math.sqrt(rate * (1 - rate) / trials + weight / (4 * trials)) / (1 + weight)
    return (0.0 if successes == 0 else middle - reach), (1.0 if successes == trials else middle + reach)


def pass_at(k: int, samples: int, counts: Sequence[int]) -> float:
    """The unbiased estimate of Chen et al., 2021: the chance that k of a task's samples hold a right one."""
    chances = [1 - math.comb(samples - right, k) / math.comb(samples, k) for right in counts]
    return math.fsum(chances) / max(1, len(chances))
