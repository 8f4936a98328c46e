import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import zerogym
import zerogym.gymnasium

SELFEVO = "zerogym/selfevo-v2"
IDS = [SELFEVO, "zerogym/azr-v2", "zerogym/workspace-v2"]
TASK = {"question": "Combien font 17 · 23 ? 答えは", "expected": "391"}
CALCULATE = '<tool_call>{"name": "calculator", "arguments": {"expression": "17 * 23"}}</tool_call>'


def test_every_built_in_environment_is_registered_and_a_users_own_can_be(client):
    zerogym.gymnasium.register("tally-v1")
    assert gymnasium.make("zerogym/tally-v1", client=client).reset()[0] == "total 0"
    served = {f"zerogym/{info['name']}-v{info['version']}" for info in client.environments()}
    assert set(IDS) < served <= gymnasium.registry.keys(), "run `make stubs`"


def test_the_ids_of_any_server_are_learned_from_it(client):
    gymnasium.registry.pop("zerogym/tally-v1", None)
    assert {*IDS, "zerogym/tally-v1"} <= set(zerogym.gymnasium.register_served(client))
    assert gymnasium.make("zerogym/tally-v1", client=client).reset()[0] == "total 0"


@pytest.mark.filterwarnings("ignore:.*(latest versioned|out of date)")
def test_a_bare_id_means_the_newest_version_and_a_removed_one_names_it(client):
    with gymnasium.make("zerogym/selfevo", client=client, task=TASK) as env:
        assert env.reset(seed=0)[1]["messages"][-1]["role"] == "user"
        assert env.unwrapped.episode.spec["env"] == "selfevo-v2"
    for name in IDS:
        with pytest.raises(gymnasium.error.DeprecatedEnv, match=f"use `{name}`"):
            gymnasium.make(name.replace("-v2", "-v1"), client=client)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", IDS)
def test_gymnasiums_checker_passes_without_a_warning(client, name):
    with gymnasium.make(name, client=client) as env:
        check_env(env.unwrapped)


def test_the_spaces_hold_real_prompts_and_completions(client):
    with gymnasium.make(SELFEVO, client=client, task=TASK) as env:
        prompt, _ = env.reset(seed=0)
        completion = "考え中…\n" * 5000 + "<answer>391</answer>"
        assert TASK["question"] in prompt and prompt in env.observation_space
        assert completion in env.action_space and "" in env.action_space and 391 not in env.action_space
        _, reward, terminated, truncated, info = env.step(completion)
    assert (reward, terminated, truncated, info["score"]) == (pytest.approx(1.1), True, False, 1)
    assert sum(info["reward_parts"].values()) == pytest.approx(reward)


def test_a_seed_gives_the_episode_that_it_gives_the_client(client):
    with gymnasium.make(SELFEVO, client=client) as env:
        prompt, info = env.reset(seed=0, options={"difficulty": "hard"})
        assert (prompt, info["seed"]) == (client.env("selfevo", difficulty="hard").reset(0).prompt, 0)
        prompt, info = env.reset()
        assert prompt == client.env("selfevo").reset(info["seed"]).prompt


def test_a_reset_frees_the_episode_before_and_close_the_last(client):
    with gymnasium.make(SELFEVO, client=client) as env:
        ids = [env.reset(seed=seed) and env.unwrapped.episode.id for seed in range(2)]
    for episode_id in ids:
        with pytest.raises(zerogym.GymError, match="UNKNOWN_EPISODE"):
            client.call("state", episode_id=episode_id)


def test_with_no_client_the_server_of_zerogym_address_is_joined(client, monkeypatch):
    monkeypatch.setenv("ZEROGYM_ADDRESS", client.addresses[0])
    with gymnasium.make(SELFEVO) as env:
        env.reset(seed=1)
        assert client.call("state", episode_id=env.unwrapped.episode.id)["status"] == "open"


@pytest.mark.parametrize(
    ("mode", "settings"), [("sync", {}), ("async", {"shared_memory": False, "context": "fork"})]
)
def test_the_vector_env_gives_what_gymnasiums_own_vectors_give(client, mode, settings):
    ours = gymnasium.make_vec(SELFEVO, 3, client=client, max_steps=3)
    theirs = gymnasium.make_vec(SELFEVO, 3, mode, settings, client=client, max_steps=3)
    assert isinstance(ours, zerogym.gymnasium.TextVectorEnv)
    assert ours.metadata["autoreset_mode"] is theirs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert data_equivalence(ours.reset(seed=7), theirs.reset(seed=7), exact=True)
    actions = ({"type": "give_up"}, CALCULATE, "<answer>-1</answer>")
    ends = np.zeros((2, 3))
    for _ in range(6):
        result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        assert result[0] in ours.observation_space
        ends += result[2:4]
    assert ends[0, 0] == 3 and ends[1, 1] == 1
    ours.close()
    theirs.close()


def test_a_batched_budget_keeps_its_fraction(client):
    envs = gymnasium.make_vec(SELFEVO, 2, client=client, task=TASK, budget=10)
    envs.reset(seed=[4, None])
    *_, info = envs.step(["<answer>0</answer>", CALCULATE])
    assert info["budget_remaining"].tolist() == [10, 9.5]


def test_after_a_failed_step_the_vector_env_asks_for_a_reset(client):
    envs = gymnasium.make_vec(SELFEVO, 2, client=client, task=TASK)
    envs.reset(seed=0)
    with pytest.raises(zerogym.GymError, match="INVALID_ACTION"):
        envs.step(["<answer>391</answer>", {"type": "jump"}])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(["", ""])
