"""The path by which a stored pickle of a handle with `task=` and `grader=` names its `Judge`."""

from zerogym.client.calls.user_functions import Judge

__all__ = ["Judge"]
