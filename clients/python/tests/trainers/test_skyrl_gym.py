"""Rows played through skyrl-gym's registry, in the order of calls that SkyRL's generator makes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import own_handles
import pyarrow.parquet
import pytest
import skyrl_gym
from skyrl_gym.envs.base_text_env import BaseTextEnv

import zerogym
from zerogym.skyrl import register, write_parquet

SUMS = [{"question": f"What is {n} + {n}?", "expected": 2 * n} for n in range(1, 4)]
CALL = '<tool_call>{"name": "distance", "arguments": {"city": "Oslo"}}</tool_call>'


@pytest.fixture
def rows(client, tmp_path, request):
    register(address=client.addresses[0], handles=f"{own_handles.__file__}:trip", run=request.node.name)

    def written(env, *arguments, **settings):
        write_parquet(env, tmp_path / "rows.parquet", *arguments, **settings)
        return pyarrow.parquet.read_table(tmp_path / "rows.parquet").to_pylist()

    return written


def start(row, **more):
    extras = {key: value for key, value in row.items() if key not in ("prompt", "env_class")}
    env = skyrl_gym.make(row["env_class"], env_config={}, extras={**extras, "max_turns": 5, **more})
    assert isinstance(env, BaseTextEnv) and env.init(row["prompt"]) == (row["prompt"], {})
    return env


def test_own_rows_are_shown_once_and_played_from_threads_with_labels(client, rows, request):
    written = rows(client.env("selfevo-v2", tasks=SUMS).with_labels(note="mine"), system="Be brief.")
    assert [message["role"] for message in written[0]["prompt"]] == ["system", "user"]
    assert str(written[0]["prompt"]).count("What is 1 + 1?") == 1

    def play(row):
        env = start(row, global_step=7)
        result = env.step("\\boxed{4}")
        env.close()
        return result["reward"], result["done"], env.get_metrics()

    with ThreadPoolExecutor(6) as threads:
        rewards, ends, metrics = zip(*threads.map(play, written * 2), strict=True)
    assert rewards == (0, 1, 0) * 2 and all(ends)
    assert BaseTextEnv.aggregate_metrics(metrics)["solved"] == pytest.approx(1 / 3)
    records = client.records(labels={"run": request.node.name, "step": 7, "note": "mine"})
    assert len(records) == 6 and len({record["labels"]["group"] for record in records}) == 3


def test_the_users_tool_and_grader_run_in_the_worker(client, rows):
    env = start(*rows(own_handles.trip(client)))
    first = env.step(CALL)
    assert not first["done"] and "412" in first["observations"][0]["content"]
    assert env.step("<answer>412</answer>")["reward"] == 1


def test_a_failure_is_raised_and_frees_the_episode(client, rows):
    env = start(*rows(own_handles.trip(client)))
    with pytest.raises(zerogym.GymError, match="the judge is away"):
        env.step("<answer>boom</answer>")
    with pytest.raises(zerogym.GymError, match="UNKNOWN_EPISODE"):
        client.call("step", episode_id=env._play.episode.id, text="again")


def test_a_row_with_functions_names_the_setting_that_finds_them(client, rows):
    [row] = rows(own_handles.trip(client))
    register(address=client.addresses[0])
    with pytest.raises(zerogym.GymError, match="set `handles`"):
        start(row)


def test_handles_whose_functions_cannot_be_told_apart_are_refused(client, rows):
    twins = [client.env("selfevo-v2", tasks=SUMS, grader=lambda *_, paid=paid: paid) for paid in (0, 1)]
    with pytest.raises(ValueError, match="rename one"):
        rows(twins)


def test_a_row_whose_task_has_changed_is_refused(client, rows):
    [row] = rows(client.env("selfevo-v2", tasks=SUMS[:1]))
    row["extra_info"]["zerogym"] = row["extra_info"]["zerogym"].replace("1 + 1", "3 - 1")
    with pytest.raises(zerogym.GymError, match="another task"):
        start(row)


@pytest.mark.parametrize("name", ["selfevo", "azr", "workspace", "tally"])
def test_any_environment_plays_until_its_end_or_the_turn_limit(client, rows, name):
    [row], direct = rows(client.env(name), 1), []
    env = start(row, max_turns=2)
    while not (result := env.step("I do not know."))["done"]:
        direct += result["observations"]
    assert len(direct) <= 1 and result["observations"] == [] and env.get_metrics()["solved"] == 0


def test_unclosed_prefilled_thinking_and_a_cut_off_reply_earn_nothing(client, rows):
    sums = client.env("selfevo-v2", tasks=SUMS[:1])
    double = client.env(
        "azr", mode="deduction", task={"program": "def f(x):\n    return 2 * x", "input": "1"}
    )
    for row in rows([sums, double], 2, prefilled=True, single_turn=True):
        answer = "<answer>2</answer>"
        assert start(row).step(f"So.</think>{answer}")["reward"] == 1
        assert start(row).step(f"Perhaps {answer}")["reward"] <= 0
        assert start(row).step({"text": f"So.</think>{answer}", "finish_reason": "length"})["reward"] <= 0


def test_no_adapter_imports_its_trainer_before_it_is_used():
    trainers = {"verl", "skyrl_gym", "verifiers", "trl", "torch", "pyarrow"}
    imports = "import sys, zerogym.verl, zerogym.skyrl, zerogym.verifiers"
    code = f"{imports}; assert not {trainers} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
