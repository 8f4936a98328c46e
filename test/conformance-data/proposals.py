"""Reports how many of the Absolute Zero paper's own proposals (Zhao et al.) lose learnability.

Usage: proposals.py DATA_FOLDER. No model plays: half of the attempts give the task's own answer and the rest
give a wrong one, for which the paper pays every valid proposal 0.5.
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

# Of the valid proposals whose output has many possible values, which here means that it is no plain guess.
KEPT_BAR = 0.9
ATTEMPTS = 8
INDUCTION_INPUTS = 10
# Every fifth row of each file, which keeps the check under a minute.
STRIDE = 5
THREADS = 8
BATCH = 16
FULL, LESS = "earns in full", "earns less, as a relative"
# The field of a task that answers it, the fence for that answer, and a wrong answer.
ANSWERS = {
    "deduction": ("output", "output", "None"),
    "abduction": ("input", "input", "None"),
    "induction": ("program", "python", "def f(*values, **named):\n    return None"),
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


def completion(label: str, text: str) -> str:
    fence = "`" * (3 + text.count("`"))
    return f"<answer>\n{fence}{label}\n{text}\n{fence}\n</answer>"


def fate(client: zerogym.Client, task: dict[str, Any], options: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """What a proposal earns or why it does not, and its task if it is valid."""
    action = {"type": "propose", **task}
    mode = action.pop("mode")
    if mode == "induction":
        options = {"task": {"program": action.pop("program")}}
    episode = client.env("azr", role="propose", mode=mode, references=0, **options).reset(seed=0)
    first = episode.step(action)
    if first.terminated:
        return "invalid", {}
    valid = first.metadata["task"]
    if all(PLAIN_GUESS.fullmatch(output) for output in valid.get("outputs") or [valid["output"]]):
        return "plain guess", valid
    field, label, wrong = ANSWERS[mode]
    completions = [completion(label, valid[field]), completion(label, wrong)] * (ATTEMPTS // 2)
    rated = episode.step({"type": "attempts", "completions": completions})
    if rated.reward > 0:
        return LESS if rated.metadata["relatives"] else FULL, valid
    if rated.metadata["duplicate"]:
        return "a duplicate", valid
    return (
        f"luck: {rated.metadata['chance']['cause']}" if "chance" in rated.metadata else "always solved",
        valid,
    )


def alone(client: zerogym.Client, tasks: list[dict[str, Any]]) -> list[str]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda task: fate(client, task, {})[0], tasks))


def into_one_buffer(client: zerogym.Client, tasks: list[dict[str, Any]]) -> list[str]:
    """Each batch is played on one version, and then committed."""
    buffer, fates = f"played-{tasks[0]['mode']}", []
    version = client.create_buffer(buffer)["version"]
    for first in range(0, len(tasks), BATCH):
        batch = [fate(client, task, {"buffer": buffer}) for task in tasks[first : first + BATCH]]
        version = client.commit(buffer, version, [valid for _, valid in batch if valid])["version"]["version"]
        fates += [name for name, _ in batch]
    return fates


def report(title: str, played: list[str]) -> bool:
    fates = Counter(name for name in played if name not in ("invalid", "plain guess"))
    total, kept = fates.total(), fates[FULL] + fates[LESS]
    passed = total > 0 and kept / total >= KEPT_BAR
    print(f"{'pass' if passed else 'FAIL'}  Absolute Zero, {title}: {kept} of {total} (bar: {KEPT_BAR:.0%})")
    for name, count in Counter(played).most_common():
        print(f"        {count}: {name}{'' if name in fates else ', and not counted'}")
    return passed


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
        passed.append(report(f"{mode} proposals that earn", alone(client, tasks)))
        # A buffer draws an induction proposer's program, so the paper's own cannot be played into one.
        if mode != "induction":
            passed.append(report(f"{mode} proposals that earn in one buffer", into_one_buffer(client, tasks)))
    return passed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name the data folder: proposals.py FOLDER")
    with tempfile.TemporaryDirectory() as store, zerogym.launch(data=store) as launched:
        sys.exit(0 if all(proposals(launched, Path(sys.argv[1]) / "azr")) else 1)
