"""Runs `zerogym regrade` on a server's records or on a file of them."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zerogym.client.calls.labels import read_labels
from zerogym.client.clients import BaseClient
from zerogym.errors import GymError
from zerogym.launcher.command import find_command, server_environment


@dataclass(frozen=True)
class Regrade:
    """What other rules make of stored completions. docs/guides/regrade.md explains the figures."""

    records: int
    regraded: int
    skipped: int
    changed: int
    wrongly_paid: int
    wrongly_refused: int
    ended_earlier: int
    unfinished: int
    groups: int
    groups_changed: int
    mean_reward_before: float
    mean_reward_after: float
    #: One for each record that changes or is skipped.
    findings: list[dict[str, Any]] = field(repr=False)


def regrade(
    client: BaseClient[Any],
    file: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    options: Mapping[str, Any] | None = None,
    grader: str | Mapping[str, Any] | None = None,
    labels: Mapping[str, Any] | None = None,
    env: str | None = None,
    family: str | None = None,
    buffer: str | None = None,
    outcome: str | None = None,
    encoding: str | None = None,
) -> Regrade:
    """Plays stored completions on the client's server, in version `to`, or with other `options` or `grader`.

    They are those of an exported `file` in `encoding`, or else the server's records that the rest pick.
    """
    if callable(grader):
        raise TypeError(
            'a regrade runs on the server, so give a grader as data, such as {"type": "script", ...}'
        )
    endpoints = client._pool.endpoints
    as_text = grader if grader is None or isinstance(grader, str) else json.dumps(dict(grader))
    named = {"to": to, "grader": as_text, "env": env, "family": family, "buffer": buffer, "outcome": outcome}
    flags = [f"--{name}={value}" for name, value in named.items() if value is not None]
    flags += [f"--encoding={encoding}"] if encoding else []
    flags += [f"--label={name}={value}" for name, value in read_labels(labels or {}).items()]
    flags += [f"--server={'grpcs://' if each.tls else ''}{each}" for each in endpoints]
    flags += [f"--option={json.dumps(dict(options or {}))}", "--json"]
    variables = {**server_environment(), "ZEROGYM_TOKEN": endpoints[0].token or ""}
    if isinstance(endpoints[0].tls, str):
        variables["GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"] = endpoints[0].tls
    done = subprocess.run(
        [*find_command(None), "regrade", *flags, *([] if file is None else ["--", os.path.expanduser(file)])],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=variables,
    )
    if done.returncode != 0:
        raise GymError(
            "INVALID_REQUEST", done.stderr.decode(errors="replace").strip().removeprefix("zerogym: ")
        )
    *findings, summary = map(json.loads, done.stdout.splitlines())
    del summary["kind"]
    return Regrade(**summary, findings=findings)
