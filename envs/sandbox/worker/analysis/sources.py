"""Compiles programs and argument lists."""

import ast
import functools
from types import CodeType

from ..failure import INPUT_FILE, PROGRAM_FILE, Failure, syntax_failure
from .facts import Facts
from .sharing import is_shareable

# An argument list is compiled as a call to this name, which gathers the values.
GATHER = "_arguments_"
# The parser runs out of stack or memory on deep nesting, and refuses nulls and lone surrogates.
COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)


class Source:
    def __init__(self, text: str, code: CodeType) -> None:
        self.text = text
        self.code = code
        self._facts: Facts | None = None
        self._shareable: bool | None = None

    @property
    def facts(self) -> Facts:
        if self._facts is None:
            self._facts = Facts(self.code)
        return self._facts

    @property
    def shareable(self) -> bool:
        if self._shareable is None:
            self._shareable = is_shareable(self.text, self.facts)
        return self._shareable


class Arguments(Source):
    def __init__(self, text: str, code: CodeType) -> None:
        super().__init__(text, code)
        # Most inputs name nothing and define nothing, and need no further look.
        self.is_literal = len(code.co_names) == 1 and CodeType not in map(type, code.co_consts)


def compile_source(text: str, filename: str, mode: str) -> CodeType:
    code: CodeType = compile(text, filename, mode, dont_inherit=True)
    if "{" in text and has_set_constant(code):
        # The order of a constant set depends on whether its strings were interned before, which differs
        # from worker to worker. On a second pass they always were.
        code = compile(text, filename, mode, dont_inherit=True)
    return code


def has_set_constant(code: CodeType) -> bool:
    return any(
        type(constant) is frozenset or (type(constant) is CodeType and has_set_constant(constant))
        for constant in code.co_consts
    )


@functools.lru_cache(maxsize=1024)
def compile_program(text: str) -> Source:
    try:
        return Source(text, compile_source(text, PROGRAM_FILE, "exec"))
    except COMPILE_ERRORS as error:
        raise syntax_failure(error, "program") from None


def compile_arguments(arguments: str) -> Arguments:
    text = f"{GATHER}({arguments}\n)"
    try:
        # Only a parenthesis can close the call early, as in `0) or (True`.
        if ")" in arguments:
            call = ast.parse(text, INPUT_FILE, "eval").body
            if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
                raise Failure("syntax", "The input is not one argument list.")
        return Arguments(text, compile_source(text, INPUT_FILE, "eval"))
    except COMPILE_ERRORS as error:
        raise syntax_failure(error, "input") from None
