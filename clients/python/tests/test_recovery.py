import asyncio
import gc
import os
import signal
import socket

import pytest
from proxy import Proxy

import zerogym
from zerogym._wire.blocking import BlockingConnection

CALCULATE = {"type": "use_tool", "tool": "calculator", "input": "6 * 7"}


def forget(client, *episodes):
    """Makes the server lose episodes, as the end of a lease does."""
    for episode in episodes:
        client.call("close", episode_id=episode.id)


def connections():
    gc.collect()
    return sum(isinstance(each, BlockingConnection) for each in gc.get_objects())


def test_a_step_whose_reply_is_lost_is_charged_once(proxy, proxied):
    episode = proxied.env("tally").reset(0)
    proxy.lose_reply(b"total 5")
    assert episode.step({"add": 5}).prompt == "total 5"
    assert proxy.dropped.is_set()
    assert episode.state()["total_reward"] == 5


def test_a_commit_whose_reply_is_lost_is_made_once(proxy, proxied):
    proxied.create_buffer("once")
    proxy.lose_reply(b"once")
    commit = proxied.commit("once", 0, [{"program": "def f(x):\n    return x + 1", "input": "1"}])
    assert proxy.dropped.is_set()
    assert commit["version"]["version"] == proxied.buffer_stats("once")["version"]["version"] == 1


@pytest.mark.parametrize("evented", [False, True])
def test_a_connection_that_goes_silent_is_replaced(proxy, proxied, monkeypatch, evented):
    for module in ("blocking", "evented"):
        monkeypatch.setattr(f"zerogym._wire.{module}.TICK_SECONDS", 0.05)

    async def play():
        return await (await proxied.aio().env("tally").reset(0)).step({"add": 5})

    proxy.go_silent(b"total 5")
    outcome = asyncio.run(play()) if evented else proxied.env("tally").reset(0).step({"add": 5})
    assert proxy.dropped.is_set() and outcome.prompt == "total 5"


def test_a_step_that_timed_out_shifts_no_reply_and_can_be_replaced(client):
    async def play():
        episode, other = await client.aio().env("tally").reset_many([0, 1])
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(episode.step({"add": 100, "meeting": "timed out", "wait_ms": 200}), 0.02)
        await other.step({"add": 0, "meeting": "timed out"})
        return await episode.step({"add": 1}), await episode.state()

    outcome, state = asyncio.run(play())
    assert (outcome.prompt, state["step_count"], state["total_reward"]) == ("total 1", 1, 1)


def test_a_lost_episode_is_rebuilt_with_its_forks_and_verdicts_and_recorded_once(client):
    judged = []

    def grader(answer, row):
        judged.append(answer)
        return {"half": 0.5, "full": 1.0}[answer]

    parent = client.env("selfevo", task={"question": "Say it."}, grader=grader).reset(0)
    parent.step(CALCULATE)
    parent.step("<answer>half</answer>")
    [early] = parent.fork()
    forget(client, parent, early)
    [late] = parent.fork()
    outcomes = client.step_many([parent, early, late], ["<answer>full</answer>"] * 3)
    assert outcomes[0].solved and outcomes == [outcomes[0]] * 3
    assert judged == ["half", "full", "full", "full"]
    client.close_many([parent, early, late])
    listed = [each for each in client.list_records(limit=20) if each["episode_id"] == early.id]
    assert [(each["status"], each["steps"]) for each in listed] == [("terminated", 3)]


def test_a_rebuild_that_sees_another_observation_is_refused(proxy, proxied, strict):
    episode = proxied.env("tally").reset(0)
    episode.step({"add": 1})
    proxy.target = strict.addresses[0]
    proxy.cut()
    for _ in range(2):
        with pytest.raises(zerogym.GymError, match=r"SPEC_MISMATCH.*step 1 gave another observation"):
            episode.step({"add": 1})


def test_episodes_spread_over_replicas_and_move_when_one_dies(client, strict):
    def held(server):
        return sum(each.id in ids(server) for each in episodes)

    def ids(server):
        found = set()
        for each in episodes:
            try:
                found.add(server.call("state", episode_id=each.id)["episode_id"])
            except zerogym.GymError as error:
                assert error.code == "UNKNOWN_EPISODE"
        return found

    with Proxy(strict.addresses[0]) as dying, zerogym.connect([dying.address, *client.addresses]) as both:
        episodes = both.env("selfevo").reset_many([1] * 6)
        both.step_many(episodes, [CALCULATE] * 6)
        assert (held(client), held(strict)) == (3, 3)
        dying.close()
        outcomes = both.step_many(episodes, [CALCULATE] * 6)
        assert outcomes == [outcomes[0]] * 6 and held(client) == 6
        assert both.environments()


def test_a_launched_server_that_is_killed_costs_only_a_pause(tmp_path):
    with zerogym.launch(data=tmp_path, workers=1) as client:
        episode, twin = client.env("selfevo").reset_many([5, 5])
        episode.step(CALCULATE)
        expected = [twin.step(CALCULATE), twin.step(CALCULATE)]
        os.kill(killed := client.pid, signal.SIGKILL)
        assert episode.step(CALCULATE) == expected[1]
        assert client.pid != killed


def test_a_server_that_stays_away_gives_a_retryable_error_and_keeps_the_episode(proxy):
    with zerogym.connect(proxy.address, retry_seconds=0.1) as client, socket.socket() as unused:
        episode = client.env("tally").reset(0)
        unused.bind(("127.0.0.1", 0))
        target, proxy.target = proxy.target, f"127.0.0.1:{unused.getsockname()[1]}"
        proxy.cut()
        before = connections()
        with pytest.raises(zerogym.GymError) as caught:
            episode.step({"add": 1})
        assert connections() <= before
        assert (caught.value.code, caught.value.retryable) == ("UNAVAILABLE", True)
        proxy.target = target
        assert episode.step({"add": 2}).prompt == "total 2"


def test_a_long_wait_for_a_live_server_is_explained(client, monkeypatch, caplog):
    monkeypatch.setattr("zerogym._wire.blocking.TICK_SECONDS", 0.02)
    monkeypatch.setattr("zerogym._wire.connection.SILENT_TICKS", 10_000)
    monkeypatch.setattr("zerogym._wire.connection.REPORTED_TICKS", (1,))
    with client.env("tally").reset(0) as episode:
        episode.step({"add": 1, "wait_ms": 500})
    assert "is alive, and has worked on 1 requests" in caplog.text
