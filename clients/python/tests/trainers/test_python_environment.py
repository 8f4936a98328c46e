"""An environment written in Python, from TRL's adapter and from OpenEnv's own client."""

from pathlib import Path

import pytest
from openenv.core import GenericEnvClient

import zerogym

PROBES = Path(__file__).parents[1] / "authoring" / "probes.py"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with zerogym.launch(data=tmp_path_factory.mktemp("data"), load=PROBES, workers=1) as launched:
        yield launched


def rewards(arguments, texts, **more):
    rows = list(arguments["train_dataset"])
    columns = {key: [row[key] for row in rows] for key in rows[0] if key != "prompt"}
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    [reward] = arguments["reward_funcs"]
    return reward(prompts=[row["prompt"] for row in rows], completions=completions, **columns, **more)


def test_trl_plays_one_turn_or_calls_its_tools(client):
    env = client.env("probe", start=40)
    assert rewards(env.trl(n=2), ["pay", "count"]) == [0.75, 0]
    arguments = env.trl(n=1, tools=True)
    played = arguments["environment_factory"]()
    played.reset(**arguments["train_dataset"][0])
    assert played.add(amount=2) == "42"
    assert rewards(arguments, ["pay"], environments=[played]) == [0.75]


def test_openenvs_client_plays_it(client):
    with GenericEnvClient(base_url=f"{client.url}/envs/probe").sync() as theirs:
        theirs.reset(seed=0, start=40)
        assert theirs.step({"text": "count"}).observation["prompt"] == "41"
        last = theirs.step({"text": "pay"})
    assert (last.reward, last.done) == (0.75, True)
