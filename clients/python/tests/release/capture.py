"""Prints a release's public names and some of its pickles. Run it with that release on PYTHONPATH."""

import ast
import base64
import json
import operator
import pickle
import tempfile
from pathlib import Path

from scripted import generate

import zerogym
from zerogym.trl._dataset import Tasks
from zerogym.trl._rewards import SingleTurnReward

ROW = {"question": "What is 6 * 7?", "answer": "42"}


def defined_names(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.AnnAssign):
            yield node.target.id
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            yield from ast.literal_eval(node.value) if target.id == "__all__" else [target.id]


def public_names():
    root = Path(zerogym.__file__).parent
    for path in sorted(root.rglob("*.py")):
        parts = [part for part in path.relative_to(root.parent).with_suffix("").parts if part != "__init__"]
        if not any(part.startswith("_") for part in parts):
            yield ".".join(parts), " ".join(sorted({name for name in defined_names(path) if name[0] != "_"}))


def objects(client):
    rows = client.env("selfevo", tasks=[ROW], reward="outcome")
    run = zerogym.SelfPlay(client, generate, buffer="pickled", tasks=1, seed_tasks=0)
    played = zerogym.SelfPlay(client, generate, tasks=1, seed_tasks=0)
    task = {"code": "def f(x):\n    return x", "input": "1"}
    return {
        "clients": [client, client.aio(), client.aio().env("azr")],
        "generated": client.env("selfevo", difficulty="easy"),
        "rows": rows,
        "graded_rows": client.env("selfevo", tasks=[ROW], grader=operator.is_not),
        "graded_task": client.env("selfevo", task=ROW, grader=operator.is_not),
        "trl_reward": SingleTurnReward(Tasks(rows)),
        "selfplay": run,
        "sample": played.iterate().samples[-1],
        "evaluation": rows.evaluate(lambda chats: ["<answer>42</answer>"]),
        "pass_rates": zerogym.evaluate(client, lambda prompts: [""], [task], "deduction"),
        "error": zerogym.BatchError([zerogym.GymError("CONFLICT", "taken")]),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, zerogym.launch(data=data, workers=1) as launched:
        made = objects(launched)
        pickles = {name: base64.b64encode(pickle.dumps(each)).decode() for name, each in made.items()}
    print(json.dumps({"names": dict(public_names()), "pickles": pickles}, indent=2))
