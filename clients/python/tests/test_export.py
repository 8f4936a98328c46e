import asyncio
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas
import pyarrow.json
import pyarrow.parquet
import pytest

import zerogym
from zerogym.export import tables

TASK = {"question": "What is 57 + 85?", "expected": "142"}
SEED = 2**53 - 1
CALL = {
    "id": "1",
    "type": "function",
    "function": {"name": "calculator", "arguments": '{"expression": "1+1"}'},
}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with zerogym.launch(data=tmp_path_factory.mktemp("data"), workers=1) as launched:
        yield launched


@pytest.fixture(scope="module")
def played(own):
    """Rollouts of each interface, and two groups whose records lie among each other."""

    def policy(chats):
        first = {"role": "assistant", "content": "", "tool_calls": [CALL]}
        return [first if len(chat) == 2 else "\\boxed{142}" for chat in chats]

    native = own.env("selfevo-v2", task=TASK, interface="native_tools", system="Be brief.")
    tools = native.with_labels(run="tools").rollout(policy, seeds=[SEED], group_size=2)
    plain = own.env("selfevo", task=TASK).with_labels(run="text")
    actions = iter(["half \ud83d \\ud83d", {"type": "submit", "answer": "7"}, {"type": "give_up"}])
    failed = plain.rollout(lambda chats: [next(actions)], seeds=[0])
    once = own.env("selfevo-v2", task=TASK, interface="single_turn").with_labels(run="groups")
    for group, text in [("a", "1"), ("b", "2"), ("a", "142"), ("b", "3"), ("a", "4")]:
        once.with_labels(group=group).grade([0], [f"\\boxed{{{text}}}"], tokens=[(10, 3)])
    own.env("selfevo-v2", family="arithmetic", level=2).reset(0).close()
    return tools, failed


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_a_transcript_holds_what_the_model_saw_and_wrote(own, played, tmp_path):
    for rollouts, run in zip(played, ["tools", "text"], strict=True):
        assert own.export(tmp_path / "a", format="chat", labels={"run": run}) == len(rollouts)
        rollouts.export(tmp_path / "b")
        stored, held = lines(tmp_path / "a")[0], lines(tmp_path / "b")[0]
        said = [[(each["role"], each["content"]) for each in row["messages"]] for row in (stored, held)]
        assert said[0] == said[1]
        assert json.loads(stored["tools"]) == json.loads(held["tools"])
        if run == "tools":
            assert [role for role, _ in said[0]] == ["system", "user", "assistant", "tool", "assistant"]
            assert "calculator" in stored["tools"]
            for row in (stored, held):
                assert row["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"expression": "1+1"}
    assert said[0][1] == ("assistant", "half \ufffd \\ud83d")
    assert said[0][-1] == ("assistant", '{"type":"give_up"}')
    assert "142" not in json.dumps(stored["messages"]) + stored["tools"]
    assert pyarrow.json.read_json(tmp_path / "a").num_rows == 1


def test_the_best_of_a_group_is_found_wherever_its_records_lie(own, played):
    best = own.to_pandas(best=True)
    best = best[best.run == "groups"].set_index("group")
    assert sorted(best.index) == ["a", "b"]
    assert best.completion["a"] == "\\boxed{142}"
    assert sorted(own.to_pandas(best=True, solved=True).run) == ["groups", "tools"]
    assert len(played[0].to_pandas(best=True)) == 1


def test_a_table_has_the_same_columns_whatever_it_holds(own, played, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    assert own.export(tmp_path / "all.parquet") == 9
    assert own.export(tmp_path / "none.parquet", family="none") == 0
    whole, empty = (pyarrow.parquet.ParquetFile(tmp_path / f"{name}.parquet") for name in ("all", "none"))
    assert (whole.schema_arrow, whole.num_row_groups) == (empty.schema_arrow, 5)
    frame = pandas.read_parquet(tmp_path / "all.parquet")
    assert list(frame.seed[frame.run == "tools"]) == [SEED, SEED]
    assert frame.completion_tokens.sum() == 15
    assert [json.loads(text) for text in frame.record] == own.records(None)
    assert all("142" in json.dumps(json.loads(text)["task"]) for text in frame.record[frame.run == "tools"])
    assert played[0].to_parquet(tmp_path / "rollouts.parquet") == 2
    assert list(pandas.read_parquet(tmp_path / "rollouts.parquet").seed) == [SEED, SEED]


def test_the_first_releases_records_export_whole(tmp_path):
    data = shutil.copytree(Path(__file__).parents[3] / "test/store/fixtures/4ccec63", tmp_path / "data")
    stored = [{"labels": {}, **record} for record in lines(data / "records.jsonl")]
    with zerogym.launch(data=data, workers=1) as client:
        assert client.export(tmp_path / "a.jsonl") == client.export(tmp_path / "a.parquet") == len(stored)
        assert client.export(tmp_path / "chat", format="chat") == sum(bool(each["steps"]) for each in stored)
    in_table = [json.loads(text) for text in pandas.read_parquet(tmp_path / "a.parquet").record]
    assert lines(tmp_path / "a.jsonl") == in_table == stored


def test_a_table_of_rollouts_has_the_columns_and_cells_of_their_records(own, played):
    held, stored = played[0].to_pandas(), own.to_pandas(labels={"run": "tools"})
    assert [name for name in stored if name in held] == list(held)
    plain = [name for name in held if name not in ("labels", "messages")]
    pandas.testing.assert_frame_equal(
        *(each[plain].set_index("episode_id").sort_index() for each in (held, stored))
    )


def test_a_failed_export_leaves_the_old_file(own, tmp_path):
    for name in ("old.parquet", "old.jsonl"):
        (tmp_path / name).write_text("old")
        with pytest.raises(zerogym.GymError):
            own.export(tmp_path / name, outcome="no such outcome")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.csv", None),
        ("a.jsonl.GZ", None),
        ("a.xlsx", "chat"),
        ("a.parquet", "chat"),
        ("a.jsonl", "parquet"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(own, played, tmp_path, name, format):
    for source in (own, played[0]):
        with pytest.raises(ValueError, match="a name that ends in"):
            source.export(tmp_path / name, format=format)
    assert list(tmp_path.iterdir()) == []


STOPPED = """
import os, sys, zerogym
from zerogym.client.calls import exporting

address, path, number = sys.argv[1:]

def stop(*_):
    print(os.listdir(os.path.dirname(path)), flush=True)
    os.kill(os.getpid(), int(number))

exporting.Row = stop
zerogym.connect(address).export(path, best=True)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_an_export_and_leaves_no_file(own, played, tmp_path, number):
    command = [sys.executable, "-c", STOPPED, own.addresses[0], tmp_path / "a.jsonl", str(int(number))]
    # A shell starts a job in the background with SIGINT ignored.
    reset = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=reset)
    assert (done.returncode, "partial" in done.stdout, list(tmp_path.iterdir())) == (-number, True, [])


def test_an_export_puts_back_the_handling_of_sigterm(own, played, tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    own.export(tmp_path / "a.jsonl")
    assert signal.getsignal(signal.SIGTERM) is before


@pytest.mark.parametrize(
    ("name", "flags", "settings"),
    [("t.parquet", [], {}), ("t.jsonl", ["--format=chat", "--best"], {"format": "chat", "best": True})],
)
def test_the_command_writes_what_python_writes(own, played, tmp_path, name, flags, settings):
    theirs, ours = tmp_path / f"command-{name}", tmp_path / name
    command = [sys.executable, "-m", "zerogym", "records", "export", theirs, f"--server={own.addresses[0]}"]
    subprocess.run([*command, *flags], check=True)

    async def export():
        async with own.aio() as client:
            await client.export(ours, **settings)

    def read(path):
        if flags:
            return [{**row, "tools": json.loads(row["tools"])} for row in lines(path)]
        table = pyarrow.parquet.read_table(path)
        parsed = ("labels", "messages", "record")
        rows = [{**row, **{name: json.loads(row[name]) for name in parsed}} for row in table.to_pylist()]
        return table.column_names, rows

    asyncio.run(export())
    assert read(theirs) == read(ours)


def test_python_regrades_a_run_on_its_server(own, played):
    found = zerogym.regrade(own, labels={"run": "groups"}, grader={"type": "math", "expected": "3"})
    assert (found.regraded, found.wrongly_paid, found.wrongly_refused, found.groups_changed) == (5, 1, 1, 2)
    assert {each["labels"]["group"]: each["kind"] for each in found.findings} == {
        "a": "wrongly_paid",
        "b": "wrongly_refused",
    }
    with pytest.raises(zerogym.GymError, match="unknown environment"):
        zerogym.regrade(own, to="selfevo-v9")
