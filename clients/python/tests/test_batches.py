"""Batch calls go as columns, and give what single requests give."""

import asyncio
import logging
import pickle
import sys
import time
import tracemalloc
import urllib.request
from collections import Counter

import pytest

import zerogym
from zerogym._wire import backoff
from zerogym.client.env import starts_of

TASK = {"question": "What is 6 times 7?", "expected": "42"}
CALL = {"type": "use_tool", "tool": "calculator", "input": "6 * 7"}
MOVES = [CALL, "", "\\boxed{42}", {"text": "\\boxed{42}", "finish_reason": "length"}, "\\boxed{\ud83d}"]


def calls(client, name):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{client.url}/metrics") as reply:
        lines = reply.read().decode().splitlines()
    return sum(int(line.split()[-1]) for line in lines if f'calls_total{{call="{name}"}}' in line)


def test_a_batch_takes_few_calls_and_counts_each_step(client):
    before = {name: calls(client, name) for name in ("reset_many", "step_many", "close_many", "step")}
    episodes = client.env("selfevo-v2", task=TASK).reset_many(range(300))
    client.step_many(episodes, [CALL] * 300)
    client.close_many(episodes)
    made = {name: calls(client, name) - count for name, count in before.items()}
    assert made == {"reset_many": 3, "step_many": 3, "close_many": 3, "step": 300}


def test_a_batch_gives_what_single_requests_give(client):
    env = client.env("selfevo-v2", task=TASK).with_labels(run="columns")
    seeds, tokens = [1, 1, 2, 2, 3], [(5, 6), None, (None, 1), None, None]
    together, apart = env.reset_many(seeds, notes={"a": 1}), [env.reset(s, notes={"a": 1}) for s in seeds]
    client.step_many(together, MOVES, tokens=tokens, notes={"b": 2})
    for episode, move, pair in zip(apart, MOVES, tokens, strict=True):
        episode.step(move, tokens=pair, notes={"b": 2})
    unnamed = {"episode_id": "", "started_at": 0}
    for batched, single in zip(together, apart, strict=True):
        assert (batched.seed, batched.spec, batched.outcomes) == (single.seed, single.spec, single.outcomes)
        assert batched.record() | unnamed == single.record() | unnamed
    assert env.grade(seeds, MOVES) == [episode.outcome for episode in apart]
    assert pickle.loads(pickle.dumps(together[2].outcome)) == apart[2].outcome
    assert set(map(type, together[2].outcome.reward_parts.values())) == {float}


def test_episodes_with_no_seed_each_get_one_that_replays(client):
    episodes = client.env("selfevo-v2").reset_many([None, 7, None])
    assert len({episode.seed for episode in episodes}) == 3
    assert [each.spec["seed"] for each in episodes] == [each.seed for each in episodes]


def test_a_batch_whose_reply_is_lost_is_charged_once(proxy, proxied):
    episodes = proxied.env("selfevo-v2", task=TASK).reset_many(range(200))
    proxy.lose_reply(b"Budget left")
    outcomes = proxied.step_many(episodes, [CALL] * 200)
    assert proxy.dropped.is_set()
    assert {outcome.observation["tool_output"] for outcome in outcomes} == {"42"}
    assert {episode.state()["step_count"] for episode in episodes} == {1}


def test_an_episode_that_the_server_lost_is_rebuilt_within_its_batch(client):
    episodes = client.env("selfevo-v2", task=TASK).reset_many([1, 1, 1])
    client.step_many(episodes, [CALL] * 3)
    client.call("close_many", episode_ids=[episodes[1].id])
    assert [each.solved for each in client.step_many(episodes, ["\\boxed{42}"] * 3)] == [True] * 3
    assert len(episodes[1].record()["steps"]) == 2


