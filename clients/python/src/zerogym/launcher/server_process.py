"""A `zerogym serve` process that lives as long as its owner, and comes back when it dies."""

from __future__ import annotations

import atexit
import json
import logging
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from zerogym.errors import GymError
from zerogym.launcher.command import find_command, server_environment
from zerogym.launcher.server_output import ServerOutput

log = logging.getLogger("zerogym")

START_SECONDS = 120.0
STOP_SECONDS = 20.0
RESTART_PAUSE_SECONDS = 2.0


def to_flags(settings: Mapping[str, Any]) -> list[str]:
    """Gives `--allow-import=a --allow-import=b` for `allow_import=["a", "b"]`, and so on."""
    flags = []
    for name, value in settings.items():
        flag = "--task-set" if name == "task_sets" else f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            flags += [f"{flag}={pair}" for pair in _pairs(value)]
        elif isinstance(value, list | tuple):
            flags += [f"{flag}={item}" for item in value]
        elif value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


def _pairs(mapping: Mapping[str, Any]) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{pair}" for pair in _pairs(value))
        elif isinstance(value, list | tuple):
            yield f"{key}={json.dumps([str(item) for item in value])}"
        else:
            yield f"{key}={value}"


class Server:
    def __init__(
        self, command: str | Sequence[str] | None, settings: Mapping[str, Any], code_folder: str | None = None
    ) -> None:
        self._command = find_command(command)
        self._settings = {"port": 0, "grpc_port": 0, **settings}
        self._folder = os.getcwd()
        self._environment = server_environment()
        if code_folder:
            self._environment["ZEROGYM_CODE_FOLDER"] = code_folder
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
        output = ServerOutput()
        logger = threading.Thread(target=output.relay, args=(process.stderr,), daemon=True)
        logger.start()
        started = threading.Event()
        threading.Thread(target=_kill_if_stuck, args=(process, output, started), daemon=True).start()
        try:
            # What a user's own environment prints as it loads comes first.
            for line in process.stdout:
                if line.startswith(b"{") and b'"grpc"' in line:
                    threading.Thread(target=output.relay, args=(process.stdout,), daemon=True).start()
                    ready: dict[str, Any] = json.loads(line)
                    self.pid: int = ready["pid"]
                    return ready
        finally:
            started.set()
        _close(process.stdin)
        _close(process.stdout)
        status = process.wait()
        logger.join(STOP_SECONDS)
        raise GymError(
            "UNAVAILABLE",
            f"the server did not start (exit status {status}):\n" + "\n".join(output.last_lines),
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
                    "UNAVAILABLE",
                    f"cannot run {self._command[0]} ({error}); without command= and ZEROGYM_COMMAND, "
                    "launch() runs the server that this package holds",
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


def _kill_if_stuck(process: subprocess.Popen[bytes], output: ServerOutput, started: threading.Event) -> None:
    """A large task set may load for any time, as long as it makes progress."""
    while (left := output.progressed + START_SECONDS - time.monotonic()) > 0:
        if started.wait(left):
            return
    output.last_lines.append(f"it made no progress for {START_SECONDS:g} seconds")
    process.kill()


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
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
