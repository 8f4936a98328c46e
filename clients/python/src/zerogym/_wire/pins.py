"""The digests of the rows and code that a handle first saw. A server that has others refuses its episodes."""

from __future__ import annotations

from zerogym._wire.pool import Pool


class Pins:
    """A handle shares one with those that `with_options` and `with_labels` make of it."""

    def __init__(self, text: str = "") -> None:
        #: As JSON. It is empty until a server that has loaded something is seen.
        self.text = text

    async def settle(self, pool: Pool) -> str:
        if not self.text:
            await pool.limits()
        if not self.text and pool.has_pins:
            # The connection may be to a server that has since been replaced, which only a call finds out.
            seen = (await pool.call({"list_environments": {}})).list_environments.pins_json
            self.text = self.text or seen
        return self.text
