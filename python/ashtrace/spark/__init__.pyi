"""Unicity, counts and private counts of a Spark DataFrame, whose rows stay on the executors.

The functions have the options and the results of the plain ones:

    ashtrace.spark.unicity(frame, points=[4])

Each executor needs the same release of ashtrace as the driver.
"""

# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Frame, Path, Table
from ashtrace.result import Result
from ashtrace.spark import protect as protect

def unicity(
    traces: Frame,
    *,
    points: int | Iterable[int] = [1, 2, 3, 4],
    slot: str | datetime.timedelta = "1h",
    within: str | None = None,
    known: str | Iterable[str] | None = None,
    amount_resolution: float = 0.5,
    subsets: Literal["person", "uniform"] = "person",
    method: Literal["auto", "exact", "sample"] = "auto",
    samples: int = 10000,
    sweep: bool = False,
    sweep_grids: str | Iterable[str] | None = None,
    sweep_slots: str | Iterable[str] | None = None,
    curve: bool = False,
    population: int | None = None,
    seed: int = 0,
    grid: Path | None = None,
    user: str | None = None,
    user_from: Literal["file", "folder"] | None = None,
    lat: str | None = None,
    lon: str | None = None,
    amount: str | None = None,
    trip_start: str | Iterable[str] | None = None,
    trip_end: str | Iterable[str] | None = None,
    columns: str | Iterable[str] | None = None,
    time: str | None = None,
    place: str | None = None,
    places: Table | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """Measure the share of people whom a few known points single out.

    Args:
        traces: A Spark DataFrame.
        points: How many points the adversary knows.
        slot: The length of a time slot, such as 30min, 1h or 1d; none if times are not known.
        within: Know places and times this closely, instead of by cell and slot; either part may
            be alone.
        known: Other columns that the adversary knows.
        amount_resolution: How roughly `amount` is known: 0.5 is to within half, and 0 is
            exactly.
        subsets: (person or uniform) Pick a person and then their points, or count each distinct
            set of points once.
        method: (auto or exact or sample) auto enumerates where that is cheap.
        samples: How many sets of points to draw.
        sweep: Also measure five cell sizes by five slot lengths.
        sweep_grids: Sweep these grids; 'places' stands for the data's own.
        sweep_slots: Sweep these slot lengths.
        curve: Also measure smaller numbers of people.
        population: Bound unicity among N people, of whom these are a random sample.
        seed: The seed of the sample.
        grid: h3:8, 500m, exact or ZONES.geojson (default: h3:8 for degrees, 500m for metres;
            named places stay).
        user: The column of people's IDs.
        user_from: (file or folder) Take each person's ID from the name of the file, or of its
            folder.
        lat: The column of latitudes.
        lon: The column of longitudes.
        amount: The column of amounts spent.
        trip_start: The columns of a trip's start, if unusual: TIME,LAT,LON or TIME,PLACE.
        trip_end: The columns of a trip's end, if unusual: TIME,LAT,LON or TIME,PLACE.
        columns: The columns of a file with no header.
        time: The column of times, or DATE,TIME if they are apart.
        place: The column of towers, stops, shops or products.
        places: Where named places are: place,lat,lon or place,x,y. A table in memory will do.
        zone: The local time zone, such as Europe/Berlin or +09:00.
        time_format: day-first, month-first, a pattern such as '%d/%m/%Y %H:%M', or s, ms, us or
            ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.spark.unicity(frame, points=[1, 2, 3, 4])
    """

def aggregate(
    traces: Frame,
    *,
    output: Path | None = None,
    slot: str | datetime.timedelta = "1h",
    gaps: Literal["keep", "hold"] = "keep",
    hide_below: int = 0,
    round_to: int = 1,
    flows: bool = False,
    min_stay: str | datetime.timedelta | None = None,
    max_gap: str | datetime.timedelta | None = None,
    grid: Path | None = None,
    user: str | None = None,
    user_from: Literal["file", "folder"] | None = None,
    lat: str | None = None,
    lon: str | None = None,
    amount: str | None = None,
    trip_start: str | Iterable[str] | None = None,
    trip_end: str | Iterable[str] | None = None,
    columns: str | Iterable[str] | None = None,
    time: str | None = None,
    place: str | None = None,
    places: Table | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """Count the people in each place and slot, or the flows between places.

    Args:
        traces: A Spark DataFrame.
        output: Where to write the table: CSV or Parquet. If None, the table stays in memory, in
            the result.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
        hide_below: Hide counts under N, zeros too.
        round_to: Round counts to the nearest multiple of N.
        flows: Count the moves from each place to each other, from trips or traces.
        min_stay: For flows from traces, a shorter visit is only passing through (default:
            20min).
        max_gap: For flows from traces, stays further apart than this make no move (default:
            1d).
        grid: h3:8, 500m, exact or ZONES.geojson (default: h3:8 for degrees, 500m for metres;
            named places stay).
        user: The column of people's IDs.
        user_from: (file or folder) Take each person's ID from the name of the file, or of its
            folder.
        lat: The column of latitudes.
        lon: The column of longitudes.
        amount: The column of amounts spent.
        trip_start: The columns of a trip's start, if unusual: TIME,LAT,LON or TIME,PLACE.
        trip_end: The columns of a trip's end, if unusual: TIME,LAT,LON or TIME,PLACE.
        columns: The columns of a file with no header.
        time: The column of times, or DATE,TIME if they are apart.
        place: The column of towers, stops, shops or products.
        places: Where named places are: place,lat,lon or place,x,y. A table in memory will do.
        zone: The local time zone, such as Europe/Berlin or +09:00.
        time_format: day-first, month-first, a pattern such as '%d/%m/%Y %H:%M', or s, ms, us or
            ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.spark.aggregate(frame, slot="30min", output="counts.csv")
    """
