import asyncio
import json
import pickle
from collections import Counter

import pytest

import zerogym

ROWS = [{"question": f"What is {n} * 7?", "expected": n * 7} for n in range(6)]


@pytest.fixture
def env(client):
    return client.env("selfevo-v2", family="arithmetic")


def teach(curriculum, skill, batches=20):
    """Plays a learner who solves every task under its skill, none above, and half of those at it."""
    for _ in range(batches):
        for draw in curriculum.draw(16):
            curriculum.update(draw, [draw.level < skill, draw.level <= skill])


def test_a_level_follows_the_learner_up_and_down_and_stays_within_its_bounds(env):
    curriculum = zerogym.Curriculum(env, max_level=12)
    for skill, level in ((9, 9), (3, 3), (99, 12), (-1, 0)):
        teach(curriculum, skill)
        assert curriculum.levels["arithmetic"] == pytest.approx(level, abs=1.5)
        assert all(0 <= draw.level <= 12 for draw in curriculum.draw(50))


def test_a_handle_that_names_no_family_stands_for_all_that_it_can_play(client):
    [info] = [each for each in client.environments() if (each["name"], each["version"]) == ("selfevo", 2)]
    families = info["catalog"]["families"]
    assert list(zerogym.Curriculum(client.env("selfevo-v2")).levels) == [each["name"] for each in families]
    single = zerogym.Curriculum(client.env("selfevo-v2", interface="single_turn"))
    for draw in single.draw(20):
        options = draw.env.reset(draw.seed).spec["options"]
        assert (options["family"], options["level"]) == (draw.name, draw.level)


def test_handles_are_drawn_by_their_weights(client, env):
    mix = {env: 6, client.env("azr"): 3, client.env("selfevo-v2", tasks=ROWS): 1, client.env("selfevo"): 0}
    counts = Counter(draw.name for draw in zerogym.Curriculum(mix).draw(2000))
    assert counts == pytest.approx({"arithmetic": 1200, "azr": 600, "tasks": 200}, rel=0.2)


def test_rows_that_are_always_or_never_solved_are_drawn_less_but_still_drawn(client):
    def policy(talks):
        numbers = [int(talk[0]["content"].split()[2]) for talk in talks]
        rights = [n < 2 or (n < 4 and place % 2) for place, n in enumerate(numbers)]
        return [
            f"<answer>{n * 7 if right else -1}</answer>" for n, right in zip(numbers, rights, strict=True)
        ]

    curriculum = zerogym.Curriculum(client.env("selfevo-v2", tasks=ROWS, reward="outcome"))
    zerogym.rollout(policy, curriculum, 40, group_size=4)
    counts = Counter(draw.index for draw in curriculum.draw(1000))
    assert min(counts[n] for n in (0, 1, 4, 5)) > 0 and counts[2] + counts[3] > 800


def test_a_run_repeats_from_its_seed_and_goes_on_from_its_saved_state(client, env):
    mix = [env, client.env("selfevo-v2", tasks=ROWS)]
    first, same, other = (zerogym.Curriculum(mix, seed=seed) for seed in (1, 1, 2))
    for curriculum in (first, same, other):
        for draw in curriculum.draw(40):
            curriculum.update(draw, [1, draw.seed % 3 > 0])
    copy = pickle.loads(pickle.dumps(first))
    resumed = zerogym.Curriculum(mix)
    resumed.load_state_dict(json.loads(json.dumps(first.state_dict())))
    assert first.draw(50) == same.draw(50) == resumed.draw(50) == copy.draw(50) != other.draw(50)


@pytest.mark.parametrize("ending", ["", "-v2"])
def test_a_state_that_was_saved_with_the_first_versions_loads(client, env, caplog, ending):
    """Release e6a6c17 saved it, where the bare names meant -v1."""
    streaks = [[0, 4], [2, 2], [3, 4], [4, 2], [5, 2]]
    strands = {
        "selfevo": {"groups": 12, "spread": 0.12884736930100002},
        "workspace": {"groups": 9, "spread": 0.50464801},
        "azr-v1": {"groups": 10, "spread": 0.43114752489999997, "level": 1.2527110323},
        "arithmetic": {"groups": 12, "spread": 0.38083662789999995, "level": 1.5953267442},
        "tasks": {"groups": 8, "spread": 0.16054801, "rows": 6, "streaks": streaks},
        "workspace-v2": {"groups": 9, "spread": 0.550353607},
    }
    first = [client.env(name + ending) for name in ("selfevo", "workspace", "azr")]
    curriculum = zerogym.Curriculum(
        [*first, env, client.env("selfevo", tasks=ROWS), client.env("workspace-v2")]
    )
    curriculum.load_state_dict({"seed": 3, "drawn": 60, "strands": strands})
    loaded = curriculum.state_dict()
    assert (loaded["seed"], loaded["drawn"], curriculum.levels["arithmetic"]) == (3, 60, 0)
    for now, then in {"arithmetic#2": "arithmetic", "azr" + ending: "azr-v1", "tasks": "tasks"}.items():
        assert loaded["strands"][now] == strands[then]
    assert "selfevo had no levels when saved" in caplog.text


def test_a_family_that_was_saved_without_a_level_starts_at_its_handles(env):
    curriculum, saved = zerogym.Curriculum(env.with_options(level=4)), {"groups": 7, "spread": 0.5}
    curriculum.load_state_dict({"seed": 0, "drawn": 7, "strands": {"arithmetic": saved}})
    assert curriculum.state_dict()["strands"] == {"arithmetic": {**saved, "level": 4}}


def test_the_state_of_another_mix_is_refused(client, env):
    state = zerogym.Curriculum(client.env("selfevo-v2", tasks=ROWS)).state_dict()
    with pytest.raises(ValueError, match="this mix lacks"):
        zerogym.Curriculum(env).load_state_dict(state)
    with pytest.raises(ValueError, match="has 5 rows, and had 6"):
        zerogym.Curriculum(client.env("selfevo-v2", tasks=ROWS[1:])).load_state_dict(state)


def test_an_asyncio_client_plays_a_curriculum_and_records_its_system_message(client):
    async def main():
        async with client.aio() as aio:
            curriculum = zerogym.Curriculum(aio.env("selfevo-v2", family="arithmetic", level=5))
            give_up = lambda talks: [{"type": "give_up"}] * len(talks)  # noqa: E731
            return curriculum, await curriculum.rollout(give_up, 3, 2, system="Be brief.")

    curriculum, rollouts = asyncio.run(main())
    assert len(rollouts) == 6 and curriculum.levels["arithmetic"] < 5
    assert client.record(rollouts[0].episode_id)["observation"]["messages"] == rollouts[0].messages[:2]


def test_a_labelled_curriculum_labels_its_records_and_learns_as_one_with_its_source(client, env):
    curriculum = zerogym.Curriculum(env.with_options(level=9, max_submissions=1))
    played = [
        curriculum.with_labels(run="labelled-mix", step=step).rollout(
            lambda talks: ["\\boxed{no}"] * len(talks), 2, 2
        )
        for step in (1, 2)
    ]
    assert len({each.seed for rollouts in played for each in rollouts}) == 4
    assert curriculum.levels["arithmetic"] < 9 and curriculum.draw()[0].env.labels == {}
    steps = client.run_summary("labelled-mix")["steps"]
    assert [(step["step"], step["groups"]) for step in steps] == [("1", 2), ("2", 2)]
