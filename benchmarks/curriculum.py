"""A simulated learner under the curriculum, and under a uniform draw. No model is involved."""

import math
from collections.abc import Iterator
from random import Random
from statistics import mean

import zerogym
from benchmarks.rows import Goal, Row
from benchmarks.servers import ours

GROUP_SIZE = 8
BATCHES = 100
#: A batch has this many groups for each family.
GROUPS_FOR_FAMILY = 2
#: How many levels a group with spread adds to the learner's skill in its family.
GAIN = 0.05
FIRST_SKILL = (0, 10)


def simulate(env: zerogym.Env, seed: int, width: float, adaptive: bool) -> tuple[float, float]:
    """Gives the percentage of groups with spread, and the mean skill gained.

    The learner solves half of the tasks at its skill, and its odds fall e-fold every `width` levels.
    """
    plan, random = zerogym.Curriculum(env, seed=seed, adaptive=adaptive), Random(seed)
    first = {name: random.uniform(*FIRST_SKILL) for name in plan.levels}
    skill, useful = dict(first), []
    for _ in range(BATCHES):
        before = dict(skill)
        for draw in plan.draw(GROUPS_FOR_FAMILY * len(skill)):
            chance = 1 / (1 + math.exp(((draw.level or 0) - before[draw.name]) / width))
            solved = [random.random() < chance for _ in range(GROUP_SIZE)]
            plan.update(draw, solved)
            useful.append(0 < sum(solved) < GROUP_SIZE)
            skill[draw.name] += GAIN * useful[-1]
    return 100 * mean(useful), mean(skill[name] - first[name] for name in skill)


def curriculum(rounds: int) -> Iterator[Row]:
    with ours(workers=1) as (client, _):
        env = client.env("selfevo")
        # The gentler learner gets spread from more levels, so it has less to gain.
        for width, goal in ((1.5, Goal("at least", 2)), (3, None)):
            (spread, gain), (uniform_spread, uniform_gain) = (
                zip(*(simulate(env, seed, width, adaptive) for seed in range(rounds)), strict=True)
                for adaptive in (True, False)
            )
            learner = f"Simulated learner of width {width:g}"
            yield Row(f"{learner}: groups with spread, %", spread, "uniform levels", uniform_spread, goal)
            yield Row(f"{learner}: levels of skill gained", gain, "uniform levels", uniform_gain)
