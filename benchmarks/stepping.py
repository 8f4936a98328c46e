"""How fast steps are: in batches, one at a time, on the OpenEnv socket, and beside endless loops."""

import asyncio
import multiprocessing
from collections.abc import Callable, Iterator
from multiprocessing.synchronize import Event
from statistics import median

import zerogym
from benchmarks import servers, workload
from benchmarks.rows import Goal, Row, in_turn, percentile

SECONDS = 2.0
EPISODES = 500
LOOPS = 8
#: V8 compiles the hot code, on other threads, during the first ten thousand or so single steps.
WARM_UP_ROUNDS = 5


def throughput(rounds: int) -> Iterator[Row]:
    with (
        servers.ours() as (client, ours),
        servers.openenv() as peer,
        servers.openenv("stock") as stock_peer,
        servers.bare_echo(workload.OPTIONS) as (echo, bare),
    ):
        play, lockstep, ceiling, theirs, stock, socket, bare_socket = in_turn(
            rounds,
            lambda: (asyncio.run(workload.overlapped_rate(client.aio(), SECONDS)), 0.0),
            lambda: (workload.batched_rate(client, SECONDS), 0.0),
            lambda: (asyncio.run(workload.overlapped_rate(echo.aio(), SECONDS, checked=False)), 0.0),
            lambda: on_sockets(peer, "", workload.echo_episode),
            lambda: on_sockets(stock_peer, "", workload.echo_episode),
            lambda: on_sockets(ours, "/envs/selfevo", workload.selfevo_episode),
            lambda: on_sockets(bare, "", workload.echo_episode),
        )
    rates, peer_rates = [rate for rate, _ in play], [rate for rate, _ in theirs]
    measure = "Steps a second, 256 episodes at a time, over `Play`"
    yield Row(measure, rates, "OpenEnv, 256 connections", peer_rates, Goal("at least", 8))
    yield Row("The same", rates, "OpenEnv with its stock settings", [rate for rate, _ in stock])
    yield Row("The same", rates, "the ceiling: a bare grpc-js echo", [rate for rate, _ in ceiling])
    yield Row("The same, blocking and in lockstep", [rate for rate, _ in lockstep], "OpenEnv", peer_rates)
    costs = [cpu for _, cpu in socket]
    measure = "Server CPU for a step on the OpenEnv socket, µs"
    yield Row(measure, costs, "OpenEnv's server", [cpu for _, cpu in theirs], Goal("at most", 0.5))
    yield Row("The same", costs, "OpenEnv with its stock settings", [cpu for _, cpu in stock])
    yield Row("The same", costs, "the floor: a bare ws echo", [cpu for _, cpu in bare_socket])


def on_sockets(server: servers.Running, path: str, episode: workload.SocketEpisode) -> tuple[float, float]:
    return asyncio.run(workload.over_sockets(server.url + path, episode, SECONDS, server.cpu_seconds))


def latency(rounds: int) -> Iterator[Row]:
    with servers.ours() as (client, _), servers.openenv() as peer:
        sides: tuple[Callable[[], list[float]], ...] = (
            lambda: workload.single_step_times(client, EPISODES),
            lambda: workload.echo_step_times(peer.url, EPISODES),
        )
        cold = [[percentile(side(), 0.99)] for side in sides]
        ours, theirs = in_turn(rounds, *sides, warm_up=WARM_UP_ROUNDS)
    beside = "OpenEnv's blocking client"
    for name, share, bound in (("median", 0.5, 1), ("p99", 0.99, 0.8)):
        yield Row(
            f"Round trip of one step, {name}, µs",
            [percentile(times, share) for times in ours],
            beside,
            [percentile(times, share) for times in theirs],
            Goal("at most", bound),
        )
    measure = f"The p99 of a new server's first {EPISODES * workload.STEPS:,} steps"
    yield Row(measure, cold[0], beside, cold[1], Goal("at most", 1.5))


def interference(rounds: int) -> Iterator[Row]:
    with servers.ours() as (client, _):
        busy, calm = in_turn(
            rounds, lambda: beside_loops(client), lambda: calculator_times(client, 5 * EPISODES)
        )
    yield Row(
        f"p99 of calculator steps while {LOOPS} endless loops run, µs",
        [percentile(times, 0.99) for times in busy],
        "the same with none",
        [percentile(times, 0.99) for times in calm],
        Goal("at most", 5),
    )
    yield Row("Their median, µs", [median(t) for t in busy], "the same with none", [median(t) for t in calm])


def calculator_times(client: zerogym.Client, episodes: int) -> list[float]:
    return workload.single_step_times(client, episodes, with_submission=False)


def beside_loops(client: zerogym.Client) -> list[float]:
    """Times steps from the moment that the loops are sent until they have all timed out."""
    context = multiprocessing.get_context("fork")
    sending = context.Event()
    looper = context.Process(target=run_loops, args=(client, sending))
    looper.start()
    sending.wait()
    times: list[float] = []
    while looper.is_alive():
        times += calculator_times(client, 10)
    assert looper.exitcode == 0
    return times


def run_loops(client: zerogym.Client, sending: Event) -> None:
    env = client.env("selfevo", **workload.OPTIONS, tools=["python_code_executor"])
    episodes = env.reset_many(range(LOOPS))
    loop = {"type": "use_tool", "tool": "python_code_executor", "input": "while True: pass"}
    sending.set()
    client.step_many(episodes, [loop] * LOOPS)
