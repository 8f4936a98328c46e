"""Takes out of a program the code and strings that cannot change what `f` returns."""

import ast
import re
from collections import defaultdict

from .scopes import FUNCTIONS, Variable, is_read, names_in, parse_arguments, variables_of

BLOCKS = ("body", "orelse", "finalbody")
ENDINGS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
NEW_VALUES = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict)
# Builtins and methods that change none of their arguments.
INERT = re.compile(
    "abs|all|any|bin|bool|bytes|chr|dict|divmod|enumerate|float|format|frozenset|hex|int|isinstance|len|list"
    "|max|min|ord|pow|print|range|repr|reversed|round|set|sorted|str|sum|tuple|type|zip"
    "|copy|count|find|get|index|items|join|keys|lower|replace|split|strip|title|upper|values"
)
BY_COMPUTED_NAME = {"eval", "exec", "globals", "locals", "vars"}


def pruned(program: str, inputs: list[str]) -> str:
    return ast.unparse(prune(ast.parse(program), inputs))


def prune(tree: ast.Module, inputs: list[str]) -> ast.Module:
    """What the inputs name stays. Without inputs there is only `f`."""
    wanted = {"f"}.union(*(names_in(parse_arguments(text)) for text in inputs))
    drop_remarks(tree)
    while Pruning(tree, wanted).run():
        pass
    return tree


def drop_remarks(tree: ast.Module) -> None:
    """Drops text in annotations, and the messages of errors that no handler can read."""
    nodes = list(ast.walk(tree))
    is_heard = any(isinstance(node, ast.ExceptHandler) and node.name for node in nodes)
    own = {node.name for node in nodes if isinstance(node, (*FUNCTIONS, ast.ClassDef))}
    for node in nodes:
        for field in ("annotation", "returns"):
            if (annotation := getattr(node, field, None)) and holds_data(annotation):
                stand_in = ast.Name("object", ast.Load()) if isinstance(node, ast.AnnAssign) else None
                setattr(node, field, stand_in)
        if isinstance(node, ast.Assert) and not is_heard:
            node.msg = None
        raised = node.exc if isinstance(node, ast.Raise) and not is_heard else None
        if isinstance(raised, ast.Call) and names_in(raised.func).isdisjoint(own):
            raised.args = []


def holds_data(annotation: ast.expr) -> bool:
    constants = (node.value for node in ast.walk(annotation) if isinstance(node, ast.Constant))
    return any(value is not None and value is not ... for value in constants)


def truth_of(test: ast.expr) -> bool | None:
    """The value of a condition that does not depend on any variable."""
    if isinstance(test, ast.BoolOp) and truth_of(test.values[0]) is isinstance(test.op, ast.Or):
        return isinstance(test.op, ast.Or)
    if any(isinstance(node, ast.Name | ast.Call | ast.Pow | ast.LShift) for node in ast.walk(test)):
        return None
    try:
        return bool(eval(ast.unparse(test), {"__builtins__": {}}))
    except Exception:
        return None


