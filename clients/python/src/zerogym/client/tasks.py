"""Turns the user's own rows into the `task` option."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from zerogym.client.env_names import bare_name
from zerogym.errors import GymError

Row = Mapping[str, Any]

# Each field of a task, and the column names that stand for it, best first.
SELFEVO_COLUMNS = {
    "question": ("question", "problem", "prompt"),
    "expected": ("expected", "answer", "target", "expected_answer", "final_answer", "ground_truth"),
    **{name: (name,) for name in ("task_type", "output_type", "tolerance", "grader")},
}
AZR_COLUMNS = {
    "program": ("program", "code", "snippet"),
    **{name: (name,) for name in ("input", "inputs", "message", "imports")},
}
HASHES = re.compile(r"(?:^|\s)####[ \t]*(.*)$")
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
EXTERNAL = {"type": "external"}
MAX_EXACT_INTEGER = 2**53 - 1


def read_rows(tasks: Iterable[Row]) -> list[Row]:
    """Takes a list of dicts, a Hugging Face dataset or a pandas frame."""
    if isinstance(tasks, str | Mapping) or not isinstance(tasks, Iterable):
        raise TypeError("tasks= takes rows, such as a list of dicts; for a file, use launch(task_sets=...)")
    frame: Any = tasks
    rows = frame.to_dict("records") if hasattr(tasks, "iterrows") else list(tasks)
    if not rows:
        raise GymError("INVALID_OPTIONS", "tasks= has no rows")
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise GymError("INVALID_OPTIONS", f"tasks[{index}] is a {type(row).__name__}, not a dict")
    return rows


def task_of(env: str, row: Row, index: int, external: bool) -> dict[str, Any]:
    """Gives a row's task. An environment of the user's own gets the row as it is."""
    kind = bare_name(env)
    values = {str(name): _travelling(value) for name, value in row.items()}
    if kind == "azr":
        task, _ = _split(values, AZR_COLUMNS)
        _require(task, "program", AZR_COLUMNS, row, index)
        lines = str(task["program"]).split("\n")
        task["program"] = "\n".join(
            [*(line for line in task.pop("imports", []) if line not in lines), *lines]
        )
        return task
    if kind != "selfevo":
        return {**values, "grader": EXTERNAL} if external else values
    task, extra = _split(values, SELFEVO_COLUMNS)
    _require(task, "question", SELFEVO_COLUMNS, row, index)
    task["question"] = _question(task["question"], index)
    if external:
        task["grader"] = EXTERNAL
    if "grader" not in task:
        _require(task, "expected", SELFEVO_COLUMNS, row, index)
    expected = task.pop("expected", None)
    if isinstance(expected, str):
        task["expected"] = _final_answer(expected)
    elif isinstance(expected, int | float):
        task["expected"] = str(expected) if isinstance(expected, bool) else expected
    elif expected is not None and "grader" in task:
        extra["expected"] = expected
    elif expected is not None:
        message = (
            f"tasks[{index}]: the answer is a {type(expected).__name__}; give one string, or pass grader="
        )
        raise GymError("INVALID_OPTIONS", message)
    return {**task, "row": extra} if extra else task


def _split(
    values: dict[str, Any], columns: Mapping[str, tuple[str, ...]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    spelled = {name.strip().lower(): name for name, value in values.items() if value is not None}
    task, extra = {}, dict(values)
    for field, choices in columns.items():
        for choice in choices:
            if choice in spelled:
                task[field] = extra.pop(spelled[choice])
                break
    return task, extra


def _require(
    task: dict[str, Any], field: str, columns: Mapping[str, tuple[str, ...]], row: Row, index: int
) -> None:
    if field not in task:
        hint = ", and no grader= was given" if field == "expected" else ""
        raise GymError(
            "INVALID_OPTIONS",
            f"tasks[{index}] has no value under {' or '.join(columns[field])}{hint} "
            f"(its columns: {', '.join(map(str, row))})",
        )


def _final_answer(solution: str) -> str:
    """Takes the end of a worked solution, as GSM8K (`#### 18`) and MATH (`\\boxed{18}`) write it."""
    found: list[str] = HASHES.findall(solution.strip()) or BOXED.findall(solution)
    return found[-1] if len(set(found)) == 1 else solution


def _question(value: Any, index: int) -> str:
    """Takes text, or the chat messages that TRL's datasets keep under `prompt`."""
    parts = (
        [m.get("content") if isinstance(m, dict) else None for m in value] if type(value) is list else [value]
    )
    if not all(isinstance(part, str) for part in parts):
        raise GymError("INVALID_OPTIONS", f"tasks[{index}]: the question must be text or chat messages")
    return "\n\n".join(map(str, parts))


def _travelling(value: Any) -> Any:
    """Gives a cell as JSON can carry it, with every digit. `grader=` still sees the row itself."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, int) and abs(value) > MAX_EXACT_INTEGER:
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): _travelling(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_travelling(item) for item in value]
    # Text with an address in it would make the record differ from run to run.
    return f"<{type(value).__name__}>" if " at 0x" in str(value) else str(value)
