"""What every benchmark needs: timed commands, cached inputs and tables."""

import json
import os
import platform
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/release/bin/ashtrace"
SHARED = Path(os.environ.get("ASHTRACE_SHARED", ROOT.parent / "shared"))
WORK = ROOT / "build/bench"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(*command: object, statuses: Sequence[int] = (0,)) -> Run:
    """Runs a whole command, and measures it and nothing else."""
    with tempfile.TemporaryFile("w+") as output:
        # A child's peak memory starts from its parent's, so forget what this process once held.
        Path("/proc/self/clear_refs").write_text("5")
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=output, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if (code := os.waitstatus_to_exitcode(status)) not in statuses:
            raise subprocess.CalledProcessError(code, process.args)
        output.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def ashtrace(*arguments: object) -> Run:
    return timed(PROGRAM, *arguments, "--json")


def scratch(name: str) -> Path:
    WORK.mkdir(parents=True, exist_ok=True)
    return WORK / name


def city(people: int, places: int, days: int, *options: str, suffix: str = ".parquet") -> Path:
    """The traces of a simulated city, made once for each build folder."""
    path = scratch(f"city-{people}-{places}-{days}{''.join(options)}{suffix}")
    if not path.exists():
        size = ("--people", people, "--places", places, "--days", days)
        ashtrace("simulate", "city", *size, *options, "-o", path)
    return path


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for docs/benchmarks.md."""
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return f"{os.cpu_count()} cores, {models[0] if models else platform.machine()}"
