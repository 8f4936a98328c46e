"""The reward functions. A rollout that our side failed gets None, which TRL leaves out of its group."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from zerogym.errors import BatchError, GymError
from zerogym.outcome import Outcome
from zerogym.trl._dataset import Tasks
from zerogym.trl._tool_use import ToolUse, finish

MAX_FAILED_SHARE = 0.01
# The share is of recent rollouts, so that a late outage is not lost among a week of good ones. It is of at
# least FEWEST, so that one failure in a first small batch does not end the run.
RECENT = 10_000
FEWEST = 100

Completion = str | Sequence[Mapping[str, Any]]
LogMetric = Callable[[str, float], None]
#: The outcomes of a rollout's episode, or why there are none.
Result = Sequence[Outcome] | GymError

log = logging.getLogger("zerogym")


class TooManyFailures(RuntimeError):
    """Over 1% of recent rollouts got no reward, through a fault of the server or of a grader."""


class Reward:
    """Turns results into rewards, logs their parts, and keeps count of the failures."""

    def __init__(self) -> None:
        # TRL names a reward's metrics after this.
        self.__name__ = "zerogym"
        #: How many rollouts have failed since the start, by error code.
        self.failures: Counter[str] = Counter()
        self._recent: deque[bool] = deque(maxlen=RECENT)

    def _settle(self, results: Sequence[Result], log_metric: LogMetric | None) -> list[float | None]:
        self._count(results)
        if log_metric:
            for name, value in _metrics(results).items():
                log_metric(f"zerogym/{name}", value)
        return [None if isinstance(each, GymError) else sum(o.reward for o in each) for each in results]

    def _count(self, results: Sequence[Result]) -> None:
        self._recent.extend(isinstance(each, GymError) for each in results)
        errors = [each for each in results if isinstance(each, GymError)]
        if not errors:
            return
        self.failures.update(error.code for error in errors)
        causes = f"by cause so far: {dict(self.failures)}; the latest: {errors[-1]}"
        failed, total = sum(self._recent), len(self._recent)
        if failed > MAX_FAILED_SHARE * max(total, FEWEST):
            raise TooManyFailures(f"{failed} of the last {total} rollouts failed; {causes}") from errors[-1]
        log.warning("%d of %d rollouts failed and get no reward; %s", len(errors), len(results), causes)


class SingleTurnReward(Reward):
    """Grades each completion as the one step of its row's episode, all in one call."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks

    def __call__(
        self,
        *,
        completions: Sequence[Completion],
        seed: Sequence[int],
        source: Sequence[str] | None = None,
        log_metric: LogMetric | None = None,
        **_: Any,
    ) -> list[float | None]:
        rows = zip(source or [""] * len(seed), seed, completions, strict=True)
        items = [(self._tasks.env_of(origin), number, _last_words(text)) for origin, number, text in rows]
        graded: Sequence[Outcome | GymError]
        try:
            graded = self._tasks.env.client.grade(items)
        except BatchError as error:
            graded = error.results
        except GymError as error:
            graded = [error] * len(items)
        return self._settle([each if isinstance(each, GymError) else [each] for each in graded], log_metric)


class ToolUseReward(Reward):
    """Ends the episodes that TRL has played, and gives their returns."""

    def __call__(
        self,
        *,
        completions: Sequence[Completion],
        environments: Sequence[ToolUse],
        log_metric: LogMetric | None = None,
        **_: Any,
    ) -> list[float | None]:
        return self._settle(finish(environments, [_last_words(each) for each in completions]), log_metric)


def _last_words(completion: Completion) -> str:
    """The text of the model's last message. A tool's output is never taken for it."""
    if isinstance(completion, str):
        return completion
    spoken = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = (spoken[-1].get("content") if spoken else None) or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _metrics(results: Sequence[Result]) -> dict[str, float]:
    played = [each for each in results if not isinstance(each, GymError)]
    totals: dict[str, float] = defaultdict(float)
    for outcomes in played:
        totals["score"] += outcomes[-1].score
        totals["solved"] += outcomes[-1].solved
        for outcome in outcomes:
            for part, value in outcome.reward_parts.items():
                totals[f"parts/{part}"] += value
    failed = (len(results) - len(played)) / max(1, len(results))
    return {"failed": failed} | {name: total / len(played) for name, total in totals.items()}
