"""Writes entries to a file, which takes the place of an old one only when it is whole."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from zerogym.export.entries import Add, Entry, compact, readable, selecting
from zerogym.export.tables import Columns, batching, library, schema_of


def format_of(path: str | os.PathLike[str], given: str | None, of_lines: Sequence[str]) -> str:
    """`of_lines` are the formats besides Parquet, the default first."""
    named_parquet = Path(path).suffix.lower() == ".parquet"
    if given is None:
        return "parquet" if named_parquet else of_lines[0]
    if given not in ("parquet", *of_lines):
        raise ValueError(f"format is one of parquet, {', '.join(of_lines)}, not {given!r}")
    if given == "chat" and named_parquet:
        raise ValueError("transcripts are JSON Lines; give the file a name that ends in .jsonl")
    return given


def transcript_of(entry: Entry) -> dict[str, Any]:
    """`tools` is JSON text, so that the column has one type in every row."""
    return {"messages": entry.messages, "tools": compact(entry.tools), "episode_id": entry.row["episode_id"]}


class Export:
    """One file. `count` says how many episodes it holds."""

    def __init__(self, path: str | os.PathLike[str], format: str, columns: Columns) -> None:
        self.count = 0
        self._path, self._format, self._columns = Path(path).expanduser().resolve(), format, columns

    @contextmanager
    def writing(self, solved: bool, best: bool) -> Iterator[Add]:
        with ExitStack() as stack:
            write = self._open(stack, stack.enter_context(_replacing(self._path)))

            def counted(entry: Entry) -> None:
                if self._format != "chat" or entry.row["steps"]:
                    write(entry)
                    self.count += 1

            yield stack.enter_context(selecting(counted, solved, best))

    def _open(self, stack: ExitStack, path: Path) -> Add:
        if self._format == "parquet":
            writer = library("pyarrow.parquet").ParquetWriter(path, schema_of(self._columns))
            return stack.enter_context(batching(self._columns, stack.enter_context(writer).write_table))
        file = stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
        if self._format == "chat":
            return lambda entry: print(readable(compact(transcript_of(entry))), file=file)
        return lambda entry: print(entry.row["record"], file=file)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}; make it first")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a plain file; name one")
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.partial")
    try:
        yield partial
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
