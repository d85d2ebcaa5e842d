"""Tables of any library, as Arrow tables. pyarrow is imported only once there is one."""

from __future__ import annotations

import sys
from typing import Any

# What pandas may find in a column of objects that Arrow types as a reader of CSV would. Other
# columns are passed as text: Arrow would, for one, move all times to the first one's zone.
_PLAIN_OBJECTS = {"string", "bytes", "integer", "floating", "boolean", "empty"}
_SAMPLE_ROWS = 1 << 16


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


def from_csv(text: str) -> Any:
    """A contest's file, with each cell as text, so that it can be handed back as it was."""
    import pyarrow as pa
    from pyarrow import csv

    first = text.partition("\n")[0].split(",")
    has_header = all(cell[:1].isalpha() for cell in first)
    names = first if has_header else [str(number) for number in range(len(first))]
    return csv.read_csv(
        pa.py_buffer(text.encode()),
        csv.ReadOptions(column_names=names, skip_rows=has_header),
        convert_options=csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )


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
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    # The reader knows NaN and NaT as they are, so these two need no pass over the rows.
    if isinstance(series.dtype, np.dtype) and series.dtype in (np.float64, np.float32):
        return pa.array(series.to_numpy())
    if isinstance(series.array, pd.arrays.DatetimeArray):
        return pa.array(series.array.asi8).view(pa.array(series.array[:0]).type)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.array.codes
        return _coded(pa.array(codes, mask=codes < 0), series.array.categories)
    if isinstance(series.dtype, pd.PeriodDtype):
        return pa.array(series.array.to_timestamp(), from_pandas=True)
    if isinstance(series.dtype, pd.SparseDtype):
        return _from_series(pd.Series(series.array.to_dense()))
    if series.dtype == object or isinstance(series.array, pd.arrays.StringArray):
        coded = _code_by_identity(np.ascontiguousarray(series.array))
        if coded is not None:
            return coded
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


def _coded(codes: Any, values: Any) -> Any:
    import pyarrow as pa

    dictionary = _from_series(values)
    if isinstance(dictionary, pa.ChunkedArray):
        dictionary = dictionary.combine_chunks()
    return pa.DictionaryArray.from_arrays(codes, dictionary, safe=False)


def _code_by_identity(objects: Any) -> Any:
    """pandas' readers make one object for all rows of an ID, and addresses are several times as
    quick to compare as texts are to convert. None if the first rows share no objects."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    memory = pa.foreign_buffer(objects.ctypes.data, objects.nbytes, base=objects)
    addresses = np.frombuffer(memory, np.uintp)
    sample = addresses[:_SAMPLE_ROWS]
    if len(pd.unique(sample)) >= 0.99 * len(sample):
        return None
    is_new = np.concatenate([[True], addresses[1:] != addresses[:-1]])
    # Where an ID's rows lie together, the first of them stands for all.
    has_runs = np.count_nonzero(is_new) < len(objects) // 4
    starts = np.flatnonzero(is_new) if has_runs else np.arange(len(objects))
    coded = pa.array(addresses[starts] if has_runs else addresses).dictionary_encode()
    codes = coded.indices.to_numpy()
    rows = np.empty(len(coded.dictionary), np.intp)
    rows[codes] = starts
    if has_runs:
        codes = np.repeat(codes, np.diff(starts, append=len(objects)))
    return _coded(pa.array(codes), pd.Series(objects[rows], dtype=object))


def _from_values(values: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None else _spell(value) for value in values])


def _spell(value: object) -> str:
    """7 and 7.0 are one ID, as they are in a column of floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
