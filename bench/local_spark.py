"""A real Spark cluster on this machine, for the benchmark and the tests."""

import os
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession


def start_spark(folder: Path, executor_mb: int = 1024) -> Any:
    """Two executor processes with a core each, on loopback, that write only in `folder`."""
    # The executors' folders are made inside Spark's home, so it gets a home of its own.
    home = folder / "home"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__path__[0]) / name)
    os.environ.update(
        SPARK_HOME=str(home),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        SPARK_SCALA_VERSION="2.13",
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.executor.memory": f"{executor_mb}m",
        "spark.local.dir": str(folder / "local"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "4",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    }
    master = f"local-cluster[2,1,{executor_mb}]"
    return SparkSession.builder.master(master).config(map=settings).getOrCreate()
