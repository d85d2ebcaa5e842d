"""The chain aggregate, publish, recover, score."""

import csv
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

PEOPLE = 200


def rows(cli, name):
    with open(cli.folder / name, newline="") as file:
        return list(csv.DictReader(file))


def save(cli, name, table):
    with open(cli.folder / name, "w", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)
    return name


def recover(cli, counts, *options):
    return cli.json("recover", counts, "--method", "paper", "-o", "out.csv", *options)


def score(cli, truth, *options):
    return cli.json("score", "out.csv", "--truth", truth, "--control", "none", *options)


def recovered_counts(cli):
    return Counter((row["time"], row["place"]) for row in rows(cli, "out.csv"))


def true_counts(cli):
    return {(row["time"], row["place"]): int(row["count"]) for row in rows(cli, "counts.csv")}


def publish(cli, show):
    """Every cell, the empty ones too, as `show` writes its count."""
    table, counts = rows(cli, "counts.csv"), true_counts(cli)
    places = {row["place"]: row for row in table}
    cells = [
        row | {"time": time, "count": show(counts.get((time, place), 0))}
        for time in sorted({row["time"] for row in table})
        for place, row in places.items()
    ]
    return save(cli, "published.csv", cells)


def moved(cli, name, hours, suffix=""):
    def move(time):
        return (datetime.fromisoformat(time) + timedelta(hours=hours)).isoformat() + suffix

    return save(cli, "moved-" + name, [r | {"time": move(r["time"])} for r in rows(cli, name)])


@pytest.fixture
def town(cli):
    cli.run("simulate", "city", "--people", PEOPLE, "--places", 60, "--days", 2, "-o", "town.csv")
    cli.run("aggregate", "town.csv", "--grid", "exact", "-o", "counts.csv")
    return cli


def test_named_areas_need_the_grid_that_made_them(town):
    town.run("aggregate", "town.csv", "--grid", "1km", "-o", "cells.csv")
    recover(town, "cells.csv")
    expected = score(town, "town.csv")["accuracy"]
    areas = [row | {"place": "area " + row["place"]} for row in rows(town, "cells.csv")]
    recover(town, save(town, "areas.csv", areas))
    message = town.error("score", "out.csv", "--truth", "town.csv")
    assert "--grid" in message and "--places" in message
    assert score(town, "town.csv", "--grid", "1km")["accuracy"] == expected


def test_named_towers_are_found_by_their_rounded_coordinates(town):
    towers = [
        row | {"place": "t" + row["place"]} | {k: f"{float(row[k]):.4f}" for k in ("lat", "lon")}
        for row in rows(town, "counts.csv")
    ]
    recover(town, save(town, "towers.csv", towers))
    told = score(town, "town.csv", "--places", "towers.csv")
    assert score(town, "town.csv")["accuracy"] == told["accuracy"] > 0.4


@pytest.mark.parametrize("grid", ["500m", "h3:9", "h3:7", "exact"])
def test_another_grid_than_the_tracks_own_does_not_lower_the_score(town, grid):
    town.run("aggregate", "town.csv", "--grid", "h3:8", "-o", "cells.csv")
    recover(town, "cells.csv")
    assert (
        score(town, "town.csv", "--grid", grid)["accuracy"] >= score(town, "town.csv")["accuracy"]
    )


def test_truth_in_utc_beside_local_tracks_needs_the_zone(town):
    recover(town, "counts.csv")
    local = score(town, "town.csv")
    assert local["input"]["notes"] == []
    truth = moved(town, "town.csv", -9, "Z")
    assert "--zone" in town.error("score", "out.csv", "--truth", truth)
    assert score(town, truth, "--zone", "Asia/Tokyo")["accuracy"] == local["accuracy"]
    assert score(town, moved(town, "town.csv", 0, "Z"))["accuracy"] == local["accuracy"]


def test_truth_is_cut_into_slots_from_the_midnight_of_the_tracks(town):
    truth = moved(town, "town.csv", -9, "Z")
    zone = ["--zone", "Asia/Tokyo"]
    town.run("aggregate", truth, *zone, "--slot", "2h", "--grid", "exact", "-o", "long.csv")
    recover(town, "long.csv")
    assert score(town, truth)["accuracy"] == score(town, truth, *zone)["accuracy"]


def test_slots_named_by_their_end_are_pointed_out(town):
    recover(town, moved(town, "counts.csv", 1))
    assert "1 h earlier" in score(town, "town.csv")["input"]["notes"][0]


def test_slots_that_do_not_start_from_midnight_in_utc_need_the_zone(town):
    counts = moved(town, "counts.csv", -5.5, "Z")
    assert "--zone" in town.error("recover", counts, "-o", "out.csv")
    recover(town, counts, "--zone", "Asia/Kolkata")
    assert rows(town, "out.csv")[0]["time"].endswith("T00:00:00+05:30")


def test_spaces_around_a_name_make_no_other_place(town):
    table = rows(town, "counts.csv")
    padded = [row | {"place": row["place"] + " " * (i % 3)} for i, row in enumerate(table)]
    recover(town, save(town, "padded.csv", padded))
    assert recovered_counts(town) == true_counts(town)


def test_a_list_of_places_may_not_put_a_padded_name_elsewhere(cli):
    cli.write("counts.csv", "time,place,count\n2024-05-13 00:00,A,1\n2024-05-13 01:00,A,1\n")
    cli.write("places.csv", "place,x,y\nA,0,0\nA ,900,0\n")
    message = cli.error("recover", "counts.csv", "--places", "places.csv", "-o", "out.csv")
    assert "more than one position" in message


