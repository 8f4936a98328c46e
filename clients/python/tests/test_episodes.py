import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy
import pytest

import zerogym

TASK = {"question": "What is 6 * 7?", "expected": "42"}
CALCULATE = {"type": "use_tool", "tool": "calculator", "input": "6 * 7"}
RIGHT, WRONG = "<answer>42</answer>", "<answer>41</answer>"


def code_of(call, *args, **kwargs):
    with pytest.raises(zerogym.GymError) as caught:
        call(*args, **kwargs)
    return caught.value.code


def test_an_episode_is_played_described_recorded_and_replayed(client):
    with client.env("selfevo", task=TASK).reset(0, notes={"run": "a"}) as episode:
        assert (episode.seed, episode.spec["seed"]) == (0, 0)
        assert TASK["question"] in episode.prompt
        assert episode.step(CALCULATE).observation["tool_output"] == "42"
        last = episode.step(SimpleNamespace(text=RIGHT), notes={"tokens": 3})
        assert last.solved and last.terminated and episode.done
        assert last.reward == pytest.approx(sum(last.reward_parts.values()))
        state, record = episode.state(), episode.record()
    assert (state["step_count"], state["total_reward"]) == (2, episode.total_reward)
    assert (record["notes"], record["steps"][1]["notes"]) == ({"run": "a"}, {"tokens": 3})
    assert record["steps"][1].items() >= last.to_dict().items()
    assert client.replay(episode.id)["confirmed"]
    record["steps"][1]["reward"] = 5
    assert client.replay(record)["step"] == 2


def test_the_blocking_and_asyncio_clients_give_the_same_outcomes(client):
    async def play():
        async with client.aio() as evented, await evented.env("selfevo").reset(3) as episode:
            await episode.step(CALCULATE)
            [copy] = await episode.fork()
            await copy.step(WRONG)
            return copy.outcomes

    episode = client.env("selfevo").reset(3)
    episode.step(CALCULATE)
    episode.step(WRONG)
    assert asyncio.run(play()) == episode.outcomes


def test_forks_go_their_own_ways(client):
    parent = client.env("tally").reset(0)
    parent.step({"add": 1})
    parent.step({"add": 10})
    copies = [*parent.fork(2), *parent.fork(step_count=1)]
    outcomes = client.step_many(copies, [{"add": 100}, {"add": 200}, {"add": 300}])
    assert [each.prompt for each in outcomes] == ["total 111", "total 211", "total 301"]
    assert [each.total_reward for each in (parent, *copies)] == [11, 111, 211, 301]


def test_one_failure_in_a_batch_loses_no_other_result(client):
    episodes = client.env("tally").reset_many(range(3))
    with pytest.raises(zerogym.BatchError, match="item 1; 1 of 3 failed") as caught:
        client.step_many(episodes, [{"add": 1}, {"add": "two"}, {"add": 3}])
    first, error, third = pickle.loads(pickle.dumps(caught.value)).results
    assert (first.reward, error.code, third.reward) == (1, "INVALID_ACTION", 3)
    assert episodes[1].step({"add": 2}).prompt == "total 2"


def test_a_callers_fault_has_a_code_and_leaves_the_client_working(client):
    env = client.env("selfevo", task=TASK)
    assert code_of(client.env("chess").reset) == "UNKNOWN_ENVIRONMENT"
    assert code_of(env.reset, 0, dificulty="easy") == "INVALID_OPTIONS"
    assert {code_of(env.reset, seed) for seed in (-1, 2**53, 1.5, "1")} == {"INVALID_REQUEST"}
    episode = env.reset(numpy.int64(2**53 - 1), max_steps=numpy.int32(4))
    assert code_of(client.step_many, [episode, episode], [RIGHT, WRONG]) == "CONFLICT"
    with pytest.raises(TypeError, match="an action is a string"):
        episode.step(None)
    assert episode.step(RIGHT).solved
    assert code_of(episode.step, RIGHT) == "EPISODE_ENDED"
    episode.close()
    assert code_of(episode.step, RIGHT) == "UNKNOWN_EPISODE"


