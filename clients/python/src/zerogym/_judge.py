"""The name by which a stored pickle of a handle with `task=` and `grader=` finds its `Callbacks`."""

from zerogym.client.calls.callbacks import Callbacks as Judge

__all__ = ["Judge"]
