"""The Cluster of src/cluster/cluster.hpp, as Spark jobs."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType, TimestampType

from ashtrace.spark import _parquet, _tasks
from ashtrace.spark._library import DriverRun

# The driver merges up to this many replies. More are merged into one by the executors.
_MOST_COLLECTED = 4
_MERGED_BY_TASK = 32
# Starting a task costs as much as working on a shard, so each takes up to this many in turn.
_SHARDS_IN_TASK = 8
_NAMES_OF_UTC = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}


class Cluster:
    """A DataFrame's rows, and what is cached of them for as long as one command runs."""

    def __init__(self, frame: Any, has_zone: bool) -> None:
        self._session = frame.sparkSession
        self._cores = self._session.sparkContext.defaultParallelism
        self._has_zone = has_zone
        self._source = frame
        # By position, as names may repeat or hold dots.
        self._frame = frame.toDF(*(f"c{index}" for index in range(len(frame.columns))))
        self._leaves = [
            leaf
            for index, field in enumerate(frame.schema.fields)
            for leaf in _leaves(field.name, sql.col(f"c{index}"), field.dataType)
        ]
        self._parts: Any = None
        self._shards: Any = None
        self._task_count = 0

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        _release(self._shards)
        _release(self._parts)

    @property
    def header(self) -> Any:
        """A table with the columns' names and no rows."""
        names = [name for name, _, _ in self._leaves]
        return pa.Table.from_arrays([pa.array([], pa.string())] * len(names), names)

    def open_run(self, command: str) -> DriverRun:
        return DriverRun(command, self._cores, self._do_job)

    def _do_job(self, request: bytes, job: dict[str, Any]) -> bytes:
        if job["kind"] == "read":
            return self._read(request, job["columns"])
        return self._deal(request, job["shards"]) if job["kind"] == "deal" else self._ask(request)

    def _read(self, request: bytes, columns: list[dict[str, Any]]) -> bytes:
        leaves = [self._leaves[column["index"]] for column in columns]
        if self._parts is None and any(kind == TimestampType() for _, _, kind in leaves):
            self._warn_of_session_zone()
        schema = _parquet.stored_schema(self._source, [name for name, _, _ in leaves])
        rows = None if schema is None else _parquet.shares_of_files(self._source)
        if rows is None:
            schema = None
            rows = self._frame.select([leaf[1].alias(f"c{i}") for i, leaf in enumerate(leaves)])
        read = partial(_tasks.read, request, [column["name"] for column in columns], schema)
        _release(self._parts)
        self._parts = _cache(rows.mapInArrow(read, _tasks.KEPT_OR_REPLY))
        replies = _filled(self._parts, "reply")
        with _batches_limited_by_rows(self._session) if schema is None else nullcontext():
            return _gather(request, replies, self._parts._jdf.rdd().getNumPartitions())

    def _deal(self, request: bytes, shards: int) -> bytes:
        # Whole rounds of tasks leave no core idle.
        count = min(shards, self._cores * math.ceil(shards / (self._cores * _SHARDS_IN_TASK)))
        split = partial(_tasks.split, request, self._keys(count))
        pieces = _filled(self._parts, "kept").mapInArrow(split, _tasks.PIECES)
        dealt = pieces.repartition(count, "key").select("piece", "shard")
        _release(self._shards)
        self._shards = _cache(dealt.mapInArrow(partial(_tasks.join, request), _tasks.KEPT_OR_REPLY))
        self._task_count = count
        return _gather(request, _filled(self._shards, "reply"), count)

    def _ask(self, request: bytes) -> bytes:
        shards = _filled(self._shards, "kept")
        replies = shards.mapInArrow(partial(_tasks.ask, request), _tasks.REPLIES)
        return _gather(request, replies, self._task_count)

    def _keys(self, count: int) -> list[int]:
        """A key for each of `count` partitions. Spark's hash of 0, 1, 2… would leave some empty."""
        partitions = self._session.sql(
            f"SELECT transform(sequence(0, {20 * count}), key -> pmod(hash(key), {count})) "
            "FROM VALUES (0)"
        ).collect()[0][0]
        return list({partition: key for key, partition in enumerate(partitions)}.values())

    def _warn_of_session_zone(self) -> None:
        zone = self._session.conf.get("spark.sql.session.timeZone")
        if not self._has_zone and zone not in _NAMES_OF_UTC:
            warnings.warn(
                f"Spark shows these times in {zone}, but they are instants, so slots follow UTC "
                f'unless you give the local time zone, as in zone="{zone}"',
                stacklevel=1,
            )


def _leaves(name: str, column: Any, kind: Any) -> Iterator[tuple[str, Any, Any]]:
    """A struct's fields are columns named "a.b", as they are in Parquet."""
    if not isinstance(kind, StructType):
        yield name, column, kind
        return
    for field in kind.fields:
        yield from _leaves(f"{name}.{field.name}", column.getField(field.name), field.dataType)


@contextmanager
def _batches_limited_by_rows(session: Any) -> Iterator[None]:
    """With a limit on bytes, Spark measures the batch after each row, which slows it by a third."""
    key = "spark.sql.execution.arrow.maxBytesPerBatch"
    before = session.conf.get(key)
    session.conf.set(key, str(2**31 - 1))
    try:
        yield
    finally:
        session.conf.set(key, before)


def _cache(frame: Any) -> Any:
    return frame.persist(StorageLevel.MEMORY_AND_DISK_DESER)


def _release(frame: Any) -> None:
    if frame is not None:
        frame.unpersist()


def _filled(frame: Any, column: str) -> Any:
    return frame.select(column).where(sql.col(column).isNotNull())


def _gather(request: bytes, replies: Any, count: int) -> bytes:
    """`count` is at least the number of replies."""
    most = _MOST_COLLECTED
    while count > most:
        count, most = math.ceil(count / _MERGED_BY_TASK), 1
        merge = partial(_tasks.merge, request)
        replies = replies.repartition(count).mapInArrow(merge, _tasks.REPLIES)
    return _tasks.merged(request, (row.reply for row in replies.collect()))
