"""A `zerogym serve` process that lives as long as its owner, and comes back when it dies."""

from __future__ import annotations

import atexit
import collections
import json
import logging
import os
import shlex
import shutil
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from zerogym.errors import GymError

log = logging.getLogger("zerogym")

START_SECONDS = 120.0
STOP_SECONDS = 20.0
RESTART_PAUSE_SECONDS = 2.0
KEPT_LOG_LINES = 20

HOW_TO_INSTALL = """the server is not installed. With Node.js 20.20 or later, run in a clone of zerogym
    make build && npm install --global .
or name the command in ZEROGYM_COMMAND, or join a running server with zerogym.connect(address)"""


def find_command(command: str | Sequence[str] | None) -> list[str]:
    """Takes the command given, then the one in the clone that holds this package, then an installed one."""
    command = command or os.environ.get("ZEROGYM_COMMAND")
    if command:
        return shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    built = Path(__file__, "../../../../../../dist/clients/cli/main.js").resolve()
    if built.is_file() and (node := shutil.which("node")):
        return [node, str(built)]
    if installed := shutil.which("zerogym") or shutil.which("zerogym", path="node_modules/.bin"):
        return [os.path.abspath(installed)]
    raise GymError("UNAVAILABLE", HOW_TO_INSTALL)


def to_flags(settings: Mapping[str, Any]) -> list[str]:
    """Gives `--allow-import=a --allow-import=b` for `allow_import=["a", "b"]`, and so on."""
    flags = []
    for name, value in settings.items():
        flag = "--task-set" if name == "task_sets" else f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            flags += [f"{flag}={key}={item}" for key, item in value.items()]
        elif isinstance(value, list | tuple):
            flags += [f"{flag}={item}" for item in value]
        elif value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


class Server:
    def __init__(self, command: str | Sequence[str] | None, settings: Mapping[str, Any]) -> None:
        self._command = find_command(command)
        self._settings = {"port": 0, "grpc_port": 0, **settings}
        self._folder = os.getcwd()
        self._environment = dict(os.environ)
        # Every user of the machine can read a command line, so secrets go by variable.
        for name in ("token", "store"):
            if value := self._settings.pop(name, None):
                self._environment[f"ZEROGYM_{name.upper()}"] = str(value)
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None
        _running.add(self)
        try:
            ready = self._start()
        except BaseException:
            self.stop()
            raise
        self.url: str = ready["url"]
        self.address: str = ready["grpc"]
        # A restart takes the same ports, so that every copy of the client finds it.
        self._settings.update(port=self.url.rpartition(":")[2], grpc_port=self.address.rpartition(":")[2])
        threading.Thread(target=self._watch, name="zerogym-server", daemon=True).start()

    def stop(self) -> None:
        if self not in _running:
            return
        with self._lock:
            self._stopped.set()
            _running.discard(self)
        if process := self._process:
            _close(process.stdin)
            process.terminate()
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _start(self) -> dict[str, Any]:
        process = self._spawn()
        assert process.stdout and process.stderr
        lines: collections.deque[str] = collections.deque(maxlen=KEPT_LOG_LINES)
        logger = threading.Thread(target=_relay, args=(process.stderr, lines), daemon=True)
        logger.start()
        deadline = threading.Timer(START_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            # What a user's own environment prints as it loads comes first.
            for line in process.stdout:
                if line.startswith(b"{") and b'"grpc"' in line:
                    threading.Thread(target=_relay, args=(process.stdout, lines), daemon=True).start()
                    ready: dict[str, Any] = json.loads(line)
                    self.pid: int = ready["pid"]
                    return ready
        finally:
            deadline.cancel()
        _close(process.stdin)
        _close(process.stdout)
        status = process.wait()
        logger.join(STOP_SECONDS)
        raise GymError(
            "UNAVAILABLE", f"the server did not start (exit status {status}):\n" + "\n".join(lines)
        )

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._stopped.is_set():
                raise GymError("UNAVAILABLE", "the server was stopped")
            try:
                # Its own session keeps Ctrl-C from it, and its stdin closes however this process ends.
                self._process = subprocess.Popen(
                    [*self._command, "serve", "--json", "--exit-with-stdin", *to_flags(self._settings)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=self._folder,
                    env=self._environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise GymError(
                    "UNAVAILABLE", f"cannot run {self._command[0]} ({error}); {HOW_TO_INSTALL}"
                ) from None
            return self._process

    def _watch(self) -> None:
        while self._process:
            status = self._process.wait()
            _close(self._process.stdin)
            if self._stopped.is_set():
                return
            log.warning("the server at %s ended with status %d; starting it again", self.address, status)
            try:
                self._start()
            except GymError as error:
                if self._stopped.wait(RESTART_PAUSE_SECONDS):
                    return
                log.warning("%s", error.message)


def _relay(pipe: IO[bytes], lines: collections.deque[str]) -> None:
    with pipe:
        for line in pipe:
            lines.append(text := line.decode(errors="replace").rstrip())
            log.debug("server: %s", text)


def _close(pipe: IO[bytes] | None) -> None:
    if pipe:
        pipe.close()


_running: set[Server] = set()


def _stop_all() -> None:
    for server in list(_running):
        server.stop()


def _disown_all() -> None:
    """A forked child neither stops its parent's servers nor keeps them alive."""
    for server in _running:
        if server._process:
            _close(server._process.stdin)
    _running.clear()


atexit.register(_stop_all)
os.register_at_fork(after_in_child=_disown_all)
