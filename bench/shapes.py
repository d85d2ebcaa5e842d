"""Traces of awkward shapes. Each function makes about so many rows, from 1 April 2024."""

import multiprocessing
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as csv
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bench.harness import print_table, scratch
from bench.jobs import Job, attacks, cost, passes

Whole = NDArray[np.int64]
Positions = NDArray[np.float64]

START = np.datetime64("2024-04-01T00:00:00")
HOUR, DAY = 3600, 86400
CENTRE = np.array([48.1, 11.5])
# West, south, east and north of every shape.
AREA = "11.2,47.8,11.8,48.4"


def table(user: Whole, second: Whole, offset: Positions) -> pa.Table:
    lat, lon = (CENTRE + offset.clip(-0.29, 0.29)).round(6).T
    return pa.table({"user": user, "time": START + second, "lat": lat, "lon": lon})


def check_ins(rows: int, random: np.random.Generator) -> pa.Table:
    """A year, with 40 rows a person on average. A few people and venues have most of them."""
    people, venues = rows // 40, rows // 20
    user = (people * random.random(rows) ** 2).astype(np.int64)
    haunts = (venues * random.random((people, 16)) ** 3).astype(np.int64)
    venue = haunts[user, (16 * random.random(rows) ** 2).astype(np.int64)]
    positions = random.normal(0, 0.06, (venues, 2))
    return table(user, random.integers(0, 365 * DAY, rows), positions[venue])


def walks(people: int, steps: int, stride: float, random: np.random.Generator) -> Positions:
    """Each moves for ten minutes at a time, and then may rest, with a receiver's jitter."""
    legs = (people, steps // 600 + 1)
    speed = random.normal(0, stride, (*legs, 2)) * (random.random((*legs, 1)) < 0.3)
    path = speed.repeat(600, axis=1)[:, :steps].cumsum(axis=1)
    path += random.normal(0, 0.04, (people, 1, 2)) + random.normal(0, 3e-5, path.shape)
    return (0.1 * np.sin(path / 0.1)).reshape(-1, 2)


def gps(rows: int, random: np.random.Generator) -> pa.Table:
    """A fix each second, for an hour on each of two days."""
    people, step = rows // (2 * HOUR), np.arange(2 * HOUR)
    second = random.integers(6 * HOUR, 20 * HOUR, (people, 1)) + step % HOUR + step // HOUR * DAY
    user = np.arange(people).repeat(len(step))
    return table(user, second.ravel(), walks(people, len(step), 6e-5, random))


def few_people(rows: int, random: np.random.Generator) -> pa.Table:
    """Three people, with a fix every five seconds."""
    steps = rows // 3
    second = np.tile(5 * np.arange(steps), 3)
    return table(np.arange(3).repeat(steps), second, walks(3, steps, 3e-5, random))


def many_places(rows: int, random: np.random.Generator) -> pa.Table:
    """A week, with a named place for each row or two."""
    place = random.integers(0, rows, rows)
    positions = random.normal(0, 0.08, (rows, 2))[place]
    user, second = random.integers(0, rows // 50, rows), random.integers(0, 7 * DAY, rows)
    return table(user, second, positions).append_column("place", pa.array(place))


def one_place(rows: int, random: np.random.Generator) -> pa.Table:
    """A week, in which each person is seen there 50 times."""
    user, second = random.integers(0, rows // 50, rows), random.integers(0, 7 * DAY, rows)
    return table(user, second, np.zeros((rows, 2)))


def commuters(rows: int, random: np.random.Generator) -> pa.Table:
    """Each hour of four days, at home or at work."""
    people, hour = rows // 96, np.arange(96)
    towers = random.normal(0, 0.05, (300, 2))
    home, work = random.integers(0, len(towers), (2, people, 1))
    leaves = random.integers(6, 11, (people, 1))
    tower = np.where((hour % 24 >= leaves) & (hour % 24 < leaves + 9), work, home)
    return table(np.arange(people).repeat(96), np.tile(hour * HOUR, people), towers[tower.ravel()])


SHAPES: dict[str, Callable[[int, np.random.Generator], pa.Table]] = {
    "check-ins": check_ins,
    "gps": gps,
    "few-people": few_people,
    "many-places": many_places,
    "one-place": one_place,
    "many-files": commuters,
}


def traces(shape: str, rows: int) -> Path:
    """Made once for each build folder: Parquet, or a folder of 10,000 CSV files."""
    is_folder = shape == "many-files"
    path = scratch(f"{shape}-{rows}{'' if is_folder else '.parquet'}")
    if not path.exists():
        made, part = SHAPES[shape](rows, np.random.default_rng(0)), path.with_suffix(".part")
        if is_folder:
            part.mkdir(exist_ok=True)
            size = len(made) // 10_000 + 1
            for first in range(0, len(made), size):
                csv.write_csv(made.slice(first, size), part / f"{first}.csv")
        else:
            pq.write_table(made, part, row_group_size=1 << 17)
        part.rename(path)
    return path


def time_shapes(list_jobs: Callable[[Path], list[Job]], rows: int) -> None:
    # A command's peak memory starts from this process's, so another makes the inputs.
    with multiprocessing.get_context("fork").Pool(1) as maker:
        paths = [maker.apply(traces, (shape, rows)) for shape in SHAPES]
    columns = [{job.command: cost(job) for job in list_jobs(path)} for path in paths]
    print_table(
        [f"{rows:,} rows: seconds (peak MB)", *SHAPES],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )


def time_all_shapes(scale: int) -> None:
    time_shapes(lambda path: passes(path, AREA), scale * 1_000_000)
    time_shapes(attacks, scale * 20_000)
