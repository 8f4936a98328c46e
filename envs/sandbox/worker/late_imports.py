"""Makes the import of an installed module in a worker either work or end as an ImportError."""

import importlib.machinery
import sys
from typing import Any

from .channel import send


def install(*, files: bool) -> None:
    """Runs in the fork parent, once it has loaded all that it will."""
    installed = tuple(f"{path}/" for path in sys.path)
    library = tuple(path for path in installed if path.endswith("/lib-dynload/"))
    bootstrap = vars(sys.modules["_frozen_importlib"])
    load = bootstrap["_load_unlocked"]
    under_way: list[str] = []
    announced = False

    def load_or_refuse(spec: importlib.machinery.ModuleSpec) -> Any:
        nonlocal announced
        origin = str(spec.origin)
        # Compiled code can end the process as it loads, as when it is refused a thread. Only the server
        # can then say what happened.
        risky = isinstance(spec.loader, importlib.machinery.ExtensionFileLoader) and not origin.startswith(
            library
        )
        under_way.append(spec.name)
        if risky and not announced:
            announced = True
            send("loading", under_way[0])
        try:
            return load(spec)
        except (ImportError, RecursionError):
            raise
        except (Exception, SystemExit) as error:
            # A package handles the errors of its own imports.
            if len(under_way) > 1 or not (origin.startswith(installed) or isinstance(error, PermissionError)):
                raise
            raise ImportError(f"{spec.name} cannot be loaded in the sandbox", name=spec.name) from error
        finally:
            under_way.pop()
            if announced and not under_way:
                announced = False
                send("loading", "")

    bootstrap["_load_unlocked"] = load_or_refuse
    if not files:
        sys.meta_path.remove(importlib.machinery.PathFinder)
