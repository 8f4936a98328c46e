"""What the server tells the fork parent at start."""

from typing import NamedTuple


class Settings(NamedTuple):
    address: str
    secret: str
    confined: bool
    cpu_seconds: float
    slice_seconds: float
    memory_bytes: int
    output_bytes: int
    allowed_imports: list[str]
    extra_imports: list[str]
    libraries: dict[str, str]
    preload: list[str]
    notebooks: bool
    node_command: list[str]
    node_paths: list[str]
    node_reserved_bytes: int


class Grant(NamedTuple):
    """What a trial's worker gets: bytes for one input or output, and CPU time for its whole life."""

    room: int
    seconds: float


class StartError(Exception):
    """The sandbox cannot start. The text names the cause and the fix."""