class Pruning:
    """One pass. What it removes can leave more that is unused."""

    def __init__(self, tree: ast.Module, wanted: set[str]) -> None:
        self.tree = tree
        self.nodes = list(ast.walk(tree))
        self.variables = variables_of(tree)
        # A statement that a handler guards may be there for the error that it raises.
        guarded = (part for node in self.nodes if isinstance(node, ast.Try) for part in node.body)
        self.guarded = {node for part in guarded for node in ast.walk(part)}
        self.functions = {found for node, found in self.variables.items() if isinstance(node, FUNCTIONS)}
        self.private = self.private_variables()
        self.live = self.live_variables(wanted)

    def run(self) -> bool:
        changed = False
        for node in self.nodes:
            if isinstance(node, ast.arguments):
                self.blank_defaults(node)
            for field in BLOCKS:
                block = getattr(node, field, None)
                if isinstance(block, list) and block:
                    kept = self.kept(block)
                    if not kept and (field == "body" or not getattr(node, "handlers", True)):
                        kept = block if len(block) == 1 and isinstance(block[0], ast.Pass) else [ast.Pass()]
                    changed |= kept != block
                    setattr(node, field, kept)
        return changed

    def private_variables(self) -> set[Variable]:
        """Those that are only given new values, so that changing one changes nothing else."""
        new = {
            target
            for node in self.nodes
            if isinstance(node, ast.AugAssign)
            or (isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, NEW_VALUES))
            for target in self.targets(node)[:1]
            if len(self.targets(node)) == 1
        }
        shared = {found for node, found in self.variables.items() if not is_read(node) and node not in new}
        return set(self.variables.values()) - shared

    def live_variables(self, wanted: set[str]) -> set[Variable]:
        needs: dict[Variable | None, set[Variable]] = defaultdict(set)

        def visit(node: ast.AST, served: list[Variable]) -> None:
            served = self.served_by(node) or served
            found = self.variables.get(node.target if isinstance(node, ast.AugAssign) else node)
            if found and (is_read(node) or isinstance(node, ast.AugAssign)):
                for needed in [needs[variable] for variable in served] or [needs[None]]:
                    needed.add(found)
            for child in ast.iter_child_nodes(node):
                visit(child, served)

        visit(self.tree, [])
        quoted: set[str] = set()
        if names_in(self.tree) & BY_COMPUTED_NAME:
            texts = (str(node.value) for node in self.nodes if isinstance(node, ast.Constant))
            quoted.update(re.findall(r"\w+", " ".join(texts)))
        attributes = {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}
        for node, variable in self.variables.items():
            scope, name = variable
            is_member = isinstance(scope.node, ast.ClassDef) and (
                name in attributes or name.startswith("_") or not isinstance(node, FUNCTIONS)
            )
            if is_member or name in quoted or (scope.node is self.tree and name in wanted):
                needs[None].add(variable)
        live: set[Variable] = set()
        found = needs[None]
        while found:
            live |= found
            found = set().union(*(needs[variable] for variable in found)) - live
        return live

    @staticmethod
    def targets(node: ast.AST) -> list[ast.expr]:
        if isinstance(node, ast.Assign):
            return node.targets
        return [node.target] if isinstance(node, ast.AnnAssign | ast.AugAssign) else []

    def served_by(self, node: ast.AST) -> list[Variable]:
        """The variables that a statement exists for, if it does nothing but give them their values."""
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            # The program's own decorator may keep the function elsewhere.
            marks = (self.variables.get(getattr(mark, "func", mark)) for mark in node.decorator_list)
            return [] if self.functions.intersection(marks) else [self.variables[node]]
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            changed = self.variables.get(call.func.value) if isinstance(call.func, ast.Attribute) else None
            inert = all(map(self.is_inert, [*call.args, *call.keywords]))
            return [changed] if changed and changed in self.private and inert else []
        if not self.targets(node) or not self.is_inert(node):
            return []
        served = []
        for target in self.targets(node):
            for part in target.elts if isinstance(target, ast.Tuple) else [target]:
                variable = self.variables.get(part.value if isinstance(part, ast.Subscript) else part)
                in_place = isinstance(node, ast.AugAssign) or isinstance(part, ast.Subscript)
                if not variable or (in_place and variable not in self.private):
                    return []
                served.append(variable)
        return served

    def is_inert(self, node: ast.AST) -> bool:
        for part in ast.walk(node):
            if isinstance(part, ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr):
                return False
            if part in self.guarded and is_read(part):
                return False
            if isinstance(part, ast.Call):
                name = getattr(part.func, "id", None) or getattr(part.func, "attr", "")
                if part.func in self.variables or not INERT.fullmatch(name):
                    return False
        return True

    def kept(self, block: list[ast.stmt]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for place, node in enumerate(block):
            kept += [] if self.is_overwritten(node, block[place + 1 :]) else self.remains(node)
            if isinstance(node, ENDINGS):
                break
        return kept

    def is_overwritten(self, node: ast.stmt, later: list[ast.stmt]) -> bool:
        """Whether the variable gets another value before anything can read this one."""
        served = self.served_by(node) if isinstance(node, ast.Assign) and node not in self.guarded else []
        if len(served) != 1 or not isinstance(self.targets(node)[0], ast.Name):
            return False
        for other in later:
            for part in ast.walk(other):
                if isinstance(part, ast.Break | ast.Continue | ast.AugAssign):
                    return False
                if is_read(part) and self.variables.get(part) == served[0]:
                    return False
            if isinstance(other, ast.Assign) and served[0] in map(self.variables.get, other.targets):
                return not self.is_captured(served[0])
        return False

    def is_captured(self, variable: Variable) -> bool:
        """Whether code that runs later, such as an inner function, can read the variable."""
        inner = (node for node in ast.walk(variable.scope.node) if node is not variable.scope.node)
        delayed = (node for node in inner if isinstance(node, (*FUNCTIONS, ast.Lambda, ast.GeneratorExp)))
        return any(self.variables.get(part) == variable for node in delayed for part in ast.walk(node))

    def remains(self, node: ast.stmt) -> list[ast.stmt]:
        if (served := self.served_by(node)) and self.live.isdisjoint(served):
            return []
        if isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and self.is_inert(node)):
            return []
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "__future__":
            node.names = [name for name in node.names if name.name == "*" or self.is_live(name)]
            return [node] if node.names else []
        if isinstance(node, ast.Assign) and not any(map(self.is_live, node.targets)):
            return [ast.Expr(node.value)]
        if isinstance(node, ast.Assert) and truth_of(node.test):
            return []
        if isinstance(node, ast.If | ast.While) and truth_of(node.test) is False:
            return node.orelse
        if isinstance(node, ast.If) and truth_of(node.test):
            return node.body
        if isinstance(node, ast.If | ast.For) and not node.orelse and isinstance(node.body[0], ast.Pass):
            counts = isinstance(node, ast.For) and self.is_live(node.target)
            return [] if len(node.body) == 1 and self.is_inert(node) and not counts else [node]
        return [node]

    def is_live(self, node: ast.AST) -> bool:
        return node not in self.variables or self.variables[node] in self.live

    def blank_defaults(self, node: ast.arguments) -> None:
        with_default = (node.posonlyargs + node.args)[::-1][: len(node.defaults)][::-1]
        for place, parameter in enumerate(with_default):
            if not self.is_live(parameter):
                node.defaults[place] = ast.Constant(None)
        for place, parameter in enumerate(node.kwonlyargs):
            if node.kw_defaults[place] and not self.is_live(parameter):
                node.kw_defaults[place] = ast.Constant(None)
