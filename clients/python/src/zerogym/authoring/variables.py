"""What a server must know of the Python installation that starts it."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import sys
from pathlib import Path

REASONING_GYM = Path(__file__).parent.parent / "reasoning_gym" / "families.json"
ENTRY_POINTS = "zerogym.environments"


def host_variables() -> dict[str, str]:
    """Environment variables that make the server run loaded Python in this interpreter."""
    variables = {"ZEROGYM_HOST_PYTHON": sys.executable}
    if importlib.util.find_spec("reasoning_gym"):
        variables["ZEROGYM_REASONING_GYM"] = str(REASONING_GYM)
    if offered := importlib.metadata.entry_points(group=ENTRY_POINTS):
        variables["ZEROGYM_INSTALLED"] = ",".join(sorted({each.value.replace(" ", "") for each in offered}))
    return variables
