"""A task family, as the server calls it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from zerogym.authoring.families import Family
from zerogym.authoring.host import problems
from zerogym.authoring.host.calling import parameter_names, then
from zerogym.authoring.host.faults import Fault
from zerogym.authoring.host.served_tool import ServedTool
from zerogym.outcome import Verdict

#: The highest level of a family that names none.
ANY_LEVEL = 1_000_000
#: JavaScript rounds whole numbers from here on.
EXACT_BELOW = 2**53
BY_CHECKER = {"type": "external"}


class ServedFamily:
    def __init__(self, family: Family) -> None:
        self._family = family
        names = parameter_names(family.generate)
        if not names:
            raise Fault(f"family {family.name} must take (random, level)")
        self._takes_level = len(names) > 1
        self.tools = [ServedTool(each, "problem") for each in family.tools]

    def describe(self) -> dict[str, Any]:
        family = self._family
        highest = ANY_LEVEL if family.max_level is None else family.max_level
        about: dict[str, Any] = {
            "name": family.name,
            "task_type": family.task_type,
            "description": family.description,
            "max_level": highest if self._takes_level else 0,
        }
        if family.needs_search:
            about["needs_search"] = True
        if family.played_with is not None:
            about["played_with"] = family.played_with
        return about

    def generate(self, seed: str, level: int) -> Any:
        levels = [level] if self._takes_level else []
        return then(self._family.generate(Random(seed), *levels), self._task_of)

    def _task_of(self, problem: Any) -> dict[str, Any] | None:
        if problem is None:
            return None
        if not isinstance(problem, Mapping):
            raise Fault(f'it must return {{"question": ..., "expected": ...}}, and not {problem!r:.100}')
        task = {key: value for key, value in problem.items() if value is not None and key != "hidden"}
        if callable(task.get("grader")) or (self._family.check and "grader" not in task):
            task["grader"] = BY_CHECKER
        if "key" in task:
            task["key"] = _exact(task["key"])
        if "expected" in task and not ("choices" in task and type(task["expected"]) is int):
            task["expected"] = str(task["expected"])
        if "choices" in task:
            task["choices"] = [str(choice) for choice in task["choices"]]
        if self.tools or task.get("grader") == BY_CHECKER:
            # A checker and the tools get the problem as it was made, with its tuples and long numbers.
            task["hidden"] = problems.packed(dict(problem))
        return task

    def check(self, hidden: str, answer: str) -> Any:
        problem = problems.unpacked(hidden)
        own = problem.get("grader")
        checker: Callable[..., Any] | None = own if callable(own) else self._family.check
        if checker is None:
            raise Fault("an external grader needs a checker: use @zerogym.family(check=...)")
        takes_problem = len(parameter_names(checker)) > 1
        return then(checker(answer, problem) if takes_problem else checker(answer), _verdict_of)


def _verdict_of(result: Any) -> Any:
    return {"score": result.score, "reason": result.reason} if isinstance(result, Verdict) else result


def _exact(key: Any) -> Any:
    """A key whose long numbers are text, so that JSON keeps different keys apart."""
    if isinstance(key, list | tuple):
        return [_exact(each) for each in key]
    if isinstance(key, Mapping):
        return {str(name): _exact(each) for name, each in key.items()}
    return hex(key) if isinstance(key, int) and abs(key) >= EXACT_BELOW else key
