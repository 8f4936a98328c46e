import json

import pytest
from scripted import generate

import zerogym
from zerogym.client.env_names import bare_name, find_environment

SMALL = {"tasks": 1, "seed_tasks": 0}
ROWS = [{"code": "def f(x):\n    return x", "input": "1"}]


@pytest.mark.parametrize(
    "name", ["azr", "azr-variant", "selfevo-very-hard", "azr-v", "azr-v2x", "azr-v2-hard"]
)
def test_only_a_true_version_is_cut_from_a_name(name):
    assert bare_name(name) == bare_name(f"{name}-v1") == bare_name(f"{name}-v12") == name


def test_a_bare_name_finds_the_first_stable_version_in_any_order():
    listed = [{"name": "mine", "version": version} for version in (2, 0, 1)]
    assert [find_environment(listed, name)["version"] for name in ("mine", "mine-v2", "mine-v0")] == [1, 2, 0]
    assert find_environment(listed, "mine-variant") is None


def test_the_rules_of_azr_do_not_bind_a_name_that_only_starts_like_it(client):
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-variant"'):
        client.env("azr-variant", tasks=[{"word": "a"}], grader=max)
    with pytest.raises(zerogym.GymError, match="takes no grader"):
        client.env("azr-v1", tasks=ROWS, grader=max)


def test_self_play_and_evaluate_play_the_version_that_they_are_given(client):
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-v99"'):
        zerogym.SelfPlay(client, generate, env="azr-v99", buffer="named", **SMALL).iterate()
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-v99"'):
        zerogym.evaluate(client, generate, ROWS, "deduction", env="azr-v99")
    with pytest.raises(TypeError, match="env must be a name"):
        zerogym.SelfPlay(client, generate, env=client.env("azr"))


def test_a_saved_state_resumes_on_the_version_that_it_was_made_with(client):
    later = zerogym.SelfPlay(client, generate, env="azr-v99", buffer="versions", **SMALL)
    default = zerogym.SelfPlay(client, generate, buffer="versions", **SMALL)
    of_later, of_default = json.loads(json.dumps([later.state_dict(), default.state_dict()]))
    assert "env" not in of_default
    later.load_state_dict(of_default)
    sample = later.iterate().samples[0]
    assert client.record(sample.episode_id)["spec"]["env"] == "azr-v1"
    default.load_state_dict(of_later)
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-v99"'):
        default.iterate()
