"""Reads and rewrites programs for the azr environment. It runs in the sandbox, and runs no program."""
