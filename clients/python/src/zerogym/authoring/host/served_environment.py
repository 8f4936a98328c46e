"""An `Environment` class, as the server calls it."""

from __future__ import annotations

import inspect
import json
import math
from collections.abc import Mapping
from random import Random
from typing import Any

from zerogym.authoring.environment import Environment, Step
from zerogym.authoring.host import snapshots
from zerogym.authoring.host.calling import Arguments, finished, parameter_names
from zerogym.authoring.host.faults import Fault
from zerogym.authoring.host.served_tool import ServedTool
from zerogym.tools import Tool

NEEDS = {"reset": "reset(self, random)", "step": "step(self, text)"}


class ServedEnvironment:
    def __init__(self, kind: type[Environment]) -> None:
        if not isinstance(getattr(kind, "name", None), str):
            raise Fault(f'give class {kind.__name__} a name, as in name = "{kind.__name__.lower()}"')
        for name, form in NEEDS.items():
            method = getattr(kind, name, None)
            if not callable(method) or len(parameter_names(method)) < 2:
                raise Fault(f"give class {kind.__name__} a method {form}")
        self._kind = kind
        self._options = Arguments(kind.reset, parameter_names(kind.reset)[:2])
        self._takes_reason = "finish_reason" in parameter_names(kind.step)
        fields = self._options.schema["properties"]
        for field in fields.values():
            # A record holds each default, and `top: int = None` would not take its own back.
            if field.get("default", ...) is None:
                del field["default"]
        self._defaults = {
            name: json.dumps(each["default"]) for name, each in fields.items() if "default" in each
        }
        methods = [member for _, member in inspect.getmembers(kind, lambda each: isinstance(each, Tool))]
        self.tools = [ServedTool(each) for each in kind.tools if each not in methods]
        self.tools += [ServedTool(each, "self") for each in methods]
        snapshots.know([kind])

    def describe(self) -> dict[str, Any]:
        kind = self._kind
        return {
            "name": kind.name,
            "version": kind.version,
            "description": inspect.cleandoc(kind.__doc__ or ""),
            "options": self._options.schema,
            "max_steps": kind.max_steps,
            "takes_cut_off": self._takes_reason,
        }

    def reset(self, seed: str, options: Mapping[str, Any]) -> dict[str, Any]:
        # A default stays the author's own object, and not its copy from JSON.
        chosen = {
            name: each for name, each in options.items() if json.dumps(each) != self._defaults.get(name)
        }
        given = self._options.read(chosen)
        if isinstance(given, str):
            raise Fault(given, "INVALID_OPTIONS")
        episode = self._kind()
        first = finished(episode.reset(Random(int(seed)), *given[0], **given[1]))
        if not isinstance(prompt := first.prompt if isinstance(first, Step) else first, str):
            raise Fault(f"it must return the first prompt, as text, and not {first!r:.100}")
        return {"prompt": prompt, "snapshot": snapshots.take(episode, read_back=True)}

    def step(self, snapshot: str, text: str, finish_reason: str | None = None) -> dict[str, Any]:
        episode = snapshots.restore(snapshot)
        reason = {"finish_reason": finish_reason} if self._takes_reason else {}
        step = finished(episode.step(text, **reason))
        if not isinstance(step, Step) or not isinstance(step.prompt, str):
            raise Fault(f'it must return zerogym.Step("text", reward=0, done=False), and not {step!r:.100}')
        parts = step.reward if isinstance(step.reward, Mapping) else {"reward": step.reward}
        rewards = {name: _number(part, "a reward") for name, part in parts.items()}
        score = (
            min(max(sum(rewards.values()), 0), 1) if step.score is None else _number(step.score, "a score")
        )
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
            "snapshot": snapshots.take(episode),
        }


def _number(value: Any, what: str) -> float:
    if not hasattr(value, "__float__") or not math.isfinite(value):
        raise Fault(f"{what} is a finite number, and not {value!r:.100}")
    return float(value)
