"""Whether a long run makes the store slower, and how much disk its steps take."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import zerogym
from benchmarks import servers
from benchmarks.long.thinking import Thoughts
from benchmarks.rows import Goal, Row, in_turn

STEPS = 100
GROUP = 8
#: A thirty-second of a step of 8,192 rollouts.
GROUPS = 32
SUMMARIES = 20


def launched(data: str) -> zerogym.Client:
    return zerogym.launch(command=servers.ZEROGYM, data=data)


class Training:
    """Every rollout of a step is different, and half are right."""

    def __init__(self, data: Path, groups: int) -> None:
        thoughts = Thoughts(data)
        self.replies = [thoughts.before(f"\\boxed{{{4 + n % 2}}}") for n in range(groups * GROUP)]
        self.seeds = [n // GROUP for n in range(groups * GROUP)]

    def step(self, client: zerogym.Client, number: int) -> float:
        """Gives the seconds until its records are stored."""
        env = client.env("selfevo", task={"question": "What is 2 + 2?", "expected": 4}, reward="outcome")
        start = time.perf_counter()
        env.with_labels(run="long", step=number).grade(self.seeds, self.replies)
        total = client.run_summary("long", number)["total"]
        assert (total["episodes"], total["solve_rate"]) == (len(self.seeds), 0.5), total
        return time.perf_counter() - start


def summary_ms(client: zerogym.Client, step: int | None) -> float:
    start = time.perf_counter()
    for _ in range(SUMMARIES):
        assert client.run_summary("long", step)["dropped"] == 0
    return 1000 * (time.perf_counter() - start) / SUMMARIES


def start_seconds(data: str) -> float:
    start = time.perf_counter()
    with launched(data) as client:
        client.run_summary("long")
        return time.perf_counter() - start


def store(rounds: int, data: Path, groups: int = GROUPS) -> Iterator[Row]:
    """Two stores, with a tenth of the steps and with all, are measured in turn."""
    training, beside, same = Training(data, groups), f"after {STEPS // 10}", Goal("at most", 1.3)
    with tempfile.TemporaryDirectory() as late, tempfile.TemporaryDirectory() as early:
        for folder, steps in ((late, STEPS), (early, STEPS // 10)):
            with launched(folder) as client:
                for number in range(steps):
                    training.step(client, number)
        written = sum(file.stat().st_size for file in Path(late).iterdir())
        yield Row("Disk for a step of 8,192 rollouts of 30 KB, MB", [written / STEPS * 1024 / groups / 1e6])

        end, tenth = in_turn(rounds, lambda: start_seconds(late), lambda: start_seconds(early))
        yield Row(f"The start and a first summary after {STEPS} steps, s", end, beside, tenth, same)
        with launched(late) as long, launched(early) as short:
            end, tenth = in_turn(rounds, lambda: summary_ms(long, 9), lambda: summary_ms(short, 9))
            yield Row(f"A step's summary after {STEPS} steps, ms", end, beside, tenth, same)
            end, tenth = in_turn(rounds, lambda: summary_ms(long, None), lambda: summary_ms(short, None))
            yield Row(f"The whole run's summary after {STEPS} steps, ms", end, beside, tenth, same)
            numbers = iter(range(STEPS, 10 * STEPS))
            end, tenth = in_turn(
                rounds,
                lambda: training.step(long, next(numbers)),
                lambda: training.step(short, next(numbers)),
            )
            yield Row(f"A step of {groups * GROUP} rollouts after {STEPS} steps, s", end, beside, tenth, same)
