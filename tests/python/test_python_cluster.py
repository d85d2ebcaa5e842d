"""The driver's and the workers' steps against the plain functions, all in this process.

tests/spark has them on Spark itself.
"""

import json
import random
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ashtrace
from ashtrace._declarations import COMMANDS
from ashtrace._functions import call
from ashtrace.spark._library import DriverRun, Step, WorkerRun

SHARDS = 3


def step(kind, request, *inputs, run=None):
    return (run or WorkerRun()).step(kind, [pa.py_buffer(each) for each in (request, *inputs)], 1)


class Workers:
    """Cuts a table into parts of uneven size, and merges replies in a random order."""

    def __init__(self, table):
        cuts = [0, 1, len(table) // 7, len(table) // 2, len(table)]
        self.tables = [table.slice(a, b - a) for a, b in pairwise(cuts) if b > a]
        self.replies = []
        self.random = random.Random(0)

    def do_job(self, request, job):
        if job["kind"] == "read":
            done = [self.read(request, table, job["columns"]) for table in self.tables]
            self.parts = [part for part, _ in done]
        elif job["kind"] == "deal":
            pieces = zip(*(step(Step.SPLIT, request, part) for part in self.parts), strict=True)
            done = [step(Step.JOIN, request, *filter(None, own)) for own in pieces if any(own)]
            self.shards = [shard for shard, _ in done]
        else:
            done = [step(Step.ASK, request, shard) for shard in self.shards]
        replies = [outputs[-1] for outputs in done]
        self.replies += replies
        while len(replies) > 1:
            self.random.shuffle(replies)
            replies[:2] = step(Step.MERGE, request, *replies[:2])
        return replies[0] if replies else b""

    def read(self, request, table, columns):
        run = WorkerRun()
        chosen = table.select([column["index"] for column in columns])
        run.add_input("<traces>", chosen.rename_columns([column["name"] for column in columns]))
        return step(Step.READ, request, b"<traces>", run=run)

    def run(self, command, header, **options):
        open_run = partial(DriverRun, cores=SHARDS, do_job=self.do_job)
        return call(COMMANDS[command], {"traces": header, **options}, open_run)


def spread(command, frame, **options):
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return Workers(table).run(command, table.slice(0, 0), **options)


def check_same(command, frame, **options):
    expected = call(COMMANDS[command], {"traces": frame, **options})
    found = spread(command, frame, **options)
    assert found.to_dict() == expected.to_dict()
    assert found.summary == expected.summary
    assert found.to_arrow() == expected.to_arrow()
    return found


def check_same_refusal(command, frame, cause, **options):
    with pytest.raises(ashtrace.InputError, match=cause) as expected:
        call(COMMANDS[command], {"traces": frame, **options})
    with pytest.raises(ashtrace.InputError) as found:
        spread(command, frame, **options)
    assert str(found.value) == str(expected.value)


@pytest.fixture(scope="module")
def towers():
    draw = np.random.default_rng(1)
    names = [f"t{number}" for number in range(40)]
    spots = {"lat": draw.uniform(52.4, 52.5, 40), "lon": draw.uniform(13.3, 13.4, 40)}
    return pd.DataFrame({"place": names, **spots})


@pytest.fixture(scope="module")
def visits(towers):
    """In order of time, over the night when Berlin's clocks go back. Many traces are short."""
    draw = np.random.default_rng(2)
    rows = 6000
    minutes = np.sort(draw.integers(0, 3 * 24 * 60, rows))
    frame = towers.iloc[(40 * draw.random(rows) ** 2).astype(int)].reset_index(drop=True)
    frame["user"] = [f"person-{int(900 * each**3)}" for each in draw.random(rows)]
    frame["time"] = pd.Timestamp("2024-10-26") + pd.to_timedelta(minutes, "min")
    frame["price"] = draw.choice([0.5, 2, 30, np.nan], rows)
    frame["card"] = draw.choice(["red", "blue", None], rows)
    frame.loc[rows - 1, ["price", "card"]] = [1e6, "gold"]
    frame.loc[::500, "user"] = None
    frame.loc[7::400, "user"] += " "
    return frame


@pytest.fixture
def zones(tmp_path):
    def feature(name, west, east):
        ring = [[west, 52], [east, 52], [east, 53], [west, 53], [west, 52]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "properties": {"name": name}, "geometry": geometry}

    features = [feature("West", 13.3, 13.33), feature("Middle", 13.33, 13.37)]
    path = tmp_path / "zones.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"samples": 100, "seed": 7, "points": [5, 2, 9]},
        {"slot": "none"},
        {"slot": "30min", "zone": "Europe/Berlin", "grid": "h3:7"},
        {"grid": "exact", "samples": 300, "curve": True},
        {"within": "1500m,40min", "samples": 500},
        {"within": "1500m", "slot": "1d", "samples": 500},
        {"amount": "price", "known": "card", "slot": "1d"},
        {"subsets": "uniform", "slot": "6h", "samples": 500},
        {"sweep_grids": ["places", "2km"], "sweep_slots": ["1h", "1d"], "samples": 200},
        {"points": [100], "samples": 10},
        {"method": "auto", "points": [1, 2]},
        {"method": "exact", "points": [2], "curve": True},
    ],
    ids=str,
)
def test_unicity_is_that_of_one_machine(visits, options):
    check_same("unicity", visits, **{"method": "sample", **options})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gaps": "hold", "slot": "10min"},
        {"gaps": "hold", "zone": "Europe/Berlin"},
        {"slot": "none", "grid": "1km"},
        {"hide_below": 3, "round_to": 2, "slot": "6h"},
    ],
    ids=str,
)
def test_counts_are_those_of_one_machine(visits, options):
    assert check_same("aggregate", visits, **options).cells > 20


