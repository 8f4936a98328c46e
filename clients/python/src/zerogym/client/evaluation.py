"""Measures a policy on held-out tasks."""

from __future__ import annotations

from dataclasses import dataclass, field

from zerogym._intervals import pass_at, wilson
from zerogym.client.calls import playing
from zerogym.client.env_names import bare_name, find_environment
from zerogym.client.rollouts import Handle, Policy, Rollout, Rollouts, play
from zerogym.outcome import SOLVED_SCORE

DEFAULT_TASKS = 200


@dataclass(frozen=True)
class Evaluation:
    """In selfevo a sample is judged by its first submission, and elsewhere by its score."""

    episodes: int
    solved: int
    #: The mean over all samples, also known as avg@k.
    solve_rate: float
    #: Wilson's 95% interval of the solve rate. The samples of one task count as one.
    interval: tuple[float, float]
    mean_reward: float
    #: For each k up to `samples`, the chance that k samples of a task hold one that solves it.
    pass_at: dict[int, float]
    #: The share that any submission solved. Outside selfevo it is the solve rate.
    solve_rate_with_retries: float
    rollouts: Rollouts = field(repr=False)

    def __str__(self) -> str:
        low, high = self.interval
        text = (
            f"solved {self.solved} of {self.episodes}: {self.solve_rate:.1%} (95%: {low:.1%} to {high:.1%})"
        )
        if (samples := len(self.pass_at)) > 1:
            text += f", pass@{samples} {self.pass_at[samples]:.1%}"
        if self.solve_rate_with_retries > self.solve_rate:
            text += f", with retries {self.solve_rate_with_retries:.1%}"
        return text


async def measure(
    env: Handle, policy: Policy, n: int | None, samples: int, split: str, batch_size: int, system: str | None
) -> Evaluation:
    if samples < 1 or batch_size < 1 or (n is not None and n < 1):
        raise ValueError("n, samples and batch_size must be 1 or more")
    starts = await _held_out(env, n, split)
    tasks_a_batch = max(1, batch_size // samples)
    groups = []
    for first in range(0, len(starts), tasks_a_batch):
        groups += (await play(env, policy, starts[first : first + tasks_a_batch], samples, system)).groups
    results = Rollouts(groups)
    has_retries = bare_name(env.name) == "selfevo"
    counts = [
        sum((_first_score(each) if has_retries else each.score) >= SOLVED_SCORE for each in group)
        for group in groups
    ]
    solved = sum(counts)
    return Evaluation(
        episodes=len(results),
        solved=solved,
        solve_rate=solved / len(results),
        interval=wilson(solved / samples, len(groups)),
        mean_reward=results.mean_reward,
        pass_at={k: pass_at(k, samples, counts) for k in range(1, samples + 1)},
        solve_rate_with_retries=results.solve_rate,
        rollouts=results,
    )


def _first_score(rollout: Rollout) -> float:
    """The score of the first submission. A reply that is cut off before it counts as a wrong one."""
    for outcome in rollout.outcomes:
        if (verdict := outcome.verdict) and verdict.kind == "cut_off":
            return 0.0
        score = outcome.metadata.get("first_submission_score", outcome.observation.get("submission_score"))
        if score is not None:
            return float(score)
    return 0.0


async def _held_out(env: Handle, n: int | None, split: str) -> list[playing.Start]:
    if (indexes := await env._indexes(env.client._pool, split)) is not None:
        return [env._row_start(index) for index in indexes[:n]]
    info = find_environment(await env.client._environments(), env.name)
    splits = info is not None and "split" in info["options_schema"].get("properties", {})
    if splits and not any(source in env.options for source in ("task", "task_id", "buffer")):
        env = env.with_options(split=split)
    return [env._start(seed) for seed in range(n or DEFAULT_TASKS)]