@pytest.mark.parametrize(
    "table",
    [
        "time,A,B,Remarks\n,people,people,\n00:00,3,4,\n01:00,4,3,gate 2\n",
        "time,A,B,Sky\nunit,people,people,\n00:00,3,4,\n01:00,4,3,rain\n",
        "place,00:00,01:00,Remarks\nunit,people,people,\nA,3,4,\nB,4,3,x\n",
        "place,00:00,01:00\nunit,per km2,per km2\nA,3,4\nB,4,3\n",
        "time,place,count\n(local),,(people)\n00:00,A,3\n00:00,B,4\n01:00,A,4\n01:00,B,3\n",
    ],
)
def test_units_and_remarks_are_no_places(cli, table):
    cli.write("counts.csv", table)
    cli.write("places.csv", "place,x,y\nA,0,0\nB,900,0\n")
    notes = " ".join(recover(cli, "counts.csv", "--places", "places.csv")["notes"])
    assert "among the places" not in notes and "unknown" not in notes
    assert [count for _, count in sorted(recovered_counts(cli).items())] == [3, 4, 4, 3]


@pytest.mark.parametrize("mark", ["", "-"])
def test_marks_in_place_of_zeros_add_nobody(town, mark):
    recover(town, publish(town, lambda count: count or mark))
    assert recovered_counts(town) == true_counts(town)


@pytest.mark.parametrize("mark", ["<10", "Less than 10"])
def test_a_mostly_hidden_table_asks_for_the_population_and_honours_it(town, mark):
    table = publish(town, lambda count: count if count >= 10 else mark)
    guessed = recover(town, table)
    assert guessed["tracks"] == pytest.approx(PEOPLE, rel=0.2)
    assert "--population" in " ".join(guessed["notes"])
    assert recover(town, table, "--population", PEOPLE)["tracks"] == PEOPLE


def test_small_counts_left_out_with_no_mark_are_not_taken_for_weights(town):
    large = {cell: count for cell, count in true_counts(town).items() if count >= 5}
    table = save(town, "large.csv", [r for r in rows(town, "counts.csv") if int(r["count"]) >= 5])
    assert "--hidden-below 5" in recover(town, table)["notes"][0]
    assert recover(town, table, "--population", PEOPLE)["tracks"] == PEOPLE
    assert {cell: n for cell, n in recovered_counts(town).items() if n >= 5} == large


@pytest.mark.parametrize("sign", ["%", ""])
def test_percentages_with_hidden_cells_keep_their_scale(town, sign):
    table = publish(town, lambda count: f"{count / 2 if count >= 4 else '<2'}{sign}")
    assert recover(town, table, "--population", PEOPLE)["tracks"] == PEOPLE
    large = {cell: count for cell, count in true_counts(town).items() if count >= 4}
    assert {cell: n for cell, n in recovered_counts(town).items() if n >= 4} == large


def test_whole_percentages_are_not_taken_for_people(town):
    table = publish(town, lambda count: f"{round(count / 2)}%")
    assert "--population" in town.error("recover", table, "-o", "out.csv")
    assert recover(town, table, "--population", PEOPLE)["tracks"] == PEOPLE


def test_stray_spaces_and_rows_among_the_tracks_change_no_figure(town):
    recover(town, "counts.csv")
    clean = score(town, "town.csv")
    table = rows(town, "out.csv")
    table = [row | {"place": " " * (i % 2) + row["place"]} for i, row in enumerate(table)]
    save(town, "out.csv", [dict.fromkeys(table[0], "") | {"user": "-"}, *table])
    untidy = score(town, "town.csv")
    assert untidy.pop("input")["notes"] == ["Left out of the tracks: 1 row with no time."]
    assert untidy == {key: value for key, value in clean.items() if key != "input"}


def test_noise_that_was_clipped_at_zero_adds_no_people(town):
    draw = random.Random(1)

    def clipped(count):
        return max(0, round(count + 3 * (draw.expovariate(1) - draw.expovariate(1))))

    found = recover(town, publish(town, clipped))
    assert "clipped at zero" in found["notes"][0]
    assert found["tracks"] == pytest.approx(PEOPLE, rel=0.15)


@pytest.mark.parametrize("seen", [0.1, 0.3, 0.7])
def test_people_who_are_seen_now_and_then_are_not_noise(town, seen):
    draw = random.Random(1)
    published = publish(town, lambda count: sum(draw.random() < seen for _ in range(count)))
    assert recover(town, published)["notes"] == []


@pytest.mark.parametrize(("seen", "scale"), [(1, 0), (0.5, 0), (0.9, 0), (1, 2), (1, 5)])
def test_noise_is_known_where_no_place_is_empty(cli, seen, scale):
    people = 3000
    cli.run("simulate", "city", "--people", people, "--places", 40, "--days", 2, "-o", "truth.csv")
    cli.run("aggregate", "truth.csv", "--gaps", "hold", "-o", "counts.csv")
    draw = random.Random(1)

    def show(count):
        noise = scale * (draw.expovariate(1) - draw.expovariate(1))
        return max(0, round(sum(draw.random() < seen for _ in range(count)) + noise))

    found = recover(cli, publish(cli, show))
    assert any("clipped at zero" in note for note in found["notes"]) == (scale > 0)
    if scale > 0:
        assert found["tracks"] == pytest.approx(people, abs=3 * scale)
