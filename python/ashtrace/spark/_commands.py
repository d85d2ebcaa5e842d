"""The commands that run on Spark, and how one is called."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ashtrace import _functions
from ashtrace._declarations import COMMANDS, Command
from ashtrace._tables import is_spark_frame
from ashtrace.result import Result

_PACKAGE = "ashtrace.spark"


def _on_spark(command: Command) -> Command:
    traces = replace(
        command.arguments["traces"], is_list=False, placeholder="FRAME", help="A Spark DataFrame"
    )
    return replace(
        command,
        package=_PACKAGE,
        arguments=command.arguments | {"traces": traces},
        example=re.sub(r"\S+\.csv", "FRAME", command.example, count=1),
    )


SPARK_COMMANDS = [_on_spark(COMMANDS[name]) for name in ("unicity", "aggregate", "protect counts")]


def call(command: Command, options: Mapping[str, Any]) -> Result:
    frame = options["traces"]
    if not is_spark_frame(frame) or frame.isStreaming:
        kind = (
            "a stream"
            if is_spark_frame(frame)
            else f"{type(frame).__module__}.{type(frame).__name__}"
        )
        raise TypeError(f"{command.qualified_name}() takes a Spark DataFrame, not {kind}")
    # PySpark is an extra, so it is imported only once there is a DataFrame.
    from ashtrace.spark._cluster import Cluster

    with Cluster(frame, has_zone=options.get("zone") is not None) as cluster:
        plain = replace(COMMANDS[command.name], package=_PACKAGE)
        return _functions.call(plain, {**options, "traces": cluster.header}, cluster.open_run)
