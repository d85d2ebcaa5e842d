"""Measure station flows from short IDs that many devices share."""

# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Path, Table
from ashtrace.result import Result

def key(
    *,
    output: Path,
    rotate: str | datetime.timedelta = "15min",
    from_: str | datetime.date | None = None,
    threads: int = 0,
) -> Result:
    """Make the key that a station's sensors share.

    Args:
        output: Where to write the key.
        rotate: How often the key changes, or none.
        from_: When the key begins, in UTC (default: now).
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.wifi.key(rotate="15min", output="station.key")
    """

def anonymize(
    captures: Table | Iterable[Table],
    *,
    bits: int,
    output: Path | None = None,
    key: Path | None = None,
    rotate: str | datetime.timedelta | None = None,
    flip: float = 0.0,
    sensor: str | None = None,
    columns: str | Iterable[str] | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """Turn MAC addresses into short IDs that many devices share.

    Args:
        captures: Files of time,sensor,mac; with none, standard input is filtered as it comes. A
            table in memory will do.
        bits: The length of an ID; `wifi plan` recommends one.
        output: Where to write time,sensor,id (for a stream, default: standard output). If None,
            the table stays in memory, in the result.
        key: From `wifi key`; a stream needs it, and moves it forward.
        rotate: How often the key changes, or none (default: the key's, or 15min).
        flip: The chance that each bit of an ID is flipped.
        sensor: The sensor of every row.
        columns: The columns of a file with no header.
        zone: The local time zone, such as Europe/London.
        time_format: day-first, month-first, a pattern, or s, ms, us or ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.wifi.anonymize("captures.csv", bits=8, output="sightings.csv")
    """

def flows(
    sightings: Table | Iterable[Table],
    *,
    bits: int,
    layout: Path | None = None,
    rotate: str | datetime.timedelta | None = None,
    method: Literal["naive", "moments", "bayes"] = "bayes",
    flip: float = 0.0,
    missed: float | None = None,
    changes: float = 0.0,
    iterations: int | None = None,
    max_travel: str | datetime.timedelta = "15min",
    report: Path | None = None,
    seed: int = 0,
    columns: str | Iterable[str] | None = None,
    zone: str | datetime.tzinfo | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int = 0,
) -> Result:
    """The share and the time of each route, from short IDs.

    Args:
        sightings: Files of time,sensor,id. A table in memory will do.
        bits: The length of the IDs.
        layout: A TOML file of routes, or euston; with none, flows between pairs of sensors.
        rotate: How often keys changed, or none (default: found from the sightings).
        method: (naive or moments or bayes) How to estimate.
        flip: The chance that each bit of an ID is flipped.
        missed: The chance that a sensor misses a device (default: learned).
        changes: The chance that a device changes its address on a leg.
        iterations: Iterations of each chain (default: until they agree, within a work limit).
        max_travel: With no layout, the longest journey to look for.
        report: Write a page with a flow diagram.
        seed: For the sampler.
        columns: The columns of a file with no header.
        zone: The local time zone, such as Europe/London.
        time_format: day-first, month-first, a pattern, or s, ms, us or ns since 1970.
        encoding: The text encoding, if not UTF-8.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.wifi.flows("sightings.csv", layout="station.toml", bits=8, rotate="15min")
    """

def plan(
    *,
    precision: float = 1.0,
    quiet_rate: float | None = None,
    horizon: int = 30,
    report: Path | None = None,
    layout: Path = "euston",
    rate: float = 1.0,
    hours: float = 18.0,
    days: int = 1,
    bursts: float = 0.5,
    missed: float = 0.0,
    repeats: float = 0.0,
    changes: float = 0.0,
    no_device: float = 0.3,
    drift: float = 0.01,
    seed: int = 0,
    threads: int = 0,
) -> Result:
    """The fewest bits and the key period for a station, and their risk.

    Args:
        precision: How near every share must be, in percentage points.
        quiet_rate: Passengers a second in quiet hours (default: a twentieth of `rate`).
        horizon: For how long the result is to be relied on.
        report: Write a page that plots error against risk.
        layout: A TOML file of routes, or euston.
        rate: Passengers a second.
        hours: Hours open each day.
        days: How many days.
        bursts: The share of passengers who come off trains.
        missed: The chance that a sensor misses a device.
        repeats: Further sightings as a device passes, on average.
        changes: The chance that a device changes its address on a leg.
        no_device: Passengers with no device, on routes that don't give their own.
        drift: By how much of itself a route's share moves in a day.
        seed: Another seed gives other passengers.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.wifi.plan(layout="station.toml", rate=1, precision=1, report="plan.html")
    """
