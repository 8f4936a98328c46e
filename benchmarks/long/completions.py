"""What long completions cost the server, and what they cost a small step beside them."""

import multiprocessing
import os
import time
from collections.abc import Iterator, Sequence
from functools import partial
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Event
from pathlib import Path

import zerogym
from benchmarks import servers, workload
from benchmarks.long.thinking import COMPLETION_CHARACTERS, Thoughts
from benchmarks.rows import Goal, Row, in_turn, percentile
from benchmarks.stepping import EPISODES, calculator_times

GRADED = 4096
ENDING = 4096
HELD_BYTES = 410 * 10**6
GROUP = 8
TURNS = 3
CALL = '<tool_call>{"name": "calculator", "arguments": {"expression": "1 + 1"}}</tool_call>'


def long_completions(rounds: int, data: Path) -> Iterator[Row]:
    thoughts = Thoughts(data)
    completions = [thoughts.before("<answer>42</answer>") for _ in range(GRADED)]
    yield grading(rounds, completions)
    yield client_memory(completions)
    yield from waiting(rounds, thoughts)


def grading(rounds: int, completions: Sequence[str]) -> Row:
    measure = "`grade` of 30 KB thinking completions, MB for each CPU-second of the server"
    with servers.ours() as ours:
        (rates,) = in_turn(rounds, partial(rate, *ours, completions))
    return Row(measure, rates)


def rate(client: zerogym.Client, server: servers.Running, completions: Sequence[str]) -> float:
    env = client.env("selfevo", interface="single_turn", **workload.OPTIONS)
    start = server.cpu_seconds()
    env.grade(in_groups(len(completions)), completions)
    # A read waits until every record is written.
    client.list_records(1)
    return sum(map(len, completions)) / 1e6 / (server.cpu_seconds() - start)


def in_groups(count: int) -> list[int]:
    return [seed for seed in workload.take_seeds(count // GROUP) for _ in range(GROUP)]


def waiting(rounds: int, thoughts: Thoughts) -> Iterator[Row]:
    turns = [thoughts.before(CALL, COMPLETION_CHARACTERS // TURNS) for _ in range(ENDING)]
    with servers.ours() as (client, _):
        busy, calm = in_turn(
            rounds, lambda: beside_endings(client, turns), lambda: calculator_times(client, 5 * EPISODES)
        )
    idle = [percentile(times, 0.99) for times in calm]
    measure = f"A small step's worst wait while {ENDING:,} episodes of 30 KB end, µs"
    yield Row(measure, [max(times) for times in busy], "its p99 with none", idle, Goal("at most", 20))
    yield Row("Its p99 then, µs", [percentile(times, 0.99) for times in busy], "its p99 with none", idle)


def beside_endings(client: zerogym.Client, turns: Sequence[str]) -> list[float]:
    """Times steps from when another process sends the last steps until their records are written."""
    context = multiprocessing.get_context("fork")
    ending = context.Event()
    trainer = context.Process(target=play_and_end, args=(client, turns, ending))
    trainer.start()
    while not ending.is_set() and trainer.is_alive():
        # After a fork the first write to each page copies it, which is no wait for the server.
        calculator_times(client, 10)
        time.sleep(0.01)
    times: list[float] = []
    while trainer.is_alive():
        times += calculator_times(client, 10)
    assert trainer.exitcode == 0
    return times


def play_and_end(client: zerogym.Client, turns: Sequence[str], ending: Event) -> None:
    episodes = client.env("selfevo", **workload.OPTIONS).reset_many(in_groups(len(turns)))
    for _ in range(TURNS):
        client.step_many(episodes, turns)
    ending.set()
    time.sleep(0.05)
    assert all(outcome.done for outcome in client.step_many(episodes, [{"type": "give_up"}] * len(turns)))
    client.close_many(episodes)
    client.list_records(1)


def client_memory(completions: Sequence[str]) -> Row:
    context = multiprocessing.get_context("fork")
    grown = context.Value("d")
    with servers.ours() as (client, _):
        # A new process has a peak of its own.
        grader = context.Process(target=grade_watched, args=(client, completions, grown))
        grader.start()
        grader.join()
    assert grader.exitcode == 0
    measure = f"The client's peak memory above its data, for `grade` of {HELD_BYTES // 10**6} MB, MB"
    return Row(measure, [grown.value / 1e6], goal=Goal("at most", 200, on="ours"))


def grade_watched(client: zerogym.Client, completions: Sequence[str], grown: "Synchronized[float]") -> None:
    count = HELD_BYTES // COMPLETION_CHARACTERS // GROUP * GROUP
    held = [f"{completions[n % len(completions)]}\n{n}" for n in range(count)]
    own = servers.Running("", os.getpid())
    before = own.peak_bytes()
    client.env("selfevo", reward="outcome", **workload.OPTIONS).grade(in_groups(count), held)
    grown.value = own.peak_bytes() - before
