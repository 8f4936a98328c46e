"""What a large task set costs to load, as JSON Lines and as Parquet in verl's layout."""

import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import pyarrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
from pyarrow import parquet

from benchmarks import servers
from benchmarks.rows import Goal, Row

LARGE_BYTES, SMALL_BYTES = 10**9, 10**8
#: About as long as a programming problem.
QUESTION_CHARS = 2000


def loading(rounds: int) -> Iterator[Row]:
    """Each file loads once, whatever `rounds` is, since a load is long and its CPU time varies little."""
    for name, write in (("JSON Lines", write_lines), ("Parquet in one row group", write_parquet)):
        costs = []
        for size in (LARGE_BYTES, SMALL_BYTES):
            # The servers keep the loaded set under TMPDIR.
            with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, TMPDIR=folder):
                path = write(Path(folder), size // QUESTION_CHARS)
                costs += [load(path, size // QUESTION_CHARS) for _ in range(2)]
        (seconds, megabytes, _), (_, _, again), (small_seconds, _, _), _ = costs
        yield Row(f"Restart with 1 GB of {name}, s", [again], goal=Goal("at most", 2, on="ours"))
        yield Row(f"Peak memory with 1 GB of {name}, MB", [megabytes], goal=Goal("at most", 400, on="ours"))
        tenfold = [small_seconds * LARGE_BYTES / SMALL_BYTES]
        yield Row(
            f"CPU to load 1 GB of {name}, s", [seconds], "10 times 0.1 GB", tenfold, Goal("at most", 1.3)
        )


def load(path: Path, count: int) -> tuple[float, float, float]:
    """The server's CPU seconds, its peak resident megabytes, and the seconds until it paid the last row."""
    begin = time.perf_counter()
    with servers.ours(task_sets={"large": str(path)}) as (client, server):
        env = client.env("selfevo", task_set="large", index=count - 1)
        assert env.grade([0], [f"\\boxed{{{count - 1}}}"])[0].solved
        return server.cpu_seconds(), server.peak_bytes() / 1e6, time.perf_counter() - begin


def questions(count: int) -> Iterator[str]:
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(5000)]
    text = " ".join(draw.choices(words, k=200_000))
    for index in range(count):
        start = draw.randrange(len(text) - QUESTION_CHARS)
        yield f"{text[start : start + QUESTION_CHARS]} Repeat {index}."


def write_lines(folder: Path, count: int) -> Path:
    with (folder / "tasks.jsonl").open("w") as file:
        for index, question in enumerate(questions(count)):
            print(json.dumps({"question": question, "answer": str(index)}), file=file)
    return folder / "tasks.jsonl"


def write_parquet(folder: Path, count: int) -> Path:
    rows: Iterator[dict[str, Any]] = (
        {
            "data_source": "made",
            "prompt": [{"role": "user", "content": question}],
            "reward_model": {"style": "rule", "ground_truth": str(index)},
            "extra_info": {"split": "train", "index": index},
        }
        for index, question in enumerate(questions(count))
    )
    parquet.write_table(pyarrow.Table.from_pylist(list(rows)), folder / "tasks.parquet", row_group_size=count)
    return folder / "tasks.parquet"
