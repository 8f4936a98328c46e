"""The rows of an export, and the best of each group."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple


class Row(NamedTuple):
    """The protocol's `ExportRow`. The server makes those of records."""

    #: One line of JSON: a record, a transcript, or a table's cells by name.
    line: str
    #: Equal for the episodes of one group. It is empty for one with no step, which is never the best.
    group: str
    reward: float


Add = Callable[[Row], None]
Write = Callable[[str], None]


@contextmanager
def selecting(write: Write, best: bool) -> Iterator[Add]:
    """Passes on each row's line. With `best`, those of the leaders follow once all have been offered."""
    if not best:
        yield lambda row: write(row.line)
        return
    # Some builds of Python lack it, and must still import zerogym.
    import sqlite3

    # A group's episodes can lie far apart, so the leaders wait on disk, in a database that removes itself.
    with closing(sqlite3.connect("")) as leaders:
        leaders.execute("CREATE TABLE best (name TEXT UNIQUE, reward REAL, line TEXT)")

        def offer(row: Row) -> None:
            if row.group:
                leaders.execute(
                    "INSERT INTO best VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE "
                    "SET reward = excluded.reward, line = excluded.line WHERE excluded.reward > reward",
                    (row.group, row.reward, row.line),
                )

        yield offer
        for (line,) in leaders.execute("SELECT line FROM best ORDER BY rowid"):
            write(line)
