"""Describes a program by what it does on other inputs, which its spelling cannot change."""

import ast
from collections import Counter
from functools import partial

from .canonical import Plainer, Writer, by_position, digest_of, form, is_constant, size_of
from .samples import nearby, standard
from .scopes import call_of, name_of, parse_arguments
from .tracing import Run, Tracer, numbered, place_of
from .unused import prune, pruned

NEARBY_RUNS = 48
STANDARD_RUNS = 16
STANDARD_STEPS = 3_000
ALL_STEPS = 600_000
# Fewer runs say nothing about how many values an expression has.
ENOUGH_RUNS = 8
# Programs are not alike for agreeing on fewer different outputs than this.
TELLING_OUTPUTS = 4
# How many conditions, one inside another, can be held.
DEPTH = 3
# In expressions: the least that a coin takes, and the most that a program around one is trivial with.
COIN_SIZE = 5
TRIVIAL_SIZE = 16
FIXED, COIN, WITH = "_zerogym_fixed", "_zerogym_coin", "_zerogym_with"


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


def are_few(values: list[str | None]) -> bool:
    return 2 * len(set(values)) <= len(values)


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


def cores_of(tree: ast.Module, inputs: list[str], own: Run, others: list[Run]) -> list[str]:
    """A digest of the code that the input runs, less the expressions that have few values or change nothing.

    An expression with a few values is a coin, however it is worked out. Programs that are little more than
    a coin have one more core, which they all share.
    """
    values = {place: [run.values.get(place) for run in (own, *others)] for place in own.values}
    tree = prune(Steadier(values).visit(Plainer().visit(tree)), inputs)
    whole = size_of(tree)
    tree = prune(CoinHider(values).visit(tree), inputs)
    rest = size_of(tree)
    is_coin = whole - rest >= COIN_SIZE and rest <= max(TRIVIAL_SIZE, whole - rest)
    return [
        Writer(ConstantMerger().visit(Plainer().visit(tree)), constants=False).digest(),
        *([COIN] if is_coin else []),
    ]


class Measured(ast.NodeTransformer):
    def __init__(self, values: dict[int, list[str | None]]) -> None:
        """`values` has those of an expression in every run, the task's own first."""
        self.values = values

    def met(self, node: ast.AST) -> list[str | None]:
        """The values of an expression that enough runs have reached, or else none."""
        found: list[str | None] = [
            value for value in self.values.get(place_of(node), ()) if value is not None
        ]
        return found if len(found) >= ENOUGH_RUNS else []


class Steadier(Measured):
    """Takes out the branches not taken, what is the same in every run, and steps that change no value."""

    def visit(self, node: ast.AST) -> ast.AST | list[ast.AST]:  # type: ignore[override]
        if isinstance(node, ast.If | ast.IfExp) and place_of(node.test) in self.values:
            return self.taken(node)
        if is_constant(node) or len(set(self.met(node))) == 1:
            return ast.Name(FIXED, ast.Load())
        if self.met(node):
            own = self.values[place_of(node)]
            node = [part for part in ast.walk(node) if self.values.get(place_of(part)) == own][-1]
        return self.generic_visit(node)

    def taken(self, node: ast.If | ast.IfExp) -> ast.AST | list[ast.AST]:
        branch = node.body if self.values[place_of(node.test)][0] == "True" else node.orelse
        is_steady = len(set(self.met(node.test))) <= 1
        if not isinstance(branch, list):
            chosen = branch if is_steady else call_of(WITH, node.test, branch)
            return self.visit(chosen)
        test = [] if is_steady else [ast.Expr(call_of(WITH, node.test))]
        return [*self.generic_visit(ast.Module([*test, *branch], [])).body]  # type: ignore[attr-defined]


def with_constants(node: ast.BinOp) -> ast.expr:
    """Writes `n * 3 + 1` as `n` with the set of its operators, so that one more constant changes nothing."""
    rest = [side for side in (node.left, node.right) if name_of(side) != FIXED]
    if len(rest) != 1:
        return node if rest else node.left
    operators = {"Add" if isinstance(node.op, ast.Sub) else type(node.op).__name__}
    inner = rest[0]
    if isinstance(inner, ast.Call) and (name := name_of(inner.func) or "").startswith(f"{WITH} "):
        inner, operators = inner.args[0], operators | set(name.split()[1:])
    return call_of(" ".join([WITH, *sorted(operators)]), inner)


class ConstantMerger(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return with_constants(node)


class CoinHider(Measured):
    def visit(self, node: ast.AST) -> ast.AST:
        met = self.met(node)
        return ast.Name(COIN, ast.Load()) if met and are_few(met) else self.generic_visit(node)
