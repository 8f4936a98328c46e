"""The peer: OpenEnv's own server with an echo environment, in its async mode.

Its arguments are the port, and `stock` for the settings of OpenEnv's own template or `tuned` for the fastest.
"""

import sys
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class EchoAction(Action):
    message: str


class EchoObservation(Observation):
    prompt: str


class Echo(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> EchoObservation:
        return EchoObservation(prompt="ready")

    def step(self, action: EchoAction, timeout_s: float | None = None, **_: Any) -> EchoObservation:
        return EchoObservation(prompt=action.message, reward=1.0)

    async def reset_async(self, seed: int | None = None, episode_id: str | None = None, **_: Any) -> Any:
        return self.reset()

    async def step_async(self, action: EchoAction, timeout_s: float | None = None, **_: Any) -> Any:
        return self.step(action)

    @property
    def state(self) -> State:
        return State()


if __name__ == "__main__":
    app = create_fastapi_app(Echo, EchoAction, EchoObservation, max_concurrent_envs=2000)
    stock = sys.argv[2] == "stock"
    uvicorn.run(
        app,
        host="127.0.0.1",
        port=int(sys.argv[1]),
        log_level="critical",
        loop="asyncio" if stock else "uvloop",
        ws_per_message_deflate=stock,
    )
