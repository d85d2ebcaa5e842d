"""What the executors run: each task hands a partition's Arrow batches to a step of the library."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark import TaskContext

from ashtrace.spark import _parquet
from ashtrace.spark._library import Step, WorkerRun

KEPT_OR_REPLY = "kept binary, reply binary"
PIECES = "key int, shard int, piece binary"
REPLIES = "reply binary"

# However large a partition is, a task holds this many of its rows at a time.
_ROWS_IN_PART = 2_000_000

Batches = Iterable[Any]


def merged(request: bytes, replies: Iterable[Any]) -> bytes:
    """No bytes if there are no replies."""
    total = b""
    for reply in replies:
        total = _step(Step.MERGE, request, [total, reply])[0] if total else bytes(reply)
    return total


def read(request: bytes, names: Sequence[str], stored: Any, batches: Batches) -> Iterator[Any]:
    """The batches hold rows or, if `stored` is a schema, Parquet files with those columns."""
    reply, rows = b"", 0
    for table in _stretches(batches if stored is None else _parquet.rows_of(stored, batches)):
        # Messages name the table so, and count rows from its start.
        path = f"<partition {TaskContext.get().partitionId()} of traces>"
        path += f" after its first {rows:,} rows" if rows else ""
        run = WorkerRun()
        run.add_input(path, _in_utc(table).rename_columns(names))
        part, found = _step(Step.READ, request, [path.encode()], run)
        reply, rows = merged(request, [reply, found]), rows + table.num_rows
        yield _batch(kept=[part], reply=[None])
    if reply:
        yield _batch(kept=[None], reply=[reply])


def split(request: bytes, keys: Sequence[int], batches: Batches) -> Iterator[Any]:
    for part in _values(batches):
        pieces = _step(Step.SPLIT, request, [part])
        filled = [number for number, piece in enumerate(pieces) if piece]
        yield pa.record_batch(
            {
                "key": pa.array([keys[number % len(keys)] for number in filled], pa.int32()),
                "shard": pa.array(filled, pa.int32()),
                "piece": pa.array([pieces[number] for number in filled], pa.binary()),
            }
        )


def join(request: bytes, batches: Batches) -> Iterator[Any]:
    pieces = defaultdict(list)
    for batch in batches:
        for piece, number in zip(batch["piece"], batch["shard"].to_pylist(), strict=True):
            pieces[number].append(piece.as_buffer())
    reply = b""
    while pieces:
        shard, found = _step(Step.JOIN, request, pieces.popitem()[1])
        reply = merged(request, [reply, found])
        yield _batch(kept=[shard], reply=[None])
    if reply:
        yield _batch(kept=[None], reply=[reply])


def ask(request: bytes, batches: Batches) -> Iterator[Any]:
    replies = (_step(Step.ASK, request, [shard])[0] for shard in _values(batches))
    if reply := merged(request, replies):
        yield _batch(reply=[reply])


def merge(request: bytes, batches: Batches) -> Iterator[Any]:
    if reply := merged(request, _values(batches)):
        yield _batch(reply=[reply])


def _step(
    step: Step, request: bytes, inputs: Sequence[Any], run: WorkerRun | None = None
) -> list[bytes]:
    task = TaskContext.get()
    buffers = [pa.py_buffer(each) for each in (request, *inputs)]
    return (run or WorkerRun()).step(step, buffers, task.cpus() if task else 1)


def _values(batches: Batches) -> Iterator[Any]:
    return (value.as_buffer() for batch in batches for value in batch.column(0))


def _batch(**columns: list[bytes | None]) -> Any:
    return pa.record_batch({name: pa.array(each, pa.binary()) for name, each in columns.items()})


def _stretches(batches: Batches) -> Iterator[Any]:
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        if rows >= _ROWS_IN_PART:
            yield pa.Table.from_batches(held)
            held, rows = [], 0
    if rows:
        yield pa.Table.from_batches(held)


def _in_utc(table: Any) -> Any:
    """Spark labels instants with its session's zone, which says nothing about the data."""
    return table.cast(
        pa.schema(
            field.with_type(pa.timestamp(field.type.unit, "UTC"))
            if pa.types.is_timestamp(field.type) and field.type.tz
            else field
            for field in table.schema
        )
    )
