"""A notebook's loop: runs each call in the same globals, and shows the value of a last expression."""

import ast
import builtins
import gc
import io
import signal
import sys
import types
from typing import Any

from ..analysis.sources import COMPILE_ERRORS
from ..channel import receive, send
from ..determinism import clock_and_random
from ..failure import exception_failure, syntax_failure
from ..scripts import flush, open_stdout
from .cloning import clone_self


class Notebook:
    def __init__(self, seed: int) -> None:
        clock_and_random.begin(seed)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(main)
        self.names["__builtins__"] = builtins
        self.stdout = open_stdout(send)
        self.calls = 0
        # Collections then come at the same moments, however many workers the parent forked before.
        gc.freeze()

    def answer(self, text: str) -> tuple[str, str]:
        self.calls += 1
        filename = f"<call {self.calls}>"
        try:
            self.run(*compile_call(text, filename))
        except BaseException as error:
            failure = exception_failure(error, filename)
            return failure.kind, failure.message
        return "done", ""

    def run(self, statements: types.CodeType, last: types.CodeType | None) -> None:
        # An earlier call may have replaced or closed these. A wrapper that goes here closes what it wraps.
        sys.stdin, sys.stdout = io.StringIO(), self.stdout
        if not is_open(self.stdout):
            self.stdout = open_stdout(send)
        try:
            exec(statements, self.names)
            if last:
                sys.__displayhook__(eval(last, self.names))
        except SystemExit as request:
            if request.code not in (None, 0):
                raise
        finally:
            flush(sys.stdout)
            flush(self.stdout)


def is_open(stream: io.TextIOWrapper) -> bool:
    return stream.buffer is not None and not stream.closed


def compile_call(text: str, filename: str) -> tuple[types.CodeType, types.CodeType | None]:
    """The statements, and apart from them a last expression that no semicolon follows."""
    try:
        tree = ast.parse(text, filename)
        last = None
        if tree.body and isinstance(end := tree.body[-1], ast.Expr) and not text.rstrip().endswith(";"):
            tree.body.pop()
            last = compile(ast.Expression(end.value), filename, "eval", dont_inherit=True)
        return compile(tree, filename, "exec", dont_inherit=True), last
    except COMPILE_ERRORS as error:
        raise syntax_failure(error, "program") from None


def serve() -> None:
    notebook = None
    job: list[Any]
    while jobs := receive():
        for job in jobs:
            if job[0] == "clone":
                clone_self()
                continue
            _, text, seed, seconds = job
            notebook = notebook or Notebook(seed)
            # With no handler the kernel ends the process, also in the middle of a loop in C.
            signal.setitimer(signal.ITIMER_PROF, seconds)
            reply = notebook.answer(text)
            signal.setitimer(signal.ITIMER_PROF, 0)
            send(*reply)
