"""The space of prompts and completions."""

from __future__ import annotations

import string
from typing import Any, NoReturn

from gymnasium.error import CustomSpaceError
from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory

SAMPLE_LENGTH = 64


class AnyText(Text):
    """Holds every string, in any script and of any length. Its samples are short printable ASCII."""

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(SAMPLE_LENGTH, min_length=0, charset=string.printable, seed=seed)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"


@create_shared_memory.register(AnyText)
def _refuse_shared_memory(space: AnyText, n: int = 1, ctx: Any = None) -> NoReturn:
    raise CustomSpaceError("text has no fixed size: use make_vec's default mode, or shared_memory=False")
