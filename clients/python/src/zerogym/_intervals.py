"""Confidence intervals for the rates that evaluations report."""

from __future__ import annotations

import math

Z_95 = 1.959963984540054


def wilson(successes: float, trials: int) -> tuple[float, float]:
    """Gives Wilson's 95% interval, which stays honest at a rate of 0 or 1."""
    rate, weight = successes / trials, Z_95**2 / trials
    middle = (rate + weight / 2) / (1 + weight)
    reach = Z_95 * math.sqrt(rate * (1 - rate) / trials + weight / (4 * trials)) / (1 + weight)
    return (0.0 if successes == 0 else middle - reach), (1.0 if successes == trials else middle + reach)
