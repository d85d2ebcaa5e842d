"""Reads a DataFrame that is only a scan of Parquet files, without Spark's costly row by row copy.

Spark still fetches the files, so this works on any file system that it can reach.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import AtomicType

# A task holds a whole file in memory.
_LARGEST_FILE = 256 << 20
_ROWS_IN_BATCH = 500_000
_PLAIN_PARQUET = "org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat"


def stored_schema(frame: Any, names: list[str]) -> Any | None:
    """Of the named columns, if they are just what the frame's files hold."""
    plan = frame._jdf.queryExecution().optimizedPlan()
    if plan.nodeName() == "Project" and all(
        plan.projectList().apply(index).nodeName() == "AttributeReference"
        for index in range(plan.projectList().size())
    ):
        plan = plan.child()
    if (
        plan.nodeName() != "LogicalRelation"
        or plan.relation().getClass().getSimpleName() != "HadoopFsRelation"
        # Formats that extend Parquet's, such as Delta's, hide rows that are still in the files.
        or plan.relation().fileFormat().getClass().getName() != _PLAIN_PARQUET
        or frame.sparkSession.conf.get("spark.sql.parquet.fieldId.read.enabled") != "false"
    ):
        return None
    stored = set(plan.relation().dataSchema().fieldNames())
    stored -= set(plan.relation().partitionSchema().fieldNames())
    kinds = {field.name: field.dataType for field in frame.schema.fields}
    if not all(name in stored and isinstance(kinds.get(name), AtomicType) for name in names):
        return None
    return pa.schema((name, to_arrow_type(kinds[name])) for name in names)


def shares_of_files(frame: Any) -> Any | None:
    """Rows of (content, share, shares): where files are few, several tasks share each."""
    session, paths = frame.sparkSession, frame.inputFiles()
    if not paths:
        return None
    patterns = [re.sub(r"[][{}*?\\]", r"\\\g<0>", unquote(path)) for path in paths]
    files = session.read.format("binaryFile").load(patterns)
    listing = files._jdf.queryExecution().analyzed().relation().location()
    if sorted(listing.inputFiles()) != sorted(paths) or (
        listing.sizeInBytes() > _LARGEST_FILE
        and files.agg(sql.max("length")).first()[0] > _LARGEST_FILE
    ):
        return None
    shares = math.ceil(session.sparkContext.defaultParallelism / len(paths))
    parts = [files.select("content", sql.lit(share), sql.lit(shares)) for share in range(shares)]
    return functools.reduce(lambda whole, part: whole.union(part), parts)


def rows_of(schema: Any, batches: Iterable[Any]) -> Iterator[Any]:
    """On an executor: the rows in some shares of files."""
    for batch in batches:
        for content, share, shares in zip(*batch.columns, strict=True):
            yield from _rows_of_share(schema, content.as_buffer(), share.as_py(), shares.as_py())


def _rows_of_share(schema: Any, content: Any, share: int, shares: int) -> Iterator[Any]:
    metadata = pq.read_metadata(pa.BufferReader(content))
    # As in Spark, case doesn't count, and a column that a file lacks is null.
    stored = metadata.schema.to_arrow_schema().names
    spellings = {name.lower(): name for name in stored} | {name: name for name in stored}
    names = [spellings.get(name, spellings.get(name.lower())) for name in schema.names]
    present = [name for name in names if name is not None]
    file = pq.ParquetFile(
        pa.BufferReader(content),
        metadata=metadata,
        read_dictionary=present,
        coerce_int96_timestamp_unit="us",
    )
    count = metadata.num_row_groups
    for group in range(count * share // shares, count * (share + 1) // shares):
        for batch in file.iter_batches(_ROWS_IN_BATCH, [group], present, use_threads=False):
            columns = [
                _as_type(pa.nulls(batch.num_rows) if name is None else batch[name], field.type)
                for name, field in zip(names, schema, strict=True)
            ]
            yield pa.record_batch(columns, schema.names)


def _as_type(column: Any, kind: Any) -> Any:
    """Text stays in its dictionary, so that the library looks at each value once."""
    if pa.types.is_string(kind):
        kind = pa.dictionary(pa.int32(), kind)
    return column.cast(kind)
