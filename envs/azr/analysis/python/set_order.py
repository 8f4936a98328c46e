"""Rewrites a task so that its sets give their items in another order."""

import ast

from .scopes import call_of, parse_arguments, with_prelude, write_arguments

PRELUDE = """
def _zerogym_class(base, as_list=list, make=type, write=repr):
    def iterate(self):
        items = as_list(base.__iter__(self))
        return (items[::-1] if BACKWARDS_OR_ROTATED else items[1:] + items[:1]).__iter__()

    def pop(self):
        for item in self:
            self.remove(item)
            return item
        return base.pop(self)

    def show(self):
        return '{' + write(as_list(self))[1:-1] + '}' if self else write(base())

    members = {'__iter__': iterate, '__repr__': show, '__module__': 'builtins'}
    return make(base.__name__, (base,), {**members, 'pop': pop} if 'pop' in base.__dict__ else members)

_zerogym_classes = {set: _zerogym_class(set), frozenset: _zerogym_class(frozenset)}
set, frozenset = _zerogym_classes.values()

def _zerogym_reordered(value, kind=type):
    return _zerogym_classes[kind(value)](value) if kind(value) in _zerogym_classes else value
"""
SET_NAMES = {"set", "frozenset", "keys", "items", "eval", "literal_eval"}


def reordering(program: str, inputs: list[str]) -> dict[str, object] | None:
    """None for a task that makes no set. The caller puts `True` or `False` for BACKWARDS_OR_ROTATED."""
    tree, calls = ast.parse(program), [parse_arguments(text) for text in inputs]
    if not any(map(may_make_set, (node for root in (tree, *calls) for node in ast.walk(root)))):
        return None
    for call in calls:
        ast.NodeTransformer.generic_visit(Reorder(), call)
    return {
        "program": with_prelude(Reorder().visit(tree), PRELUDE),
        "inputs": [write_arguments(call) for call in calls],
    }


def may_make_set(node: ast.AST) -> bool:
    name = getattr(node, "id", None) or getattr(node, "attr", None)
    return isinstance(node, ast.Set | ast.SetComp) or name in SET_NAMES


class Reorder(ast.NodeTransformer):
    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.Set | ast.SetComp | ast.Call | ast.BinOp):
            return call_of("_zerogym_reordered", node)
        return node
