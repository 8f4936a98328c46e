"""How fast an environment written in Python steps, beside OpenEnv's Python echo."""

import asyncio
import time
from collections.abc import Iterator
from random import Random
from typing import Any

import zerogym
from benchmarks import servers, workload
from benchmarks.rows import Goal, Row, in_turn
from benchmarks.stepping import SECONDS, on_sockets

TEXT = workload.ECHO["message"]


def python_environment(rounds: int) -> Iterator[Row]:
    # At the top level, it would make every host import this module, and OpenEnv with it.
    class Echo(zerogym.Environment):
        name = "echo"

        def reset(self, random: Random) -> str:
            return "ready"

        def step(self, text: str) -> zerogym.Step:
            return zerogym.Step(text, reward=1)

    with servers.ours(load=[Echo]) as (client, ours), servers.openenv() as peer:
        play, socket, theirs = in_turn(
            rounds,
            lambda: asyncio.run(rate_over_play(client.aio())),
            lambda: on_sockets(ours, "/envs/echo", socket_episode)[0],
            lambda: on_sockets(peer, "", workload.echo_episode)[0],
        )
    measure = "Steps a second of a Python echo, 256 episodes at a time, over `Play`"
    yield Row(measure, play, "OpenEnv's Python echo, 256 connections", theirs, Goal("at least", 1))
    yield Row("The same, from OpenEnv's client", socket, "OpenEnv's Python echo", theirs)


async def rate_over_play(client: zerogym.AsyncClient) -> float:
    """Resets and closes take time and count for nothing."""
    env = client.env("echo")
    start, steps = time.perf_counter(), 0

    async def keep_playing() -> None:
        nonlocal steps
        while time.perf_counter() - start < SECONDS:
            episodes = await env.reset_many(workload.take_seeds(workload.AT_ONCE // workload.GROUPS))
            for _ in range(workload.STEPS):
                await client.step_many(episodes, [TEXT] * len(episodes))
            assert all(episode.total_reward == workload.STEPS for episode in episodes)
            await client.close_many(episodes)
            steps += len(episodes) * workload.STEPS

    await asyncio.gather(*(keep_playing() for _ in range(workload.GROUPS)))
    rate = steps / (time.perf_counter() - start)
    await client.close()
    return rate


async def socket_episode(client: Any) -> None:
    await client.reset(seed=next(workload.seeds))
    for _ in range(workload.STEPS):
        assert (await client.step({"text": TEXT})).reward == 1
