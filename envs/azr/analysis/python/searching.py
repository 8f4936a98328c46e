"""Tells an argument list that states values from one that has Python look for them."""

import ast

from .scopes import FUNCTIONS, parse_arguments, variables_of

# These build a value from all that they are given, and choose nothing.
BUILDERS = {"list", "tuple", "dict", "bytes", "bytearray", "deque", "iter"}
LOOPING_MODULES = {"itertools", "functools", "operator"}


def searches(program: str, arguments: str) -> bool:
    """Code, and what the program defines, may be passed to `f` but not used to work out an argument."""
    tree = ast.parse(program)
    defined = {node: found.name for node, found in variables_of(tree).items() if found.scope.node is tree}
    classes = {name for node, name in defined.items() if isinstance(node, ast.ClassDef)}
    own = set(defined.values())
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
            if (getattr(node, "module", None) or alias.name) not in LOOPING_MODULES:
                own.discard(defined.get(alias, ""))
    helpers = {name for node, name in defined.items() if isinstance(node, FUNCTIONS)}

    def is_value(node: ast.AST, local: frozenset[str] = frozenset()) -> bool:
        """Whether an expression runs no loop and nothing of the program."""
        if isinstance(node, ast.Lambda | ast.comprehension | ast.NamedExpr):
            return False
        if isinstance(node, ast.Name):
            return node.id in local or node.id not in own | {"map", "filter"}
        if isinstance(node, ast.keyword) and node.arg == "key":
            return isinstance(node.value, ast.Name) and node.value.id == "len"
        return all(is_value(child, local) for child in ast.iter_child_nodes(node))

    def is_passed(node: ast.AST) -> bool:
        """Whether an expression that reaches `f` whole is free of searching."""
        match node:
            case ast.Name() | ast.Attribute(ast.Name()):
                return True
            # Unpacking takes a comprehension apart, so that one of its items can be chosen.
            case ast.keyword(None, ast.DictComp()):
                return False
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict() | ast.Starred() | ast.keyword():
                return all(map(is_passed, ast.iter_child_nodes(node)))
            case ast.Lambda(parameters, body):
                local = frozenset(part.arg for part in ast.walk(parameters) if isinstance(part, ast.arg))
                return is_value(parameters) and is_value(body, local)
            case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) | ast.DictComp(_, _, [loop]):
                local = frozenset(part.id for part in ast.walk(loop.target) if isinstance(part, ast.Name))
                items = [part for part in ast.iter_child_nodes(node) if part is not loop]
                return not loop.ifs and is_value(loop.iter) and all(is_value(item, local) for item in items)
            case ast.Call(ast.Name("map"), given, []):
                return all(map(is_value, given))
            case ast.Call(ast.Name(name), given, named) if name in BUILDERS | classes and name not in helpers:
                return all(map(is_passed, [*given, *named]))
        return is_value(node)

    call = parse_arguments(arguments)
    return not all(map(is_passed, [*call.args, *call.keywords]))
