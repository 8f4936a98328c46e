"""The environments as Gymnasium's. Importing this registers `zerogym/selfevo-v1` and the others."""

try:
    import gymnasium
except ImportError as error:
    raise ImportError("zerogym.gymnasium needs Gymnasium: pip install gymnasium") from error

from zerogym.gymnasium._single import TextEnv
from zerogym.gymnasium._space import AnyText
from zerogym.gymnasium._vector import TextVectorEnv

__all__ = ["AnyText", "TextEnv", "TextVectorEnv", "register"]


def register(name: str) -> None:
    """Registers the id `zerogym/NAME` for a versioned name, such as that of an environment of your own."""
    gymnasium.register(
        f"zerogym/{name}",
        entry_point="zerogym.gymnasium:TextEnv",
        vector_entry_point="zerogym.gymnasium:TextVectorEnv",
        kwargs={"name": name},
    )


register("selfevo-v1")
register("azr-v1")
register("workspace-v1")
