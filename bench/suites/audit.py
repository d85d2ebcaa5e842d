"""`audit` with no options, on a week of 100,000 people."""

from bench.harness import city, print_table
from bench.jobs import Job, cost, out


def run() -> None:
    job = Job("audit", [city(100_000, 8_000, 7)], out("audit"))
    print_table(["100,000 × 8,000 × 7", "seconds (peak MB)"], [["audit", cost(job)]])
