"""Entries as Arrow tables. docs/export.md lists the columns."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from zerogym.export.entries import Add, Entry, compact, readable

Columns = Mapping[str, str]

RECORD_COLUMNS: Columns = {
    "episode_id": "string",
    "started_at": "time",
    "env": "string",
    "seed": "int64",
    "family": "string",
    "level": "int64",
    "task_set": "string",
    "index": "int64",
    "run": "string",
    "step": "string",
    "group": "string",
    "labels": "string",
    "status": "string",
    "steps": "int64",
    "reward": "double",
    "score": "double",
    "solved": "bool",
    "verdict": "string",
    "prompt_tokens": "int64",
    "completion_tokens": "int64",
    "prompt": "string",
    "completion": "string",
    "messages": "string",
    "record": "string",
}

# A batch, which is a row group of a file, is passed on when it reaches either.
BATCH_ROWS = 10_000
BATCH_CHARACTERS = 16 * 2**20


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f'tables need {name}: pip install "pyarrow>=14" "pandas>=2"') from error


def schema_of(columns: Columns) -> Any:
    arrow = library("pyarrow")
    time = arrow.timestamp("ms", tz="UTC")
    return arrow.schema([(name, time if kind == "time" else kind) for name, kind in columns.items()])


@contextmanager
def batching(columns: Columns, write: Callable[[Any], None]) -> Iterator[Add]:
    """Gives `write` tables of a bounded size."""
    arrow, schema = library("pyarrow"), schema_of(columns)
    rows: list[dict[str, Any]] = []
    characters = 0

    def flush() -> None:
        nonlocal characters
        write(arrow.Table.from_pylist(rows, schema))
        rows.clear()
        characters = 0

    def add(entry: Entry) -> None:
        nonlocal characters
        cells = {**entry.row, "messages": compact(entry.messages)}
        rows.append({name: _cell(cells[name], kind) for name, kind in columns.items()})
        characters += len(cells["messages"]) + len(cells.get("record", ""))
        if len(rows) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            flush()

    yield add
    if rows:
        flush()


def frame_of(columns: Columns, tables: list[Any]) -> Any:
    """Whole numbers stay whole where a column has gaps."""
    arrow, pandas = library("pyarrow"), library("pandas")
    whole = arrow.concat_tables([schema_of(columns).empty_table(), *tables])
    return whole.to_pandas(types_mapper={arrow.int64(): pandas.Int64Dtype()}.get)


def _cell(value: Any, kind: str) -> Any:
    """A user's environment may give an option of the same name another type. That cell is empty."""
    if kind == "string":
        return readable(value) if isinstance(value, str) else None
    if kind == "int64":
        return value if type(value) is int and abs(value) < 2**53 else None
    return value
