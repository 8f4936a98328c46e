"""A row's episode as an environment of skyrl-gym, for a generator of the user's own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from skyrl_gym.envs.base_text_env import BaseTextEnv

from zerogym._wire.blocking import blocking
from zerogym.client.calls.completions import Reply, read_completion
from zerogym.client.chat import Message
from zerogym.training.playing import Play, player
from zerogym.training.rows import Ticket


class ZerogymEnv(BaseTextEnv):  # type: ignore[misc]
    """`extras` holds the row's columns and `max_turns`. A generator of your own may add `global_step`."""

    def __init__(
        self,
        env_config: Any = None,
        extras: Mapping[str, Any] | None = None,
        address: str | None = None,
        handles: str | None = None,
        run: str | None = None,
    ) -> None:
        super().__init__()
        extras = extras or {}
        info = extras.get("extra_info") or {}
        self._ticket = Ticket.read(info.get("zerogym"))
        self._address, self._handles = address, handles
        step = extras.get("global_step")
        group = f"{extras.get('data_source')}/{info.get('index')}"
        self._labels = {"run": run, "step": step, "group": group}
        self._play: Play | None = None
        self.max_turns = extras.get("max_turns")

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        """The row's prompt shows the task already, so nothing is added to it."""
        self.close()
        players = player(self._address, self._handles, evented=False)
        self._play, self.turns = blocking(players.start)(self._ticket, self._labels), 0
        return prompt, {}

    def step(self, action: Any) -> dict[str, Any]:
        """Takes a completion with its finish reason, such as `{"text": ..., "finish_reason": "stop"}`."""
        if self._play is None:
            raise RuntimeError("call init(prompt) before step")
        reply: Reply | None = read_completion(action)
        earned = self._play.episode.total_reward
        try:
            if reply is None or reply.finish_reason is None:
                raise TypeError(
                    "SkyRL's own generator does not say whether a reply was cut off; train with "
                    "zerogym.skyrl.experiment.train, or give your experiment zerogym's ZerogymGenerator"
                )
            answers = blocking(self._play.step)(reply)
        except Exception:
            # SkyRL does not close an environment that raised.
            self.close()
            raise
        self.turns += 1
        outcome = self._play.episode.outcome
        done = outcome.done or self.turns == self.max_turns
        return {
            "observations": [] if done else answers,
            "reward": self._play.episode.total_reward - earned,
            "done": done,
            "metadata": outcome.metadata,
        }

    def get_metrics(self) -> dict[str, float]:
        return self._play.figures() if self._play else {}

    def close(self) -> None:
        if self._play:
            blocking(self._play.close)()
