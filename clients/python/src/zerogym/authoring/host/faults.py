"""Turns what goes wrong in a host into an error for the caller."""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Any

from zerogym.errors import GymError

OWN_FOLDER = str(Path(__file__).parent)
KEPT_CHARS = 6000


class Fault(Exception):
    """A mistake whose message says everything, so that it needs no traceback."""

    def __init__(self, message: str, code: str = "INTERNAL") -> None:
        super().__init__(message)
        self.code = code


def error_of(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Fault):
        return {"code": error.code, "message": _sendable(str(error))}
    if isinstance(error, GymError) and error.retryable:
        return {"code": error.code, "message": error.message}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(OWN_FOLDER):
        frames = frames.tb_next
    trace = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    headline = traceback.format_exception_only(error)[-1].strip()
    message = f"{headline[:500]}\n{trace[-KEPT_CHARS:]}" if trace != headline else trace[:KEPT_CHARS]
    return {"code": "INTERNAL", "message": _sendable(message)}


def _sendable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
