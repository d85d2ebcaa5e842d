import csv
import stat
from collections import Counter

import pytest


@pytest.fixture
def town(cli):
    cli.run("simulate", "city", "--people", 80, "--places", 300, "--days", 4, "-o", "town.csv")
    cli.run("aggregate", "town.csv", "--grid", "exact", "--slot", "30min", "-o", "counts.csv")
    return cli


def rows(cli, name):
    with open(cli.folder / name, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("method", ["best", "paper"])
def test_tracks_add_up_to_the_counts_and_are_for_the_owner_only(town, method):
    assert town.json("recover", "counts.csv", "--method", method, "-o", "out.csv")["tracks"] == 80
    tracks = rows(town, "out.csv")
    assert list(tracks[0])[:5] == ["user", "time", "place", "lat", "lon"]
    assert ("confidence" in tracks[0]) == (method == "best")
    counts = {(row["time"], row["place"]): int(row["count"]) for row in rows(town, "counts.csv")}
    assert Counter((row["time"], row["place"]) for row in tracks) == counts
    assert stat.S_IMODE((town.folder / "out.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("method", ["best", "paper"])
def test_result_depends_on_neither_threads_nor_row_order(town, method):
    header, *lines = (town.folder / "counts.csv").read_text().splitlines()
    town.write("reversed.csv", "\n".join([header, *reversed(lines)]))
    town.run("recover", "counts.csv", "--method", method, "--threads", 1, "-o", "one.csv")
    town.run("recover", "reversed.csv", "--method", method, "--threads", 3, "-o", "three.csv")
    assert rows(town, "one.csv") == rows(town, "three.csv")


def test_best_beats_the_paper_and_the_floor(town):
    scores = {}
    for method in ["best", "paper"]:
        town.run("recover", "counts.csv", "--method", method, "-o", "out.parquet")
        scores[method] = town.json("score", "out.parquet", "--truth", "town.csv")
    best, paper = scores["best"], scores["paper"]
    assert best["accuracy"] > max(paper["accuracy"], best["floor"]) + 0.05
    assert best["away_accuracy"] > paper["away_accuracy"] + 0.2
    assert best["control"]["inside_accuracy"] > best["control"]["outside_accuracy"] + 0.3
    confident = next(band for band in best["confidence"] if band["at_least"] == 0.8)
    assert confident["accuracy"] >= 0.8
    assert confident["share_of_points"] >= 0.5


@pytest.mark.parametrize("grid", ["h3:7", "1km", "exact"])
def test_score_finds_the_grid_and_slot_of_the_tracks(town, grid):
    resolution = ["--grid", grid, "--slot", "2h"]
    town.run("aggregate", "town.csv", *resolution, "-o", "coarse.csv")
    town.run("recover", "coarse.csv", "--method", "paper", "-o", "out.csv")
    inferred = town.json("score", "out.csv", "--truth", "town.csv")
    told = town.json("score", "out.csv", "--truth", "town.csv", *resolution)
    assert inferred["accuracy"] == told["accuracy"] > 0.4


@pytest.mark.parametrize("name", ["p{x}", "street"])
def test_a_grid_goes_by_the_coordinates_of_named_tracks(cli, name):
    visits = [(user, hour, 5000 * user + 1000 * hour) for user in range(2) for hour in range(3)]
    for file, shift in [("tracks.csv", 10), ("truth.csv", 20)]:
        lines = (f"{u},2024-05-13 0{h}:00,{name.format(x=x)},{x + shift},5\n" for u, h, x in visits)
        cli.write(file, "user,time,place,x,y\n" + "".join(lines))
    options = ["--grid", "500m", "--control", "none"]
    assert cli.json("score", "tracks.csv", "--truth", "truth.csv", *options)["accuracy"] == 1


def test_the_truth_scores_perfectly(town):
    score = town.json("score", "town.csv", "--truth", "town.csv", "--control", "none")
    assert (score["accuracy"], score["away_accuracy"], score["mean_error_m"]) == (1, 1, 0)
    assert score["control"] is None
    assert "100%" in town.run("score", "town.csv", "--truth", "town.csv").stdout


def test_truth_from_another_period_is_an_error_and_not_a_low_score(town):
    town.write("other.csv", "user,time,lat,lon\na,2020-01-01 08:00,52.5,13.4\n")
    assert "no slot in common" in town.error(
        "score", "town.csv", "--truth", "other.csv", "--grid", "exact"
    )


def test_counts_that_cannot_be_attacked_say_why(cli):
    cli.write("counts.csv", "time,place,count\n2024-05-13 00:00,A,3\n2024-05-13 01:00,B,3\n")
    assert "coordinates" in cli.error("recover", "counts.csv", "-o", "out.csv")
    cli.write("daily.csv", "time,place,x,y,count\n2024-05-13,A,0,0,3\n2024-05-14,B,9,9,3\n")
    assert "day" in cli.error("recover", "daily.csv", "-o", "out.csv")
    assert not (cli.folder / "out.csv").exists()


def test_counts_past_the_limit_are_refused(cli):
    cells = "".join(f"2024-05-13 0{hour}:00,A,0,0,900000000\n" for hour in range(3))
    cli.write("counts.csv", "time,place,x,y,count\n" + cells)
    assert "limit" in cli.error("recover", "counts.csv", "-o", "out.csv")


def test_sparse_town_is_recovered(cli, shared):
    town = shared / "data/towns/sparse.csv.gz"
    cli.run("aggregate", town, "--grid", "exact", "--slot", "30min", "-o", "counts.csv")
    cli.run("recover", "counts.csv", "-o", "out.csv")
    score = cli.json("score", "out.csv", "--truth", town, "--control", "none")
    assert score["floor"] == pytest.approx(0.75, abs=0.005)
    assert score["accuracy"] >= 0.90
    assert score["away_accuracy"] >= 0.65
