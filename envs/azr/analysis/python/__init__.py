"""Reads, rewrites and tries programs for the azr environment. It runs in the sandbox."""
