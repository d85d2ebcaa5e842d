"""The measurements of bench/suites/spark.py, for ./dev spark. Prints JSON."""

import json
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


def measure(job: Callable[[Any], list[float]], traces: Any) -> dict[str, Any]:
    """The driver is two processes: Python, where the library runs, and Spark's JVM."""
    management = traces.sparkSession.sparkContext._jvm.java.lang.management.ManagementFactory
    management.getMemoryMXBean().gc()
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    shares = job(traces)
    seconds = time.perf_counter() - start
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    management.getMemoryMXBean().gc()
    heap = management.getMemoryMXBean().getHeapMemoryUsage().getUsed()
    return {
        "seconds": seconds,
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
                print(name, runs[path][name], file=sys.stderr)
        spark.stop()
    print(json.dumps(runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
