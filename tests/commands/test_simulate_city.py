import csv
from collections import Counter


def simulate(cli, *arguments):
    result = cli.json("simulate", "city", "-o", "city.csv", *arguments)
    with open(cli.folder / "city.csv") as file:
        return result, list(csv.DictReader(file))


def test_everybody_has_a_row_in_every_half_hour_from_monday(cli):
    result, rows = simulate(cli, "--people", 12, "--places", 30, "--days", 2)
    assert list(rows[0]) == ["user", "time", "lat", "lon"]
    assert rows[0]["time"] == "2024-04-01T00:00:00"
    assert len(rows) == result["rows"] == 12 * 96
    assert set(Counter(row["time"] for row in rows).values()) == {12}
    assert len({(row["lat"], row["lon"]) for row in rows}) <= 30


def test_the_crowds_in_the_json_are_in_the_file(cli):
    result, rows = simulate(cli, "--people", 600, "--days", 1, "--slot", "1h", "--crowds", 2)
    present = Counter((row["time"], float(row["lat"]), float(row["lon"])) for row in rows)
    assert len(result["crowds"]) == 2
    for crowd in result["crowds"]:
        assert present[crowd["start"], crowd["lat"], crowd["lon"]] >= crowd["people"] >= 100


def test_a_bad_option_is_named_and_nothing_is_written(cli):
    assert "--missed" in cli.error("simulate", "city", "--missed", 30, "-o", "city.csv", status=2)
    assert not list(cli.folder.iterdir())
