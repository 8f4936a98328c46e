"""Starts each server under test on loopback, and stops it."""

import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import psutil

import zerogym

ROOT = Path(__file__).resolve().parent.parent
ZEROGYM = ["node", str(ROOT / "dist/clients/cli/main.js")]


@dataclass(frozen=True)
class Running:
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        """Of all the server's threads."""
        times = psutil.Process(self.pid).cpu_times()
        return float(times.user + times.system)

    def resident_bytes(self) -> int:
        return int(psutil.Process(self.pid).memory_info().rss)

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@contextmanager
def ours(**settings: Any) -> Iterator[tuple[zerogym.Client, Running]]:
    """zerogym as it ships, with an empty data folder."""
    with (
        tempfile.TemporaryDirectory() as data,
        zerogym.launch(command=ZEROGYM, data=data, **settings) as client,
    ):
        yield client, Running(client.url, client.pid)


@contextmanager
def openenv(settings: Literal["tuned", "stock"] = "tuned") -> Iterator[Running]:
    port = free_port()
    with started(
        [sys.executable, str(ROOT / "benchmarks/peers/openenv_echo.py"), str(port), settings]
    ) as process:
        yield Running(healthy(port), process.pid)


@contextmanager
def bare_echo(options: dict[str, Any]) -> Iterator[tuple[zerogym.Client, Running]]:
    script = str(ROOT / "dist/benchmarks/peers/bare-echo.js")
    with (
        tempfile.TemporaryDirectory() as data,
        started(["node", script, data, json.dumps(options)]) as process,
    ):
        assert process.stdout
        grpc_port, socket_port = map(int, process.stdout.readline().split())
        with zerogym.connect(f"127.0.0.1:{grpc_port}") as client:
            yield client, Running(f"http://127.0.0.1:{socket_port}", process.pid)


def seconds_to_healthy() -> float:
    port = free_port()
    with tempfile.TemporaryDirectory() as data:
        flags = ["--port", str(port), "--grpc-port", "0", "--data", data, "--log-level", "warn"]
        start = time.perf_counter()
        with started([*ZEROGYM, "serve", *flags]):
            healthy(port)
            return time.perf_counter() - start


@contextmanager
def started(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def healthy(port: int) -> str:
    """Waits for /health, and gives the base address."""
    url = f"http://127.0.0.1:{port}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        try:
            opener.open(f"{url}/health").close()
            return url
        except OSError:
            time.sleep(0.02)
    raise TimeoutError(f"{url} did not become healthy in 60 s")
