"""Keeps what one run leaves in a reused process from changing the result of a later one.

Caches that hold a run's own values are emptied. Others, such as those of abstract classes and of warm
bytecode, show only in how much stack a call needs, so a run that uses half of it moves to a fresh process.
"""

import re
import sys
import typing
from typing import Any

from .builtin_types import replace_method

RECURSION_LIMIT = 1000
TYPING_CLEANUPS = vars(typing)["_cleanups"]

# Combining or inverting `re`'s flags adds members to their class, and notes on the members.
flag_tables: list[tuple[dict[Any, Any], dict[Any, Any]]] = []
set_limit = sys.setrecursionlimit
deep = False


def remember() -> None:
    """Runs in the fork parent, so that a fresh fork and a cleared worker are alike."""
    members = vars(re.RegexFlag)["_value2member_map_"]
    tables = [members, *(member.__dict__ for member in members.values())]
    flag_tables.extend((table, dict(table)) for table in tables)
    clear()


def clear() -> None:
    re.purge()
    for cleanup in TYPING_CLEANUPS:
        cleanup()
    for table, first in flag_tables:
        if table != first:
            table.clear()
            table.update(first)


def watch_depth() -> None:
    """Halves every recursion limit, and notes each `RecursionError`, also one that the program catches."""

    def note(*arguments: object) -> None:
        global deep
        deep = True

    replace_method(RecursionError, "__init__", note)
    vars(sys)["setrecursionlimit"] = lambda limit, /: set_limit((limit + 1) >> 1)
    sys.setrecursionlimit(RECURSION_LIMIT)


def went_deep() -> bool:
    """Whether a run has met the halved limit since this was last asked."""
    global deep
    was, deep = deep, False
    return was
