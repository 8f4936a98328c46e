"""Describes a program without running it."""

import ast
import json

from ..failure import syntax_failure
from .sources import COMPILE_ERRORS, compile_program

BLOCKS = ("body", "orelse", "finalbody")


def inspect_program(text: str) -> str:
    """Gives JSON: the stripped source, the number of `f`'s parameters, and the kinds of its nodes."""
    compile_program(text)
    try:
        tree = ast.parse(text)
        outline = strip(tree)
        return json.dumps([ast.unparse(tree), count_parameters(tree), outline])
    except COMPILE_ERRORS as error:
        raise syntax_failure(error, "program") from None


def is_bare_text(node: object) -> bool:
    """A docstring, or a string that stands anywhere else as a comment."""
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str | bytes)
    )


def strip(node: ast.AST) -> str:
    """Removes bare strings in place, and gives the tree's outline without its names and constants."""
    parts = []
    for field in node._fields:
        child = getattr(node, field, None)
        if isinstance(child, list):
            if field in BLOCKS and child:
                kept = [statement for statement in child if not is_bare_text(statement)]
                child[:] = kept or ([] if isinstance(node, ast.Module) else [ast.Pass()])
            parts += [strip(item) for item in child if isinstance(item, ast.AST)]
        elif isinstance(child, ast.AST) and field != "ctx":
            parts.append(strip(child))
    return f"{type(node).__name__}({','.join(parts)})"


def count_parameters(tree: ast.Module) -> int | None:
    """Counts those of the last `f` at the top level. An `f` that is only assigned is taken to have one."""
    count = None
    for node in top_level(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "f":
            count = size_of(node.args)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if node.value and any(isinstance(target, ast.Name) and target.id == "f" for target in targets):
                count = size_of(node.value.args) if isinstance(node.value, ast.Lambda) else (count or 1)
    return count


def top_level(node: ast.AST) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            statements.append(child)
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            statements += top_level(child)
    return statements


def size_of(parameters: ast.arguments) -> int:
    named = parameters.posonlyargs + parameters.args + parameters.kwonlyargs
    return len(named) + bool(parameters.vararg) + bool(parameters.kwarg)
