"""Hatchling's backend, run in clients/python from either pyproject.toml, with Node where a build needs it."""

import os
from typing import Any

from hatchling import build
from hatchling.builders.wheel import WheelBuilder
from server_build import PROJECT, needs_build

os.chdir(PROJECT)

build_wheel = build.build_wheel
build_sdist = build.build_sdist
build_editable = build.build_editable


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return [*build.get_requires_for_build_wheel(config_settings), *_node(editable=False)]


def get_requires_for_build_sdist(config_settings: dict[str, Any] | None = None) -> list[str]:
    return [*build.get_requires_for_build_sdist(config_settings), *_node(editable=False)]


def get_requires_for_build_editable(config_settings: dict[str, Any] | None = None) -> list[str]:
    return [*build.get_requires_for_build_editable(config_settings), *_node(editable=True)]


def _node(*, editable: bool) -> list[str]:
    """The server is built with the Node that it runs on."""
    wanted = WheelBuilder(str(PROJECT)).metadata.core.dependencies
    return [each for each in wanted if each.startswith("nodejs-") and needs_build(editable=editable)]
