"""Runs `zerogym check` on objects or files."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

from zerogym.launcher.command import find_command, server_environment
from zerogym.launcher.load_files import LoadFiles


def check(
    *load: Any,
    options: Mapping[str, Any] | None = None,
    actions: Sequence[str | Mapping[str, Any]] = (),
    episodes: int = 8,
) -> None:
    """Tries environments and families, given as objects or paths. `AssertionError` lists each broken rule.

    It plays `episodes` seeds with `options`, with your `actions` and with stray text. Every call runs
    twice in one process and once in another, and must give the same result and leave the same attributes.
    """
    files = LoadFiles([each for item in load for each in (item if isinstance(item, list) else [item])])
    flags = [f"--episodes={episodes}", f"--options={json.dumps(options or {})}"]
    flags += [f"--action={json.dumps({'text': each} if isinstance(each, str) else each)}" for each in actions]
    try:
        done = subprocess.run(
            [*find_command(None), "check", *flags, "--", *files.paths],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=server_environment(),
            encoding="utf-8",
            errors="replace",
        )
    finally:
        files.remove()
    if done.returncode != 0:
        # The findings are on standard output. Standard error also has what the author's code printed.
        raise AssertionError(done.stdout.strip() or done.stderr.strip()[-8000:])
