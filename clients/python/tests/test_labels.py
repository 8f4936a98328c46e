from types import SimpleNamespace

import pytest

import zerogym

TASK = {"question": "What is 2 + 3?", "expected": "5"}
RIGHT = "<answer>5</answer>"


@pytest.fixture
def env(client):
    return client.env("selfevo-v2", task=TASK, reward="outcome")


def test_labels_are_text_and_leave_the_handle_and_the_episode_as_they_were(env):
    labelled = env.with_labels(run="text", step=7, rate=0.5, gone="x").with_labels(gone=None)
    with labelled.reset(1) as episode, env.reset(1) as plain:
        assert episode.record()["labels"] == {"run": "text", "step": "7", "rate": "0.5"} == episode.labels
        assert plain.record()["labels"] == {}
        assert episode.spec == plain.spec
    assert labelled.with_options(max_steps=3).labels == labelled.labels


def test_a_fork_and_a_rebuilt_episode_keep_labels_and_tokens(client):
    episode = client.env("selfevo-v2", task=TASK).with_labels(run="rebuilt").reset(1)
    episode.step("<answer>4</answer>", tokens=(30, 8))
    [copy] = episode.fork()
    for each in (episode, copy):
        client.call("close", episode_id=each.id)
        each.step(RIGHT, tokens=(None, 6))
        record = each.record()
        assert record["labels"] == {"run": "rebuilt"}
        assert [step["tokens"] for step in record["steps"]] == [
            {"prompt": 30, "completion": 8},
            {"completion": 6},
        ]


def test_a_rollout_gives_each_group_a_name_of_its_own(client, env):
    played = env.with_labels(run="rolled").rollout(lambda chats: [RIGHT] * len(chats), [1, 1, 2], 2)
    groups = [{each.labels["group"] for each in group} for group in played.groups]
    assert [len(names) for names in groups] == [1, 1, 1] and len(set.union(*groups)) == 3
    assert client.record(played[0].episode_id)["labels"] == played[0].labels


@pytest.mark.parametrize(
    ("fields", "tokens"),
    [
        ({"token_ids": [1, 2, 3], "prompt_token_ids": [4]}, {"prompt": 1, "completion": 3}),
        ({"usage": SimpleNamespace(prompt_tokens=9, completion_tokens=0)}, {"prompt": 9, "completion": 0}),
        ({"meta_info": {"completion_tokens": 4}}, {"completion": 4}),
        ({"token_ids": None}, None),
    ],
)
def test_token_counts_are_read_from_a_reply_that_has_them(client, env, fields, tokens):
    played = env.rollout(lambda _: [SimpleNamespace(text=RIGHT, **fields)], [1])
    assert client.record(played[0].episode_id)["steps"][0].get("tokens") == tokens


@pytest.mark.parametrize(
    "labels",
    [
        {"run": ""},
        {"run": "x" * 257},
        {"run": "a\nb"},
        {"run": [1]},
        {"a=b": 1},
        dict.fromkeys("abcdefghijklmnop", 1),
    ],
)
def test_labels_past_a_limit_are_refused_when_they_are_given(env, labels):
    with pytest.raises(zerogym.GymError, match="label"):
        env.with_labels(**labels)


def test_bad_token_counts_leave_the_episode_as_it_was(env):
    with env.reset(1) as episode:
        for tokens in (5, (1, 2, 3), (-1, 2), (1.5, 2)):
            with pytest.raises(zerogym.GymError, match="pair of counts"):
                episode.step(RIGHT, tokens=tokens)
        assert episode.step(RIGHT).score == 1


def test_grade_groups_the_completions_of_a_seed_and_labels_find_them(client, env):
    env.with_labels(run="graded", step=1).grade([5, 6, 5], [RIGHT] * 3, tokens=[(9, 2), None, None])
    env.with_labels(run="graded", step=2, group="mine").grade([5], [RIGHT])
    first = client.records(None, labels={"run": "graded", "step": 1})
    groups = sorted((each["spec"]["seed"], each["labels"]["group"]) for each in first)
    assert len(groups) == 3 and groups[0] == groups[1] and groups[1][1] != groups[2][1]
    assert [each["steps"][0].get("tokens") for each in first].count({"prompt": 9, "completion": 2}) == 1
    [mine] = client.list_records(labels={"run": "graded", "group": "mine"}, outcome="excellent")
    assert mine["labels"] == {"run": "graded", "step": "2", "group": "mine"}
