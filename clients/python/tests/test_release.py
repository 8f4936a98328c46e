"""What programs written against release 0.1.0 rely on. `release/capture.py` made the data from it."""

import base64
import contextlib
import importlib
import json
import pickle
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

import zerogym

RELEASE = json.loads((Path(__file__).parent / "release/0.1.0.json").read_text())
RIGHT = "<answer>42</answer>"


def stored(name):
    return pickle.loads(base64.b64decode(RELEASE["pickles"][name]))


@pytest.mark.parametrize("path", RELEASE["names"])
def test_a_released_module_has_every_name_that_it_defined(path):
    # Ray is an optional extra, and nothing of it is called here.
    absent = dict.fromkeys(["ray", "ray.util.scheduling_strategies"], mock.MagicMock())
    with mock.patch.dict(sys.modules, absent) if path == "zerogym.ray" else contextlib.nullcontext():
        module = importlib.import_module(path)
    assert [name for name in RELEASE["names"][path].split() if not hasattr(module, name)] == []


def test_importing_the_package_alone_gives_its_released_modules():
    modules = "client env episode errors launcher outcome pass_rates replies rollouts samples selfplay v1"
    script = f"import zerogym; print([name for name in {modules.split()} if not hasattr(zerogym, name)])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_pickled_clients_and_results_load():
    assert list(map(type, stored("clients"))) == [zerogym.Client, zerogym.AsyncClient, zerogym.AsyncEnv]
    assert stored("sample").prompt.purpose == "solve"
    assert stored("evaluation").rollouts[0].outcomes[0].solved
    assert stored("pass_rates").pass_at[1].value == 0
    assert stored("error").code == "CONFLICT"


@pytest.mark.parametrize("name", ["rows", "graded_rows", "graded_task"])
def test_a_pickled_handle_plays_its_own_task(client, name):
    env = stored(name)
    env.client = client
    with env.reset(0) as episode:
        assert "6 * 7" in episode.prompt
        assert episode.step(RIGHT).solved


def test_a_pickled_handle_keeps_its_options(client):
    env = stored("generated")
    env.client = client
    assert env.reset(5).spec == client.env("selfevo", difficulty="easy").reset(5).spec


def test_a_pickled_trl_reward_grades(client):
    reward = stored("trl_reward")
    reward._tasks.env.client = client
    right, wrong = reward(
        completions=[RIGHT, "<answer>1</answer>"], seed=[0, 0], source=[reward._tasks.source] * 2
    )
    assert right == 1 > wrong


def test_a_pickled_self_play_run_goes_on(client):
    run = stored("selfplay")
    run._client = client
    assert run.iterate().iteration == 1
