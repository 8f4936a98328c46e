"""Reads a task's tests for what running them cannot show: which data they inspect, and what they may hide."""

import ast
import builtins
import functools
import re
from collections.abc import Iterator

from ..analysis.sources import Source
from ..failure import PROGRAM_FILE
from .collection import drop_runner, refuse_unrunnable
from .scope import MAX_CACHED_CHARS, compile_task_code

# Blocks that hold an assertion run inside the context manager of this name.
GUARD = "_guard_"
# Bare assert lines, however long, need no tree.
NEEDS_TREE = re.compile(
    r"^[ \t]*(?:try\b|with\b|class\b|for\b|(?:async )?def test|[\w, ]+(?::.*)?=[^=])", re.MULTILINE
)
VIEWS = {"sorted", "list", "set", "tuple", "dict"}


class Suite:
    def __init__(self, text: str, entry: str) -> None:
        self.source = compile_task_code(text)
        # For a variable that is compared with a value of the tests' own, the last line that does so.
        self.inspected: dict[str, int] = {}
        if NEEDS_TREE.search(text):
            tree = ast.parse(text)
            refuse_unrunnable(tree, self.source.facts.written - self.source.facts.read)
            self.inspected = dict(sorted(Origins(tree, entry).inspections()))
            if "unittest.main(" in text:
                drop_runner(tree)
            if guard_assertions(tree):
                self.source = Source(text, compile(tree, PROGRAM_FILE, "exec", dont_inherit=True))


cached_suite = functools.lru_cache(maxsize=1024)(Suite)


def suite_of(text: str, entry: str) -> Suite:
    return cached_suite(text, entry) if len(text) <= MAX_CACHED_CHARS else Suite(text, entry)


class Origins:
    """Tells the tests' own values from those that may come from the function."""

    def __init__(self, tree: ast.Module, entry: str) -> None:
        self.nodes = list(ast.walk(tree))
        imported = {node.asname or node.name for node in self.nodes if isinstance(node, ast.alias)}
        self.known = vars(builtins).keys() | imported
        self.foreign = {entry, "candidate", *(node.arg for node in self.nodes if isinstance(node, ast.arg))}
        flows = [flow for node in self.nodes for flow in flows_of(node)]
        while names := {name for name, source in flows if self.is_foreign(source)} - self.foreign:
            self.foreign |= names

    def is_foreign(self, tree: ast.AST) -> bool:
        return any(
            (isinstance(node, ast.Name) and node.id in self.foreign)
            or (
                isinstance(node, ast.Call)
                and isinstance(node.func, ast.Name)
                and node.func.id not in self.known
            )
            for node in ast.walk(tree)
        )

    def inspections(self) -> Iterator[tuple[str, int]]:
        for sides in (sides for node in self.nodes for sides in comparisons_of(node)):
            for side in sides:
                name = subject_of(side)
                if name and not any(self.is_foreign(other) for other in sides if other is not side):
                    yield name, side.lineno


def flows_of(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """The variables that a node gives a value to, each with where that value comes from."""
    targets: list[ast.expr] = []
    source = node
    if isinstance(node, ast.Assign):
        targets, source = node.targets, node.value
    elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
        targets, source = [node.target], node.value
    elif isinstance(node, ast.For | ast.comprehension):
        targets, source = [node.target], node.iter
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        targets = [node.value.func.value] if isinstance(node.value.func, ast.Attribute) else []
    for target in targets:
        yield from ((part.id, source) for part in ast.walk(target) if isinstance(part, ast.Name))


def comparisons_of(node: ast.AST) -> Iterator[list[ast.expr]]:
    """The sides of each equality that an assertion demands."""
    if isinstance(node, ast.Call) and is_assertion(node):
        yield node.args[:2]
    elif isinstance(node, ast.Assert):
        test = node.test
        for part in test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]:
            if isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.Eq):
                yield [part.left, *part.comparators]


def subject_of(node: ast.expr) -> str | None:
    """`xs`, of `xs`, `xs[:k]` or `sorted(xs)`."""
    if isinstance(node, ast.Subscript):
        return subject_of(node.value)
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) in VIEWS and len(node.args) == 1:
        return subject_of(node.args[0])
    return node.id if isinstance(node, ast.Name) else None


def is_assertion(node: ast.AST) -> bool:
    """An `assert`, or a call such as `self.assertEqual`. `assert False` only marks a dead end."""
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Attribute) and node.func.attr.startswith("assert")
    return isinstance(node, ast.Assert) and not isinstance(node.test, ast.Constant)


def guard_assertions(tree: ast.Module) -> bool:
    """Puts assertions under the guard, if a handler or a test runner could hide their failure."""
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, ast.Try | ast.With | ast.ClassDef) for node in nodes):
        return False
    for node in nodes:
        if isinstance(node, ast.Try | ast.With | ast.FunctionDef) and any(
            is_assertion(part) for statement in node.body for part in ast.walk(statement)
        ):
            node.body = [guarded(node.body)]
        for block in (getattr(node, field, None) for field in ("body", "orelse", "finalbody")):
            if isinstance(block, list):
                block[:] = [
                    guarded([each]) if isinstance(each, ast.Assert) and not is_assertion(each) else each
                    for each in block
                ]
    return True


def guarded(body: list[ast.stmt]) -> ast.stmt:
    guard = ast.copy_location(ast.Name(GUARD, ast.Load()), body[0])
    return ast.copy_location(ast.With([ast.withitem(guard)], body), body[0])
