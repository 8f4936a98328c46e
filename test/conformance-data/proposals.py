"""Reports how many of the Absolute Zero paper's own proposals (Zhao et al.) lose learnability.

Usage: proposals.py DATA_FOLDER. No model plays: half of the attempts give the task's own answer and the rest
give none, for which the paper pays every valid proposal 0.5.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import zerogym

# Many of the proposals return a truth value, an empty list or a small count, which a guess does find.
KEPT_BAR = 0.6
ATTEMPTS = 8
INDUCTION_INPUTS = 10
# Every fifth row of each file, which keeps the check under a minute.
STRIDE = 5
THREADS = 8
# The field of a task that answers it, and the fence for that answer.
ANSWERS = {
    "deduction": ("output", "output"),
    "abduction": ("input", "input"),
    "induction": ("program", "python"),
}
PLAIN_GUESS = re.compile(r"True|False|''|\[\]|\{\}|\(\)|-?1?\d(\.0)?")


def task_of(mode: str, row: dict[str, Any]) -> dict[str, Any]:
    program = "\n".join([*row.get("imports", []), row["snippet"]])
    fields = ("inputs", "message") if mode == "induction" else ("input",)
    return {"mode": mode, "program": program, **{field: row[field] for field in fields}}


def runnable(client: zerogym.Client, tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those that a buffer takes, which runs a task and screens nothing."""
    version = client.create_buffer("proposals")["version"]
    refused = {refusal["index"] for refusal in client.commit("proposals", version, tasks)["refused"]}
    return [task for index, task in enumerate(tasks) if index not in refused]


def fate(client: zerogym.Client, task: dict[str, Any]) -> str:
    """`kept`, or why the proposal earns nothing."""
    action = {"type": "propose", **task}
    mode = action.pop("mode")
    options: dict[str, Any] = {"references": 0}
    if mode == "induction":
        options = {"task": {"program": action.pop("program")}}
    episode = client.env("azr", role="propose", mode=mode, **options).reset(seed=0)
    first = episode.step(action)
    if first.terminated:
        return f"refused as {first.metadata['reason']}"
    field, label = ANSWERS[mode]
    own = first.metadata["task"][field]
    fence = "`" * (3 + own.count("`"))
    right = f"<answer>\n{fence}{label}\n{own}\n{fence}\n</answer>"
    rated = episode.step({"type": "attempts", "completions": [right, ""] * (ATTEMPTS // 2)})
    if rated.reward > 0:
        return "kept"
    if PLAIN_GUESS.fullmatch(first.metadata["task"].get("output", "none")):
        return "luck: the output is a truth value, empty, or a number below 20"
    return f"luck: {rated.metadata['chance']['cause']}"


def proposals(client: zerogym.Client, folder: Path) -> list[bool]:
    files = (path.read_bytes().splitlines() for path in sorted(folder.glob("*.jsonl")))
    rows = [json.loads(line) for lines in files for line in lines[::STRIDE]]
    triplets = [row for row in rows if "input" in row]
    by_mode = {
        "deduction": triplets,
        "abduction": triplets,
        "induction": [row for row in rows if len(row.get("inputs", ())) == INDUCTION_INPUTS],
    }
    passed = []
    for mode, own in by_mode.items():
        tasks = runnable(client, [task_of(mode, row) for row in own])
        with ThreadPoolExecutor(THREADS) as pool:
            fates = Counter(pool.map(fate, [client] * len(tasks), tasks))
        total, kept = sum(fates.values()), fates.pop("kept", 0)
        passed.append(total > 0 and kept / total >= KEPT_BAR)
        title = f"Absolute Zero, {mode} proposals that earn"
        print(f"{'pass' if passed[-1] else 'FAIL'}  {title}: {kept} of {total} (bar: {KEPT_BAR:.0%})")
        for cause, count in fates.most_common():
            print(f"        {count} ({count / total:.1%}): {cause}")
    return passed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the data folder: proposals.py FOLDER")
    with tempfile.TemporaryDirectory() as store, zerogym.launch(data=store) as launched:
        sys.exit(0 if all(proposals(launched, Path(sys.argv[1]) / "azr")) else 1)
