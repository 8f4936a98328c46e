"""Runs self-play on two replicas of a local Ray cluster, kills one, and compares with a single server.

It needs PostgreSQL's address in ZEROGYM_TEST_POSTGRES; `make test-cluster` starts one.
"""

import contextlib
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from scripted import generate, summary

import zerogym

ITERATIONS = 6
SETTINGS = {"buffer": "cluster", "seed": 11, "tasks": 8}
CALCULATE = {"type": "use_tool", "tool": "calculator", "input": "6 * 7"}
PATIENCE_SECONDS = 180


def check(passed, claim):
    print(f"{'pass' if passed else 'FAIL'}  {claim}", flush=True)
    if not passed:
        sys.exit(1)


def holds(replica, episode):
    try:
        return bool(replica.call("state", episode_id=episode.id))
    except zerogym.GymError as error:
        assert error.code == "UNKNOWN_EPISODE", error
        return False


def keep_ray_on_loopback(home):
    """Ray asks the cloud's metadata address where it runs, with usage reports off too, unless a file says."""
    (home / "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
    os.environ.update(HOME=str(home), RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def soon(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


def play_through_kills(client):
    """Kills one replica's server, then the other's actor, each while proposals wait for their attempts."""
    first, second = client.pids
    victims = {2: [first], 4: [parent_of(second), second]}

    def killing(prompts):
        if prompts[0].purpose == "attempt":
            for pid in victims.pop(selfplay.state_dict()["iteration"], []):
                # A server leaves by itself once its actor is gone.
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        return generate(prompts)

    selfplay = zerogym.SelfPlay(client, killing, **SETTINGS)
    iterations = [selfplay.iterate() for _ in range(ITERATIONS)]
    check(not victims, "a server and an actor were killed in the middle of self-play")
    check(soon(lambda: not {first, second} & set(client.pids)), "both servers came back")
    return iterations


def run(folder):
    import ray
    from ray.cluster_utils import Cluster

    import zerogym.ray

    with zerogym.launch(data=folder / "single", workers=1) as single:
        selfplay = zerogym.SelfPlay(single, generate, **SETTINGS)
        expected = [summary(selfplay.iterate()) for _ in range(ITERATIONS)]

    node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node)
        ray.init(address=cluster.address, log_to_driver=False)
        store, token = os.environ["ZEROGYM_TEST_POSTGRES"], os.urandom(16).hex()
        with zerogym.ray.launch(store=store, token=token, data=folder, workers=1) as client:
            replicas = [zerogym.connect(address, token=token) for address in client.addresses]
            held = client.env("selfevo").reset_many([3] * 8)
            client.step_many(held, [CALCULATE] * 8)
            spread = [sum(holds(replica, episode) for episode in held) for replica in replicas]
            check(spread == [4, 4], f"episodes are spread over two replicas: {spread}")

            iterations = play_through_kills(client)
            check(list(map(summary, iterations)) == expected, "samples and digests equal a single server's")
            outcomes = client.step_many(held, [CALCULATE] * 8)
            check(outcomes == outcomes[:1] * 8, "episodes that were open through both kills go on")
            digests = {replica.buffer_stats("cluster")["version"]["digest"] for replica in replicas}
            check(
                digests == {expected[-1][0]}, "both replicas answer at their old addresses, with one buffer"
            )

            remote = ray.remote(lambda env: env.reset(3).prompt).remote(client.env("selfevo"))
            check(ray.get(remote) == held[0].outcomes[0].prompt, "a handle works inside a Ray task")
            recorded = Counter(each["episode_id"] for each in client.list_records(None, buffer="cluster"))
            check(set(recorded.values()) == {1}, f"none of {len(recorded)} episodes is recorded twice")
            pids = client.pids
        stopped = soon(lambda: not any(Path(f"/proc/{pid}").exists() for pid in pids))
        check(stopped, "closing the client stops the servers")
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        keep_ray_on_loopback(Path(name))
        run(Path(name))
