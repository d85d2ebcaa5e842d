import csv
import gzip
from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2008, 10, 23, 2, 53, 4, tzinfo=UTC)
POINTS = {
    person: [
        (
            39.9 + 0.01 * number + 0.003 * step,
            116.3 - 0.002 * step,
            START + timedelta(0, 907 * step),
        )
        for step in range(600)
    ]
    for number, person in enumerate(["000", "001", "010"])
}
PLT_TITLE = (
    "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n"
    "0,2,255,My Track,0,0,2,8421376\n0\n"
)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def gpx_points(points, tag="trkpt"):
    return "".join(
        f'<{tag} lon="{lon:.6f}" lat="{lat:.6f}">\n <ele>9</ele><time>{time:%FT%T}.250Z</time>'
        f"<extensions><time>1999-01-01T00:00:00Z</time></extensions></{tag}>\n"
        for lat, lon, time in points
    )


def track(points, name="Run"):
    return f"<trk><name>{name}</name><trkseg>{gpx_points(points)}</trkseg></trk>"


def gpx(body):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
        f"<metadata><time>2020-01-01T00:00:00Z</time></metadata>{body}</gpx>\n"
    )


def plt(points, newline="\r\n"):
    day_zero = datetime(1899, 12, 30, tzinfo=UTC)
    rows = "".join(
        f"{lat:.6f},{lon:.6f},0,-777,{(time - day_zero) / timedelta(1):.10f},{time:%F,%T}\n"
        for lat, lon, time in points
    )
    return (PLT_TITLE + rows).replace("\n", newline)


def people_of(cli, *source):
    """What `risk` finds for each person, which rests on every row's time and position."""
    cli.run("risk", *source, "--grid", "exact", "--zone", "Asia/Shanghai", "-o", "people.csv")
    with (cli.folder / "people.csv").open() as file:
        return list(csv.DictReader(file))


def outline(cli, *source):
    found = cli.json("inspect", *source, "--grid", "exact", "--zone", "Asia/Shanghai")
    return {key: value for key, value in found.items() if key not in OF_THE_FILES}


OF_THE_FILES = ("files", "columns", "columns_not_assessed", "notes")


def assert_same_as_table(cli, *source):
    rows = [
        f"{person},{time:%FT%T}Z,{lat:.6f},{lon:.6f}\n"
        for person, points in POINTS.items()
        for lat, lon, time in points
    ]
    cli.write("table.csv", "user,time,lat,lon\n" + "".join(rows))
    assert outline(cli, *source) == outline(cli, "table.csv")
    assert people_of(cli, *source) == people_of(cli, "table.csv")


def test_gpx_gives_tracks_routes_and_waypoints(cli):
    first, second, third = POINTS.values()
    segments = f"<trkseg>{gpx_points(first[:5])}</trkseg><trkseg>{gpx_points(first[5:9])}</trkseg>"
    save(cli.folder / "logs/000.gpx", gpx(f"<trk>{segments}</trk>{track(first[9:])}"))
    mixed = f"{gpx_points(second[:9], 'wpt')}<rte>{gpx_points(second[9:], 'rtept')}</rte>"
    save(cli.folder / "logs/001.gpx.gz", gpx(mixed))
    prefixed = track(third).replace("<", "<g:").replace("<g:/", "</g:")
    save(cli.folder / "logs/010.GPX", f'\ufeff<g:gpx xmlns:g="urn:gpx">{prefixed}</g:gpx>')
    assert_same_as_table(cli, "logs")
    assert "--user-from folder" in cli.run("inspect", "logs").stdout


def test_the_person_of_gpx_can_be_its_folder_or_its_track(cli):
    for person, points in POINTS.items():
        save(cli.folder / f"logs/{person}/morning.gpx", gpx(track(points[:9], person)))
        save(cli.folder / f"logs/{person}/evening.gpx", gpx(track(points[9:], person)))
    assert_same_as_table(cli, "logs", "--user-from", "folder")
    assert_same_as_table(cli, "logs", "--user", "track")
    assert "--user-from" in cli.error("inspect", "logs")


