import json
import os
import random
import re
import signal
import urllib.request
from pathlib import Path

import gymnasium
import pytest

import zerogym
import zerogym.gymnasium

PROBES = Path(__file__).with_name("probes.py")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    limits = {"workers": 1, "hosts": 2, "episode_bytes": "32MiB"}
    with zerogym.launch(data=tmp_path_factory.mktemp("data"), load=PROBES, **limits) as launched:
        yield launched


def call(tool, **arguments):
    return f"<tool_call>{json.dumps({'name': tool, 'arguments': arguments})}</tool_call>"


def test_options_come_from_the_signature_with_their_types_and_defaults(client):
    episode = client.env("probe", size=[4, 5], interface="single_turn").reset(0)
    assert episode.prompt == "(4, 5) 0"
    assert episode.spec["options"] == {"size": [4, 5], "start": 0, "interface": "single_turn"}
    for bad, said in [({"strat": 1}, "known: log, size, start"), ({"start": "one"}, "start: ")]:
        with pytest.raises(zerogym.GymError, match=f"INVALID_OPTIONS.*{said}"):
            client.env("probe", **bad).reset(0)


def test_a_step_gives_reward_parts_a_score_and_metadata(client):
    outcome = client.env("probe").reset(0).step("pay")
    assert (outcome.reward, outcome.score, outcome.terminated) == (0.75, 0.75, True)
    assert (outcome.reward_parts, outcome.metadata) == ({"accuracy": 1, "length": -0.25}, {"total": 1})


@pytest.mark.parametrize(
    ("order", "said"),
    [
        ("raise", r"(?s)probe.step: KeyError.*probes.py.*raise KeyError"),
        ("exit", "SystemExit: 3"),
        ("nan", "a reward is a finite number"),
        ("text", "must return zerogym.Step"),
    ],
)
def test_a_fault_of_the_author_is_an_error_that_leaves_the_episode_as_it_was(client, order, said):
    episode = client.env("probe").reset(0)
    with pytest.raises(zerogym.GymError, match=said):
        episode.step(order)
    assert (episode.step("count").prompt, episode.step_count) == ("1", 1)


@pytest.mark.parametrize(("order", "said"), [("crash", "SIGKILL"), ("hang", "(?s)host-seconds.*do_hang")])
def test_a_lost_host_fails_one_step_and_its_neighbours_run_once(tmp_path, order, said):
    with zerogym.launch(data=tmp_path, load=PROBES, workers=1, hosts=1, host_seconds=3) as client:
        episodes = client.env("probe", log=str(tmp_path / "log")).reset_many(range(9))
        orders = [order if place == 4 else f"count {place}" for place in range(9)]
        with pytest.raises(zerogym.BatchError, match=said) as raised:
            client.step_many(episodes, orders)
        assert [getattr(each, "prompt", None) for each in raised.value.results] == [*"1111", None, *"1111"]
        # A kill may have come from outside, so that step is tried once more.
        again = [order] * (order == "crash")
        assert sorted((tmp_path / "log").read_text().splitlines()) == sorted(orders + again)
        assert [each.step("count").prompt for each in episodes[3:6]] == ["2", "1", "2"]
        if order == "hang":
            with pytest.raises(zerogym.GymError, match="waited for over 3 s"):
                client.env("reasons").reset(0).step("wait")


def test_another_host_goes_on_with_the_same_draws_and_the_same_order_of_sets(client):
    episode = client.env("probe").reset(7)
    pid = int(episode.step("pid").prompt)
    [twin] = episode.fork()
    first = episode.step("draw").prompt
    os.kill(pid, signal.SIGKILL)
    assert twin.step("draw").prompt == first != twin.step("draw").prompt
    assert first.startswith(str(random.Random(7).random()))


def test_what_the_author_prints_does_no_harm(client):
    assert client.env("probe").reset(0).step("print").prompt == "1"


