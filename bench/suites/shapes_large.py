"""As `shapes`, on ten times the rows."""

from bench.shapes import time_all_shapes


def run() -> None:
    time_all_shapes(scale=10)
