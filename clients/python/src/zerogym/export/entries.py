"""What an export keeps of one episode, and which episodes it keeps."""

from __future__ import annotations

import json
import pickle
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from typing import Any, NamedTuple

from zerogym.outcome import SOLVED_SCORE

Message = dict[str, Any]

HALF_PAIR = re.compile("[\ud800-\udfff]")


class Entry(NamedTuple):
    #: The cells of its row in a table.
    row: dict[str, Any]
    #: It ends with the model's last message: what comes after was never shown, and may hold the answer.
    messages: list[Message]
    tools: Sequence[Any]
    #: Equal for the episodes of one group.
    group: Any


Add = Callable[[Entry], None]


def readable(text: str) -> str:
    """Half a surrogate pair has no UTF-8 form, and Arrow refuses its escape too."""
    return text if text.isascii() else HALF_PAIR.sub("\ufffd", text)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def exact_json(value: Any) -> str:
    """Keeps half a surrogate pair, as its escape."""
    return compact(value).encode(errors="backslashreplace").decode()


def verdict_kind(metadata: Sequence[Mapping[str, Any]]) -> Any:
    """Of the last step that has a verdict."""
    verdict = next((each["verdict"] for each in reversed(metadata) if each.get("verdict")), None)
    return verdict.get("kind") if isinstance(verdict, dict) else verdict


def shared_cells(
    labels: Mapping[str, str], reward: float, score: float, messages: Sequence[Message]
) -> dict[str, Any]:
    return {
        **{name: labels.get(name) for name in ("run", "step", "group")},
        "labels": compact(labels),
        "reward": float(reward),
        "score": float(score),
        "solved": score >= SOLVED_SCORE,
        "completion": messages[-1].get("content") if messages[-1]["role"] == "assistant" else None,
    }


@contextmanager
def selecting(write: Add, solved: bool, best: bool) -> Iterator[Add]:
    """Passes on the entries that are wanted. The best of each group follow once all have been offered."""
    if not best:
        yield lambda entry: write(entry) if entry.row["solved"] or not solved else None
        return
    # Some builds of Python lack it, and must still import zerogym.
    import sqlite3

    # A group's episodes can lie far apart, so the leaders wait on disk, in a database that removes itself.
    with closing(sqlite3.connect("")) as leaders:
        leaders.execute("CREATE TABLE best (name BLOB UNIQUE, reward REAL, entry BLOB)")

        def offer(entry: Entry) -> None:
            if entry.row["steps"] and (entry.row["solved"] or not solved):
                name = sha256(json.dumps(entry.group, sort_keys=True).encode()).digest()
                leaders.execute(
                    "INSERT INTO best VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE "
                    "SET reward = excluded.reward, entry = excluded.entry WHERE excluded.reward > reward",
                    (name, entry.row["reward"], pickle.dumps(entry)),
                )

        yield offer
        for (kept,) in leaders.execute("SELECT entry FROM best ORDER BY rowid"):
            write(pickle.loads(kept))
