"""`protect trips` against the best single grid, and its time and `check`'s against reading."""

import subprocess
from pathlib import Path

import pandas as pd

from bench.harness import PROGRAM, ROOT, Run, ashtrace, city, print_table, scratch, timed
from bench.trip_grids import best_grid, grid_costs, smallest_group

K = 5
GPS = ("--scatter", "200m")
# Not `inspect`, which also sorts the trips by rider.
READER = PROGRAM.with_name("only_read_trips")


def trips(people: int, days: int, *options: str) -> Path:
    return city(people, 1000, days, "--trips", *options, suffix=".csv")


def compare_errors() -> None:
    release = scratch("trips-release.csv")
    rows = []
    for path in [trips(1000, 7), trips(10_000, 2, *GPS), trips(50_000, 1)]:
        ours = ashtrace("protect", "trips", path, "--k", K, "-o", release).json
        grid = best_grid(grid_costs(pd.read_csv(path), K), ours["hidden"])
        rows.append(
            [
                path.stem,
                f"{ours['rows_used']:,}",
                smallest_group(str(release)),
                f"{ours['hidden'] / ours['rows_used']:.1%}",
                f"{ours['median_error_m']:.0f}",
                f"{grid.median_error_m:.0f}",
                f"{ours['median_error_m'] / grid.median_error_m:.2f}",
            ]
        )
    errors = ["median error, m", "best grid's, m", "ratio"]
    print_table(["people, places, days", "trips", "smallest group", "hidden", *errors], rows)


def compare_times(title: str, path: Path) -> None:
    release, policy = scratch("trips-release.csv"), scratch("trips-policy.toml")
    policy.write_text(f"[limits]\nsmallest_group = {K}\n")
    reading = timed(READER, path)
    protecting = ashtrace("protect", "trips", path, "--k", K, "-o", release)
    rereading = timed(READER, release)
    checking = ashtrace("check", release, "--policy", policy, "-o", scratch("annex.html"))
    release.unlink()

    def row(name: str, run: Run, base: Run) -> list[str]:
        cost = [f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"]
        return [name, *cost, f"{run.seconds / base.seconds:.1f}"]

    job = f"{reading.json:,} trips {title}"
    print_table(
        [job, "seconds", "CPU seconds", "peak MB", "times the reading"],
        [
            row("read the trips", reading, reading),
            row("protect trips", protecting, reading),
            row("read the release", rereading, rereading),
            row("check the release", checking, rereading),
        ],
    )


def run() -> None:
    subprocess.run([ROOT / "dev", "build", READER.name], check=True)
    compare_errors()
    compare_times("between stations", trips(1_050_000, 7))
    compare_times("by GPS", trips(1_050_000, 7, *GPS))
