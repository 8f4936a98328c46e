import asyncio
import itertools
import json
import pickle
import shutil
import statistics
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from scripted import answer, generate, line, summary

import zerogym

SETTINGS = {"seed": 4, "tasks": 3, "seed_tasks": 4, "options": {"attempts": 4}}


def run(client, buffer, iterations, policy=generate, **settings):
    selfplay = zerogym.SelfPlay(client, policy, buffer=buffer, **SETTINGS, **settings)
    return [selfplay.iterate() for _ in range(iterations)]


@pytest.fixture(scope="module")
def reference(client):
    return run(client, "reference", 3)


def test_an_iteration_gives_six_groups_with_their_advantages(reference):
    groups = {}
    for sample in reference[0].samples:
        groups.setdefault((sample.prompt.purpose, sample.prompt.mode), []).append(sample)
    assert [len(group) for group in groups.values()] == [3] * 6
    assert any(sample.advantage for sample in reference[0].samples)
    for group in groups.values():
        rewards = [sample.reward for sample in group]
        mean, deviation = statistics.mean(rewards), statistics.pstdev(rewards)
        expected = [(reward - mean) / deviation if deviation else 0 for reward in rewards]
        assert [sample.advantage for sample in group] == pytest.approx(expected)
    assert reference[2].metrics["buffer_size"] > reference[0].metrics["buffer_size"]


def test_another_concurrency_and_asyncio_give_the_same_run(client, reference):
    async def play():
        selfplay = zerogym.AsyncSelfPlay(client.aio(), generate, buffer="narrow", concurrency=2, **SETTINGS)
        return [await selfplay.iterate() for _ in range(2)]

    assert list(map(summary, asyncio.run(play()))) == list(map(summary, reference[:2]))


def test_a_resumed_run_repeats_itself_or_else_branches(client, reference):
    first = zerogym.SelfPlay(client, generate, buffer="resumed", **SETTINGS)
    first.iterate()
    checkpoint = json.loads(json.dumps(first.state_dict()))
    first.iterate()
    same = zerogym.SelfPlay(client, generate, **SETTINGS)
    same.load_state_dict(checkpoint)
    assert [summary(same.iterate()) for _ in range(2)] == list(map(summary, reference[1:]))
    mute = zerogym.SelfPlay(client, lambda prompts: [""] * len(prompts), **SETTINGS)
    mute.load_state_dict(checkpoint)
    iteration = mute.iterate()
    assert (iteration.iteration, iteration.metrics["valid_share"]) == (2, 0)
    assert mute.state_dict()["buffer"] == "resumed.1"


def test_a_run_plays_the_newest_version_or_the_one_that_it_or_its_state_names(client):
    newest = zerogym.SelfPlay(client, generate, buffer="newest", tasks=1, seed_tasks=0)
    newest.iterate()
    assert newest.state_dict()["env"] == "azr-v2"
    newest.load_state_dict(zerogym.SelfPlay(client, generate, env="azr-v99").state_dict())
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-v99"'):
        newest.iterate()
    with pytest.raises(zerogym.GymError, match='unknown environment "azr-v99"'):
        zerogym.evaluate(client, generate, [{"code": line(2, 1), "input": "3"}], "deduction", env="azr-v99")
    with pytest.raises(zerogym.GymError, match="azr-v2"):
        zerogym.SelfPlay(client, generate, env="azr-v1", buffer="newest").iterate()
    with pytest.raises(TypeError, match="env must be a name"):
        zerogym.SelfPlay(client, generate, env=client.env("azr"))


@pytest.mark.parametrize("release", ["4ccec63", "e6a6c17"])
def test_a_saved_run_of_azr_v1_resumes_on_azr_v2_with_a_warning(release, tmp_path):
    fixture = Path(__file__).parents[3] / "test/store/fixtures" / release
    shutil.copy(fixture / "buffers.db", tmp_path)
    state = json.loads((fixture / "selfplay.json").read_text())["azr-v1"]
    with zerogym.launch(data=tmp_path, workers=1) as stored:
        resumed = zerogym.SelfPlay(stored, generate, tasks=1)
        with pytest.warns(UserWarning, match="azr-v1.*azr-v2"):
            resumed.load_state_dict(state)
        iteration = resumed.iterate()
        assert (iteration.iteration, iteration.commit["version"]["version"]) == (2, state["version"] + 1)
        assert stored.record(iteration.samples[0].episode_id)["spec"]["env"] == "azr-v2"


def test_a_pickled_run_resumes_as_its_state_does(client):
    run = zerogym.SelfPlay(client, generate, buffer="pickled", tasks=1, seed_tasks=0)
    del run._state["env"], run._labels
    with pytest.warns(UserWarning, match="azr-v1.*azr-v2"):
        copied = pickle.loads(pickle.dumps(run))
    assert copied.iterate().iteration == 1


def test_learnability_paper_pays_the_plain_share_of_failed_attempts(client):
    options = {"learnability": "paper"}
    iteration = zerogym.SelfPlay(
        client, generate, buffer="paper", tasks=2, seed_tasks=2, options=options
    ).iterate()
    rated = [(s.metadata["solve_rate"], s.reward) for s in iteration.samples if "solve_rate" in s.metadata]
    assert any(reward for _, reward in rated)
    assert all(reward == (1 - rate if rate else 0) for rate, reward in rated)


