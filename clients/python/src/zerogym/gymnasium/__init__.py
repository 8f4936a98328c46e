"""The environments as Gymnasium's. Importing this registers `zerogym/NAME-vN` for each built-in one."""

from importlib import resources

try:
    import gymnasium
except ImportError as error:
    raise ImportError("zerogym.gymnasium needs Gymnasium: pip install gymnasium") from error

from zerogym.client import Client
from zerogym.client.env_names import full_name
from zerogym.gymnasium._single import TextEnv, default_client
from zerogym.gymnasium._space import AnyText
from zerogym.gymnasium._vector import TextVectorEnv

__all__ = ["AnyText", "TextEnv", "TextVectorEnv", "register", "register_served"]


def register(name: str) -> None:
    """Registers the id `zerogym/NAME` for a versioned name, such as that of an environment of your own."""
    gymnasium.register(
        f"zerogym/{name}",
        entry_point="zerogym.gymnasium:TextEnv",
        vector_entry_point="zerogym.gymnasium:TextVectorEnv",
        kwargs={"name": name},
    )


def register_served(client: Client | None = None) -> list[str]:
    """Registers every environment that a server has, loaded ones included, and gives their ids."""
    names = [full_name(info) for info in (client or default_client()).environments()]
    for name in names:
        if f"zerogym/{name}" not in gymnasium.registry:
            register(name)
    return [f"zerogym/{name}" for name in names]


# Gymnasium looks ids up in a plain dict, and an import must not start a server. So the server's own list is
# kept in a file, which `make stubs` writes.
for _name in resources.files(__name__).joinpath("built_in.txt").read_text(encoding="utf-8").split():
    register(_name)
