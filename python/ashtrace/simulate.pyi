"""Make synthetic data with a known truth."""

# Written by tools/stubs.py.
import datetime

from ashtrace._typing import Path
from ashtrace.result import Result

def city(
    *,
    output: Path | None = None,
    people: int = 1000,
    places: int = 300,
    days: int = 7,
    slot: str | datetime.timedelta = "30min",
    missed: float = 0.0,
    crowds: int = 0,
    trips: bool = False,
    scatter: str | None = None,
    no_ids: bool = False,
    seed: int = 0,
    threads: int = 0,
) -> Result:
    """Traces of a city's people, as a phone network would see them.

    Args:
        output: Where to write user,time,lat,lon. If None, the table stays in memory, in the
            result.
        people: How many people.
        places: How many towers.
        days: How many days, from a Monday.
        slot: The time between a person's rows.
        missed: The share of rows, or of trips' ends, that are missing, such as 0.3.
        crowds: One-off crowds of 100 to 1,000 people for 3 hours.
        trips: Write people's trips in place of their traces.
        scatter: Put the ends of trips this far from the towers on average, as GPS would.
        no_ids: Write trips with no column of riders.
        seed: Another seed gives another city.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.simulate.city(people=10000, places=2000, days=7, output="city.csv.gz")
    """

def station(
    *,
    output: Path | None = None,
    bits: int | None = None,
    rotate: str | datetime.timedelta | None = None,
    flip: float = 0.0,
    skewed: bool = False,
    slower: float = 0.0,
    commuters: float = 0.0,
    layout: Path = "euston",
    rate: float = 1.0,
    hours: float = 18.0,
    days: int = 1,
    bursts: float = 0.0,
    missed: float = 0.0,
    repeats: float = 0.0,
    changes: float = 0.0,
    no_device: float = 0.0,
    drift: float = 0.0,
    seed: int = 0,
    threads: int = 0,
) -> Result:
    """Wi-Fi sightings of a station's passengers.

    Args:
        output: Where to write time,sensor,mac, or with `bits` time,sensor,id. If None, the
            table stays in memory, in the result.
        bits: Write IDs of this length, not addresses.
        rotate: How often the IDs' key changes (default: none).
        flip: The chance that each bit of an ID is flipped.
        skewed: Lognormal travel times.
        slower: By how much real times exceed the layout's.
        commuters: Passengers who come every day, by habit.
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
        ashtrace.simulate.station(bits=8, rotate="15min", bursts=0.7, output="sightings.csv")
    """

def households(
    *, output: Path | None = None, households: int = 2000, seed: int = 0, threads: int = 0
) -> Result:
    """A survey of households' spending, with a row for each.

    Args:
        output: Where to write 14 quasi-identifiers and 11 amounts. If None, the table stays in
            memory, in the result.
        households: How many households.
        seed: Another seed gives other households.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.simulate.households(households=2000, output="households.csv")
    """

def retail(
    *,
    output: Path | None = None,
    customers: int = 400,
    items: int = 2000,
    seed: int = 0,
    threads: int = 0,
) -> Result:
    """A year of a shop's sales, by customer and receipt.

    Args:
        output: Where to write customer,receipt,time,item,price,quantity,country. If None, the
            table stays in memory, in the result.
        customers: How many customers.
        items: How many items the shop stocks.
        seed: Another seed gives another shop.
        threads: Threads to use (default: one for each core).

    Example:
        ashtrace.simulate.retail(customers=400, output="retail.csv")
    """
