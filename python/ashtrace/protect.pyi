"""Make a protected release."""

# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Path, Table
from ashtrace.result import Result

def counts(
    traces: Table | Iterable[Table],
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
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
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
        ashtrace.protect.counts("traces.csv", places="towers.csv", from_="2024-04-01",
            to="2024-04-08", epsilon=1, delta=1e-6, output="counts.csv")
    """

def flows(
    traces: Table | Iterable[Table],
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
    """Publish an origin-destination table with differential privacy.

    Args:
        traces: Files or folders of traces or trips. A table in memory will do.
        epsilon: The budget ε for a person, such as 1.
        delta: The budget δ, well under 1 / people, such as 1e-6.
        from_: The first moment of the release.
        to: The first moment after the release.
        output: Where to write the flows: CSV or Parquet. If None, the table stays in memory, in
            the result.
        area: WEST,SOUTH,EAST,NORTH or a GeoJSON file, for the grid to cover instead of
            `places`.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        manifest: Where to write the manifest (default: OUTPUT.manifest.json).
        measurements: Also write the raw noisy sums, at no further cost.
        ledger: The record of budget spent (default: ashtrace/ledger.jsonl in the state folder).
        source: The source of data that the release is charged to.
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
        ashtrace.protect.flows("trips.csv", places="stations.csv", from_="2024-04-01",
            to="2024-04-08", slot="1d", epsilon=1, delta=1e-6, output="flows.csv")
    """

def traces(
    traces: Table | Iterable[Table],
    *,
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
    output: Path | None = None,
    slot: str | datetime.timedelta = "1h",
    noise: str | None = None,
    response: float | None = None,
    swap: float | None = None,
    merge: int | None = None,
    hide_below: int | None = None,
    rotate: str | None = None,
    key: Path | None = None,
    threads: int = 0,
) -> Result:
    """Traces under pseudonyms, with defences that carry no guarantee.

    Args:
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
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
        output: Where to write the release. If None, the table stays in memory, in the result.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        noise: Planar Laplace noise of this mean distance.
        response: Randomised response over the places, with this epsilon for each point.
        swap: People who meet swap the rest of their traces, with this chance.
        merge: Give groups of K or more people one trace.
        hide_below: Drop the points that fewer than N people share.
        rotate: Change each pseudonym this often.
        key: Keep the pseudonyms' key here, so that later releases have the same ones.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.protect.traces("traces.csv", rotate="1d", noise="500m", hide_below=5,
            output="release.csv")
    """

def trips(
    trips: Table | Iterable[Table],
    *,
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
    output: Path | None = None,
    k: int = 5,
    slot: str | datetime.timedelta = "1h",
    max_shift: str = "5km",
    wider_slots: str | Iterable[str] | None = None,
    threads: int = 0,
) -> Result:
    """Trips in groups of at least k that look alike, with no IDs.

    Args:
        trips: Files or folders of CSV, TSV or Parquet. A table in memory will do.
        grid: The finest cells: 500m, h3:8, exact or ZONES.geojson (default: 250m; named places
            stay).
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
        output: Where to write the release. If None, the table stays in memory, in the result.
        k: The fewest riders, or trips with no ID, in a group.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        max_shift: Hide a trip if an end would have to be put farther than this from its cell.
        wider_slots: Longer slots, such as 3h,1d, to try in turn on trips that would be hidden.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.protect.trips("trips.csv", k=5, output="release.csv")
    """