def test_a_cut_off_reply_reaches_only_a_step_that_asks_for_the_reason(client):
    cut = {"text": "pay", "finish_reason": "length"}
    outcome = client.env("probe").reset(0).step(cut)
    assert "cut off" in outcome.prompt and (outcome.reward, outcome.terminated) == (0, False)
    episode = client.env("reasons-v2").reset(0)
    assert [episode.step(each).prompt for each in (cut, "pay")] == ["pay length", "pay None"]
    assert episode.outcome.truncated


def test_tools_change_the_object_and_a_replay_keeps_a_functions_result(client):
    episode = client.env("probe").reset(0)
    assert "- add(amount): Adds to the total." in episode.prompt
    assert episode.step(call("add", amount=5) + call("stamp", label="at")).prompt.startswith("5\n\nat ")
    assert "Bad arguments for add" in episode.step(call("add", amount="five")).prompt
    assert episode.step(f"<think>{call('add', amount=9)}</think>").prompt == "6"
    record = episode.record()
    assert client.replay(record)["confirmed"]
    assert list(record["steps"][0]["embedded"]) == ["tool/1"] and "embedded" not in record


def test_an_episode_that_only_calls_tools_is_truncated(client):
    native = {"role": "assistant", "tool_calls": [{"function": {"name": "add", "arguments": {"amount": 1}}}]}
    env = client.env("probe", interface="native_tools")
    assert [each["function"]["name"] for each in env.reset(0).observation["tools"]] == ["stamp", "add"]
    [played] = env.rollout(lambda chats: [native] * len(chats), [0])
    assert (played.outcomes[-1].prompt, played.outcomes[-1].truncated) == ("32", True)


def test_an_environment_can_use_the_sandbox_and_the_graders(client):
    episode = client.env("probe").reset(0)
    assert episode.step("run print(6 * 7)").prompt == "('42\\n', None)"
    assert "Error" in episode.step(f"run open({str(PROBES)!r}).read()").prompt
    replies = ["\\boxed{12}", "\\boxed{2}", "12", "\\boxed{12} <think>"]
    kinds = [episode.step(f"grade {reply}").prompt for reply in replies]
    assert kinds == ["right", "wrong", "no_answer", "no_answer"]


def test_gymnasium_and_openenv_play_it(client):
    zerogym.gymnasium.register("probe-v1")
    with gymnasium.make("zerogym/probe-v1", client=client) as env:
        env.reset(seed=0)
        assert env.step("pay")[:3] == ("paid", 0.75, True)

    def post(route, body):
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(
            f"{client.url}/envs/probe/{route}", json.dumps(body).encode(), headers
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    post("reset", {"seed": 0, "start": 40, "episode_id": "one"})
    assert post("step", {"action": {"text": "count"}, "episode_id": "one"})["observation"]["prompt"] == "41"


def test_a_family_with_no_highest_level_takes_any_and_keeps_every_digit(client):
    right, wrong = client.env("selfevo", family="doubling", level=60).reset_many([1, 1])
    number = int(re.search(r"\d+", right.observation["question"])[0])
    assert right.step(f"<answer>{2 * number}</answer>").score == 1
    assert wrong.step(f"<answer>{2 * number + 1}</answer>").score == 0
    assert client.replay(right.record())["confirmed"]


def test_a_familys_tools_and_checker_get_the_problem_as_it_was_made(client):
    episode = client.env("selfevo-v2", family="pair", tools=["stamp"]).reset(0)
    assert "reveal(place)" in episode.prompt
    assert episode.step(call("stamp", label="x")).observation["tool_output"].startswith("x ")
    number = episode.step(call("reveal", place=0)).observation["tool_output"]
    with pytest.raises(zerogym.GymError, match=r"GRADER_FAILED.*ValueError"):
        episode.step("<answer>many</answer>")
    assert episode.step(f"<answer>{10**30}</answer>").score == 0
    assert episode.step(f"<answer>{number}</answer>").score == 1


def test_a_problems_grader_may_be_a_function(client):
    episode = client.env("selfevo-v2", family="judged").reset(3)
    word = episode.observation["question"].split()[1]
    assert [episode.step(f"<answer>{each}</answer>").score for each in (word, word[::-1])] == [0, 1]
