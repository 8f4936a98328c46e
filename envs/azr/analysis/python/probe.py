"""Rewrites a program so that a run also tells which branches it took, and in how many steps."""

import ast

from .scopes import FUNCTIONS, call_of, with_prelude

# A program that defined one of these names would take over its own measurement, so they are unlikely ones.
PRELUDE = """
_zerogym_branches = {}
_zerogym_steps = [0, -1]

def _zerogym_step():
    _zerogym_steps[0] += 1
    if _zerogym_steps[0] > _zerogym_steps[1] >= 0:
        raise RuntimeError
    return True

def _zerogym_branch(place, value):
    _zerogym_branches[2 * place + (1 if value else 0)] = True
    return value

def _zerogym_comparison(place, value):
    _zerogym_branch(place, value is True)
    return value

def _zerogym_probe(_zerogym_most, /, *values, _zerogym_sorted=sorted, **named):
    _zerogym_steps[1] = _zerogym_most
    try:
        value = [f(*values, **named)]
    except Exception:
        value = []
    return value, _zerogym_sorted(_zerogym_branches), _zerogym_steps[0]
"""


def probed(program: str) -> str:
    """The program with `_zerogym_probe`, which takes a limit on steps, or -1, before f's arguments.

    It gives a list that holds f's result unless f failed, then the branches and the steps.
    """
    return with_prelude(Probes().visit(ast.parse(program)), PRELUDE)


class Probes(ast.NodeTransformer):
    def __init__(self) -> None:
        self.places = 0

    def marked(self, probe: str, value: ast.expr) -> ast.expr:
        self.places += 1
        return call_of(probe, ast.Constant(self.places), value)

    def branch(self, test: ast.expr) -> ast.expr:
        return self.marked("_zerogym_branch", test)

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            node.test = self.branch(node.test)
        if isinstance(node, ast.BoolOp):
            node.values[:-1] = map(self.branch, node.values[:-1])
        if isinstance(node, ast.comprehension):
            node.ifs = [call_of("_zerogym_step"), *map(self.branch, node.ifs)]
        if isinstance(node, ast.ExceptHandler | ast.match_case):
            node.body.insert(0, ast.Expr(self.branch(ast.Constant(True))))
        if isinstance(node, (*FUNCTIONS, ast.For, ast.While)):
            node.body.insert(0, ast.Expr(call_of("_zerogym_step")))
        if isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.And(), [call_of("_zerogym_step"), node.body])
        if isinstance(node, ast.Compare):
            return self.marked("_zerogym_comparison", node)
        return node
