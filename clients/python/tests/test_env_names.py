import pytest

import zerogym
from zerogym.client.env_names import bare_name, find_environment

ROWS = [{"code": "def f(x):\n    return x", "input": "1"}]


@pytest.mark.parametrize(
    "name", ["azr", "azr-variant", "selfevo-very-hard", "azr-v", "azr-v2x", "azr-v2-hard"]
)
def test_only_a_true_version_is_cut_from_a_name(name):
    assert bare_name(name) == bare_name(f"{name}-v1") == bare_name(f"{name}-v12") == name


def test_a_bare_name_finds_the_newest_version_in_any_order():
    listed = [{"name": "mine", "version": version} for version in (2, 0, 10, 1)]
    assert [find_environment(listed, name)["version"] for name in ("mine", "mine-v2", "mine-v0")] == [
        10,
        2,
        0,
    ]
    assert find_environment(listed, "mine-variant") is None


def test_the_rules_of_azr_do_not_bind_a_name_that_only_starts_like_it(client):
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-variant"'):
        client.env("azr-variant", tasks=[{"word": "a"}], grader=max)
    with pytest.raises(zerogym.GymError, match="takes no grader"):
        client.env("azr", tasks=ROWS, grader=max)
