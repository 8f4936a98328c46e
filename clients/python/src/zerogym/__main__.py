"""The `zerogym` command. It becomes the Node process, so that signals and the exit status are Node's own."""

import os
import sys

from zerogym.errors import GymError
from zerogym.launcher.command import own_command, server_environment


def main() -> None:
    try:
        command = own_command()
        os.execve(command[0], [*command, *sys.argv[1:]], server_environment())
    except GymError as error:
        sys.exit(f"zerogym: {error.message}")
    except OSError as error:
        sys.exit(f"zerogym: cannot run Node: {error}")


if __name__ == "__main__":
    main()
