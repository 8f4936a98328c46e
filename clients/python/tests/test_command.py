"""The `zerogym` command, and how `launch()` finds and hears its server."""

import json
import logging
import os
import signal
import subprocess
import sys

import pytest

import zerogym
from zerogym.launcher import command, server_process

ZEROGYM = [sys.executable, "-m", "zerogym"]


def run(folder, *arguments):
    return subprocess.run([*ZEROGYM, *arguments], cwd=folder, capture_output=True, text=True)


def stand_in(source):
    """A server that runs `source`, says that it is ready, and waits."""
    ready = "print(json.dumps({'url': 'http://h:1', 'grpc': 'h:2', 'pid': 1}), flush=True)"
    return [sys.executable, "-c", f"import json, sys, time\n{source}\n{ready}\nsys.stdin.read()"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_command_stops_the_server_cleanly(tmp_path, number):
    flags = ["--json", "--port=0", "--grpc-port=0", "--workers=1", f"--data={tmp_path}"]
    with subprocess.Popen([*ZEROGYM, "serve", *flags], stdout=subprocess.PIPE) as process:
        pid = json.loads(process.stdout.readline())["pid"]
        process.send_signal(number)
        assert (pid, process.wait()) == (process.pid, 0)


def test_launch_says_how_to_install_a_missing_server(monkeypatch, tmp_path):
    monkeypatch.setattr(command, "PROGRAMS", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("ZEROGYM_COMMAND", raising=False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(zerogym.GymError, match=r"pip install \..*make build"):
        zerogym.launch()


def test_without_a_server_of_its_own_launch_takes_the_one_from_npm(monkeypatch, tmp_path):
    (tmp_path / "node_modules/.bin").mkdir(parents=True)
    program = tmp_path / "node_modules/zerogym" / command.MAIN
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    (tmp_path / "node_modules/.bin/zerogym").symlink_to(program)
    (tmp_path / "zerogym").touch(0o755)
    monkeypatch.setattr(command, "PROGRAMS", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("ZEROGYM_COMMAND", raising=False)
    monkeypatch.chdir(tmp_path)
    assert [os.path.realpath(word) for word in command.find_command(None)] == [str(program)]


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_off_linux_launch_says_to_connect(monkeypatch, system):
    monkeypatch.delenv("ZEROGYM_COMMAND", raising=False)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(zerogym.GymError, match=r"only on Linux.*zerogym\.connect"):
        zerogym.launch()


def test_lists_and_mappings_inside_a_setting_become_flags(tmp_path):
    settings = {"task_sets": {"a": [tmp_path, "b,c"]}, "columns": {"a": {"question": "x.y"}}}
    assert server_process.to_flags(settings) == [
        f'--task-set=a=["{tmp_path}", "b,c"]',
        "--columns=a.question=x.y",
    ]


def test_a_start_is_given_up_only_when_it_makes_no_progress(monkeypatch, capsys):
    monkeypatch.setattr(server_process, "START_SECONDS", 4)
    loading = "for n in range(1, 21): print(f'Loading task set a {5 * n}%', file=sys.stderr); time.sleep(0.3)"
    server_process.Server(stand_in(loading), {}).stop()
    assert capsys.readouterr().err.count("Loading task set a 100%") == 1
    monkeypatch.setattr(server_process, "START_SECONDS", 0.1)
    with pytest.raises(zerogym.GymError, match="no progress"):
        server_process.Server(stand_in("time.sleep(60)"), {})


def test_a_warning_of_the_server_is_a_warning_in_python(caplog):
    warn = """print('{"level":"warn","msg":"2 rows skipped"}\\n{"level":"warn",', file=sys.stderr)"""
    with pytest.raises(zerogym.GymError):
        server_process.Server(stand_in(f"{warn}\nsys.exit(1)"), {})
    assert caplog.record_tuples == [("zerogym", logging.WARNING, "2 rows skipped")]


def test_what_loaded_python_prints_is_shown(capsys):
    with pytest.raises(zerogym.GymError):
        server_process.Server(stand_in("sys.exit('[python]   mine\\n[python] \\nnot mine')"), {})
    assert capsys.readouterr().err == "  mine\n\n"


def test_new_never_overwrites(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/test_mine_env.py").write_text("my work")
    result = run(tmp_path, "new", "mine")
    assert (result.returncode, "exists" in result.stderr) == (1, True)
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["my work"]


@pytest.mark.parametrize("name", ["../up", "game-v2", "azr"])
def test_new_refuses_a_name_that_cannot_be_served(tmp_path, name):
    result = run(tmp_path, "new", name)
    assert (result.returncode, name in result.stderr, list(tmp_path.iterdir())) == (1, True, [])
