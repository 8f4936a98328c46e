"""The reward functions. A rollout that our side failed gets None, which TRL leaves out of its group."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

from zerogym.client import Env
from zerogym.client.calls.completions import Reply
from zerogym.errors import BatchError, GymError
from zerogym.outcome import Outcome
from zerogym.training.tasks import Tasks
from zerogym.trl._curriculum import Lessons
from zerogym.trl._labels import labelled, trainer_labels
from zerogym.trl._replies import Completion, Sampler, last_reply
from zerogym.trl._tool_use import ToolUse, finish

MAX_FAILED_SHARE = 0.01
# The share is of recent rollouts, so that a late outage is not lost among a week of good ones. It is of at
# least FEWEST, so that one failure in a first small batch does not end the run.
RECENT = 10_000
FEWEST = 100

LogMetric = Callable[[str, float], None]
#: The outcomes of a rollout's episode, or why there are none.
Result = Sequence[Outcome] | GymError

log = logging.getLogger("zerogym")


class TooManyFailures(RuntimeError):
    """Over 1% of recent rollouts got no reward, through a fault of the server or of a grader."""


class Reward:
    """Turns results into rewards, logs their parts, and keeps count of the failures."""

    _sampler: Sampler | None = None

    def __init__(self, lessons: Lessons | None = None) -> None:
        self._lessons = lessons
        # TRL names a reward's metrics after this.
        self.__name__ = "zerogym"
        #: How many rollouts have failed since the start, by error code.
        self.failures: Counter[str] = Counter()
        self._recent: deque[bool] = deque(maxlen=RECENT)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "_sampler"}

    def _sampler_of(self, log_metric: LogMetric | None) -> Sampler | None:
        """TRL gives a reward function neither its tokenizer nor its limit, but `log_metric` is its method."""
        trainer = getattr(log_metric, "__self__", None)
        if not hasattr(trainer, "processing_class"):
            return None
        if self._sampler is None or self._sampler.trainer is not trainer:
            self._sampler = Sampler(trainer)
        return self._sampler

    def _settle(
        self,
        results: Sequence[Result],
        replies: Sequence[Reply],
        draw: Sequence[str] | None,
        log_metric: LogMetric | None,
    ) -> list[float | None]:
        metrics, sampler = _metrics(results), self._sampler_of(log_metric)
        if sampler:
            sampler.check_limit(replies)
            metrics["cut_off"] = sum(reply.cut_off for reply in replies) / max(1, len(replies))
        if self._lessons and draw and (sampler is None or sampler.trainer.model.training):
            solved = [None if isinstance(each, GymError) else each[-1].solved for each in results]
            metrics |= self._lessons.learn(draw, solved)
        self._count(results)
        if log_metric:
            for name, value in metrics.items():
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

    def __init__(self, tasks: Tasks, lessons: Lessons | None = None) -> None:
        super().__init__(lessons)
        self._tasks = tasks

    def __call__(
        self,
        *,
        completions: Sequence[Completion],
        seed: Sequence[int],
        source: Sequence[str] | None = None,
        completion_ids: Sequence[Sequence[int]] | None = None,
        draw: Sequence[str] | None = None,
        log_metric: LogMetric | None = None,
        **_: Any,
    ) -> list[float | None]:
        envs = [self._tasks.env_of(origin) for origin in source or [""] * len(seed)]
        sampler = self._sampler_of(log_metric)
        if sampler and completion_ids:
            if sampler.prefilled and not isinstance(completions[0], str):
                told = {env: self._told_of_thinking(env) for env in set(envs)}
                envs = [told[env] for env in envs]
            replies = [
                sampler.only_turn(completion, ids, env.options.get("thinking") == "prefilled")
                for completion, ids, env in zip(completions, completion_ids, envs, strict=True)
            ]
        else:
            replies = list(map(last_reply, completions))
        if sampler:
            labels = trainer_labels(sampler.trainer)
            envs = [labelled(env, labels) for env in envs]
        items = list(zip(envs, seed, replies, strict=True))
        graded: Sequence[Outcome | GymError]
        try:
            graded = self._tasks.env.client.grade(items)
        except BatchError as error:
            graded = error.results
        except GymError as error:
            graded = [error] * len(items)
        return self._settle(
            [each if isinstance(each, GymError) else [each] for each in graded], replies, draw, log_metric
        )

    def _told_of_thinking(self, env: Env) -> Env:
        is_open = env.name in self._tasks.thinkers and "thinking" not in env.options
        return env.with_options(thinking="prefilled") if is_open else env


class ToolUseReward(Reward):
    """Ends the episodes that TRL has played, and gives their returns."""

    def __call__(
        self,
        *,
        completions: Sequence[Completion],
        environments: Sequence[ToolUse],
        completion_ids: Sequence[Sequence[int]] | None = None,
        draw: Sequence[str] | None = None,
        log_metric: LogMetric | None = None,
        **_: Any,
    ) -> list[float | None]:
        sampler = self._sampler_of(log_metric)
        if sampler and completion_ids:
            replies = list(map(sampler.last_turn, completions, completion_ids))
        else:
            replies = list(map(last_reply, completions))
        for environment, completion, reply in zip(environments, completions, replies, strict=True):
            if reply.cut_off and not isinstance(completion, str):
                environment._take_back(completion)
        return self._settle(finish(environments, replies), replies, draw, log_metric)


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
