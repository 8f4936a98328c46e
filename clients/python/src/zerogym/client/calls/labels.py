"""Labels: the caller's names for an episode, such as its run. They never change how it is played."""

from __future__ import annotations

import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from zerogym._wire.messages import to_json
from zerogym.client.calls.actions import names
from zerogym.errors import GymError

Labels = Mapping[str, str]

MAX_LABELS = 16
NAME = re.compile(r"[^=\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,64}")
VALUE = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,256}")


def read_labels(given: Mapping[str, Any]) -> dict[str, str]:
    """Gives each value as text, and leaves out those that are None."""
    if not isinstance(given, Mapping):
        raise TypeError(f'labels are a dict such as {{"run": "first"}}, not a {type(given).__name__}')
    labels = {name: _text_of(name, value) for name, value in given.items() if value is not None}
    # One place is kept for the group that `rollout` and `grade` add.
    if len(labels.keys() - {"group"}) >= MAX_LABELS:
        message = f"an episode takes {MAX_LABELS - 1} labels besides group; put the others in notes"
        raise GymError("INVALID_REQUEST", message)
    return labels


def in_new_group(labels: Labels, members: int) -> Labels:
    """Adds a `group` that no other episodes have. An episode that is alone and has no labels gets none."""
    if "group" in labels or (members == 1 and not labels):
        return labels
    return {**labels, "group": names.new()}


def labels_as_json(each: Iterable[Labels]) -> list[str | None]:
    """Neighbours mostly share their labels, and then share the text."""
    texts: list[str | None] = []
    last = text = None
    for labels in each:
        if labels is not last:
            last, text = labels, to_json(labels) if labels else None
        texts.append(text)
    return texts


def _text_of(name: Any, value: Any) -> str:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        message = f"a label's name is 1 to 64 printable characters with no '=', not {name!r:.80}"
        raise GymError("INVALID_REQUEST", message)
    # NumPy's and PyTorch's scalars.
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, str | numbers.Real | os.PathLike) and VALUE.fullmatch(text := str(plain)):
        return text
    raise GymError(
        "INVALID_REQUEST",
        f"the label {name!r} must be a number or 1 to 256 printable characters, not {value!r:.80}; "
        "put other values in notes",
    )
