"""What the server costs to start, to hold episodes, and as it fills up."""

import asyncio
import itertools
import time
from collections.abc import Iterator

from openenv.core import GenericEnvClient

import zerogym
from benchmarks import servers, workload
from benchmarks.rows import Goal, Row, in_turn

PEER_SESSIONS = 500
#: The usual size: open episodes, records and tasks in the buffer.
OPEN, RECORDS, TASKS = 5_000, 10_000, 2_000
BUFFER = "bench"
WARM_UP_SAMPLES = 8

task_numbers = itertools.count()


def start(rounds: int) -> Iterator[Row]:
    (seconds,) = in_turn(rounds, servers.seconds_to_healthy)
    yield Row("Start to healthy, s", seconds, goal=Goal("at most", 1.5, on="ours"))


def memory(rounds: int) -> Iterator[Row]:
    samples = [kilobytes_each() for _ in range(min(rounds, 3))]
    theirs = [asyncio.run(peer_kilobytes_each())]
    for place, count in enumerate((10_000, 100_000)):
        ours = [sample[place] for sample in samples]
        measure = f"Memory for each of {count:,} open episodes, KB"
        yield Row(measure, ours, f"OpenEnv, {PEER_SESSIONS} sessions", theirs, Goal("at most", 8, on="ours"))


def kilobytes_each() -> list[float]:
    """Growth of resident memory from an idle server, with every family in the mix."""
    with servers.ours() as (client, server):
        env = client.env("selfevo")
        env.reset(0).close()
        before = server.resident_bytes()
        episodes: list[zerogym.Episode] = []
        growth = []
        for count in (10_000, 100_000):
            while len(episodes) < count:
                episodes += env.reset_many(workload.take_seeds(1000))
            growth.append((server.resident_bytes() - before) / count / 1000)
        return growth


async def peer_kilobytes_each() -> float:
    with servers.openenv() as peer:
        clients = []
        for index in range(PEER_SESSIONS + 1):
            clients.append(await GenericEnvClient(base_url=peer.url).connect())
            await clients[-1].reset()
            if index == 0:
                before = peer.resident_bytes()
        growth = peer.resident_bytes() - before
        await asyncio.gather(*(client.close() for client in clients))
    return growth / PEER_SESSIONS / 1000


def growth(rounds: int) -> Iterator[Row]:
    # Measuring adds records and tasks, so the large server starts at ten times what the usual one ends at.
    samples = 5 * rounds
    added = samples + WARM_UP_SAMPLES
    with servers.ours() as (usual, _), servers.ours() as (tenfold, _):
        held = [
            fill(usual, OPEN, RECORDS, TASKS),
            fill(
                tenfold, 10 * OPEN, 10 * (RECORDS + added * 2 * workload.AT_ONCE), 10 * (TASKS + added * 16)
            ),
        ]
        large, small = in_turn(samples, lambda: costs(tenfold), lambda: costs(usual), warm_up=WARM_UP_SAMPLES)
        del held
    for place, name in enumerate(("A step", "A buffer draw", "A commit of 16 tasks")):
        ours, theirs = [sample[place] for sample in large], [sample[place] for sample in small]
        yield Row(f"{name} at 10 times the size, µs", ours, "the usual size", theirs, Goal("at most", 1.3))


def fill(client: zerogym.Client, episodes: int, records: int, tasks: int) -> list[zerogym.Episode]:
    env = client.env("selfevo", **workload.OPTIONS)
    env.grade(workload.take_seeds(records), [{"type": "give_up"}] * records)
    client.create_buffer(BUFFER)
    for done in range(0, tasks, TASKS):
        commit(client, min(TASKS, tasks - done))
    return env.reset_many(workload.take_seeds(episodes))


def commit(client: zerogym.Client, count: int) -> float:
    """Commits new tasks, and gives the microseconds that it took."""
    tasks = [
        {"mode": "deduction", "program": f"def f(x):\n    return x + {number}", "input": "1"}
        for number in itertools.islice(task_numbers, count)
    ]
    (latest,) = client.list_buffers()
    begin = time.perf_counter()
    result = client.commit(BUFFER, latest["version"], tasks)
    elapsed = time.perf_counter() - begin
    assert result["version"]["added"] == count, result
    return elapsed * 1e6


def costs(client: zerogym.Client) -> tuple[float, float, float]:
    """Microseconds for a step and a draw, from one batch of each, and for a commit."""
    step = 1e6 / workload.batched_rate(client, 0)
    env = client.env("azr", mode="deduction", buffer=BUFFER)
    begin = time.perf_counter()
    episodes = env.reset_many(workload.take_seeds(workload.AT_ONCE))
    draw = (time.perf_counter() - begin) / workload.AT_ONCE * 1e6
    client.close_many(episodes)
    return step, draw, commit(client, 16)
