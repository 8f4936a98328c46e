"""Runs a program, and notes the values that its expressions take outside loops."""

import ast
import builtins
from collections.abc import Callable
from typing import Any, NamedTuple

from .scopes import COMPREHENSIONS, FUNCTIONS, call_of

PLAIN = (type(None), bool, int, float, str, bytes, list, tuple, dict, set, frozenset, range)
# What a call costs, in turns of a loop.
CALL = 5
# Fields that are not run as values, or are run again and again.
UNNOTED = {"annotation", "returns", "pattern", "format_spec", "decorator_list", "bases"}
REPEATED = {ast.For: ("body",), ast.While: ("test", "body"), ast.Lambda: ("body",)}

Arguments = Callable[[list[Any]], list[Any]]


class Run(NamedTuple):
    """`values` is by an expression's place, for those that ran once and gave plain data."""

    given: str | None
    output: str | None
    values: dict[int, str]
    steps: int


class OutOfSteps(BaseException):
    pass


def numbered(program: str) -> ast.Module:
    """Each expression has its place, which is the same for every tree of one program."""
    tree = ast.parse(program)
    for place, node in enumerate(ast.walk(tree)):
        if isinstance(node, ast.expr):
            vars(node)["place"] = place
    return tree


def place_of(node: ast.AST) -> int:
    return int(vars(node).get("place", -1))


def shown(value: object) -> str | None:
    try:
        text = repr(value) if isinstance(value, PLAIN) else None
    except (ValueError, RecursionError):
        return None
    return None if text is None or " at 0x" in text else text


class Tracer:
    def __init__(self, program: str, steps: int) -> None:
        """`steps` bounds the work of all runs together."""
        self.code = compile(ast.fix_missing_locations(noting(numbered(program), True)), "", "exec")
        self.steps = steps
        # Conditions, by place, that have this truth value whatever the arguments.
        self.held: dict[int, bool] = {}

    def run(self, call: ast.Call, vary: Arguments, most_steps: int) -> Run:
        """Calls `f` on what `vary` makes of the call's arguments. A run that fails has no output."""
        limit, steps = min(most_steps, self.steps), 0
        seen: dict[int, object] = {}

        def step(cost: int) -> bool:
            nonlocal steps
            steps += cost
            if steps > limit:
                raise OutOfSteps
            return True

        def note(place: int, value: object) -> object:
            value = self.held.get(place, value)
            seen[place] = ... if place in seen else value
            return value

        names: dict[str, Any] = {"__name__": "program", "__builtins__": builtins, "print": ignore}
        names.update(_zerogym_step=step, _zerogym_note=note, _zerogym_gather=gather, _zerogym_bool=bool)
        given = output = None
        try:
            exec(self.code, names)
            gathering = ast.Call(ast.Name("_zerogym_gather", ast.Load()), call.args, call.keywords)
            values, named = eval(
                compile(ast.fix_missing_locations(ast.Expression(gathering)), "", "eval"), names
            )
            values = vary(values)
            given = shown(values)
            output = shown(names["f"](*values, **named))
        except (Exception, OutOfSteps, SystemExit):
            seen.clear()
        self.steps -= steps
        texts = {place: shown(value) for place, value in seen.items()}
        return Run(given, output, {place: text for place, text in texts.items() if text is not None}, steps)


def ignore(*_values: object, **_named: object) -> None:
    pass


def gather(*values: object, **named: object) -> tuple[list[object], dict[str, object]]:
    return list(values), named


def noting(node: Any, once: bool, is_test: bool = False) -> Any:
    """Rewrites a node to count its steps and, where it runs `once`, to note its values."""
    for field, value in ast.iter_fields(node):
        if field in UNNOTED:
            continue
        inner = once and field not in REPEATED.get(type(node), ()) and not isinstance(node, COMPREHENSIONS)
        if isinstance(value, list):
            value[:] = [noting(item, inner) if isinstance(item, ast.AST) else item for item in value]
        elif isinstance(value, ast.AST):
            setattr(node, field, noting(value, inner, field == "test"))
    if isinstance(node, (*FUNCTIONS, ast.For, ast.While)):
        node.body.insert(0, ast.Expr(step_of(CALL if isinstance(node, FUNCTIONS) else 1)))
    if isinstance(node, ast.comprehension):
        node.ifs.insert(0, step_of(1))
    if isinstance(node, ast.Lambda):
        node.body = ast.BoolOp(ast.And(), [step_of(1), node.body])
    if not (once and is_value(node)):
        return node
    value = call_of("_zerogym_bool", node) if is_test else node
    return call_of("_zerogym_note", ast.Constant(place_of(node)), value)


def step_of(cost: int) -> ast.expr:
    return call_of("_zerogym_step", ast.Constant(cost))


def is_value(node: ast.AST) -> bool:
    """Whether a call can stand in a node's place."""
    if isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts):
        return False
    is_part = isinstance(node, ast.Constant | ast.Starred | ast.Slice | ast.FormattedValue)
    return (
        isinstance(node, ast.expr) and not is_part and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    )
