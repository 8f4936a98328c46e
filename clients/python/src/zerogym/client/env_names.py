"""Environment names, such as `azr` and `azr-v2`. Only this file takes one apart."""

from __future__ import annotations

import re
from collections.abc import Iterable

from zerogym.replies import EnvironmentInfo

VERSION_ENDING = re.compile(r"-v[0-9]+\Z")


def bare_name(name: str) -> str:
    """Drops a `-vN` ending and nothing else: `azr-v2` is `azr`, and `azr-variant` stays as it is."""
    return VERSION_ENDING.sub("", name)


def full_name(info: EnvironmentInfo) -> str:
    return f"{info['name']}-v{info['version']}"


def find_environment(listed: Iterable[EnvironmentInfo], name: str) -> EnvironmentInfo | None:
    """Finds a name in a server's list. A bare name means the newest version."""
    matches = [info for info in listed if name in (info["name"], full_name(info))]
    return max(matches, key=lambda info: info["version"], default=None)
