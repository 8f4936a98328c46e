"""verifiers finds a plugin only by the name of a top-level package. The code is in `zerogym.verifiers`."""

from zerogym.verifiers.harness import ChatHarness
from zerogym.verifiers.taskset import ZerogymEnv, ZerogymTaskset

__all__ = ["ChatHarness", "ZerogymEnv", "ZerogymTaskset"]
