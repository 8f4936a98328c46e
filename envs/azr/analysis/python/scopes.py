"""Tells which variable each name in a program stands for."""

import ast
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None") -> None:
        self.node = node
        self.parent = parent
        self.bound: set[str] = set()
        self.declared: dict[str, ast.stmt] = {}

    def owner(self, name: str, own: bool = True) -> "Scope | None":
        """None for a builtin."""
        declared = self.declared.get(name)
        visible = own or not isinstance(self.node, ast.ClassDef)
        if name in self.bound and not declared and visible:
            return self
        outer = self.parent
        while isinstance(declared, ast.Global) and outer and outer.parent:
            outer = outer.parent
        return outer.owner(name, own=False) if outer else None


class Variable(NamedTuple):
    scope: Scope
    name: str


def name_of(node: ast.AST) -> str | None:
    """The variable that a node reads or binds."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
        return node.name
    return None


def is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store)


def variables_of(tree: ast.Module) -> dict[ast.AST, Variable]:
    """The variable of each node that names one. Builtins have none."""
    module = Scope(tree, None)
    mentions: list[tuple[ast.AST, str, Scope]] = []

    def visit(node: ast.AST, scope: Scope) -> None:
        if name := name_of(node):
            mentions.append((node, name, scope))
            if not is_read(node):
                (module if isinstance(scope.declared.get(name), ast.Global) else scope).bound.add(name)
        if isinstance(node, ast.Global | ast.Nonlocal) and scope is not module:
            scope.declared.update(dict.fromkeys(node.names, node))
        if isinstance(node, ast.NamedExpr):
            visit(node.value, scope)
            while isinstance(scope.node, COMPREHENSIONS) and scope.parent:
                scope = scope.parent
            return visit(node.target, scope)
        if isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, *COMPREHENSIONS)):
            scope = Scope(node, scope)
        for child in ast.iter_child_nodes(node):
            visit(child, scope.parent if scope.parent and child in evaluated_outside(scope.node) else scope)

    visit(tree, module)
    return {node: Variable(owner, name) for node, name, scope in mentions if (owner := scope.owner(name))}


def evaluated_outside(node: ast.AST) -> list[ast.expr | None]:
    """The parts of a node with its own scope that Python evaluates in the scope around it."""
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, ast.ClassDef):
        return [*node.bases, *node.decorator_list]
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        return [*node.args.defaults, *node.args.kw_defaults, *getattr(node, "decorator_list", [])]
    return []


def parse_arguments(text: str) -> ast.Call:
    call = ast.parse(f"f({text}\n)", mode="eval").body
    if not isinstance(call, ast.Call):
        raise SyntaxError("The input is not one argument list.")
    return call


def write_arguments(call: ast.Call) -> str:
    return ", ".join(ast.unparse(part) for part in (*call.args, *call.keywords))


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def with_prelude(tree: ast.Module, prelude: str) -> str:
    """The program after some definitions. Imports from `__future__` have to stay first."""
    first = sum(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    tree.body[first:first] = ast.parse(prelude).body
    return ast.unparse(ast.fix_missing_locations(tree))


def call_of(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
