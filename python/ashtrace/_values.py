"""Python's values, as the text that an argument is set from."""

from __future__ import annotations

import datetime
import decimal
import numbers
import os
from collections.abc import Iterable
from typing import Any

from ashtrace._declarations import Argument
from ashtrace._tables import is_spark_frame, is_table

_WANTED = {"flag": "True or False", "integer": "a whole number", "number": "a number"}


def split(argument: Argument, value: Any) -> list[Any]:
    """One value stands for a list of one, and words split at commas as on the command line."""
    if is_spark_frame(value):
        raise TypeError(
            f"{argument.name} is a Spark DataFrame; use the functions of ashtrace.spark"
        )
    if not argument.is_list:
        return [value]
    if isinstance(value, str) and argument.type == "text" and argument.placeholder != "FILE":
        return value.split(",")
    if hasattr(type(value), "to_pylist") and not is_table(value):
        return list(value.to_pylist())
    return list(value) if _is_collection(value) else [value]


def to_text(argument: Argument, value: Any) -> str:
    """Raises TypeError, which names the value's type alone: the value may be personal."""
    if argument.type == "text":
        text = _word(value) if argument.placeholder not in ("FILE", "DIR") else _path(value)
    else:
        text = _number(argument.type, value)
    if text is None:
        wanted = "a path" if argument.takes_paths else _WANTED.get(argument.type, "text")
        wanted += " or a table" if argument.takes_tables else ""
        wanted += ", or a list of them" if argument.is_list else ""
        raise TypeError(f"{argument.name} must be {wanted}, not {type(value).__name__}")
    return text


def _is_collection(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_table(value)
    )


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool) or type(value).__name__ in ("bool", "bool_")  # NumPy's too


def _number(kind: str, value: Any) -> str | None:
    if kind == "flag":
        return str(int(value)) if _is_flag(value) else None
    if _is_flag(value) or not isinstance(value, numbers.Real | decimal.Decimal):
        return None
    if isinstance(value, numbers.Integral) or float(value).is_integer():
        return f"{value:.0f}" if isinstance(value, float) else str(int(value))  # type: ignore[arg-type]
    return repr(float(value)) if kind == "number" else None


def _path(value: Any) -> str | None:
    if not isinstance(value, str | bytes | os.PathLike):
        return None
    # On the command line, the shell does this.
    return os.path.expanduser(os.fsdecode(value))


def _word(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{_number('number', value.total_seconds())}s"
    if isinstance(value, datetime.tzinfo):
        return str(value).removeprefix("UTC") or "UTC"
    if type(value).__name__ == "datetime64":
        return str(value)
    if _is_collection(value):
        words = [_word(each) for each in value]
        return None if None in words else ",".join(map(str, words))
    return _path(value) or _number("number", value)
