"""A bar for the current stage of a run, in a terminal or a notebook, and nowhere else."""

from __future__ import annotations

import html
import sys
import threading
import time
from typing import Any

_QUIET_SECONDS = 0.5
_WIDTH = 20


class ProgressBar:
    """Appears only if the run takes a while, and leaves nothing behind."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown = ""
        self._display: Any = None

    def show(self, stage: str, done: float) -> None:
        seconds = time.monotonic() - self._start
        # The bars of several threads would write over each other.
        if seconds < _QUIET_SECONDS or threading.current_thread() is not threading.main_thread():
            return
        figures = (f"{done:.0%}, " if stage else "") + f"{seconds:.0f} s"
        label = stage or "Working"
        if label + figures == self._shown:
            return
        if _is_notebook():
            value = f' value="{done:.3f}"' if stage else ""
            self._draw(f"<progress{value}></progress> {html.escape(label)}: {figures}")
        elif sys.stderr is not None and sys.stderr.isatty():
            bar = f"[{'=' * round(_WIDTH * done):{_WIDTH}}] " if stage else ""
            print(f"\r{label} {bar}{figures}\033[K", end="", file=sys.stderr, flush=True)
        else:
            return
        self._shown = label + figures

    def clear(self) -> None:
        if self._display is not None:
            self._draw("")
        elif self._shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def _draw(self, markup: str) -> None:
        if self._display is None:
            self._display = sys.modules["IPython.display"].DisplayHandle()
            self._display.display({"text/html": markup}, raw=True)
        else:
            self._display.update({"text/html": markup}, raw=True)


def _is_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    return hasattr(shell, "kernel")
