"""Writes rows to a file, in the format that its name promises."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zerogym.export.rows import Add, Write, selecting
from zerogym.export.tables import Columns, batching, library, schema_of
from zerogym.export.whole_file import replacing

#: Endings that promise a format which an export does not write.
OTHER_FORMAT = re.compile(
    r"\.(csv|tsv|xlsx?|ods|arrow|feather|orc|avro|h5|pkl|pickle|db|sqlite3?|xml|html|ya?ml"
    r"|t?gz|gzip|bz2|xz|zstd?|lz4|br|zip|7z|tar)"
)


def format_of(path: str | os.PathLike[str], given: str | None, of_lines: Sequence[str]) -> str:
    """`of_lines` are the formats besides Parquet, the default first."""
    ending = Path(path).suffix.lower()
    format = given or ("parquet" if ending == ".parquet" else of_lines[0])
    if format not in ("parquet", *of_lines):
        raise ValueError(f"format is one of parquet, {', '.join(of_lines)}, not {given!r}")
    if OTHER_FORMAT.fullmatch(ending):
        raise ValueError(f"an export writes no {ending} file; give a name that ends in .jsonl or .parquet")
    if format == "parquet" and ending in (".jsonl", ".json", ".ndjson"):
        raise ValueError("a table is Parquet; give the file a name that ends in .parquet")
    if format != "parquet" and ending == ".parquet":
        raise ValueError(f"the format {format} is JSON Lines; give the file a name that ends in .jsonl")
    return format


class Export:
    """One file: Parquet if it has columns, or else JSON Lines. `count` says how many episodes it holds."""

    def __init__(self, path: str | os.PathLike[str], columns: Columns) -> None:
        self.count = 0
        self._path, self._columns = Path(path).expanduser().resolve(), columns

    @contextmanager
    def writing(self, best: bool) -> Iterator[Add]:
        with ExitStack() as stack:
            write = self._open(stack, stack.enter_context(replacing(self._path)))

            def counted(line: str) -> None:
                write(line)
                self.count += 1

            yield stack.enter_context(selecting(counted, best))

    def _open(self, stack: ExitStack, path: Path) -> Write:
        if self._columns:
            writer = library("pyarrow.parquet").ParquetWriter(path, schema_of(self._columns))
            return stack.enter_context(batching(self._columns, stack.enter_context(writer).write_table))
        file = stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))
        return lambda line: print(line, file=file)
