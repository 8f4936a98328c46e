"""Environments, task families and tools written in Python, and the process that runs them."""
