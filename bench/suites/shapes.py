"""CPU seconds and peak memory of each command that reads traces, on inputs of awkward shapes."""

import multiprocessing
import subprocess
import sys
from pathlib import Path

from bench.harness import PROGRAM, ROOT, Run, print_table, scratch, timed
from bench.shapes import AREA, SHAPES, traces

ROWS = 1_000_000
# The attacks that learn take far longer for each row.
ATTACKED_ROWS = 20_000
MOST_CPU_SECONDS = 30
MOST_BYTES = 6 << 30
TOWN = ROOT / "examples/town.csv.gz"
BREACH = 3

Commands = dict[str, list[object]]

FROM_PYTHON = """
import sys
sys.path.insert(0, "python")
import ashtrace, pyarrow.parquet
getattr(ashtrace, sys.argv[1])(pyarrow.parquet.read_table(sys.argv[2]))
"""


def output(name: str) -> list[object]:
    return ["-o", scratch(f"shapes-{name}")]


def passes(path: Path) -> Commands:
    """Those whose work is a few passes over the rows."""
    domain = ["--grid", "h3:8", "--area", AREA, "--from", "2024-04-01", "--to", "2024-04-08"]
    budget = ["--epsilon", 1, "--delta", 1e-6, "--ledger", scratch("shapes-ledger.jsonl")]
    attack = ["--attack", "location-time", "--points", 2]
    policy = ["--policy", ROOT / "examples/policy.toml"]
    commands: Commands = {
        "inspect": ["inspect", path],
        "unicity": ["unicity", path],
        "risk": ["risk", path, *attack, *output("risk.csv")],
        "aggregate": ["aggregate", path, *output("counts.parquet")],
        "protect counts": ["protect", "counts", path, *domain, *budget, *output("private.parquet")],
        "protect traces": ["protect", "traces", path, "--noise", "500m", *output("noisy.parquet")],
        "membership": ["membership", path],
        # A release is one file.
        "check": [] if path.is_dir() else ["check", path, *policy, *output("annex.html")],
    }
    programs = {name: words and [PROGRAM, *words] for name, words in commands.items()}
    for name in ("inspect", "unicity"):
        call: list[object] = [sys.executable, "-c", FROM_PYTHON, name, path]
        programs[f"{name}, from Python"] = call if path.suffix == ".parquet" else []
    return programs


def attacks(path: Path) -> Commands:
    counts, tracks = output("counts.parquet"), output("tracks.parquet")
    timed(PROGRAM, "aggregate", path, *counts)
    return {
        "link": [PROGRAM, "link", path, "--reference", path, *output("links.csv")],
        "recover": [PROGRAM, "recover", counts[1], *tracks],
        "score": [PROGRAM, "score", tracks[1], "--truth", path, "--control", "none"],
        "audit": [PROGRAM, "audit", path, *output("audit")],
    }


def capped(command: list[object]) -> Run:
    limits = [f"--cpu={MOST_CPU_SECONDS}", f"--data={MOST_BYTES}"]
    return timed("prlimit", *limits, *command, statuses=(0, BREACH))


def cost(command: list[object]) -> str:
    if not command:
        return ""
    try:
        run = capped(command)
    except subprocess.CalledProcessError as error:
        return f"over {MOST_CPU_SECONDS}" if error.returncode < 0 else "failed"
    return f"{run.cpu_seconds:.2f} ({run.seconds:.2f}), {run.peak_mb:.0f}"


def run() -> None:
    print("Each cell has CPU seconds (seconds on the clock), and peak MB.")
    for list_commands, rows in ((passes, ROWS), (attacks, ATTACKED_ROWS)):
        # A command's peak memory starts from this process's, so another makes the inputs.
        with multiprocessing.get_context("fork").Pool(1) as maker:
            paths = {"town": TOWN} | {shape: maker.apply(traces, (shape, rows)) for shape in SHAPES}
        columns = [
            {name: cost(command) for name, command in list_commands(path).items()}
            for path in paths.values()
        ]
        print_table(
            [f"{rows:,} rows, but for the town", *paths],
            [[name, *(column[name] for column in columns)] for name in columns[0]],
        )
