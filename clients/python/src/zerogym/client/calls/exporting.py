"""The calls that turn stored records into files and tables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from zerogym.client.calls.store import StoreCalls, warn_of_dropped
from zerogym.export.files import Export, format_of
from zerogym.export.rows import Add, Row, selecting
from zerogym.export.tables import Columns, batching, frame_of


class ExportCalls(StoreCalls):
    async def _export(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        solved: bool = False,
        best: bool = False,
        labels: Mapping[str, Any] | None = None,
        **fields: str,
    ) -> int:
        """Writes the records that `records` would give, and says how many. It warns of missing ones.

        `format` is `jsonl`, `parquet`, or `chat` for fine-tuning; by default the file's name picks one of the
        first two. `solved` keeps the solved episodes, and `best` the best of each group.
        """
        format = format_of(path, format, ["jsonl", "chat"])
        asked = "table" if format == "parquet" else format
        request = {"filter": self._filter(labels, fields), "format": asked, "solved": solved}
        page = await self._call("export_records", **request)
        export = Export(path, _columns_of(page))
        with export.writing(best) as add:
            await self._offer(request, page, add)
        return export.count

    async def _to_pandas(
        self,
        *,
        solved: bool = False,
        best: bool = False,
        labels: Mapping[str, Any] | None = None,
        **fields: str,
    ) -> Any:
        """Gives the table that `export` writes to Parquet, as a data frame."""
        request = {"filter": self._filter(labels, fields), "format": "table", "solved": solved}
        page = await self._call("export_records", **request)
        columns = _columns_of(page)
        tables: list[Any] = []
        with batching(columns, tables.append) as write, selecting(write, best) as add:
            await self._offer(request, page, add)
        return frame_of(columns, tables)

    async def _offer(self, request: Mapping[str, Any], page: Mapping[str, Any], add: Add) -> None:
        """Adds the rows of a page, and of all that follow it."""
        dropped = 0
        while True:
            dropped = max(dropped, page["dropped"])
            for row in page["rows"]:
                add(Row(row["line"], row["group"], row["reward"]))
            if not page["next_cursor"]:
                return warn_of_dropped(dropped)
            page = await self._call("export_records", **request, cursor=page["next_cursor"])


def _columns_of(page: Mapping[str, Any]) -> Columns:
    return {column["name"]: column["type"] for column in page["columns"]}
