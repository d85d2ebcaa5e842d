"""Private flows at ε = 1, δ = 1e-6: error against a tuned Gaussian, and time against peers."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.count_baselines import Indices, Table, error
from bench.flow_baselines import Moves, best_gaussians, best_library_bounds
from bench.harness import Run, ashtrace, city, print_table, scratch
from bench.private_peers import DELTA, EPSILON, SLOTS, START
from bench.suites.protect import print_peers, run_peers

REPEATS = 3
ZONES = 100
HOURS = {"1w": SLOTS, "1d": 24, "1h": 1}


@dataclass
class Town:
    """A week of trips between numbered zones, which every tool can take as its domain."""

    trips: Path
    zones: Path
    person: Indices
    hour: Indices
    pair: Indices

    def moves(self, slot: str) -> Moves:
        slots = SLOTS // HOURS[slot]
        return Moves(self.person, self.pair * slots + self.hour // HOURS[slot], ZONES**2 * slots)


def hours_of(times: pa.ChunkedArray) -> Indices:
    since_start = np.asarray(times.to_numpy(), "datetime64[s]") - np.datetime64(START)
    return np.asarray(since_start // np.timedelta64(1, "h"))


def make_town(people: int, towers: int, *, has_ids: bool = True, until_hour: int = 24) -> Town:
    """Each change of zone in a simulated city is a trip. Random towers are the zones' seats."""
    rows = pq.read_table(city(people, towers, 7, "--slot", "1h"))
    lat, lon = rows["lat"].to_numpy(), rows["lon"].to_numpy()
    # Dictionary encoding numbers the towers far faster than sorting them would.
    tower = pa.array(lat * 1000 + lon).dictionary_encode().indices.to_numpy()
    at = np.zeros((tower.max() + 1, 2))
    at[tower, 0], at[tower, 1] = lat, lon
    seats = at[np.random.default_rng(0).permutation(len(at))[:ZONES]]
    zone = np.linalg.norm(at[:, None] - seats, axis=2).argmin(axis=1)[tower]
    person = rows["user"].combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
    hour = hours_of(rows["time"])
    is_trip = (person[1:] == person[:-1]) & (zone[1:] != zone[:-1])
    start = np.flatnonzero(is_trip & (hour[:-1] % 24 < until_hour))

    trips, zones = scratch("flows-trips.parquet"), scratch("flows-zones.parquet")
    pq.write_table(pa.table({"place": range(ZONES), "lat": seats[:, 0], "lon": seats[:, 1]}), zones)
    times = rows["time"].to_numpy()
    columns = {"user": person[start]} if has_ids else {}
    columns |= {"start_time": times[start], "start_place": zone[start]}
    columns |= {"end_time": times[start + 1], "end_place": zone[start + 1]}
    pq.write_table(pa.table(columns), trips)
    unit = person[start] if has_ids else np.arange(len(start))
    return Town(trips, zones, unit, hour[start], zone[start] * ZONES + zone[start + 1])


TOWNS = {
    "50,000 people, 100 towers": (partial(make_town, 50_000, ZONES), ("1w", "1d", "1h")),
    "2,000 towers in 100 zones": (partial(make_town, 50_000, 2000), ("1w", "1d")),
    "mornings only": (partial(make_town, 50_000, ZONES, until_hour=10), ("1w",)),
    "no IDs, for each trip": (partial(make_town, 50_000, ZONES, has_ids=False), ("1w", "1d")),
    "5,000 people": (partial(make_town, 5000, ZONES), ("1w",)),
}


def protect(town: Town, slot: str) -> tuple[Run, Table, Table]:
    output = scratch("flows-release.parquet")
    domain = ("--places", town.zones, "--from", "2024-04-01", "--to", "2024-04-08", "--slot", slot)
    budget = ("--epsilon", EPSILON, "--delta", DELTA, "--ledger", scratch("flows-ledger.jsonl"))
    run = ashtrace("protect", "flows", town.trips, *domain, *budget, "-o", output)
    rows = pq.read_table(output)
    origin, destination = (
        rows[end].cast(pa.int64()).to_numpy() for end in ("origin", "destination")
    )
    cell = ((origin * ZONES + destination) * SLOTS + hours_of(rows["time"])) // HOURS[slot]
    counts, margins = (np.bincount(cell, rows[name].to_numpy()) for name in ("count", "margin"))
    return run, counts.astype(float), margins.astype(float)


def compare_with_baselines(name: str, town: Town, slot: str) -> list[str]:
    moves = town.moves(slot)
    truth = moves.table()
    _, tables, margins = zip(*(protect(town, slot) for _ in range(REPEATS)), strict=True)
    ours = np.mean([error(table, truth) for table in tables])
    plain, scaled = best_gaussians(moves, EPSILON, DELTA, np.random.default_rng(0))
    errors = (truth.mean(), plain, scaled, ours, ours / plain, ours / scaled)
    within = np.mean(np.abs(np.array(tables) - truth) <= np.array(margins))
    return [name, slot, *(f"{each:.2f}" for each in errors), f"{within:.1%}"]


def compare_with_peers(town: Town) -> None:
    moves = town.moves("1w")
    truth = moves.table()
    runs = (protect(town, "1w") for _ in range(REPEATS))
    ours, table, _ = min(runs, key=lambda each: each[0].seconds)
    bounds = best_library_bounds(moves, EPSILON, DELTA, np.random.default_rng(0))
    peers = run_peers(truth, "flows", town.trips, ZONES, *bounds)
    print_peers([("ashtrace", ours, error(table, truth)), *peers])


def run() -> None:
    rows = []
    for name, (town_of, slots) in TOWNS.items():
        town = town_of()
        rows += [compare_with_baselines(name, town, slot) for slot in slots]
    errors = ["zeros", "Gaussian", "rescaled", "ashtrace", "/ Gaussian", "/ rescaled"]
    print_table(["trips", "slot", *errors, "within margin"], rows)
    compare_with_peers(make_town(50_000, ZONES))
