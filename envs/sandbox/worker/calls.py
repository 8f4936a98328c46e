"""Runs a program in fresh globals and calls one of its functions. Both lanes use this same code."""

import builtins
from typing import Any

from . import plain
from .analysis import guard, sharing
from .analysis.sources import GATHER, Arguments, Source, compile_arguments, compile_program
from .determinism import addresses, clock_and_random, leftovers, purity
from .failure import Failure
from .interpreter import PROGRAM_MODULE
from .settings import Settings


class NeedsFork(BaseException):
    """The job cannot run in the reused worker, because of its `program` or of this `run` of it."""


def gather(*arguments: object, **keywords: object) -> tuple[tuple[object, ...], dict[str, object]]:
    return arguments, keywords


class Caller:
    def __init__(self, settings: Settings, *, reused: bool) -> None:
        self.reused = reused
        self.allowed = frozenset(settings.allowed_imports)
        self.output_bytes = settings.output_bytes
        self.builtins = {**vars(builtins), "type": sharing.type_of} if reused else vars(builtins)
        self.pure_builtins = {**self.builtins, **purity.builtins_for(self.allowed)}

    def call(self, text: str, entry: str, input_text: str, guarded: bool, pure: bool) -> str:
        program = compile_program(text)
        if pure and (failure := purity.judge(program.facts, self.allowed)):
            raise failure
        arguments = compile_arguments(input_text)
        if not arguments.is_literal:
            if guarded:
                guard.check(arguments.text, arguments.facts, program.facts, entry)
            elif pure and (failure := purity.judge(arguments.facts, self.allowed, program.facts.written)):
                raise failure
        self.enter_lane(program, arguments, pure)
        addresses.stand_in, addresses.shown = addresses.USUAL, False
        try:
            result = self.run(program, entry, arguments, guarded, pure)
            if pure and addresses.shown:
                addresses.stand_in = addresses.OTHER
                if not self.gives(result, program, entry, arguments, guarded):
                    raise purity.impure("an object's address")
        finally:
            if purity.trapped:
                raise purity.trapped
        return result

    def enter_lane(self, program: Source, arguments: Arguments, pure: bool) -> None:
        if self.reused:
            if not program.shareable:
                raise NeedsFork("program")
            if not (arguments.is_literal or arguments.shareable):
                raise NeedsFork("run")
        elif pure:
            purity.set_traps(self.pure_builtins)
        else:
            clock_and_random.begin(0)

    def gives(self, result: str, program: Source, entry: str, arguments: Arguments, guarded: bool) -> bool:
        try:
            return self.run(program, entry, arguments, guarded, True) == result
        except Exception:
            return False

    def run(self, program: Source, entry: str, arguments: Arguments, guarded: bool, pure: bool) -> str:
        names: dict[str, Any] = {
            "__name__": PROGRAM_MODULE,
            "__builtins__": self.pure_builtins if pure else self.builtins,
        }
        try:
            exec(program.code, names)
            function = names.get(entry)
            if not callable(function):
                raise Failure("no_entry", f"The program does not define a function {entry}.")
            if guarded and not arguments.is_literal:
                scope = guard.Scope(arguments.facts, names, function)
                values, keywords = eval(arguments.code, scope.names, {GATHER: gather})
                scope.check_unchanged()
                values = map(scope.restore, values)
                keywords = {name: scope.restore(value) for name, value in keywords.items()}
            else:
                values, keywords = eval(arguments.code, names, {GATHER: gather})
            return plain.literal(function(*values, **keywords), self.output_bytes)
        finally:
            if self.reused and program.facts.imports:
                leftovers.clear()
