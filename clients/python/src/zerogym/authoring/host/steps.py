"""Checks what an author's `reset`, `step` or tool returned, and gives it as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from zerogym.authoring.environment import Step
from zerogym.authoring.host.faults import Fault


def opening_of(first: Any) -> dict[str, Any]:
    given = first.prompt if isinstance(first, Step) else first
    if isinstance(given, str):
        return {"prompt": given}
    if not (isinstance(given, list | tuple) and given and all(map(_is_message, given))):
        raise Fault(
            'it must return the first prompt, as text or as a list of {"role": ..., "content": "text"}, '
            f"and not {first!r:.100}"
        )
    if given[-1]["role"] != "user":
        raise Fault("the chat must end with a message of the role user, which the model answers")
    return {"prompt": given[-1]["content"], "earlier": given[:-1]}


def fields_of(step: Any) -> dict[str, Any]:
    if not isinstance(step, Step) or not isinstance(step.prompt, str):
        raise Fault(f'it must return zerogym.Step("text", reward=0, done=False), and not {step!r:.100}')
    parts = step.reward if isinstance(step.reward, Mapping) else {"reward": step.reward}
    rewards = {name: _number(part, "a reward") for name, part in parts.items()}
    score = min(max(sum(rewards.values()), 0), 1) if step.score is None else _number(step.score, "a score")
    if not 0 <= score <= 1:
        raise Fault(f"a score is from 0 to 1, and not {score}")
    if not isinstance(step.metadata, Mapping | None):
        raise Fault(f"metadata is a dict, and not {step.metadata!r:.100}")
    return {
        "prompt": step.prompt,
        "rewards": rewards,
        "score": score,
        "done": bool(step.done),
        "truncated": bool(step.truncated),
        "metadata": step.metadata,
    }


def _is_message(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(value.get(key), str) for key in ("role", "content"))


def _number(value: Any, what: str) -> float:
    if not hasattr(value, "__float__") or not math.isfinite(value):
        raise Fault(f"{what} is a finite number, and not {value!r:.100}")
    return float(value)