def test_the_typescript_client_plays_the_same_run(client):
    replies = {}

    def policy(prompts):
        texts = generate(prompts)
        replies.update((each.seed, text) for each, text in zip(prompts, texts, strict=True))
        return texts

    python = zerogym.SelfPlay(client, policy, buffer="python", **SETTINGS)
    expected = [sample.advantage for sample in python.iterate().samples]
    script = """
        import { connect, SelfPlay } from "zerogym";
        const [address, replies] = JSON.parse(process.argv[1]);
        const client = connect(address);
        const settings = { buffer: "typescript", seed: 4, tasks: 3, seedTasks: 4, options: { attempts: 4 } };
        const run = new SelfPlay(client, (prompts) => prompts.map(({ seed }) => replies[seed]), settings);
        const { samples } = await run.iterate();
        console.log(JSON.stringify([run.state(), samples.map(({ advantage }) => advantage)]));
        await client.close();
    """
    command = ["node", "--input-type=module", "-e", script, json.dumps([client.addresses[0], replies])]
    state, advantages = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[3]))
    assert state == {**python.state_dict(), "buffer": "typescript"}
    assert advantages == pytest.approx(expected)


def test_completions_come_back_untouched_and_attempts_only_when_asked(client, reference):
    made = []

    def policy(prompts):
        made.extend(SimpleNamespace(text=text) for text in generate(prompts))
        return made[-len(prompts) :]

    [iteration] = run(client, "objects", 1, policy, include_attempts=True)
    assert {id(sample.completion) for sample in iteration.samples} <= set(map(id, made))
    valid = round(9 * iteration.metrics["valid_share"])
    assert len(iteration.samples) == len(reference[0].samples) + 4 * valid


def test_a_run_commits_one_of_the_renamed_proposals_and_then_solves_it_first(client):
    names = (f"v{number}" for number in itertools.count())

    def proposal(name):
        program = f"def f({name}):\n    return {name} * 3"
        return answer(("python", program), ("input", 14))

    def policy(prompts):
        return [proposal(next(names)) if p.purpose == "propose" else "<answer>42" for p in prompts]

    settings = {
        "buffer": "renamed",
        "tasks": 2,
        "seed_tasks": 0,
        "labels": {"run": "renamed"},
    }
    run = zerogym.SelfPlay(client, policy, **settings)
    first, second = run.iterate(), run.iterate()
    assert [(each.metrics["duplicates"], each.metrics["buffer_size"]) for each in (first, second)] == [
        (2, 5),
        (4, 5),
    ]
    solved = [s for s in second.samples if (s.prompt.purpose, s.prompt.mode) == ("solve", "deduction")]
    assert [(s.prompt.observation["input"], s.reward) for s in solved] == [("14", 1), ("'Hello World'", -0.5)]
    labels = {"run": "renamed", "step": "2", "group": "solve/deduction"}
    assert len(list(client.records(None, labels=labels))) == 2


def test_evaluate_gives_pass_at_k_over_every_valid_row(client):
    rows = [
        {"code": line(2, 1), "input": "3"},
        {"code": "def f(x:", "input": "1"},
        {"code": line(3, 1), "input": "3"},
    ]
    before = client.list_buffers()

    def policy(prompts):
        return [answer(("output", 7 if i % 4 == 2 else 0)) for i in range(len(prompts))]

    result = zerogym.evaluate(client, policy, rows, "deduction", samples=4)
    assert (result.right, list(result.skipped)) == ({0: 1, 2: 0}, [1])
    assert [each.value for each in result.pass_at.values()] == [0.125, 0.25, 0.375, 0.5]
    assert result.pass_at[4][1:] == pytest.approx((0.0945, 0.9055), abs=1e-4)
    assert client.list_buffers() == before


def test_evaluate_plays_rows_as_written(client):
    rows = [{"code": "def f(x):\n    return list(set(x))", "input": "[1, 2]"}]
    result = zerogym.evaluate(client, lambda prompts: [answer(("output", [1, 2]))], rows, "deduction")
    assert result.right == {0: 1}


def test_a_file_is_imported_exported_and_branched(client, tmp_path):
    path = tmp_path / "tasks.jsonl"
    rows = [{"snippet": line(5, 5), "input": "1"}, {"snippet": "def f(x):\n    return id(x)", "input": "1"}]
    path.write_text("\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    commit = client.import_buffer("imported", path)
    assert (commit["accepted"], [each["index"] for each in commit["refused"]]) == (1, [2])
    assert [task["output"] for task in client.export_buffer("imported", mode="deduction")][1:] == ["10"]
    assert client.branch("imported", 1, "copied")["digest"] == commit["version"]["digest"]
    assert len(client.export_buffer("copied", 0)) == 3


def test_an_imported_file_is_decoded_as_every_other_is(client, tmp_path):
    path = tmp_path / "tasks.jsonl"

    def last_output(text, saved_as, **named):
        row = {"code": "def f(x):\n    return x + x", "input": repr(text)}
        path.write_text(json.dumps(row, ensure_ascii=False), encoding=saved_as)
        client.import_buffer("encoded", path, **named)
        return client.export_buffer("encoded", mode="deduction")[-1]["output"]

    assert last_output("你好", "gbk", encoding="gbk") == "'你好你好'"
    with pytest.raises(zerogym.GymError, match=r'tasks\.jsonl is not UTF-8.*encoding="gbk"'):
        last_output("2 \N{MULTIPLICATION SIGN} 3", "gbk")
    assert last_output("5 €", "cp1252", encoding="cp1252") == "'5 €5 €'"
