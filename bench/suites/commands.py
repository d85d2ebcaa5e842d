"""Every command through the program and through Python, on a small input and a large one."""

import shutil
from collections.abc import Callable
from pathlib import Path

from bench.harness import city, print_table, scratch
from bench.jobs import TOWN, Job, attacks, cost, out, passes, private

# The box around a simulated city.
AREA = "-40.3,39.8,-39.7,40.2"


def at(name: str) -> Path:
    return scratch(f"job-{name}")


def on_trips(people: int) -> list[Job]:
    trips = city(people, 300, 7, "--trips", suffix=".csv")
    for slot in ("1h", "1d"):
        options = {"flows": True, "grid": "2km", "slot": slot, "hide_below": 5} | out(f"{slot}.csv")
        Job("aggregate", [trips], options).on_command_line()
    by_day = private(AREA) | {"grid": "4km", "slot": "1d"}
    return [
        Job("protect trips", [trips], out("trips.csv")),
        Job("protect flows", [trips], by_day | out("flows.csv")),
        Job("subtract", [[at("1h.csv"), at("1d.csv")]]),
    ]


def on_stations(hours: int, days: int) -> list[Job]:
    opening: dict[str, object] = {"hours": hours, "days": days}
    return [
        Job("simulate station", [], opening | out("captures.csv")),
        Job("wifi anonymize", [at("captures.csv")], {"bits": 8} | out("sightings.csv")),
        Job("wifi flows", [at("sightings.csv")], {"bits": 8, "layout": "euston"}),
        Job("wifi plan", [], opening),
    ]


def on_contests(people: int) -> list[Job]:
    rules: dict[str, object] = {"rules": "pws2019"}
    folder = at("contest")
    shutil.rmtree(folder, ignore_errors=True)
    Job("contest prepare", [], rules | {"people": people} | out("contest")).on_command_line()
    original, knowledge = folder / "orgtraces.csv", {"knowledge": folder / "reftraces.csv"}
    return [
        Job("contest defend", [original], rules | {"defence": "pl:4,1"} | out("defended.csv")),
        Job("contest judge", [original, at("defended.csv")], rules | knowledge),
    ]


def measure(is_large: bool) -> dict[str, list[str]]:
    people = 100_000 if is_large else 300
    simulation = {"people": people, "places": 2000} | out("city.parquet")
    # Each group's inputs are made just before it runs.
    makers: list[Callable[[], list[Job]]] = [
        lambda: [Job("simulate city", [], simulation)],
        lambda: passes(at("city.parquet") if is_large else TOWN, AREA),
        lambda: attacks(city(10_000, 2000, 7) if is_large else TOWN),
        lambda: on_trips(people),
        lambda: on_stations(18, 3) if is_large else on_stations(1, 1),
        lambda: on_contests(2000 if is_large else 100),
    ]
    return {
        job.command: [cost(job), cost(job, in_python=True)] for make in makers for job in make()
    }


def run() -> None:
    small, large = measure(is_large=False), measure(is_large=True)
    print_table(
        ["seconds (peak MB)", "small", "in Python", "large", "in Python"],
        [[name, *small[name], *large[name]] for name in small],
    )
