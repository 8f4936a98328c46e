"""Writes a task in a form that its names, annotations, unused code and spelling do not change."""

import ast
import builtins
import hashlib

from .scopes import FUNCTIONS, Variable, name_of, parse_arguments, variables_of, write_arguments
from .unused import prune

IGNORED = {"ctx", "kind", "annotation", "returns", "type_comment", "simple", "type_params"}
CONSTANT_PARTS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.BinOp)
# Programs with fewer expressions in common are alike by accident.
NEAR_SIZE = 24
NEAR_OUTLINES = 24


def forms(tasks: list[tuple[str, list[str]]]) -> list[dict[str, object]]:
    return [form(program, inputs) for program, inputs in tasks]


def form(program: str, inputs: list[str]) -> dict[str, object]:
    """Digests of the program with and without its constants, and the inputs by position."""
    tree = prune(Plainer().visit(ast.parse(program)), inputs)
    tree = Plainer().visit(tree)
    entry = next((node for node in reversed(tree.body) if name_of(node) == "f"), None)
    calls = [parse_arguments(text) for text in inputs]
    if isinstance(entry, ast.FunctionDef):
        read = {node.id for node in ast.walk(entry) if isinstance(node, ast.Name)}
        for call in calls:
            by_position(call, entry.args)
            drop_unread(call, entry.args, read)
        entry.args.args = [parameter for parameter in entry.args.args if parameter.arg in read]
        entry.args.defaults = []
    exact, outline = (Writer(tree, constants).digest() for constants in (True, False))
    arguments = [write_arguments(call) for call in calls]
    return {"exact": exact, "outline": outline, "near": near_outlines(tree), "inputs": arguments}


def near_outlines(tree: ast.Module) -> list[str]:
    """Two programs share one of these when a short statement is all that one adds or changes."""
    heads = [(node, expressions_of(node)) for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    lines = [(type(node).__name__, *map(sketch, parts)) for node, parts in heads if parts]
    sizes = [sum(map(size_of, parts)) for _, parts in heads if parts]
    room = min(sum(sizes) - NEAR_SIZE, sum(sizes) // 4)
    short = sorted((size, i) for i, size in enumerate(sizes) if size <= room)[:NEAR_OUTLINES]
    return [digest_of(lines), *(digest_of(lines[:i] + lines[i + 1 :]) for _, i in short)] if room >= 0 else []


def expressions_of(node: ast.AST) -> list[ast.expr]:
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def sketch(node: ast.AST) -> str:
    """An expression without its constants and variables."""
    if is_constant(node):
        return "?"
    name = node.id if isinstance(node, ast.Name) and node.id in vars(builtins) else getattr(node, "attr", "")
    return f"{type(node).__name__}{name}({','.join(map(sketch, ast.iter_child_nodes(node)))})"


def size_of(node: ast.AST) -> int:
    return sum(isinstance(part, ast.expr) for part in ast.walk(node))


def digest_of(value: object) -> str:
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()[:32]


def by_position(call: ast.Call, parameters: ast.arguments) -> None:
    names = [parameter.arg for parameter in parameters.posonlyargs + parameters.args]
    defaults = dict(zip(names[::-1], parameters.defaults[::-1], strict=False))
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return
    for name in names[len(call.args) :]:
        value = next((given.value for given in call.keywords if given.arg == name), defaults.get(name))
        if value is None:
            return
        call.args.append(value)
        call.keywords = [given for given in call.keywords if given.arg != name]


def drop_unread(call: ast.Call, parameters: ast.arguments, read: set[str]) -> None:
    named = parameters.posonlyargs + parameters.args
    if len(named) == len(call.args):
        call.args = [value for value, each in zip(call.args, named, strict=True) if each.arg in read]


class Plainer(ast.NodeTransformer):
    """Takes annotations off, and writes `name = value; return name` as `return value`."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.AnnAssign):
            value = node.value or ast.Constant(None)
            return ast.copy_location(ast.Assign([node.target], value), node)
        if isinstance(node, FUNCTIONS):
            node.returns = None
            while True:
                match node.body[-2:]:
                    case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(same))] if name == same:
                        node.body[-2:] = [ast.Return(value)]
                    case _:
                        break
        return node


class Writer:
    """Numbers variables as it meets them, starting from `f`, so the order of helpers does not count."""

    def __init__(self, tree: ast.Module, constants: bool) -> None:
        self.tree = tree
        self.constants = constants
        self.variables = variables_of(tree)
        self.numbers: dict[Variable | str, int] = {}
        self.imported: dict[Variable | None, str] = {}
        self.members: set[str] = set()
        self.helpers = {self.variables[node]: node for node in tree.body if isinstance(node, FUNCTIONS)}
        self.functions: dict[Variable | None, ast.FunctionDef | ast.AsyncFunctionDef] = {
            found: node for node, found in self.variables.items() if isinstance(node, FUNCTIONS)
        }
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imported[self.variables[alias]] = module + alias.name
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self.members.add(node.attr)
        self.members.update(name for scope, name in self.variables.values() if is_class(scope.node))

    def digest(self) -> str:
        entry = [self.helpers.pop(found) for found in list(self.helpers) if found.name == "f"]
        text = self.write([*entry, *(node for node in self.tree.body if not isinstance(node, FUNCTIONS))])
        while met := [found for found in self.numbers if found in self.helpers]:
            text += self.write([self.helpers.pop(found) for found in met if isinstance(found, Variable)])
        return digest_of(text)

    def number(self, key: Variable | str) -> str:
        return f"#{self.numbers.setdefault(key, len(self.numbers))}"

    def name(self, node: ast.AST, name: str) -> str:
        found = self.variables.get(node)
        if not found or name.startswith("__"):
            return name
        return self.imported.get(found) or self.number(name if is_class(found.scope.node) else found)

    def write(self, node: object) -> str:
        if isinstance(node, list):
            declarations = (ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
            return f"[{','.join(self.write(item) for item in node if not isinstance(item, declarations))}]"
        if not isinstance(node, ast.AST):
            return repr(node)
        if not self.constants and is_constant(node):
            return "?"
        if isinstance(node, ast.Name):
            return self.name(node, node.id)
        if isinstance(node, ast.Attribute):
            member = self.number(node.attr) if node.attr in self.members else node.attr
            return f"{self.write(node.value)}.{member}"
        if isinstance(node, ast.Call) and (found := self.variables.get(node.func)) in self.functions:
            by_position(node, self.functions[found].args)
        name = name_of(node)
        parts = [
            self.name(node, name) if name and value is name else self.write(value)
            for field, value in ast.iter_fields(node)
            if field not in IGNORED
        ]
        return f"{type(node).__name__}({','.join(parts)})"


def is_class(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef)


def is_constant(node: ast.AST) -> bool:
    parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return isinstance(node, CONSTANT_PARTS) and all(map(is_constant, parts))