def test_a_private_release_must_be_told_whose_gpx_is(cli):
    save(cli.folder / "logs/a.gpx", gpx(track(POINTS["000"])))
    release = ["protect", "counts", "logs", "--area", "116,39,117,40", "--grid", "h3:5"]
    release += ["--from", "2008-10-23", "--to", "2008-10-24", "--epsilon", "1", "-o", "out.csv"]
    release += ["--delta", "1e-6", "--ledger", "ledger.jsonl"]
    assert "--user-from" in cli.error(*release)
    cli.run(*release, "--user-from", "file")


def test_gpx_points_with_no_time_or_position_are_left_out(cli):
    odd = '<wpt lat="1" lon="2"/><wpt lat="1"><time>2008-10-23T00:00:00Z</time></wpt>'
    cli.write("a.gpx", gpx(odd + track(POINTS["000"])))
    assert cli.json("inspect", "a.gpx")["left_out"] == {"no_time": 1, "no_position": 1}


def test_gpx_entities_stay_as_they_are_written(cli):
    secret = cli.write("secret.txt", "hidden")
    declared = f'<!DOCTYPE gpx [<!ENTITY a "expanded"><!ENTITY b SYSTEM "{secret}">]>'
    tracks = track(POINTS["000"], "&a;") + track(POINTS["001"], "&b;&amp;")
    cli.write("a.gpx", f"{declared}<gpx>{tracks}</gpx>")
    assert [row["user"] for row in people_of(cli, "a.gpx", "--user", "track")] == ["&a;", "&b;&"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gpx(track(POINTS["000"]))[:-500], "cut short"),
        ('<?xml version="1.0"?><kml></kml>', "not GPX"),
        (gpx(track(POINTS["000"]) + '<trk><trkpt lat="north" lon="2"/></trk>'), "point 601"),
    ],
    ids=["cut", "other", "word"],
)
def test_broken_gpx_is_refused(cli, text, message):
    cli.write("a.gpx", text)
    assert message in cli.error("inspect", "a.gpx")


def test_gpx_past_the_limit_is_refused(cli):
    packed = gzip.compress(b"<gpx>") + 257 * gzip.compress(b"<wpt/>\n " * (1 << 17))
    (cli.folder / "a.gpx.gz").write_bytes(packed)
    assert "limit of 256 MB" in cli.error("inspect", "a.gpx.gz")


@pytest.mark.parametrize("newline", ["\r\n", "\n", "\r"])
def test_geolife_is_read_as_it_is_distributed(cli, newline):
    for person, points in POINTS.items():
        for name, part in enumerate([points[:9], [], points[9:]]):
            save(cli.folder / f"Geo/Data/{person}/Trajectory/{name}.plt", plt(part, newline))
    labels = "Start Time\tEnd Time\tTransportation Mode\n"
    cli.write("Geo/Data/010/labels.txt", labels + "2007/06/26 11:32:29\t2007/06/26 11:40:29\tbus\n")
    assert_same_as_table(cli, "Geo")
    assert_same_as_table(cli, "Geo/Data", "--user-from", "folder")
    for options in ([], ["--user-from", "folder"]):
        assert [row["user"] for row in people_of(cli, "Geo/Data/010", *options)] == ["010"]


def test_a_fault_in_geolife_is_located(cli):
    cli.write("a.plt", plt(POINTS["000"][:2]) + "39.9,116.3,0,1,soon,,\r\n")
    assert "a.plt, line 9" in cli.error("inspect", "a.plt")


def test_cabspotting_is_read_as_it_is_distributed(cli):
    for person, points in POINTS.items():
        rows = [f"{lat:.6f} {lon:.6f} 1 {time.timestamp():.0f}\n" for lat, lon, time in points]
        save(cli.folder / f"cabs/new_{person}.txt", "".join(reversed(rows)))
    cli.write("cabs/_cabs.txt", '<cab id="000" updates="600"/>\n')
    cli.write("cabs/README", "Traces of taxis, with a file for each.\n")
    assert_same_as_table(cli, "cabs")


def test_files_with_no_column_of_people_name_the_option(cli):
    for name in "ab":
        save(cli.folder / f"logs/new_{name}.txt", "time,lat,lon\n2024-05-13 08:00,52.1,13.2\n")
    assert "--user-from" in cli.error("inspect", "logs")
    assert cli.json("inspect", "logs", "--user-from", "file")["people"] == 2
