"""What loaded Python can ask of the server that runs it: the sandbox and the graders."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from zerogym.outcome import Verdict

AnswerFormat = Literal["marked", "tags", "boxed"]


class Run(NamedTuple):
    """What a program printed, and why it failed if it did. Both are fit to show to the model."""

    stdout: str
    error: str | None


def _no_server(service: str, request: Mapping[str, Any]) -> Any:
    raise RuntimeError(
        f"zerogym.{service} works in code that a server runs: load it with zerogym.launch(load=[...]). "
        "To grade from a trainer, use client.env(...).grade"
    )


#: A host puts its channel here.
ask: Callable[[str, Mapping[str, Any]], Any] = _no_server


def run_code(source: str, language: Literal["python", "javascript"] = "python", seed: int = 0) -> Run:
    """Runs a whole program in the sandbox, within the server's limits. `seed` fixes its random numbers."""
    return Run(**ask("run_code", {"source": source, "language": language, "seed": seed}))


def grade(
    text: str,
    expected: object = None,
    *,
    grader: Mapping[str, Any] | None = None,
    question: str | None = None,
    choices: Sequence[str] | None = None,
    marked: bool = True,
) -> Verdict:
    """Grades a reply as selfevo-v2 does. With `marked=False` the text may be the bare answer."""
    task = {
        "question": question,
        "expected": None if expected is None else str(expected),
        "grader": grader,
        "choices": choices,
    }
    given = {key: value for key, value in task.items() if value is not None}
    return Verdict(**ask("grade", {"text": text, "task": given, "marked": marked}))


def find_answer(text: str, format: AnswerFormat = "marked") -> str | None:
    """The last `<answer>` or `\\boxed` of a reply, outside its thinking, or None."""
    answer: str | None = ask("find_answer", {"text": text, "format": format})
    return answer