def test_a_client_that_waits_for_room_says_why_and_gives_up_in_time(strict, caplog, monkeypatch):
    monkeypatch.setattr(backoff, "QUIET_SECONDS", 0)
    held = strict.env("selfevo-v2", task=TASK).reset_many(range(400))
    with zerogym.connect(strict.addresses[0], retry_seconds=0.5) as second, caplog.at_level(logging.WARNING):
        began = time.monotonic()
        with pytest.raises(zerogym.BatchError, match="--open-episodes") as raised:
            second.env("selfevo-v2", task=TASK).reset_many(range(400))
        second.close_many(each for each in raised.value.results if isinstance(each, zerogym.Episode))
    strict.close_many(held)
    assert time.monotonic() - began >= 0.5
    assert "still trying" in caplog.text and "--open-episodes" in caplog.text


def test_grading_leaves_no_copy_on_the_callers_wide_strings(client):
    texts = [f"{'≈' * 1000} \\boxed{{{answer}}}" for answer in (42, 41)]
    sizes = list(map(sys.getsizeof, texts))
    assert [each.solved for each in client.env("selfevo-v2", task=TASK).grade([1, 1], texts)] == [True, False]
    assert list(map(sys.getsizeof, texts)) == sizes


@pytest.mark.parametrize("evented", [False, True])
def test_a_large_grade_is_streamed_and_its_first_item_does_not_hold_up_its_last(client, evented):
    meeting = {"add": 1, "meeting": f"first and last {evented}"}
    completions = [meeting, *["≈" + "x" * 2**20] * 60, meeting]

    async def grade_async():
        async with client.aio() as other:
            return await other.env("tally").grade(range(62), completions)

    tracemalloc.start()
    try:
        outcomes = (
            asyncio.run(grade_async()) if evented else client.env("tally").grade(range(62), completions)
        )
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [each.reward for each in outcomes] == [1, *[0] * 60, 1]
    assert peak < 20 * 2**20


def test_a_streamed_batch_goes_on_when_its_connection_is_cut(proxy, proxied):
    env = proxied.env("selfevo-v2", task=TASK)
    proxy.lose_reply(b"Score")
    outcomes = env.grade(range(40), [f"{'x' * 2**19} \\boxed{{{41 + n % 2}}}" for n in range(40)])
    assert proxy.dropped.is_set()
    assert [each.solved for each in outcomes] == [False, True] * 20


def test_a_group_shares_one_copy_of_its_task_and_one_label(client):
    env = client.env("selfevo-v2", tasks=[TASK, TASK | {"question": "What is 40 + 2?"}])
    starts = starts_of((env, seed) for seed in (0, 0, 1, 1, None, None))
    assert len(set(map(id, starts))) == 4
    env.with_labels(run="shared starts").grade([0, 0, 1, 0], ["\\boxed{42}"] * 4)
    groups = Counter(
        each["labels"]["group"] for each in client.records(None, labels={"run": "shared starts"})
    )
    assert sorted(groups.values()) == [1, 3]


def test_a_batch_that_repeats_more_than_a_frame_holds_goes_as_single_requests(strict):
    env = strict.env("selfevo-v2", task={**TASK, "question": f"{'Think. ' * 500}What is 6 times 7?"})
    episodes = env.reset_many(range(40))
    assert all(each.solved for each in strict.step_many(episodes, ["\\boxed{42}"] * 40))
    strict.close_many(episodes)
    assert all(each.solved for each in env.grade(range(40), ["\\boxed{42}"] * 40))


def test_the_node_that_pip_installs_refuses_what_a_small_heap_cannot_hold(tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--max-old-space-size=128")
    with zerogym.launch(data=tmp_path, workers=1, retry_seconds=0.2) as small:
        pid = small.pid
        episodes = small.env("selfevo-v2", task=TASK).reset_many(range(2000))
        with pytest.raises(zerogym.BatchError, match="OVERLOADED"):
            for _ in range(20):
                small.step_many(episodes, ["≈" + "x" * 3400] * 2000)
        assert (small.pid, episodes[0].state()["status"]) == (pid, "open")
