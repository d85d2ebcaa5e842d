"""Make a protected release."""

# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Frame, Path, Table
from ashtrace.result import Result

def counts(
    traces: Frame,
    *,
    epsilon: float,
    delta: float,
    from_: str | datetime.date,
    to: str | datetime.date,
    output: Path | None = None,
    area: Path | Iterable[float] | None = None,
    slot: str | datetime.timedelta = "1h",
    manifest: Path | None = None,
    measurements: Path | None = None,
    ledger: Path | None = None,
    source: str = "default",
    gaps: Literal["keep", "hold"] = "keep",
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
    """Publish counts with differential privacy for each person.

    Args:
        traces: A Spark DataFrame.
        epsilon: The budget ε for a person, such as 1.
        delta: The budget δ, well under 1 / people, such as 1e-6.
        from_: The first moment of the release.
        to: The first moment after the release.
        output: Where to write the counts: CSV or Parquet. If None, the table stays in memory,
            in the result.
        area: WEST,SOUTH,EAST,NORTH or a GeoJSON file, for the grid to cover instead of
            `places`.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        manifest: Where to write the manifest (default: OUTPUT.manifest.json).
        measurements: Also write the raw noisy sums, at no further cost.
        ledger: The record of budget spent (default: ashtrace/ledger.jsonl in the state folder).
        source: The source of data that the release is charged to.
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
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
        ashtrace.spark.protect.counts(frame, places="towers.csv", from_="2024-04-01",
            to="2024-04-08", epsilon=1, delta=1e-6, output="counts.csv")
    """
