"""Functions that generate problems for selfevo."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, overload

TaskType = Literal["math", "reasoning", "coding"]
Function = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Family:
    """A generator of problems, still callable, and what a server must know of it."""

    generate: Function
    name: str
    task_type: TaskType = "reasoning"
    description: str = ""
    max_level: int | None = None
    check: Function | None = None
    tools: Sequence[Function] = ()
    needs_search: bool = False
    played_with: Sequence[str] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.generate(*args, **kwargs)


@overload
def family(function: Function, /, **settings: Any) -> Family: ...
@overload
def family(
    *,
    task_type: TaskType = ...,
    name: str | None = ...,
    description: str | None = ...,
    max_level: int | None = ...,
    check: Function | None = ...,
    tools: Sequence[Function] = ...,
    needs_search: bool = ...,
    played_with: Sequence[str] | None = ...,
) -> Callable[[Function], Family]: ...
def family(function: Function | None = None, /, **settings: Any) -> Any:
    """Makes a task family of `function(random, level)`, which returns a task's fields or None to draw again.

    `check(answer, problem)` judges answers in place of a grader. `tools` are offered in each episode, and one
    with a `problem` parameter is given the problem. The name and description default to the function's.
    `played_with` names the server's tools to offer, in place of the calculator, search and Python.
    """
    if function is None:
        return functools.partial(family, **settings)
    if not callable(function):
        raise TypeError(f'a family is a function, not {function!r}; write @zerogym.family(task_type="math")')
    own: dict[str, Any] = {
        "name": getattr(function, "__name__", ""),
        "description": inspect.getdoc(function) or "",
    }
    made = Family(function, **own | {key: value for key, value in settings.items() if value is not None})
    if made.task_type not in get_args(TaskType):
        raise ValueError(f"task_type is one of {', '.join(get_args(TaskType))}, not {made.task_type!r}")
    return made
