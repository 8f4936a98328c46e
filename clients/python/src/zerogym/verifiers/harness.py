"""The harness that asks the model. verifiers' own start a program for each turn, and `bash` adds a shell."""

from __future__ import annotations

import functools
import ssl
from typing import Any

import httpx
import verifiers.v1 as vf
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.runtimes import ProgramResult


class ChatHarness(vf.Harness[vf.HarnessConfig]):  # type: ignore[misc]
    """Sends one chat request a turn from this process, through the endpoint that writes the trace."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: Any
    ) -> Any:
        system, prompt = self.resolve_prompt(data)
        messages = [{"role": "system", "content": system}] if system else []
        messages += (
            [{"role": "user", "content": prompt}] if isinstance(prompt, str) else map(message_to_wire, prompt)
        )
        # Other tasksets may use this harness, and their tasks have no tools.
        offered = {"tools": data.tools} if getattr(data, "tools", None) else {}
        # verifiers bounds a rollout's time itself.
        async with httpx.AsyncClient(timeout=None, trust_env=False, verify=_authorities()) as http:
            response = await http.post(
                f"{endpoint}/chat/completions",
                json={"model": ctx.model, "messages": messages, **offered},
                headers={"Authorization": f"Bearer {secret}"},
            )
        return ProgramResult(int(response.is_error), "", response.text if response.is_error else "")


@functools.cache
def _authorities() -> ssl.SSLContext:
    """Loading them blocks the event loop, and each client would do so again."""
    return ssl.create_default_context()
