"""Tables of any library, as Arrow tables. pyarrow is imported only once there is one."""

from __future__ import annotations

import sys
from typing import Any

# What pandas may find in a column of objects that Arrow types as a reader of CSV would. Other
# columns are passed as text: Arrow would, for one, move all times to the first one's zone.
_PLAIN_OBJECTS = {"string", "bytes", "integer", "floating", "boolean", "empty"}


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_table(value: object) -> bool:
    is_column = hasattr(type(value), "dtype") or _is_a(value, "pyarrow", "ChunkedArray")
    return not is_column and (
        hasattr(type(value), "__arrow_c_stream__")
        or isinstance(value, dict)
        or _is_a(value, "pandas", "DataFrame")
        or _is_a(value, "polars", "LazyFrame")
        or _is_a(value, "pyarrow.dataset", "Dataset")
    )


def is_spark_frame(value: object) -> bool:
    return _is_a(value, "pyspark.sql", "DataFrame")


def to_arrow(table: Any) -> Any:
    """Shares the table's memory where it can, and never changes it."""
    import pyarrow as pa

    if isinstance(table, pa.Table):
        return table
    if _is_a(table, "pandas", "DataFrame"):
        return _from_pandas(table)
    if isinstance(table, dict):
        return pa.table({str(name): _from_values(values) for name, values in table.items()})
    if _is_a(table, "polars", "LazyFrame"):
        table = table.collect()
    elif _is_a(table, "pyarrow.dataset", "Dataset"):
        table = table.scanner().to_reader()
    # Read to its end now, as DuckDB ends a stream when its connection starts another; and batch by
    # batch, so that Ctrl-C can stop a long query.
    reader = pa.RecordBatchReader.from_stream(table)
    return pa.Table.from_batches([batch for batch in reader], reader.schema)


def _from_pandas(frame: Any) -> Any:
    import pyarrow as pa

    columns = [(_label(name), column) for name, column in frame.items()]
    names = {name for name, _ in columns}
    has_times = "time" in names or any(column.dtype.kind == "M" for _, column in columns)
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and values.dtype.kind == "M" and not has_times:
            name = "time"
        if name is not None and _label(name) not in names:
            columns.append((_label(name), values))
    return pa.Table.from_arrays(
        [_from_series(column) for _, column in columns], names=[name for name, _ in columns]
    )


def _label(name: object) -> str:
    """A pivot's columns have several levels, of which the last that is filled tells them apart."""
    if isinstance(name, tuple):
        return next((str(part) for part in reversed(name) if part != ""), "")
    return str(name)


def _from_series(series: Any) -> Any:
    import pandas as pd
    import pyarrow as pa

    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.array.codes
        values = _from_series(series.array.categories)
        if isinstance(values, pa.ChunkedArray):
            values = values.combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, values, mask=codes < 0)
    if isinstance(series.dtype, pd.PeriodDtype):
        return pa.array(series.array.to_timestamp(), from_pandas=True)
    if isinstance(series.dtype, pd.SparseDtype):
        return _from_series(pd.Series(series.array.to_dense()))
    if series.dtype != object or pd.api.types.infer_dtype(series) in _PLAIN_OBJECTS:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):
            pass  # Such as IDs of 20 digits, or shapes. The error would quote a value.
    texts = [
        None if is_missing else _spell(value)
        for value, is_missing in zip(series, series.isna(), strict=True)
    ]
    return pa.array(texts, pa.large_string())


def _from_values(values: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None else _spell(value) for value in values])


def _spell(value: object) -> str:
    """7 and 7.0 are one ID, as they are in a column of floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
