"""How a run fails, in words that are fit to show to a policy."""

import os
import re
import sys
from collections.abc import Iterable

PROGRAM_FILE = "<program>"
INPUT_FILE = "<input>"
MAX_MESSAGE_CHARS = 1000

# The folders that code is loaded from. Any other path in a message is one that the program wrote itself.
_roots: set[str] = set()
_host_path: re.Pattern[str]


def hide_paths(folders: Iterable[str]) -> None:
    global _host_path
    _roots.update(set(folders) - {"", "/"})
    any_root = "|".join(map(re.escape, sorted(_roots, key=len, reverse=True)))
    _host_path = re.compile(rf"(?:{any_root})(?![\w-])")


hide_paths([sys.executable, os.path.dirname(__file__), *sys.path])


def without_host_paths(text: str) -> str:
    return _host_path.sub("<python>", text) if "/" in text else text


class Failure(BaseException):
    """Ends a run with one of the failure kinds that the server knows."""

    def __init__(self, kind: str, message: str) -> None:
        self.kind = kind
        self.message = message


def syntax_failure(error: BaseException, subject: str) -> Failure:
    if isinstance(error, SyntaxError):
        place = f" (line {error.lineno})" if error.lineno and subject == "program" else ""
        return Failure("syntax", f"The {subject} does not parse. {type(error).__name__}: {error.msg}{place}")
    cause = (
        "it holds a null or a broken character" if isinstance(error, ValueError) else "it nests too deeply"
    )
    return Failure("syntax", f"The {subject} does not parse: {cause}.")


def exception_failure(error: BaseException, filename: str = PROGRAM_FILE) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):
        return Failure("memory", "MemoryError: the code ran out of memory.")
    if isinstance(error, RecursionError):
        # The interpreter's own words and line depend on how warm the code is.
        return Failure("exception", "RecursionError: maximum recursion depth exceeded")
    try:
        text = without_host_paths(str(error))[:MAX_MESSAGE_CHARS]
    except BaseException:
        text = ""
    name = type(error).__name__[:MAX_MESSAGE_CHARS]
    return Failure("exception", (f"{name}: {text}" if text else name) + last_line(error, filename))


def last_line(error: BaseException, filename: str) -> str:
    place = ""
    step = error.__traceback__
    while step is not None:
        if step.tb_frame.f_code.co_filename == filename:
            place = f" (line {step.tb_lineno})"
        step = step.tb_next
    return place
