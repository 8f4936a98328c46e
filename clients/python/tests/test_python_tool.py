import os
import signal
from pathlib import Path

import pytest

import zerogym

TASK = {"question": "What is the sum of the primes below 1,000?", "expected": 76127}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with zerogym.launch(data=tmp_path_factory.mktemp("data"), workers=1, cpu_seconds=0.5) as launched:
        yield launched


def run(episode, code):
    return episode.step(f"```python\n{code}\n```").observation["tool_output"]


def descendants(pid):
    children = [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def kill_workers(server):
    for pid in reversed(descendants(server.pid)):
        os.kill(pid, signal.SIGKILL)


def kill_server(server):
    os.kill(server.pid, signal.SIGKILL)


def test_an_episode_with_python_survives_forks_and_the_death_of_its_worker_and_server_and_replays(server):
    def play(*faults):
        episode = server.env("selfevo", task=TASK, interface="code_fence", reward="outcome").reset(3)
        run(episode, "import random, sympy\nprimes = list(sympy.primerange(1000))\nrandom.random()")
        [fork] = episode.fork()
        run(fork, "primes.pop()")
        for fault in faults:
            fault(server)
            run(episode, "random.random(), sympy.randprime(2, 10**9)")
        for each in (episode, fork):
            each.step(f"\\boxed{{{run(each, 'sum(primes)')}}}")
        return episode, fork

    calm, stormy = play(id, id), play(kill_workers, kill_server)
    assert [each.outcomes for each in stormy] == [each.outcomes for each in calm]
    assert [each.total_reward for each in stormy] == [1, 0]
    assert all(server.replay(each.record())["confirmed"] for each in stormy)


def test_a_difference_that_the_models_own_code_causes_in_a_rebuild_is_told_and_is_no_error(server):
    unsteady, looping = server.env("selfevo", task=TASK, interface="code_fence").reset_many([0, 1])
    pid = run(unsteady, "import os\nos.getpid()")
    run(unsteady, "x = 1")
    assert "undone" in run(looping, "import os\nprint(os.getpid())\nwhile True: pass")
    for episode in (unsteady, looping):
        server.call("close", episode_id=episode.id)
    told, result = run(unsteady, "x").splitlines()
    assert told.startswith("Python was restarted") and result == "1"
    assert (run(unsteady, "x"), run(looping, "2 + 2")) == ("1", "4")
    assert unsteady.record()["steps"][0]["observation"]["tool_output"] == pid
