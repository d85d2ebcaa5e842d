"""Python on a table in memory, beside the program on the same table as Parquet."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import polars as pl
import pyarrow.parquet as pq

from bench.harness import ROOT, city, print_table, scratch
from bench.harness import ashtrace as program

REPEATS = 3


def fastest(call: Callable[[], Any]) -> tuple[float, float, Any]:
    """Seconds, CPU seconds and the result."""
    runs = []
    for _ in range(REPEATS):
        start, cpu_start = time.perf_counter(), time.process_time()
        result = call()
        runs.append((time.perf_counter() - start, time.process_time() - cpu_start))
    return *min(runs), result


def run() -> None:
    sys.path.insert(0, str(ROOT / "python"))
    import ashtrace

    path = city(30_000, 2000, 7)
    frame = pd.read_parquet(path)
    coded = frame.astype({"user": "category"})
    tables = {
        "PyArrow": pq.read_table(path),
        "Polars": pl.read_parquet(path),
        "pandas": frame,
        "pandas, categorical IDs": coded,
        # As pandas 2 loads text: one Python object for each ID.
        "pandas, an object an ID": coded.astype({"user": object}),
        "pandas, an object a row": frame.astype({"user": object}),
    }
    jobs = {
        "inspect": ("points", []),
        "unicity": ("unicity", []),
        "aggregate": ("cells", ["-o", scratch("python-counts.parquet")]),
    }
    rows = []
    for job, (key, options) in jobs.items():
        runs = [program(job, path, *options) for _ in range(REPEATS)]
        cli = min(runs, key=lambda each: each.seconds)
        rows.append([job, "CLI on Parquet", f"{cli.seconds:.2f}", f"{cli.cpu_seconds:.2f}", "1.00"])
        for name, table in tables.items():
            seconds, cpu_seconds, result = fastest(partial(getattr(ashtrace, job), table))
            if result[key] != cli.json[key]:
                raise AssertionError(f"{job} on {name} gives {result[key]}, not {cli.json[key]}")
            figures = (seconds, cpu_seconds, seconds / cli.seconds)
            rows.append([job, name, *(f"{figure:.2f}" for figure in figures)])
    print_table([f"{len(frame):,} rows", "from", "seconds", "CPU seconds", "time over CLI's"], rows)
