import csv
import json
import stat

import pytest

ROWS = "user,time,lat,lon,diagnosis\n" + "".join(
    f"patient{person},2024-05-{13 + day}T0{hour}:17:05,51.5{person % 4}123,-0.1{hour}456,flu\n"
    for person in range(12)
    for day in range(2)
    for hour in range(3)
)


def release(cli, *options):
    cli.write("traces.csv", ROWS)
    result = cli.json("protect", "traces", "traces.csv", "-o", "release.csv", *options)
    with (cli.folder / "release.csv").open(newline="") as file:
        return result, list(csv.DictReader(file))


def users(rows):
    return {row["user"] for row in rows}


def test_by_default_no_id_exact_value_or_other_column_is_released(cli):
    result, rows = release(cli)
    text = (cli.folder / "release.csv").read_text()
    for secret in ("patient", "flu", ":17:05", "51.50123"):
        assert secret not in text
    assert len(users(rows)) == 12
    assert [row["user"] for row in rows] == sorted(row["user"] for row in rows)
    assert 0 < result["utility"]["mean_error_m"] < 600
    assert stat.S_IMODE((cli.folder / "release.csv").stat().st_mode) == 0o600


def test_says_that_it_is_no_guarantee_and_takes_no_seed(cli):
    cli.write("traces.csv", ROWS)
    command = ("protect", "traces", "traces.csv", "-o", "release.csv")
    assert "None of these defences is a guarantee" in cli.run(*command).stdout
    cli.error(*command, "--seed", 1, status=2)


def test_pseudonyms_agree_across_releases_only_with_a_key_file(cli):
    assert not users(release(cli)[1]) & users(release(cli)[1])
    assert users(release(cli, "--key", "k.toml")[1]) == users(release(cli, "--key", "k.toml")[1])
    assert stat.S_IMODE((cli.folder / "k.toml").stat().st_mode) == 0o600


def test_a_bad_key_file_is_refused_and_kept(cli):
    release(cli, "--key", "k.toml")
    good = (cli.folder / "k.toml").read_text()
    command = ("protect", "traces", "traces.csv", "--key", "k.toml", "-o")
    assert "never replaced" in cli.error(*command, "k.toml", status=2)
    for text, cause in [
        (good.replace("version = 1", "version = 2"), "version 2"),
        (good[:-6] + '"\n', "damaged"),
        (good[:-6], "not a key file"),
    ]:
        cli.write("k.toml", text)
        message = cli.error(*command, "again.csv")
        assert cause in message
        assert good[-40:-10] not in message
        assert (cli.folder / "k.toml").read_text() == text


def test_all_steps_together(cli):
    steps = ("--noise", "100m", "--grid", "2km", "--response", 9, "--swap", 0.5, "--merge", 3)
    result, rows = release(cli, *steps, "--hide-below", 3, "--rotate", "1d")
    assert result["pseudonyms"] == len(users(rows)) == 24
    assert cli.json("unicity", "release.csv", "--points", 1)["unicity"][0]["estimate"] == 0


def test_points_in_no_zone_are_hidden(cli):
    ring = [[-0.2, 51.49], [0, 51.49], [0, 51.515], [-0.2, 51.515], [-0.2, 51.49]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    zone = {"type": "Feature", "properties": {"name": "south"}, "geometry": geometry}
    cli.write("zones.geojson", json.dumps({"type": "FeatureCollection", "features": [zone]}))
    result, rows = release(cli, "--grid", "zones.geojson")
    assert {row["place"] for row in rows} == {"south"}
    assert result["utility"]["hidden"] == 0.5


def test_writes_nothing_if_everything_is_hidden(cli):
    cli.write("traces.csv", ROWS)
    message = cli.error("protect", "traces", "traces.csv", "--hide-below", 50, "-o", "out.csv")
    assert "hides every point" in message
    assert not (cli.folder / "out.csv").exists()


def test_the_mean_of_peoples_positions_is_never_published(cli):
    rows = [f"u{n},2024-04-01 08:00,north,40.{n}123,-70.5\n" for n in range(2)]
    cli.write("named.csv", "user,time,place,lat,lon\n" + "".join(rows))
    command = ("protect", "traces", "named.csv", "-o", "named-out.csv")
    assert "--places" in cli.error(*command, "--noise", "1km")
    assert not (cli.folder / "named-out.csv").exists()
    cli.run(*command, "--grid", "500m")
    written = (cli.folder / "named-out.csv").read_text().splitlines()[1:]
    latitudes = sorted(float(row.split(",")[3]) for row in written)
    assert latitudes == pytest.approx([40.0123, 40.1123], abs=0.003)
