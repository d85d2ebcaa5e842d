"""The C interface of src/binding/cluster.hpp."""

from __future__ import annotations

import ctypes
import enum
import json
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from ashtrace._library import Run, Status, _function

_open_driver = _function("open_driver", c_void_p, c_char_p, c_size_t)
_take_job = _function("take_job", c_bool, c_void_p)
_finish_job = _function("finish_job", None, c_void_p, c_char_p, c_size_t)
_open_worker = _function("open_worker", c_void_p)
_step = _function(
    "step", c_int, c_void_p, c_int, POINTER(c_void_p), POINTER(c_size_t), c_size_t, c_int
)
_message = _function("message", c_void_p, c_void_p, c_size_t, POINTER(c_size_t))


class Step(enum.IntEnum):
    READ = 0
    SPLIT = 1
    JOIN = 2
    ASK = 3
    MERGE = 4


def _messages(handle: int) -> list[bytes]:
    messages: list[bytes] = []
    size = c_size_t()
    while address := _message(handle, len(messages), size):
        messages.append(ctypes.string_at(address, size.value))
    return messages


class DriverRun(Run):
    """A run of a command whose jobs `do_job(request, job)` does, returning the reply."""

    def __init__(
        self, command: str, cores: int, do_job: Callable[[bytes, dict[str, Any]], bytes]
    ) -> None:
        self._handle = _open_driver(command.encode(), cores)
        self._do_job = do_job

    def execute(self, threads: int, show: Callable[[str, float], None]) -> Status:
        # Jobs are done on the caller's thread, which has its job group and takes Ctrl-C.
        def serve(stage: str, done: float) -> None:
            show(stage, done)
            while _take_job(self._handle):
                request, job = _messages(self._handle)
                reply = self._do_job(request, json.loads(job))
                _finish_job(self._handle, reply, len(reply))

        return super().execute(threads, serve)


class WorkerRun(Run):
    def __init__(self) -> None:
        self._handle = _open_worker()

    def step(self, step: Step, inputs: Sequence[Any], threads: int) -> list[bytes]:
        """The inputs are pyarrow.Buffers, the request first."""
        addresses = (c_void_p * len(inputs))(*(each.address for each in inputs))
        sizes = (c_size_t * len(inputs))(*(each.size for each in inputs))
        self._check(_step(self._handle, step, addresses, sizes, len(inputs), threads))
        return _messages(self._handle)
