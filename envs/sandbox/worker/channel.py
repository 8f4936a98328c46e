"""A worker's socket. Each line in is a JSON list of jobs; each line out is `[kind, text]`, in order."""

import json
import os
from json.encoder import encode_basestring
from typing import Any

from .confinement.confine import CHANNEL


def send(kind: str, text: str) -> None:
    # Python's escape for a lone surrogate is JSON's too.
    data = memoryview(f'["{kind}",{encode_basestring(text)}]\n'.encode(errors="backslashreplace"))
    while data:
        data = data[os.write(CHANNEL, data) :]


def receive() -> list[list[Any]]:
    """Gives the jobs of every whole line that has come, or none when the server has gone."""
    chunks = [b""]
    while not chunks[-1].endswith(b"\n"):
        chunks.append(os.read(CHANNEL, 65536))
        if not chunks[-1]:
            return []
    return [job for line in b"".join(chunks).splitlines() for job in json.loads(line.decode())]
