"""What the client spends on `rollout` as episodes get longer."""

import time
from collections.abc import Iterator
from typing import Any

import zerogym
from benchmarks import servers
from benchmarks.rows import Goal, Row, in_turn

EPISODES, TURNS = 64, 30
CALL = '<tool_call>{"name": "calculator", "arguments": {"expression": "1 + 1"}}</tool_call>'


def turns(rounds: int) -> Iterator[Row]:
    with servers.ours() as (client, _):
        long, short = in_turn(rounds, lambda: cost(client, 10 * TURNS), lambda: cost(client, TURNS))
    measure = f"Client's CPU for a turn of a {10 * TURNS}-turn rollout, µs"
    yield Row(measure, long, f"{TURNS} turns", short, Goal("at most", 1.3))


def cost(client: zerogym.Client, count: int) -> float:
    def policy(chats: list[Any]) -> list[str]:
        return [CALL] * len(chats)

    task = {"question": "What is 1 + 1?", "expected": "2"}
    env = client.env("selfevo", task=task, tools=["calculator"], prices={"calculator": 0}, max_steps=count)
    begin = time.process_time()
    rollouts = env.rollout(policy, range(EPISODES))
    seconds = time.process_time() - begin
    assert {len(each.outcomes) for each in rollouts} == {count}
    return seconds / (EPISODES * count) * 1e6
