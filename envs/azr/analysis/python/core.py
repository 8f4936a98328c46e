"""Reduces a program to the code that makes its output take many values."""

import ast
from typing import Any

from .canonical import Plainer, Writer, is_constant, size_of
from .scopes import FUNCTIONS, call_of, name_of, names_in
from .tracing import Run, place_of
from .unused import prune

# Fewer runs say nothing about how many values an expression has.
ENOUGH_RUNS = 8
# In expressions: the least that a coin takes, and the most that a program around one is trivial with.
COIN_SIZE = 5
TRIVIAL_SIZE = 16
FIXED, COIN, WITH = "_zerogym_fixed", "_zerogym_coin", "_zerogym_with"


def are_few(values: list[str | None]) -> bool:
    return 2 * len(set(values)) <= len(values)


def cores_of(tree: ast.Module, inputs: list[str], own: Run, others: list[Run]) -> list[str]:
    """A digest of the code that the input runs, less the expressions that have few values or change nothing.

    An expression with a few values is a coin, however it is worked out. Programs that are little more than
    a coin have one more core, which they all share.
    """
    values = {place: [run.values.get(place) for run in (own, *others)] for place in own.values}
    tree = sliced(Steadier(values).visit(Plainer().visit(tree)), inputs)
    whole = size_of(tree)
    tree = sliced(CoinHider(values).visit(tree), inputs)
    rest = size_of(tree)
    is_coin = whole - rest >= COIN_SIZE and rest <= max(TRIVIAL_SIZE, whole - rest)
    return [
        Writer(ConstantMerger().visit(Plainer().visit(tree)), constants=False).digest(),
        *([COIN] if is_coin else []),
    ]


def sliced(tree: ast.Module, inputs: list[str]) -> ast.Module:
    """Keeps the statements that a result is made from. A core never runs, so this can be bold."""
    for function in [node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]:
        if not any(isinstance(node, ast.Return) for node in ast.walk(function)):
            continue
        needed, kept = {WITH}, []
        for statement in reversed(function.body):
            ends = any(isinstance(node, ast.Return) for node in ast.walk(statement))
            if ends or isinstance(statement, ast.Import | ast.ImportFrom) or needed & changed_by(statement):
                needed |= names_in(statement)
                kept.append(statement)
        function.body = kept[::-1]
    return prune(tree, inputs)


def changed_by(statement: ast.stmt) -> set[str]:
    """The names that it binds, stores into, or hands to a call that is made for its effect."""
    names: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            names |= names_in(node)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            names.add(node.name)
    return names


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

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.If | ast.IfExp) and place_of(node.test) in self.values:
            return self.taken(node)
        if is_constant(node) or len(set(self.met(node))) == 1:
            return ast.Name(FIXED, ast.Load())
        if self.met(node):
            own = self.values[place_of(node)]
            node = [part for part in ast.walk(node) if self.values.get(place_of(part)) == own][-1]
        return self.generic_visit(node)

    def taken(self, node: ast.If | ast.IfExp) -> Any:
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
    def visit(self, node: ast.AST) -> Any:
        met = self.met(node)
        return ast.Name(COIN, ast.Load()) if met and are_few(met) else self.generic_visit(node)
