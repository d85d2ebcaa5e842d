"""Time and peak memory of each command that reads traces, on inputs of awkward shapes."""

from bench.shapes import time_all_shapes


def run() -> None:
    time_all_shapes(scale=1)
