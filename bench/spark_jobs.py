"""The measurements of bench/suites/spark.py, for ./dev spark. Prints JSON."""

import contextlib
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ashtrace
from bench.local_spark import start_spark
from bench.peers import spark_sql_unicity


def with_ashtrace(traces: Any) -> list[float]:
    return [each["estimate"] for each in ashtrace.spark.unicity(traces, grid="exact").unicity]


def row_by_row(traces: Any) -> list[float]:
    """As for any DataFrame that is more than a scan of Parquet files."""
    return with_ashtrace(traces.where("user IS NOT NULL"))


def cpu_seconds() -> dict[int, float]:
    """Of this process and all that it has started, each apart, as Spark ends idle workers."""
    parents, ticks = {}, {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            parents[int(path.parent.name)] = int(fields[1])
            ticks[int(path.parent.name)] = sum(map(int, fields[11:15]))
    family = [os.getpid()]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return {pid: ticks[pid] / os.sysconf("SC_CLK_TCK") for pid in family}


def measure(job: Callable[[Any], list[float]], traces: Any) -> dict[str, Any]:
    """The driver is two processes: Python, where the library runs, and Spark's JVM."""
    management = traces.sparkSession.sparkContext._jvm.java.lang.management.ManagementFactory
    management.getMemoryMXBean().gc()
    Path("/proc/self/clear_refs").write_text("5")
    start, cpu_before = time.perf_counter(), cpu_seconds()
    shares = job(traces)
    seconds = time.perf_counter() - start
    cpu = sum(used - cpu_before.get(pid, 0) for pid, used in cpu_seconds().items())
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    management.getMemoryMXBean().gc()
    heap = management.getMemoryMXBean().getHeapMemoryUsage().getUsed()
    return {
        "seconds": seconds,
        "cpu_seconds": cpu,
        "shares": shares,
        "python_mb": int(peak_kb) / 2**10,
        "heap_mb": heap / 2**20,
    }


def main(small: str, large: str) -> None:
    jobs = {"ashtrace": with_ashtrace, "Spark SQL": spark_sql_unicity.unicity}
    runs: dict[str, dict[str, Any]] = {small: {}, large: {}}
    with tempfile.TemporaryDirectory() as folder:
        spark = start_spark(Path(folder), executor_mb=3072)
        # Each job first runs unmeasured, to start Python's workers and warm the JVMs.
        for path in (small, small, large):
            for name, job in jobs.items():
                runs[path][name] = measure(job, spark.read.parquet(path))
        runs[large]["row by row"] = measure(row_by_row, spark.read.parquet(large))
        spark.stop()
    print(json.dumps(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