def test_lists_and_zones_reach_the_workers(visits, towers, zones):
    some = towers.iloc[5:]
    assert check_same("aggregate", visits, places=some).input["left_out"]["unknown_place"]
    check_same("aggregate", visits.drop(columns="place"), places=some)
    assert check_same("aggregate", visits, grid=zones).input["left_out"]["outside_zones"]
    check_same("unicity", visits, grid=zones, sweep_grids=[zones], sweep_slots="1d")


def test_the_list_of_places_picks_between_a_name_and_an_id(visits, towers):
    stops = visits[["user", "time"]].assign(stop=visits.place, stop_id=visits.place.str[1:])
    listed = towers.rename(columns={"place": "stop"})
    assert "unknown_place" not in check_same("aggregate", stops, places=listed).input["left_out"]


def test_a_named_place_is_at_the_mean_of_all_its_rows(visits):
    moved = visits.assign(lat=visits.lat + np.arange(len(visits)) * 1e-7)
    assert "mean" in check_same("aggregate", moved).summary


def test_one_part_shows_the_order_of_day_and_month_to_all(visits):
    times = visits.time - pd.Timedelta(days=15)
    written = visits.assign(time=times.dt.strftime("%m/%d/%Y %H:%M"))
    assert check_same("aggregate", written).input["first_slot"].startswith("2024-10-11")
    check_same_refusal("aggregate", written[times.dt.day < 13], "day or the month first")


def test_offsets_are_compared_across_parts(visits):
    offsets = np.where(np.arange(len(visits)) < len(visits) // 2, "+02:00", "+01:00")
    written = visits.assign(time=visits.time.dt.strftime("%Y-%m-%dT%H:%M") + offsets)
    check_same_refusal("aggregate", written, "several offsets")
    check_same("aggregate", written, zone="Europe/Berlin")
    check_same("aggregate", written[: len(visits) // 2])


def test_a_fault_of_one_part_is_judged_by_the_whole(visits):
    frame = visits.drop(columns="place")
    frame.loc[0, "lat"] = 120
    assert "past 90" in check_same("aggregate", frame).summary
    check_same_refusal("aggregate", frame.assign(lat=120.0), "swapped")
    check_same_refusal("unicity", frame.assign(user=""), "no usable row")
    check_same_refusal("unicity", frame[:0], "no rows")


def test_a_broken_cell_is_an_input_error(visits):
    written = visits.assign(time=visits.time.astype(str))
    written.loc[4000, "time"] = "yesterday"
    with pytest.raises(ashtrace.InputError, match="column 'time'"):
        spread("unicity", written)


def test_a_release_of_nobody_is_still_made(visits, towers, tmp_path):
    domain = {"places": towers, "from_": "2020-01-01", "to": "2020-01-02"}
    for frame in (visits, visits[:0]):
        budget = {"epsilon": 1, "delta": 1e-6, "ledger": tmp_path / "ledger"}
        assert len(spread("protect counts", frame, **domain, **budget).to_arrow()) == 40 * 24


@pytest.mark.parametrize("command", ["unicity", "aggregate", "protect counts"])
def test_no_id_reaches_the_driver(command, visits, towers, tmp_path):
    table = pa.Table.from_pandas(visits)
    workers = Workers(table)
    release = {"from_": "2024-10-26", "to": "2024-10-29", "epsilon": 1, "delta": 1e-6}
    options = {"method": "sample", "places": towers, "ledger": tmp_path / "ledger", **release}
    workers.run(command, table.slice(0, 0), **options)
    assert any(b"person-" in shard for shard in workers.shards)
    assert not any(b"person-" in reply for reply in workers.replies)


def test_what_is_not_served_is_refused(visits):
    with pytest.raises(ashtrace.UsageError, match="`population` is not served"):
        spread("unicity", visits, population=10**6)
    with pytest.raises(ashtrace.UsageError, match="`flows` is not served"):
        spread("aggregate", visits, flows=True)
    with pytest.raises(ashtrace.UsageError, match="`user_from` is not served"):
        spread("unicity", visits, user_from="file")
    ends = {"start_time": visits.time, "start_place": "a", "end_place": "b", "user": "c"}
    with pytest.raises(ashtrace.InputError, match="trips is not served"):
        spread("aggregate", pd.DataFrame(ends))
    with pytest.raises(TypeError, match="takes a Spark DataFrame"):
        ashtrace.spark.unicity(visits)
