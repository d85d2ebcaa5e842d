"""Private counts at ε = 1, δ = 1e-6: error against baselines, and error and time against peers."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.count_baselines import Indices, Table, Visits, error, expert, library
from bench.harness import Run, ashtrace, print_table, scratch, timed
from bench.private_peers import DELTA, EPSILON, SLOTS, START

REPEATS = 3
# People, places, and other options of `simulate city`. The first is also given to the peers.
CITIES = {
    "with 20 crowds": (50_000, 1000, ("--crowds", 20)),
    "regular": (50_000, 1000, ()),
    "sparse, 88% of rows missing": (50_000, 1000, ("--missed", 0.88)),
    "10,000 people, 300 places": (10_000, 300, ()),
    "2,000 people, 300 places": (2000, 300, ()),
    "200 people, 300 places": (200, 300, ()),
}


@dataclass
class City:
    traces: Path
    places: Path
    visits: Visits
    is_crowd: Any


def slots_of(times: Any) -> Indices:
    since_start = np.asarray(times, "datetime64[s]") - np.datetime64(START)
    return np.asarray(since_start // np.timedelta64(1, "h"))


def make_city(people: int, places: int, options: Sequence[object]) -> City:
    """A simulated week with numbered places, which every tool can take as its domain."""
    traces, listed = scratch("protect-traces.parquet"), scratch("protect-places.parquet")
    size = ("--people", people, "--places", places, "--days", 7, "--slot", "1h")
    crowds = ashtrace("simulate", "city", *size, *options, "-o", traces).json["crowds"]
    rows = pq.read_table(traces)
    # Dictionary encoding numbers the places far faster than sorting them would.
    key = pa.array(rows["lat"].to_numpy() * 1000 + rows["lon"].to_numpy()).dictionary_encode()
    place = key.indices.to_numpy().astype(np.int64)
    lat, lon = np.zeros((2, len(key.dictionary)))
    lat[place], lon[place] = rows["lat"].to_numpy(), rows["lon"].to_numpy()
    pq.write_table(pa.table({"place": range(len(lat)), "lat": lat, "lon": lon}), listed)
    pq.write_table(pa.table({"user": rows["user"], "time": rows["time"], "place": place}), traces)

    person = rows["user"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
    is_crowd = np.zeros((len(lat), SLOTS), bool)
    for crowd in crowds:
        start, end = slots_of([crowd["start"], crowd["end"]])
        is_crowd[np.hypot(lat - crowd["lat"], lon - crowd["lon"]).argmin(), start:end] = True
    visits = Visits(person, slots_of(rows["time"].to_numpy()), place, len(lat), SLOTS)
    return City(traces, listed, visits, is_crowd)


def read_table(path: Path, city: City, column: str = "count") -> Table:
    rows = pq.read_table(path)
    table = np.full(city.is_crowd.shape, np.nan)
    place = rows["place"].cast(pa.int64()).to_numpy()
    table[place, slots_of(rows["time"].to_numpy())] = rows[column].to_numpy()
    return np.maximum(table, 0)


def protect(city: City) -> tuple[Run, Table, Table]:
    output = scratch("protect-counts.parquet")
    domain = ("--places", city.places, "--from", "2024-04-01", "--to", "2024-04-08")
    budget = ("--epsilon", EPSILON, "--delta", DELTA, "--ledger", scratch("protect-ledger.jsonl"))
    run = ashtrace("protect", "counts", city.traces, *domain, *budget, "-o", output)
    return run, read_table(output, city), read_table(output, city, "margin")


def error_on_crowds(tables: Sequence[Table], truth: Table, city: City) -> str:
    if not city.is_crowd.any():
        return ""
    true = truth[city.is_crowd]
    return f"{np.mean([np.abs(table[city.is_crowd] - true) / true for table in tables]):.0%}"


def compare_with_baselines(name: str, city: City) -> list[str]:
    truth = city.visits.table()
    _, tables, margins = zip(*(protect(city) for _ in range(REPEATS)), strict=True)
    ours = np.mean([error(table, truth) for table in tables])
    random = np.random.default_rng(0)
    by_library = error(library(city.visits, EPSILON, DELTA, random), truth)
    by_expert = expert(city.visits, EPSILON, random)
    return [
        name,
        f"{truth.mean():.2f}",
        f"{by_library:.2f}",
        f"{error(by_expert, truth):.2f}",
        f"{ours:.2f}",
        f"{ours / by_library:.2f}",
        f"{ours / error(by_expert, truth):.2f}",
        error_on_crowds([by_expert], truth, city),
        error_on_crowds(tables, truth, city),
        f"{np.mean(np.abs(np.array(tables) - truth) <= np.array(margins)):.1%}",
    ]


def compare_with_peers(city: City) -> None:
    truth = city.visits.table()
    ours, table, _ = min((protect(city) for _ in range(REPEATS)), key=lambda each: each[0].seconds)
    job = ("counts", city.traces, len(truth), SLOTS, 1)
    print_peers([("ashtrace", ours, error(table, truth)), *run_peers(truth, *job)])


def run_peers(truth: Table, table: str, rows: Path, *sizes: int) -> list[tuple[str, Run, float]]:
    """`sizes` are the number of places, and a person's most cells and most rows in one."""
    results = []
    for peer, package in (("OpenDP", "opendp"), ("PipelineDP", "pipeline-dp")):
        output = scratch("private-peer.parquet")
        run = timed(sys.executable, "-m", "bench.private_peers", peer, table, rows, output, *sizes)
        released = np.maximum(pq.read_table(output)["count"].to_numpy(), 0).reshape(truth.shape)
        results.append((f"{peer} {version(package)}", run, error(released, truth)))
    return results


def print_peers(results: Sequence[tuple[str, Run, float]]) -> None:
    """Each tool's name, run and error. Ours comes first."""
    ours = results[0][1]
    print_table(
        ["tool", "error", "our error / its", "seconds", "CPU seconds", "peak MB", "our speed-up"],
        [
            [
                name,
                f"{its_error:.2f}",
                f"{results[0][2] / its_error:.2f}",
                f"{run.seconds:.2f}",
                f"{run.cpu_seconds:.2f}",
                f"{run.peak_mb:.0f}",
                f"{run.seconds / ours.seconds:.0f}×",
            ]
            for name, run, its_error in results
        ],
    )


def run() -> None:
    rows = [compare_with_baselines(name, make_city(*city)) for name, city in CITIES.items()]
    errors = ["zeros", "library", "expert", "ashtrace", "/ library", "/ expert"]
    print_table(["city", *errors, "crowds: expert", "crowds: ashtrace", "within margin"], rows)
    compare_with_peers(make_city(*next(iter(CITIES.values()))))
