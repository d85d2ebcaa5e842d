import random
import stat
from collections import Counter

import pandas as pd
import pytest

from bench.trip_grids import best_grid, grid_costs

SIX = "start_time,start_lat,start_lon,end_time,end_lat,end_lon"
START, END = "2024-05-13T08:10:00", "2024-05-13T08:40:00"


def simulate(cli, *options, people=1500):
    cli.run("simulate", "city", "--trips", "--people", people, "--days", 1, *options, "-o", "t.csv")


def protect(cli, *options):
    result = cli.json("protect", "trips", "t.csv", *options, "-o", "out.csv")
    header, *rows = (cli.folder / "out.csv").read_text().splitlines()
    assert len(rows) == result["trips"] == result["rows_used"] - result["hidden"]
    assert len(set(rows)) == result["groups"]
    return result, header, rows


@pytest.mark.parametrize(
    ("k", "options"),
    [
        (5, []),
        (2, ["--grid", "exact"]),
        (3, ["--grid", "h3:8", "--max-shift", "1km", "--wider-slots", "3h,1d"]),
        (20, ["--slot", "1d", "--zone", "Europe/Berlin"]),
    ],
)
def test_every_written_row_has_k_alike(cli, k, options):
    simulate(cli, "--scatter", "100m", "--missed", 0.1)
    result, header, rows = protect(cli, "--k", k, *options)
    assert header == SIX
    assert min(Counter(rows).values()) >= k
    assert any(row.endswith(",,,") for row in rows)
    assert result["hidden"] < result["trips"] and not result["guarantee"]
    assert stat.S_IMODE((cli.folder / "out.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("people", [1000, 10000])
def test_the_error_is_under_half_that_of_the_best_grid(cli, people):
    simulate(cli, people=people)
    result, _, _ = protect(cli)
    grid = best_grid(grid_costs(pd.read_csv(cli.folder / "t.csv"), 5), result["hidden"])
    assert result["median_error_m"] <= grid.median_error_m / 2
    assert result["max_error_m"] <= 5000 + 250


def test_neither_order_nor_threads_nor_ids_show(cli):
    simulate(cli, "--scatter", "100m", "--missed", 0.1)
    first = protect(cli, "--threads", 1, "--slot", "6h")
    header, *rows = (cli.folder / "t.csv").read_text().splitlines()
    random.Random(1).shuffle(rows)
    cli.write("t.csv", "\n".join([header, *(row[4:0:-1] + row[5:] for row in rows)]))
    assert protect(cli, "--threads", 3, "--slot", "6h") == first


def test_the_stated_error_is_that_of_the_file(cli):
    xs = [10, 300, 620, 900, 1500]
    cli.write(
        "t.csv",
        "start_time,start_x,start_y,end_time,end_x,end_y\n"
        + "".join(f"{START},{x},1000,{END},9000,{x}\n" for x in xs),
    )
    result, _, rows = protect(cli)
    _, x0, y0, _, x1, y1 = rows[0].split(",")
    errors = [abs(complex(x - float(x0), 1000 - float(y0))) for x in xs]
    errors = sorted(errors + [abs(complex(9000 - float(x1), x - float(y1))) for x in xs])
    assert result["median_error_m"] == pytest.approx(errors[4], rel=0.01)
    assert result["mean_error_m"] == pytest.approx(sum(errors) / 10, abs=1)
    assert result["max_error_m"] == round(errors[-1])


def test_one_rider_is_no_crowd(cli):
    own = [f"a,{START},50.00{i},8,{END},50.1,8" for i in range(9)]
    others = [f"{rider},{START},51,8,{END},51.1,8" for rider in "bcd"]
    cli.write("t.csv", "\n".join([f"user,{SIX}", *own, *others]))
    result, _, rows = protect(cli, "--k", 3)
    assert (result["unit"], result["hidden"]) == ("rider", 9)
    assert float(rows[0].split(",")[1]) == pytest.approx(51, abs=0.002)


@pytest.mark.parametrize(("rider", "doubt"), [("", "blank ID"), ("t{}", "another ID")])
def test_ids_that_may_not_tell_riders_apart_are_named(cli, rider, doubt):
    rows = [f"{rider.format(n)},{START},51,8,{END},51.1,8" for n in range(20)]
    cli.write("t.csv", "\n".join([f"user,{SIX}", *rows]))
    assert doubt in " ".join(protect(cli)[0]["notes"])


def test_stations_stay_and_rare_trips_join_them(cli):
    trips = [f"{START},A,{END},B"] * 5 + [f"{START},A,{END},C"]
    trips += [f"2024-05-13T{hour}:00:00,B,2024-05-13T{hour}:30:00,A" for hour in range(12, 17)]
    cli.write("t.csv", "\n".join(["start_time,start_place,end_time,end_place", *trips]))
    _, header, rows = protect(cli)
    assert header == "start_time,start_place,end_time,end_place"
    assert rows == ["2024-05-13T08:00:00,A,2024-05-13T08:00:00,B"] * 5
    result, _, _ = protect(cli, "--wider-slots", "1d")
    assert result["slots"] == [{"slot": "1h", "trips": 5}, {"slot": "1d", "trips": 5}]

    cli.write("stops.csv", "place,lat,lon\nA,50,8\nB,50.1,8\nC,50.11,8\n")
    result, _, rows = protect(cli, "--places", "stops.csv")
    assert rows == ["2024-05-13T08:00:00,50,8,2024-05-13T08:00:00,50.1,8"] * 6
    assert result["widened"] == 1
    assert protect(cli, "--places", "stops.csv", "--max-shift", "1km")[0]["trips"] == 5


def test_parquet_has_nulls_for_missing_ends(cli):
    simulate(cli, "--missed", 0.5)
    written = cli.json("protect", "trips", "t.csv", "-o", "out.parquet")["trips"]
    release = pd.read_parquet(cli.folder / "out.parquet")
    assert release.end_time.isna().equals(release.end_lat.isna()) and release.end_time.isna().any()
    assert cli.json("inspect", "out.parquet")["rows_used"] == written


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ([], 1, "nothing was written"),
        (["--k", 1], 2, "--k"),
        (["--slot", "none"], 2, "slots of some length"),
        (["--wider-slots", "30min"], 2, "longer than --slot"),
    ],
)
def test_refusals_write_nothing(cli, options, status, message):
    cli.write("t.csv", f"{SIX}\n{START},50,8,{END},51,8\n")
    assert message in cli.error("protect", "trips", "t.csv", *options, "-o", "o.csv", status=status)
    assert not (cli.folder / "o.csv").exists()
