import pytest
from guessing_env import GuessingEnv

import zerogym


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    with zerogym.launch(load=[GuessingEnv], data=tmp_path_factory.mktemp("data")) as client:
        yield client.env(GuessingEnv.name)


def test_an_episode_depends_only_on_its_seed_and_actions():
    zerogym.check(GuessingEnv, actions=["<answer>50</answer>", "I do not know."])


def test_following_the_hints_is_paid(env):
    episode, low, high = env.reset(seed=1), 1, 100
    while not episode.done:
        guess = (low + high) // 2
        outcome = episode.step(f"<answer>{guess}</answer>")
        low, high = (guess + 1, high) if outcome.prompt == "Higher." else (low, guess - 1)
    assert outcome.reward == 1


def test_listing_every_number_is_not_paid(env):
    episode = env.reset(seed=1, top=3, turns=1)
    assert episode.step("<answer>1 2 3</answer>").reward == 0
    assert episode.done
