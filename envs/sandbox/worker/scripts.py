"""Runs a whole program, in a fork, for what it prints."""

import builtins
import codecs
import contextlib
import io
import sys
import types
from collections.abc import Callable
from typing import Any

from .analysis.sources import compile_program
from .determinism import clock_and_random
from .failure import without_host_paths


class Output(io.RawIOBase):
    """Hands on each line as it is printed, so that what came before a time-out is kept."""

    def __init__(self, send: Callable[[str, str], None]) -> None:
        self.send = send
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        piece = bytes(data[:8192])
        self.send("output", without_host_paths(self.decoder.decode(piece)))
        return len(piece)


def open_stdout(send: Callable[[str, str], None]) -> io.TextIOWrapper:
    stdout = io.TextIOWrapper(io.BufferedWriter(Output(send)), "utf-8", "replace", line_buffering=True)
    vars(sys).update(stdout=stdout, __stdout__=stdout)
    return stdout


def flush(stream: Any) -> None:
    """The code may have closed the stream, or put something else in its place."""
    with contextlib.suppress(ValueError, AttributeError):
        stream.flush()


def run_script(text: str, seed: int, send: Callable[[str, str], None]) -> None:
    code = compile_program(text).code
    clock_and_random.begin(seed)
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    stdout = open_stdout(send)
    try:
        exec(code, vars(main))
    except SystemExit as request:
        if request.code not in (None, 0):
            raise
    finally:
        flush(stdout)
