"""An environment's object stays in its host, and a fork or a rebuild plays its log into another."""

import os
import re
import signal
from pathlib import Path

import pytest

import zerogym

HOLDERS = Path(__file__).with_name("holders.py")
GUIDE = Path(__file__).parents[4] / "docs/guides/customer-service.md"
SHOP = re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.S)[1]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (folder / "shop.py").write_text(SHOP)
    (folder / "rows.csv").write_text("city,stock\nOslo,3\nLima,4\n")
    (folder / "stocked").mkdir()
    (folder / "stocked/__init__.py").write_text("from .env import Stocked\n")
    (folder / "stocked/env.py").write_text(
        "import zerogym\nclass Stocked(zerogym.Environment):\n  name = 'stocked'\n"
        "  def reset(self, random, task: dict): return task['city']\n"
        "  def step(self, text): return zerogym.Step('', done=True)\n"
    )
    load = [HOLDERS, folder / "shop.py", folder / "stocked"]
    task_sets = {"rows": folder / "rows.csv"}
    with zerogym.launch(data=folder, load=load, task_sets=task_sets, workers=1, hosts=1) as launched:
        yield launched


def use(tool, **arguments):
    return {"type": "use_tool", "tool": tool, "input": arguments}


def kill_hosts(client):
    children = Path(f"/proc/{client.pid}/task/{client.pid}/children").read_text().split()
    [host] = [pid for pid in children if b"authoring.host" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    os.kill(int(host), signal.SIGKILL)


def test_a_modules_object_and_a_numpy_view_last_and_forks_have_folders_of_their_own(client):
    episode = client.env("holder").reset(0)
    episode.step("a")
    [twin] = episode.fork()
    outcomes = [episode.step("b"), twin.step("c")]
    assert [(each.prompt, each.reward) for each in outcomes] == [("2", 1), ("2", 1)]
    folder = Path(episode.step(use("where")).prompt)
    assert folder.exists()
    episode.close()
    assert not folder.exists() and twin.step("d").prompt == "3"
    twin.close()


def test_async_steps_wait_side_by_side_in_one_host(client, tmp_path):
    episodes = client.env("meeting", folder=str(tmp_path)).reset_many(range(32))
    assert [each.prompt for each in client.step_many(episodes, list(map(str, range(32))))] == ["met"] * 32


def test_an_environment_that_cannot_be_played_again_fails_at_its_first_fork(client):
    shows = client.env("unrepeatable").reset(0)
    shows.step("now")
    hides = client.env("unrepeatable", hides=True).reset(0)
    for episode, part in [(shows, "prompt"), (hides, "self.secret")]:
        with pytest.raises(zerogym.GymError, match=f"differs in {part}.*zerogym.recorded"):
            episode.fork()
        assert episode.step("on").prompt.isdecimal()


def test_a_package_is_given_the_rows_of_a_task_set(client):
    episode = client.env("stocked", task_set="rows", index=1).reset(0)
    assert episode.prompt == "Lima" and client.env("stocked", task={"city": "Rome"}).reset(0).prompt == "Rome"
    episode.step("done")
    assert episode.record()["task"]["city"] == "Lima" and client.replay(episode.record())["confirmed"]


def test_the_outside_is_called_once_through_forks_deaths_and_replays(client, tmp_path):
    log = str(tmp_path / "log")
    episode, other = client.env("caller", log=log).reset_many([0, 0])
    said = episode.step("die").prompt
    assert said.startswith(f"{{'2': 1.0, '1': {10**30}, ") and said.endswith("ConnectionError('no line')")
    client.step_many([episode, other], [use("order", log=log)] * 2)
    [twin] = episode.fork()
    os.kill(client.pid, signal.SIGKILL)
    twin.step("after")
    assert client.replay(twin.record())["confirmed"]
    expected = ["reset", "die", "refused", "ordered", "ordered", "after", "refused"]
    assert Path(log).read_text().split() == expected


def test_the_guides_shop_forks_outlives_its_host_and_its_server_and_replays(client):
    assert SHOP.count("\n") < 40
    right = client.env("shop").reset(1)
    assert [each["role"] for each in right.outcome.messages] == ["system", "user"]
    order = re.search(r"\d+", right.step("Which order?").prompt)[0]
    right.step(use("refund", order=order))
    [greedy] = right.fork()
    kill_hosts(client)
    assert greedy.step(use("refund", order="0")).prompt == "Refunded."
    os.kill(client.pid, signal.SIGKILL)
    outcomes = [each.step(use("hang_up")) for each in (right, greedy)]
    assert [(each.reward, each.terminated) for each in outcomes] == [(1, True), (0, True)]
    assert all(client.replay(each.record())["confirmed"] for each in (right, greedy))
