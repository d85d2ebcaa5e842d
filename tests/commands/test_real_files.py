"""Files as they were saved, with the commands that are tried first."""

import json

import pytest

TRACES = {
    "gowalla": 191,
    "gowalla/cambridge.csv": 191,
    "retail/online-retail.csv.gz": 4372,
    "towns/dense.csv.gz": 600,
    "towns/medium.csv.gz": 500,
    "towns/sparse.csv.gz": 400,
    "yjmob": 1000,
    "yjmob/traces.csv.gz": 1000,
}
NAMED = "user,time,place\na,2024-05-13 08:00,Elm Road\nb,2024-05-13 09:00,Oak\n"
PLACES = "place,lat,lon\nElm Road,52.1,13.1\nOak,52.2,13.2\n"


@pytest.mark.parametrize("name", TRACES)
def test_traces_need_no_options(cli, shared, name):
    path = shared / "data" / name
    assert cli.json("inspect", path)["people"] == TRACES[name]
    assert f"among {TRACES[name]:,} people" in cli.run("unicity", path).stdout
    assert "--count" in cli.error("recover", path, "-o", "out.csv")


def test_check_ins_are_audited(cli, shared):
    assert "of people" in cli.run("audit", shared / "data/gowalla", "-o", "audit").stdout


@pytest.mark.parametrize(
    ("name", "why_not"),
    [("melbourne-2019-01.csv", "passers-by"), ("helsinki-workdays.csv.gz", "no coordinates")],
)
def test_counts_are_known_for_what_they_are(cli, shared, name, why_not):
    path = shared / "data/counts" / name
    assert "ashtrace recover" in cli.error("inspect", path)
    assert why_not in cli.error("recover", path, "-o", "out.csv")


@pytest.mark.parametrize("name", ["yjmob/places.csv", "counts/melbourne-sensors.csv"])
def test_places_are_known_for_what_they_are(cli, shared, name):
    assert "--places" in cli.error("inspect", shared / "data" / name)


@pytest.fixture
def folder(cli):
    (cli.folder / "data").mkdir()
    cli.write("data/a.csv", PLACES)
    cli.write("data/visits.csv", NAMED)
    return cli


def aggregated(cli, *source):
    cli.run("aggregate", *source, "-o", "counts.csv")
    return (cli.folder / "counts.csv").read_text()


@pytest.mark.parametrize("more_files", [0, 120])
def test_a_folders_file_of_places_is_used(folder, more_files):
    (folder.folder / "data/a.csv").rename(folder.folder / "data/stops.csv")
    for number in range(more_files):
        folder.write(f"data/{number}.csv", NAMED)
    assert "52.2,13.2" in aggregated(folder, "data")
    assert folder.json("inspect", "data")["notes"] == [
        "data/stops.csv lists places, and is used as --places."
    ]


def test_an_audit_names_the_file_of_places_that_it_found(folder):
    assert "a.csv" in json.dumps(folder.json("audit", "data", "-o", "audit"))


def test_a_folders_file_of_places_locates_counts(folder):
    rows = [f"2024-05-13 0{hour}:00,{at},2\n" for hour in range(4) for at in ["Oak", "Elm Road"]]
    folder.write("data/visits.csv", "time,place,count\n" + "".join(rows))
    assert folder.json("recover", "data", "-o", "out.csv")["tracks"] == 4
    assert "52.2,13.2" in (folder.folder / "out.csv").read_text()


def test_a_folders_file_of_places_never_moves_coordinates(folder):
    folder.write("data/visits.csv", "user,time,lat,lon\na,2024-05-13 08:00,52.15,13.12\n")
    assert "52.15,13.12" in aggregated(folder, "data", "--grid", "exact")
    assert "passed over" in folder.run("inspect", "data").stdout


def test_of_two_files_of_places_one_must_be_named(folder):
    folder.write("data/b.csv", PLACES.replace("52.2", "52.3"))
    assert "name the one to use with --places" in folder.error("inspect", "data")
    assert "52.3,13.2" in aggregated(folder, "data", "--places", "data/b.csv")


def test_a_folders_file_of_places_is_no_private_domain(folder, request):
    release = ["protect", "counts", "data", "--from", "2024-05-13", "--to", "2024-05-14"]
    release += ["--epsilon", 1, "--delta", 1e-6, "--ledger", "ledger.jsonl", "-o", "out.csv"]
    zones = request.config.rootpath / "examples/districts.geojson"
    assert "--places" in folder.error(*release, status=2)
    assert "told is public" in folder.error(*release, "--grid", zones)
    folder.run(*release, "--places", "data/a.csv")


@pytest.mark.parametrize("spelling", ["ELM ROAD", "Elm\u00a0Road"])
def test_a_listed_name_may_differ_in_case_or_kind_of_space(folder, spelling):
    folder.write("data/a.csv", PLACES.replace("Elm Road", spelling))
    assert folder.json("inspect", "data")["rows_used"] == 2


def test_names_that_the_list_tells_apart_by_case_stay_apart(folder):
    folder.write("data/a.csv", PLACES + "OAK,52.4,13.4\n")
    folder.write("data/visits.csv", NAMED + "c,2024-05-13 09:00,OAK\nd,2024-05-13 09:00,oak\n")
    found = folder.json("inspect", "data")
    assert (found["places"], found["left_out"]) == (3, {"unknown_place": 1})


def test_numbered_people_are_not_taken_for_counts(cli):
    rows = [f"7,2024-05-13 0{hour}:00,52.1,13.1\n" for hour in range(4)]
    cli.write("a.csv", "user,time,lat,lon\n" + "".join(rows))
    assert "ashtrace aggregate" in cli.error("recover", "a.csv", "-o", "out.csv")


@pytest.mark.parametrize("rows", [1, 3000])
def test_lines_may_end_in_a_carriage_return(cli, rows):
    lines = ["user,time,place", *(f"{row},2024-05-13 08:00,Oak" for row in range(rows))]
    cli.write("a.csv", "\r".join(lines))
    assert cli.json("inspect", "a.csv")["people"] == rows


@pytest.mark.parametrize("twelve", ["12 people", "12 p", "\uff11\uff12"])
def test_a_count_may_have_a_unit_or_wide_digits(folder, twelve):
    rows = [f"2024-05-13,{hour},{twelve},3\n" for hour in range(4)]
    folder.write("wide.csv", "date,hour,Oak,Elm Road\n,-,-,-\n" + "".join(rows))
    found = folder.json("recover", "wide.csv", "--places", "data/a.csv", "-o", "out.csv")
    assert found["tracks"] == 15
