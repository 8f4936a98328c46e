"""Finds the tests that a task defines and does not call itself, as pytest and unittest would."""

import ast
import sys
from collections.abc import Callable, Collection
from types import FunctionType
from typing import Any

from ..failure import Failure


def refuse_unrunnable(tree: ast.Module, uncalled: Collection[str]) -> None:
    """Calling such a test would run none of it, or fail every program."""
    for node in tree.body:
        if getattr(node, "name", None) not in uncalled:
            continue
        in_class = isinstance(node, ast.ClassDef)
        for test in node.body if isinstance(node, ast.ClassDef) else [node]:
            if not isinstance(test, ast.FunctionDef | ast.AsyncFunctionDef) or not is_test(test.name):
                continue
            if isinstance(test, ast.AsyncFunctionDef) or yields(test):
                raise Failure("syntax", f"{test.name} is async or yields, so it would never run.")
            wanted = [each.arg for each in test.args.args[: len(test.args.args) - len(test.args.defaults)]]
            if len(wanted) > 1 and not (in_class and test.decorator_list):
                raise Failure("syntax", f"{test.name} takes {wanted[1]}, and there are no fixtures.")


def drop_runner(tree: ast.Module) -> None:
    """`unittest.main()` would look for the tests in another module, and then end the process."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and ast.unparse(node).startswith("unittest.main("):
            node.value = ast.copy_location(ast.Constant(None), node)


def is_test(name: str) -> bool:
    return name.startswith("test")


def yields(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Yield | ast.YieldFrom) or yields(part)
        for part in ast.iter_child_nodes(node)
        if not isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    )


def run_uncalled(names: dict[str, Any], uncalled: Collection[str], candidate: Callable[..., object]) -> None:
    for name, test in list(names.items()):
        if name not in uncalled or test is candidate:
            continue
        if isinstance(test, FunctionType) and (name == "check" or is_test(name)):
            takes_it = name == "check" or test.__code__.co_argcount > len(test.__defaults__ or ())
            test(*[candidate] * takes_it)
        elif isinstance(test, type) and test.__module__ == "__main__":
            run_class(test)


def run_class(kind: type) -> None:
    unittest = sys.modules.get("unittest")
    if unittest and issubclass(kind, unittest.TestCase):
        # `debug` lets a failure out, where `run` would only report it.
        cases = unittest.TestLoader().loadTestsFromTestCase(kind)
        kind.setUpClass()  # type: ignore[attr-defined]
        for case in cases:
            try:
                case.debug()
            except unittest.SkipTest:
                continue
        return
    tests = [name for name in dir(kind) if is_test(name) and callable(getattr(kind, name))]
    if tests and hasattr(kind, "setup_class"):
        call_hook(kind.setup_class, kind)
    for name in tests:
        instance = kind()
        if hasattr(instance, "setup_method"):
            call_hook(instance.setup_method, getattr(instance, name))
        getattr(instance, name)()


def call_hook(hook: Any, subject: object) -> None:
    """A set-up of pytest's may take what it sets up."""
    hook(*[subject] * (hook.__code__.co_argcount > hasattr(hook, "__self__")))
