import os
import select
import signal
import subprocess
import sys
import textwrap

import pytest

PATIENCE_SECONDS = 120


def start(tmp_path, source, *arguments):
    script = tmp_path / "trainer.py"
    script.write_text(textwrap.dedent(source))
    return subprocess.Popen(
        [sys.executable, script, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(process):
    output, _ = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == 0
    return output.splitlines()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_use_the_parents_handle_and_leave_its_episodes_alone(client, tmp_path, method):
    source = """
        import gc, multiprocessing, sys, zerogym

        def work(env, number):
            globals().pop("held", None)
            gc.collect()
            assert env.reset(0).step({"add": number}).reward == number

        if __name__ == "__main__":
            env = zerogym.connect(sys.argv[1]).env("tally")
            held = env.reset(0)
            context = multiprocessing.get_context(sys.argv[2])
            workers = [context.Process(target=work, args=(env, n)) for n in (1, 2)]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            state = env.client.call("state", episode_id=held.id)
            print([worker.exitcode for worker in workers], state["status"])
    """
    assert finish(start(tmp_path, source, client.addresses[0], method)) == ["[0, 0] open"]


def test_ctrl_c_interrupts_a_waiting_call_and_the_client_goes_on(client, tmp_path):
    source = """
        import signal, sys, zerogym

        # A shell hands its background jobs an ignored SIGINT, and the tests may be one.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        env = zerogym.connect(sys.argv[1]).env("tally")
        episode = env.reset(0)
        try:
            print("waiting", flush=True)
            episode.step({"add": 1, "wait_ms": 1000})
            input()
        except KeyboardInterrupt:
            print(env.reset(0).step({"add": 2}).prompt)
    """
    process = start(tmp_path, source, client.addresses[0])
    assert process.stdout.readline() == "waiting\n"
    process.send_signal(signal.SIGINT)
    assert finish(process) == ["total 2"]


def test_ranks_launch_at_once_on_one_folder_and_their_servers_end_with_them(tmp_path):
    source = """
        import os, signal, sys, zerogym

        client = zerogym.launch(data=sys.argv[1], workers=1)
        if (child := os.fork()) == 0:
            client.create_buffer(f"rank-{sys.argv[2]}")
            client.close()
            sys.exit()
        os.waitpid(child, 0)
        print(client.pid, flush=True)
        input()
        print(*(each["buffer"] for each in client.list_buffers()), client.pid, flush=True)
        if sys.argv[2] == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
    """
    ranks = [start(tmp_path, source, tmp_path / "data", name) for name in ("killed", "plain")]
    pids = [int(rank.stdout.readline()) for rank in ranks]
    servers = [os.pidfd_open(pid) for pid in pids]
    for rank, pid, server in zip(ranks, pids, servers, strict=True):
        output, _ = rank.communicate("\n", timeout=PATIENCE_SECONDS)
        assert output == f"rank-killed rank-plain {pid}\n"
        assert select.select([server], [], [], PATIENCE_SECONDS)[0]
        os.close(server)
