"""The episode that every side plays: a reset, three calculator calls and a submission."""

import asyncio
import itertools
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from openenv.core import GenericEnvClient

import zerogym

OPTIONS: dict[str, Any] = {"family": "arithmetic", "level": 0}
AT_ONCE = 256
GROUPS = 2
TOOL_CALLS = 3
STEPS = TOOL_CALLS + 1
#: Accuracy, less three calls at 0.5 of a budget of 10, plus the bonus for solving on step 4 of 32.
RETURN = 1 - 0.3 * TOOL_CALLS * 0.5 / 10 + 0.1 * (1 - TOOL_CALLS / 32)
ECHO = {"message": "12 + 34"}
EXPRESSION = re.compile(r"[(\d][\d ()]*[-+*/][-+*/\d ()]*[\d)]")

#: Plays one episode on OpenEnv's client.
SocketEpisode = Callable[[Any], Awaitable[None]]

#: No seed is played twice in a run.
seeds = itertools.count()


def take_seeds(count: int) -> list[int]:
    return list(itertools.islice(seeds, count))


def calculation(prompt: str) -> dict[str, str]:
    found = EXPRESSION.search(prompt)
    assert found, prompt
    return {"type": "use_tool", "tool": "calculator", "input": found[0]}


def submission(observation: Any) -> dict[str, str]:
    return {"type": "submit", "answer": observation["tool_output"]}


def check(total_reward: float) -> None:
    assert abs(total_reward - RETURN) < 1e-9, f"an episode returned {total_reward}, not {RETURN}"


def batched_rate(client: zerogym.Client, seconds: float, checked: bool = True) -> float:
    """Steps a second over `Play`. Resets and closes take time and count for nothing."""
    env = client.env("selfevo", **OPTIONS)
    start, steps = time.perf_counter(), 0
    while not steps or time.perf_counter() - start < seconds:
        episodes = env.reset_many(take_seeds(AT_ONCE))
        calls = [calculation(episode.prompt) for episode in episodes]
        for _ in range(TOOL_CALLS):
            outcomes = client.step_many(episodes, calls)
        client.step_many(episodes, [submission(outcome.observation) for outcome in outcomes])
        for episode in episodes if checked else ():
            check(episode.total_reward)
        client.close_many(episodes)
        steps += AT_ONCE * STEPS
    return steps / (time.perf_counter() - start)


async def overlapped_rate(client: zerogym.AsyncClient, seconds: float, checked: bool = True) -> float:
    """The same from asyncio, in groups that do not wait for each other, so that client and server overlap."""
    env = client.env("selfevo", **OPTIONS)
    start, steps = time.perf_counter(), 0

    async def keep_playing() -> None:
        nonlocal steps
        while time.perf_counter() - start < seconds:
            episodes = await env.reset_many(take_seeds(AT_ONCE // GROUPS))
            calls = [calculation(episode.prompt) for episode in episodes]
            for _ in range(TOOL_CALLS):
                outcomes = await client.step_many(episodes, calls)
            await client.step_many(episodes, [submission(outcome.observation) for outcome in outcomes])
            for episode in episodes if checked else ():
                check(episode.total_reward)
            await client.close_many(episodes)
            steps += len(episodes) * STEPS

    await asyncio.gather(*(keep_playing() for _ in range(GROUPS)))
    rate = steps / (time.perf_counter() - start)
    await client.close()
    return rate


def single_step_times(client: zerogym.Client, episodes: int, with_submission: bool = True) -> list[float]:
    """Microseconds for each step, one episode at a time."""
    env = client.env("selfevo", **OPTIONS)
    times: list[float] = []
    for seed in take_seeds(episodes):
        with env.reset(seed) as episode:
            call = calculation(episode.prompt)
            for _ in range(TOOL_CALLS):
                timed(times, episode.step, call)
            timed(times if with_submission else [], episode.step, submission(episode.observation))
            check(episode.total_reward)
    return times


def echo_step_times(url: str, episodes: int) -> list[float]:
    times: list[float] = []
    with GenericEnvClient(base_url=url).sync() as client:
        for seed in take_seeds(episodes):
            client.reset(seed=seed)
            for _ in range(STEPS):
                timed(times, client.step, ECHO)
    return times


def timed(times: list[float], step: Callable[[Any], object], action: Any) -> None:
    start = time.perf_counter()
    step(action)
    times.append((time.perf_counter() - start) * 1e6)


async def echo_episode(client: Any) -> None:
    await client.reset(seed=next(seeds))
    for _ in range(STEPS):
        assert (await client.step(ECHO)).reward == 1


async def selfevo_episode(client: Any) -> None:
    call = calculation((await client.reset(seed=next(seeds), **OPTIONS)).observation["prompt"])
    results = [await client.step(call) for _ in range(TOOL_CALLS)]
    results.append(await client.step(submission(results[-1].observation)))
    check(sum(result.reward for result in results))


async def over_sockets(
    url: str, episode: SocketEpisode, seconds: float, cpu_seconds: Callable[[], float]
) -> tuple[float, float]:
    """Steps a second, and server CPU microseconds a step, with OpenEnv's client on 256 connections."""
    clients = [await GenericEnvClient(base_url=url).connect() for _ in range(AT_ONCE)]
    start, cpu_before, steps = time.perf_counter(), cpu_seconds(), 0

    async def keep_playing(client: Any) -> None:
        nonlocal steps
        while time.perf_counter() - start < seconds:
            await episode(client)
            steps += STEPS

    await asyncio.gather(*map(keep_playing, clients))
    result = steps / (time.perf_counter() - start), (cpu_seconds() - cpu_before) / steps * 1e6
    await asyncio.gather(*(client.close() for client in clients))
    return result
