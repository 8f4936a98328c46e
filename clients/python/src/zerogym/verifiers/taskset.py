"""zerogym's rows as a taskset of verifiers, and the environment that plays them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import verifiers.v1 as vf
from pydantic import Field
from verifiers.v1.runtimes import SubprocessConfig

from zerogym.client import connect
from zerogym.curriculum import Curriculum
from zerogym.training.playing import load_function, player
from zerogym.training.rows import Ticket, rows_of
from zerogym.verifiers.reading import Reader, as_answers


class ZerogymConfig(vf.TasksetConfig):  # type: ignore[misc]
    env: str = "selfevo"
    """The environment's name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Its options."""
    handles: str | None = None
    """FILE.py:FUNCTION, where FUNCTION(client) gives a handle or a mix. It replaces `env` and `options`."""
    address: str | None = None
    """The server's gRPC address; by default ZEROGYM_ADDRESS."""
    n: int | None = None
    """The number of tasks: by default 10,000, or your own rows once."""
    first_seed: int = 0
    system: str | None = None
    """A system message before each task."""
    prefilled: bool = False
    """For a chat server that parses no thinking out: whether the model's template opens it."""
    run: str | None = None
    """The label `run` of the episodes."""


class ZerogymData(vf.TaskData):  # type: ignore[misc]
    ticket: str
    tools: list[dict[str, Any]] = Field(default_factory=list)


class ZerogymTask(vf.Task[ZerogymData]):  # type: ignore[misc]
    pass


class ZerogymTaskset(vf.Taskset[ZerogymTask, ZerogymConfig]):  # type: ignore[misc]
    def load(self) -> Iterator[ZerogymTask]:
        config = self.config
        with connect(config.address) as client:
            mix = (
                load_function(config.handles)(client)
                if config.handles
                else client.env(config.env, **config.options)
            )
            if isinstance(mix, Curriculum):
                raise TypeError("a curriculum drives TRL and verl; for verifiers, give its handles")
            for index, row in enumerate(
                rows_of(mix, config.n, first_seed=config.first_seed, system=config.system)
            ):
                data = ZerogymData(name=f"{row.env}#{index}", prompt=row.messages, ticket=row.ticket)
                yield ZerogymTask(data, config.task)


class LocalAgentConfig(vf.AgentConfig):  # type: ignore[misc]
    """verifiers' default runtime is a hosted sandbox. Here the model's code runs in zerogym's."""

    runtime: vf.RuntimeConfig = SubprocessConfig()


class ZerogymEnvConfig(vf.EnvConfig):  # type: ignore[misc]
    agent: LocalAgentConfig = LocalAgentConfig()


class ZerogymEnv(vf.Env[ZerogymEnvConfig]):  # type: ignore[misc]
    async def run(self, task: ZerogymTask, agents: Any) -> None:
        config = self.config.taskset
        players = player(config.address, config.handles, evented=True)
        labels = {"run": config.run, "group": task.data.name}
        reader = Reader(agents.agent.ctx, config.prefilled)
        play = await players.start(Ticket.read(task.data.ticket), labels, reader.native)
        try:
            shown = ZerogymData(**{**dict(task.data), "prompt": play.messages, "tools": play.tools})
            async with agents.agent.interaction(ZerogymTask(shown, task.config)) as interaction:
                segment = await interaction.turn()
                while not segment.terminated:
                    answers = await play.step(reader.last_reply(interaction.trace, play))
                    if play.episode.done:
                        break
                    segment = await interaction.turn(as_answers(interaction.trace, answers))
        finally:
            await play.close()
        trace = interaction.trace
        if not trace.has_error:
            trace.record_reward("zerogym", play.episode.total_reward)
            trace.record_metrics(play.figures())
        trace.info["zerogym_episode_id"] = play.episode.id
