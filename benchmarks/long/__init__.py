"""Benchmarks of long completions."""
