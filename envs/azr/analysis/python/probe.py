"""Rewrites a program so that a run also tells which branches it took, and whether it was laborious."""

import ast

from .scopes import FUNCTIONS, call_of, with_prelude

# A run is laborious when nobody could follow it by hand: it passes one of these sizes, or takes a checksum.
STEPS = 2_000
NUMBER = 10**12
EXPONENT = 64
CHECKSUMS = {"crc32", "adler32", "crc_hqx"}
# A changed input can make a loop endless.
MOST_STEPS = 200_000

# A program that defined one of these names would take over its own measurement, so they are unlikely ones.
PRELUDE = f"""
_zerogym_branches = {{}}
_zerogym_work = [0, False]

def _zerogym_step():
    _zerogym_work[0] += 1
    if _zerogym_work[0] > {MOST_STEPS}:
        raise RuntimeError
    return True

def _zerogym_branch(place, value):
    _zerogym_branches[2 * place + (1 if value else 0)] = True
    return value

def _zerogym_comparison(place, value):
    _zerogym_branch(place, value is True)
    return value

def _zerogym_size(limit, value, is_a=isinstance, whole=int):
    if is_a(value, whole) and not -limit <= value <= limit:
        _zerogym_work[1] = True
    return value

def pow(base, exp, mod=None, _zerogym_pow=pow):
    return _zerogym_pow(base, _zerogym_size({EXPONENT}, exp), mod)

def _zerogym_range(numbers, size=len):
    _zerogym_size({STEPS}, size(numbers[:{STEPS + 1}]))
    return numbers

def _zerogym_probe(*values, _zerogym_sorted=sorted, **named):
    value = f(*values, **named)
    return value, _zerogym_sorted(_zerogym_branches), _zerogym_work[1] or _zerogym_work[0] > {STEPS}
"""


def probed(program: str) -> str:
    """The program with `_zerogym_probe`, which gives f's result, the branches and whether it laboured."""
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
        if isinstance(node, ast.BinOp):
            return sized(NUMBER, node)
        return measured(node) if isinstance(node, ast.Call) else node


def sized(limit: int, value: ast.expr) -> ast.expr:
    return call_of("_zerogym_size", ast.Constant(limit), value)


def measured(call: ast.Call) -> ast.expr:
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    if name == "range" and isinstance(call.func, ast.Name):
        return call_of("_zerogym_range", call)
    if name in CHECKSUMS:
        return ast.BoolOp(ast.And(), [sized(0, ast.Constant(1)), call])
    # A module's own `pow` does not pass through the prelude's.
    if name == "pow" and len(call.args) > 1 and not isinstance(call.args[1], ast.Starred):
        call.args[1] = sized(EXPONENT, call.args[1])
    return sized(NUMBER, call)
