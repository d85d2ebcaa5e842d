"""A command with its arguments, to time through the program or through Python."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from bench.harness import PROGRAM, ROOT, Run, scratch, timed

MOST_CPU_SECONDS = 900
MOST_BYTES = 6 << 30
BREACH = 3
TOWN = ROOT / "examples/town.csv.gz"

_CALL = """
import json, operator, sys
sys.path.insert(0, "python")
import ashtrace
name, inputs, options = json.loads(sys.argv[1])
operator.attrgetter(name)(ashtrace)(*inputs, **options)
"""


@dataclass
class Job:
    command: str
    # A list stands for one argument of several files.
    inputs: list[Path | list[Path]]
    # Spelled as in Python.
    options: dict[str, object] = field(default_factory=dict)

    def on_command_line(self) -> Run:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self.options.items()]
        paths = [
            path for each in self.inputs for path in (each if isinstance(each, list) else [each])
        ]
        return _capped(PROGRAM, *self.command.split(), *paths, *flags)

    def in_python(self) -> Run:
        call = [self.command.replace(" ", "."), self.inputs, self.options]
        return _capped(sys.executable, "-c", _CALL, json.dumps(call, default=str))


def _capped(*command: object) -> Run:
    limits = [f"--cpu={MOST_CPU_SECONDS}", f"--data={MOST_BYTES}"]
    return timed("prlimit", *limits, *command, statuses=(0, BREACH))


def cost(job: Job, in_python: bool = False) -> str:
    """Seconds, and peak MB in brackets."""
    try:
        run = job.in_python() if in_python else job.on_command_line()
    except subprocess.CalledProcessError as error:
        return "stopped" if error.returncode < 0 else "failed"
    return f"{run.seconds:.{2 if run.seconds < 1 else 1}f} ({run.peak_mb:,.0f})"


def out(name: str) -> dict[str, object]:
    return {"output": scratch(f"job-{name}")}


def private(area: str) -> dict[str, object]:
    """The options of a private release of the first week of April 2024."""
    domain = {"grid": "h3:8", "area": area, "from": "2024-04-01", "to": "2024-04-08"}
    return domain | {"epsilon": 1, "delta": 1e-6, "ledger": scratch("job-ledger.jsonl")}


def passes(path: Path, area: str) -> list[Job]:
    """The commands on traces whose work is a few passes over the rows."""
    policy = {"policy": ROOT / "examples/policy.toml"}
    return [
        Job("inspect", [path]),
        Job("unicity", [path]),
        Job("risk", [path], {"attack": "location-time", "points": 2} | out("risk.csv")),
        Job("aggregate", [path], out("counts.parquet")),
        Job("protect counts", [path], private(area) | out("private.parquet")),
        Job("protect traces", [path], {"noise": "500m"} | out("noisy.parquet")),
        Job("membership", [path]),
        Job("check", [scratch("job-noisy.parquet")], policy | out("annex.html")),
    ]


def attacks(path: Path) -> list[Job]:
    """Those that learn, which take far longer for each row."""
    Job("aggregate", [path], out("counts.parquet")).on_command_line()
    return [
        Job("link", [path], {"reference": path} | out("links.csv")),
        Job("recover", [scratch("job-counts.parquet")], out("tracks.parquet")),
        Job("score", [scratch("job-tracks.parquet")], {"truth": path, "control": "none"}),
        Job("audit", [path], out("audit")),
    ]
