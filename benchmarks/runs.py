"""What labels cost, and how soon a run's figures come from a large store."""

import asyncio
import time
from collections.abc import Callable, Iterator

import zerogym
from benchmarks import servers, workload
from benchmarks.rows import Goal, Row, in_turn

RECORDS = 1_000_000
RUNS = 10
GROUP_SIZE = 8
STEP_GROUPS = 125
FAMILIES = ("arithmetic", "sequence", "rates", "linear_equations")
SECONDS = 2.0


def runs(rounds: int, records: int = RECORDS) -> Iterator[Row]:
    with servers.ours() as (client, _):
        labelled, plain = in_turn(
            3 * rounds, lambda: step_rate(client, "rate"), lambda: step_rate(client, None)
        )
    yield Row("Steps a second with three labels", labelled, "with none", plain, Goal("at least", 0.9))

    with servers.ours() as (client, _):
        steps = records // (RUNS * STEP_GROUPS * GROUP_SIZE)
        asyncio.run(fill(client.aio(), steps))
        listed = client.runs()
        assert [each["episodes"] for each in listed] == [records // RUNS] * RUNS, listed
        group = {"run": "run-0", "step": 0, "group": client.run_groups("run-0", 0)[0]["group"]}
        assert len(client.records(None, labels=group)) == GROUP_SIZE
        second = Goal("at most", 1, on="ours")
        calls: list[tuple[str, Callable[[], object], Goal | None]] = [
            ("A run's summary", lambda: client.run_summary("run-0"), second),
            ("A group's records", lambda: client.records(None, labels=group), second),
            ("A step's figures", lambda: client.run_metrics("run-0", 0), None),
            ("The list of runs", client.runs, None),
            ("Two runs compared", lambda: client.compare_runs("run-0", "run-1"), None),
        ]
        for name, call, goal in calls:
            (samples,) = in_turn(rounds, lambda call=call: seconds_of(call))  # type: ignore[misc]
            yield Row(f"{name}, with {records:,} records in {RUNS} runs, s", samples, goal=goal)


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def step_rate(client: zerogym.Client, run: str | None) -> float:
    """Steps a second of the usual episode, until its records are stored. Each eight episodes are a group."""
    env = client.env("selfevo", **workload.OPTIONS)
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS:
        episodes = []
        for seed in workload.take_seeds(workload.AT_ONCE // GROUP_SIZE):
            handle = env.with_labels(run=run, step=steps, group=seed) if run else env
            episodes += handle.reset_many([seed] * GROUP_SIZE)
        calls = [workload.calculation(episode.prompt) for episode in episodes]
        for _ in range(workload.TOOL_CALLS):
            outcomes = client.step_many(episodes, calls)
        client.step_many(episodes, [workload.submission(outcome.observation) for outcome in outcomes])
        client.close_many(episodes)
        steps += workload.AT_ONCE * workload.STEPS
    client.list_records(1)
    return steps / (time.perf_counter() - start)


async def fill(client: zerogym.AsyncClient, steps: int) -> None:
    """The runs go side by side, so that each one's records lie all over the store."""

    async def train(run: str) -> None:
        for step in range(steps):
            family = FAMILIES[step % len(FAMILIES)]
            env = client.env("selfevo", family=family, level=0, max_submissions=1).with_labels(
                run=run, step=step
            )
            first = step * STEP_GROUPS
            seeds = [seed for seed in range(first, first + STEP_GROUPS) for _ in range(GROUP_SIZE)]
            await env.grade(seeds, [f"<answer>{place % 20}</answer>" for place in range(len(seeds))])

    async with client:
        await asyncio.gather(*(train(f"run-{number}") for number in range(RUNS)))
