"""Prints the manual's page on the Python API, from the package's signatures and docstrings."""

import ast
import importlib
import inspect
from collections.abc import Iterator
from typing import Any

MODULES = ("zerogym", "zerogym.trl", "zerogym.verl", "zerogym.skyrl", "zerogym.gymnasium")
INTRODUCTION = """# Python API

[The Python client](../python.md) says how these behave. `AsyncClient`, `AsyncEnv`, `AsyncEpisode` and
`AsyncSelfPlay` have the methods of their blocking twins, awaited."""


def docstring(value: Any) -> str:
    """Reads the source, since a dataclass with no docstring is given its signature as one."""
    if not inspect.isclass(value):
        return inspect.cleandoc(value.__doc__ or "")
    return ast.get_docstring(source_of(value)) or ""


def source_of(cls: type) -> ast.ClassDef:
    node = ast.parse(inspect.getsource(cls)).body[0]
    assert isinstance(node, ast.ClassDef)
    return node


def call(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def item(shown: str, value: Any) -> str:
    text = " ".join(docstring(value).split())
    return f"- `{shown}`{text and ': '}{text}"


def members(cls: type) -> list[str]:
    found: dict[str, str] = {}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("zerogym"):
            continue
        for node in source_of(base).body:
            if isinstance(node, ast.AnnAssign):
                name = ast.unparse(node.target)
                found[name] = f"- `{name}: {ast.unparse(node.annotation)}`"
        for name, value in vars(base).items():
            if isinstance(value, property):
                found[name] = item(name, value)
            elif name == "__init__" and value.__doc__:
                found[cls.__name__] = item(call(cls.__name__, value), value)
            elif inspect.isfunction(value):
                found[name] = item(call(name, value), value)
    return [line for name, line in found.items() if not name.startswith("_")]


def sections(module_name: str) -> Iterator[str]:
    module = importlib.import_module(module_name)
    yield f"## {module_name}"
    values = {name: getattr(module, name) for name in module.__all__ if not name.startswith("Async")}
    for name, value in values.items():
        if inspect.isfunction(value):
            yield from (f"### {name}", f"`{call(name, value)}`", docstring(value))
    for name, value in values.items():
        if inspect.isclass(value):
            yield from (f"### {name}", docstring(value), "\n".join(members(value)))


if __name__ == "__main__":
    print(INTRODUCTION, *(text for name in MODULES for text in sections(name) if text), sep="\n\n")