def test_text_that_is_not_valid_unicode_is_a_step_and_not_an_error(client):
    assert client.env("selfevo", task=TASK).reset(0).step(f"\ud83d \0 é {RIGHT}").solved


def test_a_dropped_episode_is_freed_with_the_next_call(client):
    episode_id = client.env("tally").reset(0).id
    client.environments()
    assert code_of(client.call, "state", episode_id=episode_id) == "UNKNOWN_EPISODE"


def test_threads_that_share_a_client_each_get_their_own_replies(client):
    def play(number):
        episode = client.env("tally").reset(number)
        return [episode.step({"add": number, "wait_ms": number % 3}).prompt for _ in range(5)]

    with ThreadPoolExecutor(16) as threads:
        played = list(threads.map(play, range(48)))
    assert played == [[f"total {number * i}" for i in range(1, 6)] for number in range(48)]


def test_concurrent_asyncio_calls_leave_in_one_frame(client, monkeypatch):
    frames = []
    send = zerogym._wire.stream.PlayStream.send

    async def play():
        async with client.aio() as evented:
            episodes = await evented.env("tally").reset_many(range(100))
            monkeypatch.setattr(
                "zerogym._wire.stream.PlayStream.send", lambda s, f: (frames.append(f), send(s, f))
            )
            steps = await asyncio.gather(*(each.step({"add": each.seed}) for each in episodes))
            monkeypatch.undo()
            return [each.reward for each in steps]

    assert asyncio.run(play()) == list(range(100))
    assert len(frames) == 1


def test_an_asyncio_client_outlives_its_event_loop(client):
    episode = asyncio.run(client.aio().env("tally").reset(0))
    assert [asyncio.run(episode.step({"add": 1})).prompt for _ in range(2)] == ["total 1", "total 2"]


def test_a_blocking_client_works_inside_a_running_event_loop(client):
    async def cell():
        return client.env("tally").reset(0).step({"add": 1}).reward

    assert asyncio.run(cell()) == 1


def test_batches_are_split_under_the_servers_limits(strict):
    env, padding = strict.env("selfevo", task=TASK), "é" * 2000
    completions = [f"{padding} {RIGHT if i % 3 else WRONG}" for i in range(300)]
    expected = [bool(i % 3) for i in range(300)]
    assert [each.solved for each in env.grade(range(300), completions)] == expected
    assert all(each.solved for each in env.grade(range(600), [RIGHT] * 600))
    episodes = env.reset_many(range(300))
    assert [each.solved for each in strict.step_many(episodes, completions)] == expected
    assert code_of(env.reset(0).step, "x" * 70_000) == "TOO_LARGE"
    assert code_of(env.reset_many, range(501)) == "TOO_LARGE"
    strict.close_many(episodes)


def test_a_frame_larger_than_the_flow_control_window_arrives_whole(client):
    completions = ["x" * 3_000_000 + RIGHT] * 4
    env = client.aio().env("selfevo", task=TASK)
    assert all(each.solved for each in asyncio.run(env.grade(range(4), completions)))
    episode = client.env("selfevo", task=TASK).reset(0)
    episode.step(completions[0])
    assert episode.record()["steps"][0]["action"] == {"text": completions[0]}


def test_records_are_listed_across_pages_and_narrowed(client, monkeypatch):
    monkeypatch.setattr("zerogym.client.calls.store.PAGE", 2)
    episodes = client.env("tally").reset_many([7] * 5)
    client.close_many(episodes)
    listed = client.list_records(limit=None, env="tally")
    assert {each.id for each in episodes} <= {each["episode_id"] for each in listed}
    assert [each["spec"]["env"] for each in client.records(limit=3, env="tally")] == ["tally-v1"] * 3
