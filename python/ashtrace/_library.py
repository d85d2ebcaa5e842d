"""The C interface of src/binding/ashtrace.hpp. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
import enum
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p, py_object
from pathlib import Path
from typing import Any

_POLL_SECONDS = 0.1
_UNWIND_SECONDS = 0.5
_STREAM_CAPSULE = b"arrow_array_stream"

LIBRARY = ctypes.CDLL(str(Path(__file__).with_name("libashtrace.so")))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"ashtrace_{name}", LIBRARY))


_open = _function("open", c_void_p, c_char_p)
_close = _function("close", None, c_void_p)
_set = _function("set", c_int, c_void_p, c_char_p, POINTER(c_char_p), c_size_t)
_add_input = _function("add_input", c_int, c_void_p, c_char_p, c_void_p)
_add_output = _function("add_output", c_int, c_void_p, c_char_p)
_execute = _function("execute", c_int, c_void_p, c_int)
_cancel = _function("cancel", None, c_void_p)
_stage = _function("stage", c_char_p, c_void_p, POINTER(c_double))
_error = _function("error", c_char_p, c_void_p)
_errno = _function("errno", c_int, c_void_p)
_summary = _function("summary", c_char_p, c_void_p)
_json = _function("json", c_char_p, c_void_p)
_written = _function("written", c_char_p, c_void_p, c_size_t)
_table = _function("table", c_bool, c_void_p, c_char_p, c_void_p)
_text = _function("text", c_char_p, c_void_p, c_char_p)

_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)

VERSION: str = _function("version", c_char_p)().decode()
DECLARATIONS: str = _function("declarations", c_char_p)().decode()


class Status(enum.IntEnum):
    DONE = 0
    BREACH = 1
    USAGE_ERROR = 2
    INPUT_ERROR = 3
    SYSTEM_ERROR = 4
    OUT_OF_MEMORY = 5
    CANCELLED = 6
    FAILED = 7


class Failure(Exception):
    """An error of the library, in the words of the command line."""

    def __init__(self, status: Status, message: str, number: int) -> None:
        super().__init__(message)
        self.status = status
        self.number = number


class _Stream:
    """Room for an ArrowArrayStream, which whoever reads it takes over."""

    def __init__(self) -> None:
        self.fields = (c_void_p * 5)()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _new_capsule(self.fields, _STREAM_CAPSULE, None)


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


class Run:
    """One run of a command. Its methods raise Failure."""

    def __init__(self, command: str) -> None:
        self._handle = _open(command.encode())
        if not self._handle:
            raise LookupError(f"there is no command {command!r}")

    def __del__(self, close: Any = _close) -> None:
        # A cancelled run's thread keeps it alive for as long as it needs to.
        close(self._handle)

    def set(self, name: str, values: Sequence[str]) -> None:
        if any("\0" in value for value in values):
            raise Failure(Status.USAGE_ERROR, f"{name} can't hold a null character", 0)
        texts = (c_char_p * len(values))(*map(os.fsencode, values))
        self._check(_set(self._handle, name.encode(), texts, len(values)))

    def add_input(self, path: str, table: Any) -> None:
        capsule = table.__arrow_c_stream__()
        stream = _capsule_pointer(capsule, _STREAM_CAPSULE)
        self._check(_add_input(self._handle, path.encode(), stream))

    def add_output(self, path: str) -> None:
        self._check(_add_output(self._handle, path.encode()))

    def execute(self, threads: int, show: Callable[[str, float], None]) -> Status:
        """Works on another thread, so that this one can take signals and show progress."""
        statuses = []
        ended = threading.Event()

        def work() -> None:
            statuses.append(_execute(self._handle, threads))
            ended.set()

        try:
            threading.Thread(target=work, name="ashtrace", daemon=False).start()
            while not ended.wait(_POLL_SECONDS):
                done = c_double()
                show(_decode(_stage(self._handle, done)), done.value)
        except BaseException:
            # From here on the run commits no file, however long it takes to notice.
            _cancel(self._handle)
            ended.wait(_UNWIND_SECONDS)
            raise
        return self._check(statuses[0])

    def summary(self) -> str:
        return _decode(_summary(self._handle))

    def json(self) -> str:
        return _decode(_json(self._handle))

    def written(self) -> list[str]:
        paths = (_written(self._handle, index) for index in itertools.count())
        return [os.fsdecode(path) for path in itertools.takewhile(bool, paths)]

    def table(self, path: str) -> _Stream | None:
        """To be read once, as by pyarrow.table."""
        stream = _Stream()
        return stream if _table(self._handle, os.fsencode(path), stream.fields) else None

    def text(self, path: str) -> str | None:
        text = _text(self._handle, os.fsencode(path))
        return None if text is None else _decode(text)

    def _check(self, code: int) -> Status:
        status = Status(code)
        if status > Status.BREACH:
            raise Failure(status, _decode(_error(self._handle)), _errno(self._handle))
        return status
