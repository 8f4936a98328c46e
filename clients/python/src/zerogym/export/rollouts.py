"""The methods by which rollouts become tables and transcripts."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

from zerogym.export.entries import Add, Entry, Message, selecting, shared_cells, verdict_kind
from zerogym.export.files import Export, format_of
from zerogym.export.tables import RECORD_COLUMNS, batching, frame_of

ONLY_IN_RECORDS = (
    *("started_at", "env", "family", "level", "task_set", "index"),
    *("status", "prompt_tokens", "completion_tokens", "record"),
)
COLUMNS = {name: kind for name, kind in RECORD_COLUMNS.items() if name not in ONLY_IN_RECORDS}


class ExportsRollouts:
    groups: list[list[Any]]

    def to_pandas(self, *, solved: bool = False, best: bool = False) -> Any:
        """A row for each rollout. `solved` keeps the solved ones, and `best` the best of each group."""
        tables: list[Any] = []
        with batching(COLUMNS, tables.append) as write, selecting(write, solved, best) as add:
            self._offer(add)
        return frame_of(COLUMNS, tables)

    def to_parquet(self, path: str | os.PathLike[str], *, solved: bool = False, best: bool = False) -> int:
        """Writes the table of `to_pandas`, and gives the number of its rows."""
        return self.export(path, format="parquet", solved=solved, best=best)

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        solved: bool = False,
        best: bool = False,
    ) -> int:
        """Writes transcripts for fine-tuning (`chat`), or a table if the name ends in `.parquet`."""
        export = Export(path, format_of(path, format, ["chat"]), COLUMNS)
        with export.writing(solved, best) as add:
            self._offer(add)
        return export.count

    def _offer(self, add: Add) -> None:
        for place, group in enumerate(self.groups):
            for rollout in group:
                add(_entry_of(rollout, place))


def _entry_of(rollout: Any, place: int) -> Entry:
    messages = [_for_templates(message) for message in rollout.messages]
    replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    # A task's own chat can hold assistant messages too.
    own = replies[len(replies) - len(rollout.completions) :]
    messages = messages[: own[-1] + 1] if own else messages
    row = {
        **shared_cells(rollout.labels, rollout.reward, rollout.score, messages),
        "episode_id": rollout.episode_id,
        "seed": rollout.seed,
        "steps": len(rollout.outcomes),
        "verdict": verdict_kind([outcome.metadata for outcome in rollout.outcomes]),
        "prompt": messages[own[0] - 1 if own else -1]["content"],
    }
    return Entry(row, messages, rollout.tools, place)


def _for_templates(message: Message) -> Message:
    """A chat API gives a call's arguments as JSON text, which a chat template would quote a second time."""
    if not message.get("tool_calls"):
        return message
    calls = []
    for call in message["tool_calls"]:
        function = dict(call.get("function", call))
        if isinstance(function.get("arguments"), str):
            with contextlib.suppress(ValueError, RecursionError):
                parsed = json.loads(function["arguments"])
                # NaN is no JSON, so such arguments stay text.
                json.dumps(parsed, allow_nan=False)
                function["arguments"] = parsed
        calls.append({**call, "function": function} if "function" in call else function)
    return {**message, "content": message.get("content") or "", "tool_calls": calls}
