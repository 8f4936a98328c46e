"""Describes a program by what it does on other inputs, which its spelling cannot change."""

import ast
from collections import Counter
from functools import partial

from .canonical import by_position, digest_of, form
from .core import ENOUGH_RUNS, are_few, cores_of
from .samples import nearby, standard
from .scopes import name_of, parse_arguments
from .tracing import Run, Tracer, numbered
from .unused import pruned

NEARBY_RUNS = 48
STANDARD_RUNS = 16
STANDARD_STEPS = 3_000
ALL_STEPS = 600_000
# Programs are not alike for agreeing on fewer different outputs than this.
TELLING_OUTPUTS = 4
# How many conditions, one inside another, can be held.
DEPTH = 3


def conducts(tasks: list[tuple[str, list[str]]]) -> list[dict[str, object]]:
    return [
        {**form(program, inputs), **conduct(pruned(program, inputs), inputs)} for program, inputs in tasks
    ]


def conduct(program: str, inputs: list[str]) -> dict[str, list[str]]:
    """Programs that share one of `outputs` agree wherever they were tried. `cores` is as `cores_of` gives."""
    tree, tracer = numbered(program), Tracer(program, ALL_STEPS)
    entry = next((node for node in reversed(tree.body) if name_of(node) == "f"), None)
    calls = [parse_arguments(text) for text in inputs]
    if isinstance(entry, ast.FunctionDef):
        for call in calls:
            by_position(call, entry.args)
    common = [tracer.run(calls[0], partial(standard, seed=i), STANDARD_STEPS) for i in range(STANDARD_RUNS)]
    call, own = rarest({call: tracer.run(call, list, ALL_STEPS) for call in calls})

    def around() -> list[Run]:
        return [tracer.run(call, partial(nearby, seed=i), 2 * own.steps + 2_000) for i in range(NEARBY_RUNS)]

    near = around()
    outputs = [digest_of([run.output for run in runs]) for runs in (common, near) if is_telling(runs)]
    for _ in range(DEPTH):
        if not (missed := rare_conditions(own, near)):
            break
        tracer.held.update(missed)
        near = around()
    ended = [run for run in near if run.output is not None]
    # A task with few outputs has no core but them, and its chance is known, if other inputs can show it.
    is_hidden = bool(tracer.held) or all(run.given == own.given for run in near)
    has_core = len(ended) >= ENOUGH_RUNS and (is_hidden or not are_few([run.output for run in ended]))
    return {"outputs": outputs, "cores": cores_of(tree, inputs, own, ended) if has_core else []}


def is_telling(runs: list[Run]) -> bool:
    """Many programs hand back an input that is not of their kind."""
    outputs = {run.output for run in runs if run.output and run.output not in (run.given or "")}
    return len(outputs) >= TELLING_OUTPUTS


def conditions_of(run: Run) -> dict[int, bool]:
    return {place: text == "True" for place, text in run.values.items() if text in ("True", "False")}


def rarest(runs: dict[ast.Call, Run]) -> tuple[ast.Call, Run]:
    """Of an induction task's inputs, the one whose path the fewest others take."""
    paths = Counter(str(conditions_of(run)) for run in runs.values())
    return min(runs.items(), key=lambda item: paths[str(conditions_of(item[1]))])


def rare_conditions(own: Run, others: list[Run]) -> dict[int, bool]:
    """Those, such as `n == 4242`, that keep other inputs from the code that the task's own input runs."""
    rare = {}
    for place, truth in conditions_of(own).items():
        values = [run.values[place] for run in others if place in run.values]
        if len(values) >= ENOUGH_RUNS and ENOUGH_RUNS * values.count(str(truth)) < len(values):
            rare[place] = truth
    return rare
