"""What would this data release reveal about people, and how can it be published safely?

Each command of the ashtrace program is a function here, with the same name, options and defaults:

    ashtrace.unicity("traces.csv", points=[4])
    ashtrace.aggregate(frame, slot="30min").to_pandas()

A table is a path, or any pandas, Polars, PyArrow or DuckDB table.
"""

from ashtrace import _functions, _library, spark
from ashtrace.errors import Error, InputError, MissingFileError, UsageError
from ashtrace.result import Result

__version__ = _library.VERSION
__all__ = ["Error", "InputError", "MissingFileError", "Result", "UsageError", "spark"]

_members = _functions.make_members()
globals().update(_members)
__all__ += _members
