"""The calls that turn stored records into files and tables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from zerogym.client.calls.store import StoreCalls
from zerogym.export.entries import Add, selecting
from zerogym.export.files import Export, format_of
from zerogym.export.records import entry_of
from zerogym.export.tables import RECORD_COLUMNS, batching, frame_of

PAGE = 200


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
        """Writes the records that `records` would give, and says how many.

        `format` is `jsonl`, `parquet`, or `chat` for fine-tuning; by default the file's name picks one of the
        first two. `solved` keeps the solved episodes, and `best` the best of each group.
        """
        export = Export(path, format_of(path, format, ["jsonl", "chat"]), RECORD_COLUMNS)
        matching = self._filter(labels, fields)
        with export.writing(solved, best) as add:
            await self._offer(matching, add)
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
        tables: list[Any] = []
        with batching(RECORD_COLUMNS, tables.append) as write, selecting(write, solved, best) as add:
            await self._offer(self._filter(labels, fields), add)
        return frame_of(RECORD_COLUMNS, tables)

    async def _offer(self, matching: Mapping[str, Any], add: Add) -> None:
        cursor = None
        while cursor != "":
            page = await self._call("list_records", filter=matching, limit=PAGE, cursor=cursor, whole=True)
            for each in page["records"]:
                add(entry_of(each["record"]))
            cursor = page["next_cursor"]
