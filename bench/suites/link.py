"""Linking at the size of an operator."""

import csv
from pathlib import Path

from bench.harness import ashtrace, city, print_table, scratch


def two_weeks(people: int) -> tuple[Path, Path]:
    """An hourly fortnight of one city, cut in two."""
    first, second = (scratch(f"week-{week}-of-{people}.csv") for week in (1, 2))
    if not second.exists():
        whole = city(people, 1000, 14, "--slot", "1h", suffix=".csv")
        with whole.open("rb") as rows, first.open("wb") as early, second.open("wb") as late:
            header = next(rows)
            early.write(header)
            late.write(header)
            for row in rows:
                (early if row.split(b",", 2)[1] < b"2024-04-08" else late).write(row)
        whole.unlink()
    return first, second


def scale(sizes: tuple[int, ...] = (10_000, 100_000)) -> None:
    links = scratch("links.csv")
    rows = []
    for people in sizes:
        reference, release = two_weeks(people)
        run = ashtrace("link", release, "--reference", reference, "-o", links)
        with links.open(newline="") as file:
            right = sum(row["pseudonym"] == row["user"] for row in csv.DictReader(file))
        shares = (f"{count / people:.1%}" for count in (right, run.json["expected_right"]))
        costs = (f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:,.0f}")
        rows.append([f"{people:,} x {people:,}", *shares, *costs])
    print_table(["a week each", "linked", "own estimate", "seconds", "CPU seconds", "MB"], rows)


def run() -> None:
    scale()
