"""What would this data release reveal about people, and how can it be published safely?

Each command of the ashtrace program is a function here, with the same name, options and defaults:

    ashtrace.unicity("traces.csv", points=[4])
    ashtrace.aggregate(frame, slot="30min").to_pandas()

A table is a path, or any pandas, Polars, PyArrow or DuckDB table.
"""

# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace import contest as contest
from ashtrace import protect as protect
from ashtrace import simulate as simulate
from ashtrace import spark as spark
from ashtrace import wifi as wifi
from ashtrace._typing import Path, Table
from ashtrace.errors import Error as Error
from ashtrace.errors import InputError as InputError
from ashtrace.errors import MissingFileError as MissingFileError
from ashtrace.errors import UsageError as UsageError
from ashtrace.result import Result as Result

__version__: str

def audit(
    traces: Table | Iterable[Table],
    *,
    output: Path | None = "audit",
    counts: Table | None = None,
    hidden_below: float | None = None,
    k: int = 5,
    defences: bool = False,
    points: int | Iterable[int] = [1, 2, 3, 4],
    known: str | Iterable[str] | None = None,
    population: int | None = None,
    gaps: Literal["keep", "hold"] = "keep",
    seed: int = 0,
    slot: str | datetime.timedelta = "1h",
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
    """Run every attack on your traces, and write a report.

    Args:
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
        output: The folder for report.html and report.json.
        counts: Attack this table, which you mean to publish, in place of exact counts. A table
            in memory will do.
        hidden_below: Blank, * and absent cells hold fewer than N people.
        k: For trips: count those in groups of fewer than this.
        defences: Try each defence, and recommend a release.
        points: How many points the adversary knows.
        known: Other columns that they know.
        population: How many people the data is a random sample of.
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
        seed: The seed of all sampling.
        slot: The length of a time slot, such as 30min, 1h or 1d.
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
        ashtrace.audit("traces.csv", output="audit")
    """

def check(
    release: Table,
    *,
    policy: Path,
    truth: Table | Iterable[Table] | None = None,
    output: Path | None = "annex.html",
    kind: Literal["traces", "trips", "counts", "flows"] | None = None,
    with_: Table | Iterable[Table] | None = None,
    manifest: Path | None = None,
    ledger: Path | None = None,
    source: str = "default",
    gaps: Literal["keep", "hold"] = "keep",
    seed: int = 0,
    subgroup: Table | Iterable[Table] | None = None,
    nesting: Table | Iterable[Table] | None = None,
    slots: str | Iterable[str] | None = None,
    round_to: int | None = None,
    hidden_below: float | None = None,
    count: str | None = None,
    grid: Path | None = None,
    user: str | None = None,
    user_from: Literal["file", "folder"] | None = None,
    lat: str | None = None,
    lon: str | None = None,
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
    """Pass or fail the file that ships, and write a page to sign.

    Args:
        release: The traces, trips, counts or flows that ship. A table in memory will do.
        policy: The limits that it must meet, in TOML.
        truth: The data that it was made from, for linking, recovery and membership. A table in
            memory will do.
        output: The one-page annex, in HTML.
        kind: (traces or trips or counts or flows) What the release holds (default: from its
            header).
        with_: Other published tables of the same source, to subtract from each other. A table
            in memory will do.
        manifest: The manifest of a private release (default: RELEASE.manifest.json).
        ledger: The record of budget spent (default: ashtrace/ledger.jsonl in the state folder).
        source: The ledger's name for the data, for total_epsilon.
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
        seed: The seed of the attacks' samples.
        subgroup: A table that counts only some of the people, with no column that says so. A
            table in memory will do.
        nesting: Which zones hold which places, a column for each level: place,district,region.
            A table in memory will do.
        slots: The slot of each table in turn, such as 1h,1d,none (default: from the times).
        round_to: Counts were rounded to multiples of N (default: from the counts).
        hidden_below: Blank, * and absent cells hold fewer than N people.
        count: The column of counts.
        grid: The grid or ZONES.geojson that a table was made with, to put `truth` on.
        user: The column of people's IDs.
        user_from: (file or folder) Take each person's ID from the name of the file, or of its
            folder.
        lat: The column of latitudes.
        lon: The column of longitudes.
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
        ashtrace.check("trips.csv", policy="policy.toml")
    """

def inspect(
    traces: Table | Iterable[Table],
    *,
    slot: str | datetime.timedelta = "1h",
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
    """Show how traces are understood, and which rows are left out.

    Args:
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
        slot: The length of a time slot, such as 30min, 1h or 1d.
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
        ashtrace.inspect("traces.csv", zone="Europe/Berlin")
    """

def unicity(
    traces: Table | Iterable[Table],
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
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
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
        ashtrace.unicity("traces.csv", points=[1, 2, 3, 4])
    """

def risk(
    traces: Table | Iterable[Table],
    *,
    output: Path | None = None,
    attack: str = "location",
    points: int = 2,
    tolerance: float = 0.0,
    slot: str | datetime.timedelta = "1h",
    targets: Table | int | Iterable[Table | int] | None = None,
    give_away: bool = False,
    work_limit: int = 100000000,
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
    """Find each person's worst-case risk of being re-identified.

    Args:
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
        output: Where to write the risks: CSV or Parquet. If None, the table stays in memory, in
            the result.
        attack: location, location-sequence, location-time, unique-location, location-frequency,
            location-probability, location-proportion or home-work.
        points: How many items the adversary knows.
        tolerance: How far off a known frequency, probability or proportion may be, from 0
            (default) to 1.
        slot: The slots of location-time, such as 1h, 1d or 1mo.
        targets: Assess only these people, against everybody. A table in memory will do.
        give_away: Also write the smallest set of items that gives each person away.
        work_limit: The most combinations to try for one person.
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
        ashtrace.risk("traces.csv", attack="location-time", points=2, output="risk.csv")
    """

def aggregate(
    traces: Table | Iterable[Table],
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
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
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
        ashtrace.aggregate("traces.csv", slot="30min", output="counts.csv")
    """

def recover(
    counts: Table,
    *,
    output: Path | None = None,
    method: Literal["best", "paper"] = "best",
    population: int | None = None,
    seed: int = 0,
    slot: str | datetime.timedelta | None = None,
    hidden_below: float | None = None,
    count: str | None = None,
    time: str | None = None,
    place: str | None = None,
    places: Table | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """Rebuild trajectories from counts alone.

    Args:
        counts: People by place and time, long or wide. A table in memory will do.
        output: Where to write the tracks: CSV or Parquet. If None, the table stays in memory,
            in the result.
        method: (best or paper) Our attack, or that of Xu et al. (2017).
        population: How many people the table stands for, if it has shares, weights or many
            hidden cells.
        seed: Seeds the sampling of method="best".
        slot: The length of a slot (default: from the times).
        hidden_below: Blank, * and absent cells hold fewer than N people.
        count: The column of counts.
        time: The column of times, or DATE,TIME if they are apart.
        place: The column of towers, stops, shops or products.
        places: Where named places are: place,lat,lon or place,x,y. A table in memory will do.
        zone: The local time zone, such as Europe/Berlin or +09:00.
        time_format: day-first, month-first, a pattern such as '%d/%m/%Y %H:%M', or s, ms, us or
            ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.recover("counts.csv", output="recovered.csv")
    """

def score(
    recovered: Table,
    *,
    truth: Table | Iterable[Table],
    slot: str | datetime.timedelta | None = None,
    pairing: Literal["best", "greedy"] = "best",
    control: Literal["best", "paper", "none"] | None = None,
    gaps: Literal["keep", "hold"] = "keep",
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
    """Measure how much a recovery got right.

    Args:
        recovered: Tracks, as recover writes them. A table in memory will do.
        truth: The true traces: files or folders. A table in memory will do.
        slot: The length of a slot (default: that of the tracks).
        pairing: (best or greedy) Pair tracks with people for the most agreement, or each person
            in turn.
        control: (best or paper or none) Also attack half the people and score both halves
            (default: on small inputs).
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
        seed: Seeds the control.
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
        ashtrace.score("recovered.csv", truth="traces.csv")
    """

def link(
    released: Table | Iterable[Table],
    *,
    reference: Table | Iterable[Table],
    output: Path | None = None,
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
    pseudonyms: Literal["auto", "one", "several"] = "auto",
    overlap: float | None = None,
    seed: int = 0,
    threads: int = 0,
) -> Result:
    """Match the pseudonyms of a release to known histories.

    Args:
        released: Traces under pseudonyms. A table in memory will do.
        reference: Traces of people whom the adversary knows. A table in memory will do.
        output: Where to write pseudonym,user,confidence. If None, the table stays in memory, in
            the result.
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
        pseudonyms: (auto or one or several) How many pseudonyms a person may have.
        overlap: The share of pseudonyms whose person is in the reference (default: estimated).
        seed: Picks the samples and breaks ties.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.link("release.csv", reference="last-month.csv", output="links.csv")
    """

def subtract(
    tables: Table | Iterable[Table],
    *,
    k: int | None = None,
    width: int = 1,
    output: Path | None = None,
    subgroup: Table | Iterable[Table] | None = None,
    nesting: Table | Iterable[Table] | None = None,
    slots: str | Iterable[str] | None = None,
    round_to: int | None = None,
    hidden_below: float | None = None,
    count: str | None = None,
    time: str | None = None,
    place: str | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """Find the hidden cells and small groups that tables give away together.

    Args:
        tables: Counts or flows, all from one source. A table in memory will do.
        k: A group of fewer is small (default: the bound under which cells are hidden, or 5).
        width: A count is given away if at most N values are left for it.
        output: List every finding in this table. If None, the table stays in memory, in the
            result.
        subgroup: A table that counts only some of the people, with no column that says so. A
            table in memory will do.
        nesting: Which zones hold which places, a column for each level: place,district,region.
            A table in memory will do.
        slots: The slot of each table in turn, such as 1h,1d,none (default: from the times).
        round_to: Counts were rounded to multiples of N (default: from the counts).
        hidden_below: Blank, * and absent cells hold fewer than N people.
        count: The column of counts.
        time: The column of times, or DATE,TIME if they are apart.
        place: The column of towers, stops, shops or products.
        zone: The local time zone, such as Europe/Berlin or +09:00.
        time_format: day-first, month-first, a pattern such as '%d/%m/%Y %H:%M', or s, ms, us or
            ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.subtract(["places.csv", "districts.csv"], nesting="zones.csv")
    """

def membership(
    traces: Table | Iterable[Table],
    *,
    hide_below: int = 0,
    round_to: int = 1,
    epsilon: float | None = None,
    delta: float | None = None,
    slot: str | datetime.timedelta = "1h",
    gaps: Literal["keep", "hold"] = "keep",
    targets: int = 1000,
    seed: int = 0,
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
    """Test whether published counts or flows would show who is in them.

    Args:
        traces: Files or folders of CSV, TSV or Parquet. A table in memory will do.
        hide_below: Hide counts under N, zeros too.
        round_to: Round counts to the nearest multiple of N.
        epsilon: Attack the table of protect counts or protect flows at this ε.
        delta: And this δ.
        slot: The length of a time slot, such as 30min, 1h or 1d.
        gaps: (keep or hold) In a slot with no row, a person is not counted, or is held where
            last seen.
        targets: How many people to attack, at most.
        seed: Picks the targets, and the trial's noise.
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
        ashtrace.membership("traces.csv", hide_below=10)
    """

def ledger(
    *,
    ledger: Path | None = None,
    source: str | None = None,
    cap: float | None = None,
    cap_delta: float | None = None,
    per: str | None = None,
    unit: Literal["person", "trip"] | None = None,
    remove_cap: bool = False,
    threads: int = 0,
) -> Result:
    """Show the privacy budget spent, and set caps on it.

    Args:
        ledger: The record of budget spent (default: ashtrace/ledger.jsonl in the state folder).
        source: The source of data to show or cap.
        cap: Refuse releases that would take the sum of ε past this.
        cap_delta: And the sum of δ past this.
        per: Cap each year, quarter, month, week or day of data (default: lifetime).
        unit: (person or trip) Whom the cap is for (default: person); trip is for trips with no
            ID, and is weaker.
        remove_cap: Remove the cap for that period.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.ledger(source="towers", cap=1, per="month")
    """
