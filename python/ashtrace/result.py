"""What every function returns."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from ashtrace import _display
from ashtrace.errors import Error

# For commands that write no table, the key of the rows that matter most.
_MAIN_ROWS = {"audit": "unicity", "ledger": "sources", "unicity": "unicity", "wifi flows": "routes"}


class Result(Mapping[str, Any]):
    """The outcome of a command.

    It maps the keys of the command's JSON to their values, which are attributes too. It prints as
    the command's summary, turns into a data frame, and draws itself in a notebook. One that holds
    a table can be passed to another function, or to anything that reads Arrow streams.

    Attributes:
        command: Such as "protect counts".
        summary: What the command prints.
        path: The file that the table went to, if any.
        files: The text of the report, and of other files that stayed in memory, by name.
        is_breach: True if the verdict is no, where the command exits with 3. The result itself is
            then false.
    """

    def __init__(
        self,
        command: str,
        fields: dict[str, Any],
        summary: str,
        *,
        table: Any = None,
        path: str | None = None,
        files: Mapping[str, str] | None = None,
        is_breach: bool = False,
    ) -> None:
        self.command = command
        self.summary = summary
        self.files = dict(files or {})
        self.is_breach = is_breach
        self._fields = fields
        self._table = table
        self.path = path

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __bool__(self) -> bool:
        return not self.is_breach

    def __getattr__(self, key: str) -> Any:
        fields = self.__dict__.get("_fields", {})
        if key not in fields:
            raise AttributeError(f"the result has no {key!r}; it has {', '.join(fields)}")
        return fields[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return self.summary.rstrip("\n")

    def _repr_html_(self) -> str:
        return _display.to_html(self.command, self._fields, self.summary, self.files, self._table)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return copy.deepcopy(self._fields)

    def to_arrow(self, key: str | None = None) -> Any:
        """A pyarrow.Table: the command's output if that is a table, or else its main figures.

        Args:
            key: Another part of the result, such as "sweep" or "input.left_out".
        """
        import pyarrow as pa

        if key is None and self._table is not None:
            return self._table
        if key is None and self.path is not None:
            raise Error(
                f"the table in {self.path} is too large to keep a copy of; read that file, or "
                "leave out `output`"
            )
        if key is None and self._fields.get(_MAIN_ROWS.get(self.command, "")):
            key = _MAIN_ROWS[self.command]
        part: Any = self._fields
        for step in key.split(".") if key else []:
            part = part[step]
        rows = [_flatten(row) for row in (part if isinstance(part, list) else [part])]
        names = dict.fromkeys(name for row in rows for name in row)
        return pa.table({name: [row.get(name) for row in rows] for name in names})

    def to_pandas(self, key: str | None = None) -> Any:
        """The table of `to_arrow`, as a pandas.DataFrame."""
        return self.to_arrow(key).to_pandas()

    def to_polars(self, key: str | None = None) -> Any:
        """The table of `to_arrow`, as a polars.DataFrame."""
        import polars as pl

        return pl.DataFrame(self.to_arrow(key))

    def as_input(self) -> Any:
        """The output, as the next function reads it: a pyarrow.Table, or a large one's path."""
        if self._table is None and self.path is None:
            raise TypeError(f"the result of {self.command} holds no table to pass on")
        return self.path if self._table is None else self._table


def _flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Nested keys are joined by dots. Lists of rows are left to `key`."""
    if isinstance(value, dict):
        parts = (_flatten(each, f"{name}.{key}" if name else key) for key, each in value.items())
        return {key: each for part in parts for key, each in part.items()}
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return {}
    return {name or "value": value}
