import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import zerogym
from zerogym.authoring.host.served_family import ServedFamily
from zerogym.authoring.variables import REASONING_GYM
from zerogym.reasoning_gym import generators
from zerogym.reasoning_gym.families import FAMILIES, source_of

ROOT = Path(__file__).parents[4]


def own_answer(entry):
    metadata = entry["metadata"]
    if "possible_answer" in metadata:
        return json.dumps(metadata["possible_answer"])
    return entry["answer"] or metadata.get("example_correct_answer")


def play(client, name, level=0, seed=0):
    return client.env("selfevo-v2", family=f"rg/{name}", level=level).reset(seed)


def score(episode, answer):
    with episode.fork()[0] as copy:
        return copy.step(f"<think>Hm.</think><answer>\n{answer}\n</answer>").score


def compare(data):
    """Prints our score and the library's for each generator's own answers, and for a wrong one."""
    with zerogym.launch(data=data, workers=1, hosts=1) as client:
        for name in generators.NAMES:
            for level in sorted({0, min(1, generators.highest_level(name))}):
                episode = play(client, name, level, seed=level)
                dataset, entry = source_of(episode)
                assert dataset[0]["question"] == entry["question"], name
                for kind, answer in (("own", own_answer(entry)), ("wrong", "-987654")):
                    try:
                        theirs = answer and dataset.score_answer(answer, entry)
                    except (ValueError, TypeError):
                        theirs = 0
                    if answer:
                        print(f"\nscores {json.dumps([name, kind, score(episode, answer), theirs])}")


def test_generators_pay_their_own_answers_and_score_as_the_library_does(tmp_path):
    # Some generators walk sets, so the library runs with the hash seed of the hosts.
    env = {**os.environ, "PYTHONHASHSEED": "0"}
    done = subprocess.run([sys.executable, __file__, tmp_path], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line[7:]) for line in done.stdout.splitlines() if line.startswith("scores ")]
    own = [row for row in rows if row[1] == "own"]
    assert [row for row in own if row[2:] != [1, 1]] == []
    assert len({name for name, *_ in own}) == 100
    for name, kind, ours, theirs in rows:
        if kind == "wrong":
            assert ours < 0.9 and (ours == pytest.approx(theirs) or theirs >= 0.9), name


def test_the_list_for_the_server_is_current_and_the_docs_name_what_is_left_out():
    listed = [ServedFamily(family).describe() for family in FAMILIES]
    assert json.loads(REASONING_GYM.read_text()) == listed, "run clients/python/scripts/list_reasoning_gym.py"
    page = (ROOT / "docs/reference/reasoning-gym.md").read_text()
    assert [name for name in generators.LEFT_OUT if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    "name",
    [
        *("binary_matrix", "n_queens", "spiral_matrix", "string_insertion", "countdown", "puzzle24"),
        *("simple_integration", "intermediate_integration", "polynomial_multiplication"),
    ],
)
def test_no_scorer_runs_the_answer_as_code(client, tmp_path, name):
    episode = play(client, name)
    for answer in (f"__import__('pathlib').Path('{tmp_path}/ran').touch()", "9**9**9**9"):
        assert score(episode, answer) < 0.1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("coin_flip", "0"),
        ("complex_arithmetic", "nan"),
        ("game_of_life_halting", "x"),
        ("puzzle24", "4*3*2*1"),
    ],
)
def test_a_wrong_answer_that_the_library_pays_in_full_earns_nothing(client, name, answer):
    episodes = [play(client, name, seed=seed) for seed in range(4)]
    paid = [each for each in episodes if (source := source_of(each))[0].score_answer(answer, source[1]) == 1]
    assert paid and [score(episode, answer) for episode in paid] == [0] * len(paid)


def test_a_near_miss_is_not_solved_and_a_record_replays(client):
    episode = play(client, "complex_arithmetic", level=1)
    dataset, entry = source_of(episode)
    real, imaginary = entry["metadata"]["result"]
    miss = f"{real + 0.01}{imaginary:+}i"
    assert dataset.score_answer(miss, entry) > 0.98
    assert episode.step(f"<answer>{miss}</answer>").score == 0.89
    assert client.replay(episode.record())["confirmed"]


if __name__ == "__main__":
    compare(sys.argv[1])
