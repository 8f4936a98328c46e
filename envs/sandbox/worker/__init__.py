"""The Python side of the sandbox: a fork parent, and the confined workers that it makes."""
