"""The types of arguments, for the stubs."""

from __future__ import annotations

import os
from typing import Any, Protocol, TypeAlias


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Path | ArrowStream | Frame | dict[str, Any]
