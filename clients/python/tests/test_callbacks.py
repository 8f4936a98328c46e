"""Tools and graders that run in the caller's process."""

import asyncio
import json
import pickle
import signal
import threading

import gymnasium
import pytest

import zerogym
import zerogym.gymnasium

TASK = {"question": "How far is Oslo?", "expected": 12}
ANSWER = "<answer>12</answer>"
asked = []


def lookup(city: str) -> int:
    """Gives the distance to a city."""
    asked.append(city)
    return {"Oslo": 12, "Rome": 30}[city]


def call(city):
    return f"<tool_call>{json.dumps({'name': 'lookup', 'arguments': {'city': city}})}</tool_call>"


@pytest.fixture(autouse=True)
def forget_calls():
    asked.clear()


def test_a_python_tool_is_offered_run_and_charged_and_never_run_again(client):
    env = client.env("selfevo", task=TASK, tools=["calculator", zerogym.tool(lookup, cost=3)], budget=10)
    episode = pickle.loads(pickle.dumps(env)).reset(0)
    assert "Gives the distance to a city." in episode.prompt
    shown = episode.step(call("Oslo")).observation
    assert (shown["tool_output"], shown["budget_remaining"]) == ("12", 7)
    [copy] = episode.fork()
    client.call("close", episode_id=copy.id)
    assert copy.step("<answer>12</answer>").solved
    assert client.replay(copy.record())["confirmed"]
    assert asked == ["Oslo"]


def test_one_step_can_need_tools_and_a_verdict(client):
    env = client.env("selfevo-v2", task=TASK, tools=[lookup], grader=lambda answer, row: answer == "12")
    text = call("Oslo") + call("Rome") + '<tool_call>{"name": "submit", "arguments": "12"}</tool_call>'
    for outcome in (env.reset(0).step(text), *env.grade([0], [text])):
        assert outcome.solved and "30" in outcome.observation["tool_output"]
    assert asked == ["Oslo", "Rome"] * 2


def test_an_exception_in_a_tool_is_an_error_with_its_traceback_and_no_step(client):
    episode = client.env("selfevo-v2", task=TASK, tools=[lookup]).reset(0)
    with pytest.raises(zerogym.GymError, match="TOOL_FAILED: tool lookup raised KeyError") as caught:
        episode.step(call("Atlantis"))
    assert isinstance(caught.value.__cause__, KeyError) and "in lookup" in caught.value.details["traceback"]
    assert episode.state()["step_count"] == 0
    assert "city" in episode.step(call(5)).prompt and asked == ["Atlantis"]


def test_rollouts_and_gymnasium_run_python_tools(client):
    def policy(talks):
        return [call("Oslo") if len(talk) == 1 else f"\\boxed{{{talk[-1]['content'][:2]}}}" for talk in talks]

    assert client.env("selfevo-v2", task=TASK, tools=[lookup]).rollout(policy, [0], 2).solve_rate == 1
    env = gymnasium.make("zerogym/selfevo-v2", client=client, task=TASK, tools=[zerogym.tool(lookup)])
    env.reset(seed=0)
    assert env.step(call("Rome"))[0].startswith("30")


def test_by_default_a_plain_grader_runs_on_the_callers_thread(client):
    def grader(answer, row):
        signal.signal(signal.SIGUSR2, signal.getsignal(signal.SIGUSR2))
        return 1

    assert all(each.solved for each in client.env("selfevo", task=TASK, grader=grader).grade([0], [ANSWER]))


def test_a_blocking_client_runs_async_graders_together_on_one_loop_inside_a_running_one(client):
    arrived, loops = [], set()

    async def grader(answer, row):
        arrived.append(answer)
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return len(arrived) % 4 == 0

    async def notebook():
        env = client.env("selfevo-v2", task=TASK, grader=grader)
        return env.grade(range(4), [ANSWER] * 4) + env.grade(range(4), [ANSWER] * 4)

    assert [each.score for each in asyncio.run(notebook())] == [1] * 8
    assert len(loops) == 1


def test_plain_tools_run_as_many_at_once_as_the_limit(client):
    meeting, threads = threading.Barrier(3, timeout=20), set()

    def lookup(city: str):
        threads.add(threading.get_ident())
        return meeting.wait()

    env = client.env("selfevo-v2", task=TASK, tools=[lookup], concurrency=3)
    outcomes = client.step_many(env.reset_many(range(9)), [call("Oslo")] * 9)
    assert sorted(each.observation["tool_output"] for each in outcomes) == sorted("012" * 3)
    assert len(threads) == 3


def test_the_limit_holds_over_separate_asyncio_calls(client):
    running, seen = [], []

    async def grader(answer, row):
        running.append(answer)
        seen.append(len(running))
        await asyncio.sleep(0.01)
        return running.pop() == "12"

    async def main():
        async with client.aio() as aio:
            env = aio.env("selfevo-v2", task=TASK, grader=grader, concurrency=2)
            await asyncio.gather(*(env.grade([0, 1], [ANSWER] * 2) for _ in range(4)))

    asyncio.run(main())
    assert (len(seen), max(seen)) == (8, 2)
