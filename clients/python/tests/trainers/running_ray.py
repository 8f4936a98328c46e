"""A Ray cluster that was started before zerogym's variables were set, and a server that asks for a token."""

import contextlib

import zerogym


@contextlib.contextmanager
def running_cluster(folder, monkeypatch):
    from ray import shutdown
    from ray.cluster_utils import Cluster

    # Ray asks the cloud's metadata address where it runs, with usage reports off too, unless a file says.
    (folder / "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("ZEROGYM_ADDRESS", raising=False)
    node = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        with zerogym.launch(data=folder / "guarded", workers=1, token="open-sesame-open-sesame") as client:
            monkeypatch.setenv("RAY_ADDRESS", cluster.address)
            monkeypatch.setenv("ZEROGYM_ADDRESS", client.addresses[0])
            monkeypatch.setenv("ZEROGYM_TOKEN", "open-sesame-open-sesame")
            yield client
    finally:
        shutdown()
        cluster.shutdown()
