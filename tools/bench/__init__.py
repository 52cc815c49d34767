"""Benchmarks with targets: `python -m tools.bench NAME`."""
