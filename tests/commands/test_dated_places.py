import csv

import pytest

TOWERS = """place,lat,lon,from,to
A,50.0,8.0,,2024-05-14
A,50.2,8.0,2024-05-14,
B,50.1,8.0,2024-05-14,2024-05-15
C,50.4,8.0,,9999-12-31
"""
DAYS = ["2024-05-13 23:30", "2024-05-14 00:00", "2024-05-15 08:00"]


def places_of(cli, rows, *options, towers=TOWERS):
    cli.write("towers.csv", towers)
    cli.write("t.csv", rows)
    cli.run("aggregate", "t.csv", "--places", "towers.csv", *options, "-o", "counts.csv")
    with open(cli.folder / "counts.csv") as file:
        return [(row["place"], float(row["lat"])) for row in csv.DictReader(file)]


def named(place, days=DAYS):
    return "user,time,place\n" + "".join(f"u,{day},{place}\n" for day in days)


MOVED = [("A", 50.0), ("A@2024-05-14", 50.2), ("A@2024-05-14", 50.2)]


@pytest.mark.parametrize("end", ["2024-05-14", "2024-05-13", ""])
def test_a_tower_that_moves_is_another_place(cli, end):
    assert places_of(cli, named("A"), towers=TOWERS.replace(",,2024-05-14", f",,{end}")) == MOVED


@pytest.mark.parametrize("options", [[], ["--zone", "Asia/Tokyo"]])
def test_dates_are_local(cli, options):
    assert places_of(cli, named("A", [f"{day}:00+09:00" for day in DAYS]), *options) == MOVED


def test_a_row_at_a_closed_tower_is_left_out(cli):
    assert places_of(cli, named("B")) == [("B", 50.1)]
    assert cli.json("inspect", "t.csv", "--places", "towers.csv")["left_out"] == {"place_closed": 2}


def test_coordinates_go_to_the_nearest_open_tower(cli):
    rows = "user,time,lat,lon\n" + "".join(f"u,{day},50.09,8\n" for day in DAYS)
    assert places_of(cli, rows) == [("A", 50.0), ("B", 50.1), ("A@2024-05-14", 50.2)]


def test_each_end_of_a_trip_has_its_own_date(cli):
    rows = f"start_time,start_place,end_time,end_place\n{DAYS[0]},A,{DAYS[1]},A\n"
    assert places_of(cli, rows) == MOVED[:2]


def test_counts_follow_a_tower(cli):
    cli.write("towers.csv", TOWERS)
    hours = ["2024-05-13 22:00", "2024-05-13 23:00", "2024-05-14 00:00"]
    cli.write("c.csv", "time,place,count\n" + "".join(f"{hour},A,1\n" for hour in hours))
    cli.run("recover", "c.csv", "--places", "towers.csv", "-o", "tracks.csv")
    with open(cli.folder / "tracks.csv") as file:
        assert [float(row["lat"]) for row in csv.DictReader(file)] == [50, 50, 50.2]


def test_a_private_release_lists_every_position(cli):
    places_of(cli, named("C"))
    period = ["--from", "2024-05-13", "--to", "2024-05-14", "--slot", "1d"]
    budget = ["--epsilon", 1, "--delta", 1e-6, "--ledger", "ledger.jsonl"]
    cli.run("protect", "counts", "t.csv", "--places", "towers.csv", *period, *budget, "-o", "p.csv")
    with open(cli.folder / "p.csv") as file:
        assert [row["place"] for row in csv.DictReader(file)] == ["A", "A@2024-05-14", "B", "C"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,50,8,,2024-06-01\nA,51,8,2024-05-01,\n", "two positions at one time"),
        ("A,50,8,,\nA,51,8,,\n", "two positions at one time"),
        ("A,50,8,2024-06-01,2024-05-01\n", "before its `from`"),
        ("A,50,8,soon,\n", "can't be read as a time"),
    ],
)
def test_contradictions_are_refused(cli, rows, message):
    cli.write("towers.csv", "place,lat,lon,from,to\n" + rows)
    cli.write("t.csv", named("A"))
    assert message in cli.error("inspect", "t.csv", "--places", "towers.csv")
