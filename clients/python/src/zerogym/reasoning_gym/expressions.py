"""Reads a model's formula into SymPy. SymPy's own parser would run it as Python."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

import sympy  # type: ignore[import-not-found,import-untyped,unused-ignore]

#: Bounds on a power, since SymPy works one out as soon as it is written.
MAX_EXPONENT = 500
MAX_BITS = 20_000


def _power(base: Any, exponent: Any) -> Any:
    largest = max((abs(each) for each in exponent.atoms(sympy.Number)), default=1)
    sizes = [max(abs(each.p), each.q).bit_length() for each in base.atoms(sympy.Rational)]
    if largest > MAX_EXPONENT or max(sizes, default=1) * largest > MAX_BITS:
        raise ValueError("the power is too large")
    return base**exponent


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for each in _TRIGONOMETRIC for name in (each, f"a{each}")},
    **{name: getattr(sympy, name) for name in ("log", "ln", "sqrt", "Abs", "Rational")},
    "abs": sympy.Abs,
    "exp": lambda exponent: _power(sympy.E, exponent),
}
_CONSTANTS = {"pi": sympy.pi, "E": sympy.E, "I": sympy.I}


def parse_expr(text: str, local_dict: Mapping[str, Any] | None = None) -> Any:
    """As SymPy's function of this name, for numbers, symbols, arithmetic and elementary functions."""
    names = {**_CONSTANTS, **(local_dict or {})}
    source = text.strip()

    def read(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(value)) if not isinstance(value, bool):
                return sympy.Integer(value)
            case ast.Constant(float(value)):
                return sympy.Float(value)
            case ast.Name(name):
                return names.get(name, sympy.Symbol(name))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](read(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](read(left), read(right))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*map(read, arguments))
        raise ValueError(f"a formula cannot hold {type(node).__name__}")

    return read(ast.parse(source, mode="eval").body)
