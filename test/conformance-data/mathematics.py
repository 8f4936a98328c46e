"""Compares the math grader with public verdicts, beside Math-Verify (Hugging Face).

MATH is by Hendrycks et al., OlympiadBench by OpenBMB and HardVerify-Math by the authors of TinyV.
"""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from math_verify import parse, verify

import zerogym

#: The wrong labels: 10000 is the expected 10{,}000, and HardVerify's "wrong" set only has another order.
QWEN_MISLABELLED = (72, "10000")
HARDVERIFY_MISLABELLED = 52
HARDVERIFY_REFUSED_BAR = 48 / 125
OWN_CASES_BAR = 0.95
#: Right answers that only round the expected number, or that it only rounds.
LOOSE_ROUNDINGS = {34, 130, 140, 142, 150, 156, 192, 196, 198, 208, 218, 220, 248}
SHOWN_MISSES = 10


class Case(NamedTuple):
    id: object
    question: str
    expected: str
    completion: str
    correct: bool


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def labelled(path: Path) -> list[Case]:
    return [Case(*(row[field] for field in Case._fields)) for row in read(path)]


def ours(client: zerogym.Client, cases: Sequence[Case], form: str) -> list[bool]:
    def env(case: Case) -> zerogym.Env:
        grader = {"type": "math", "form": form}
        task = {"question": case.question, "expected": case.expected, "grader": grader}
        return client.env("selfevo", interface="single_turn", reward="outcome", task=task)

    return [outcome.solved for outcome in client.grade([(env(case), 0, case.completion) for case in cases])]


def theirs(cases: Sequence[Case]) -> list[bool]:
    """Math-Verify finds LaTeX only between delimiters, so a bare expected answer gets them."""

    def delimited(text: str) -> str:
        return text if re.search(r"(?<!\\)\$|\\boxed", text) else f"${text}$"

    return [verify(parse(delimited(case.expected)), parse(case.completion)) for case in cases]


def misses(cases: Sequence[Case], verdicts: Sequence[bool]) -> list[Case]:
    return [case for case, verdict in zip(cases, verdicts, strict=True) if verdict != case.correct]


def check(client: zerogym.Client, title: str, cases: Sequence[Case], form: str, most: int = 0) -> bool:
    """Holds that at most `most` verdicts differ from the labels."""
    missed = misses(cases, ours(client, cases, form))
    passed = len(cases) > 0 and len(missed) <= most
    print(
        f"{'pass' if passed else 'FAIL'}  {title}: {len(missed)} of {len(cases):,} "
        f"(bar: {most}; Math-Verify: {len(misses(cases, theirs(cases)))})"
    )
    for case in [] if passed else missed[:SHOWN_MISSES]:
        print(f"        {case.id}: {case.completion[-80:]!r} for {case.expected[-80:]!r}")
    return passed


def hardverify(client: zerogym.Client, folder: Path) -> list[bool]:
    cases = labelled(folder / "hardverify-verdicts.jsonl")
    right = [case for case in cases if case.correct]
    wrong = [case for case in cases if not case.correct and case.id != HARDVERIFY_MISLABELLED]
    loose = [case._replace(correct=False) for case in right if case.id in LOOSE_ROUNDINGS]
    most = round(HARDVERIFY_REFUSED_BAR * len(right)) - 1
    return [
        check(client, "HardVerify, right answers refused", right, "any", most),
        check(client, "HardVerify, wrong answers paid", wrong, "any"),
        check(client, "HardVerify, loose roundings paid", loose, "any"),
    ]


def marked_or_bare(cases: Sequence[Case]) -> Iterator[Case]:
    """A bare answer, which has no word outside its formulas, is put in a mark."""
    for case in cases:
        outside = re.sub(r"\$[^$]+\$|\\[a-zA-Z]+(\{[a-z]+\})?", "", case.completion)
        if "\\boxed" in case.completion:
            yield case
        elif not re.search(r"[A-Za-z]{3}", re.sub(r"\b(and|pct|percent)\b", "", outside)):
            yield case._replace(completion=f"<answer>{case.completion}</answer>")


def changes(answer: str) -> Iterator[str]:
    """The answer with a sign, a digit or an interval's end changed."""
    for digit in re.finditer(r"\d", answer):
        yield f"{answer[: digit.start()]}{(int(digit[0]) + 1) % 10}{answer[digit.end() :]}"
    for sign in re.finditer(r"[-+]", answer):
        yield f"{answer[: sign.start()]}{'+' if sign[0] == '-' else '-'}{answer[sign.end() :]}"
    if re.match(r"[1-9]|\\(d?frac|sqrt|pi)", answer):
        yield f"-{answer}"
    for pair in re.finditer(r"([(\[])([^()\[\],]+,[^()\[\],]+)([)\]])", answer):
        other = {"(": "[", "[": "(", ")": "]", "]": ")"}
        for changed in (f"{other[pair[1]]}{pair[2]}{pair[3]}", f"{pair[1]}{pair[2]}{other[pair[3]]}"):
            yield f"{answer[: pair.start()]}{changed}{answer[pair.end() :]}"


def own_answers(client: zerogym.Client, name: str, rows: Sequence[tuple[str, str]]) -> list[bool]:
    own, changed = [], []
    for line, (question, expected) in enumerate(rows, 1):
        answer = re.sub(r"(?<!\\)\$", "", expected)
        own.append(Case(line, question, expected, f"\\boxed{{{answer}}}", True))
        changed += [Case(line, question, expected, f"\\boxed{{{each}}}", False) for each in changes(answer)]
    return [
        check(client, f"{name}, own answers refused", own, "finished"),
        check(client, f"{name}, answers paid after a change", changed, "any"),
    ]


def mathematics(client: zerogym.Client, folder: Path) -> list[bool]:
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    problem, answer = QWEN_MISLABELLED
    qwen = [
        case._replace(correct=True) if case.id == problem and f"{{{answer}}}" in case.completion else case
        for case in labelled(folder / "qwen-verdicts.jsonl")
    ]
    own = list(marked_or_bare(labelled(folder / "math-verify-verdicts.jsonl")))
    most = int(len(own) * (1 - OWN_CASES_BAR))
    math500 = [(row["problem"], row["answer"]) for row in read(folder / "math500.jsonl")]
    olympiad = [(row["question"], row["final_answer"][0]) for row in read(folder / "olympiadbench.jsonl")]
    return [
        check(client, "Qwen's completions misjudged, with one label corrected", qwen, "finished"),
        *hardverify(client, folder),
        check(client, "Math-Verify's marked or bare cases misjudged", own, "any", most),
        *own_answers(client, "MATH-500", math500),
        *own_answers(client, "OlympiadBench", olympiad),
    ]
