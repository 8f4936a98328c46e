import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

import zerogym

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")

ROOT = Path(__file__).parents[3]
DOCUMENTED = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/guides/operating.md").read_text(), re.DOTALL)
TASK = {"question": "What is 1 + 1?", "expected": "2"}
LONG = "x" * 2_000_000 + r" \boxed{2}"


@pytest.fixture
def behind(client, tmp_path):
    """Starts nginx in front of the server, with one location block."""
    started = []

    def start(location, protocol="http2"):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
        location = location.replace("127.0.0.1:50051", client.addresses[0])
        server = (
            f"listen 127.0.0.1:{port} {protocol}; {location.replace('http://127.0.0.1:7860', client.url)}"
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
            f"http {{ access_log off; {folders} server {{ {server} }} }}"
        )
        (tmp_path / "pid").unlink(missing_ok=True)
        started.append(subprocess.Popen(["nginx", "-e", tmp_path / "log", "-c", tmp_path / "nginx.conf"]))
        while not (tmp_path / "pid").exists() and started[-1].poll() is None:
            time.sleep(0.02)
        return f"127.0.0.1:{port}"

    yield start
    for process in started:
        process.terminate()
        process.wait()


def grade_long(address):
    with zerogym.connect(address) as proxied:
        return proxied.env("selfevo-v2", task=TASK).grade([0], [LONG])[0]


def test_the_defaults_give_an_error_that_names_the_setting(behind):
    with pytest.raises(zerogym.GymError, match=r"TOO_LARGE.*client_max_body_size 0"):
        grade_long(behind("location / { grpc_pass 127.0.0.1:50051; }"))


def test_the_documented_settings_carry_a_large_batch(behind):
    assert grade_long(behind(DOCUMENTED[0])).solved


def test_a_websocket_needs_the_documented_settings_and_says_so(behind):
    def list_records(location):
        command = ["node", ROOT / "dist/clients/cli/main.js", "records", "list", "--server"]
        return subprocess.run([*command, f"http://{behind(location, '')}"], capture_output=True, text=True)

    assert "Upgrade" in list_records("location / { proxy_pass http://127.0.0.1:7860; }").stderr
    assert list_records(DOCUMENTED[1]).returncode == 0


def test_a_refusal_is_not_retried(behind):
    with pytest.raises(zerogym.GymError, match=r"UNAUTHENTICATED.*HTTP 401"):
        grade_long(behind("location / { return 401; }"))
