"""Small imitations of the field's files, and what must never be lost from them in silence."""

import bz2
import gzip
import io
import json
import lzma
import resource
import subprocess
import tarfile

import pytest

ROWS = "user,time,place\n{},2024-05-13 08:00,Oak\n"
FIT = b"\x0e\x10\x43\x08\x78\x06\x01\0.FIT\x96\x85\x40\0\0\0\0\x05\n"
MEGABYTE = 1 << 20


def save(cli, files):
    for name, content in files.items():
        path = cli.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def inspect(cli, text, *options):
    cli.write("t.csv", text)
    return cli.json("inspect", "t.csv", *options)


def refusal(cli, content, *options):
    save(cli, {"t.csv": content})
    return cli.error("inspect", "t.csv", *options)


@pytest.mark.parametrize(
    "name",
    ["b.fit.gz", "b.tcx", "b.kml", "b.json", "b.xlsx", "b.csv.bz2", "a.csv.1", "in/000000_0"],
)
def test_a_file_that_may_hold_people_stops_its_folder(cli, name):
    save(cli, {"data/a.csv": ROWS.format("a"), f"data/{name}": FIT})
    assert f"can't be read, such as data/{name};" in cli.error("inspect", "data")


def test_files_that_hold_nobody_are_passed_over(cli):
    others = ["a.xlsx", "~$a.xlsx", "guide.pdf", "set_readme.txt", "LICENSE", "me.jpg", "load.py"]
    others += [".git/b.csv", "_temporary/part-0.csv", "_SUCCESS", "b.csv.manifest.json"]
    save(cli, {f"data/{name}": FIT for name in others})
    save(
        cli, {"data/a.csv": ROWS.format("a"), "data/done": "", "data/z.json": '{"type":"Polygon"}'}
    )
    assert cli.json("inspect", "data")["files"] == ["data/a.csv"]


def test_an_output_never_spoils_its_input_folder(cli):
    save(cli, {"data/a.csv": ROWS.format("a") + "b,2024-05-13 09:00,Elm\n"})
    assert "outside" in cli.error("aggregate", "data", "-o", "data/counts.dat", status=2)
    cli.run("audit", "data", "-o", "data/audit")
    assert cli.json("inspect", "data")["files"] == ["data/a.csv"]


def test_no_table_is_lost_by_its_name_or_its_blank_lines(cli):
    names = ["_Zk3.csv", "license_plates.csv", "_day=1/a.csv"]
    save(cli, {f"data/{name}": ROWS.format(name) for name in names})
    save(
        cli,
        {"data/late.csv": "\n" * 99_000 + ROWS.format("late"), "data/none.csv": ",,\n" * 20_000},
    )
    assert cli.json("inspect", "data")["people"] == 4
    save(cli, {"data/open.csv": '"' + ROWS.format("open")})
    assert "open.csv: its first line never ends" in cli.error("inspect", "data")


def test_links_may_loop_and_folders_be_deep(cli):
    save(cli, {"data/" + "d/" * 200 + "a.csv": ROWS.format("a")})
    for name in "xy":
        (cli.folder / "data/d" / name).symlink_to("..")
    assert cli.json("inspect", "data")["rows_read"] == 1


def as_tar(text):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("a.csv")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FIT, "FIT file"),
        (bz2.compress(ROWS.encode()), "bzip2"),
        (lzma.compress(ROWS.encode()), "xz"),
        (as_tar(ROWS.encode()), "tar archive"),
        (b'{"user":"secret","time":"2024-05-13","lat":52.1,"lon":13.1}\n', "is JSON"),
        (b'[\n {\n  "user": "secret"\n }\n]', "is JSON"),
        (b"secret,2024-05-13 08:00,card,station\n", "--columns"),
        (b"secret,monday,52.1234,13.1234,shop\n", "--columns"),
        (b"secret,2024-05-13,A\nuser,time,place\nu,2024-05-13,A\n", "above its header"),
        (b"user\ttime\tplace\nu\t2024-05-13 08:00\tA\nsecret,2024-05-13 08:00,A\n", "line 3"),
        (b"imsi;time;cell\n2,62011E+14;13.05.2024 08:10;7\n", "lost its last digits"),
        (b"imsi,time,cell\n1,2024-05-13,2.62011E+14\n", "lost its last digits"),
        (b"user;Zeit;L\xe4nge\nsecret;13.05.2024 08:10;7\n", "--encoding"),
        (b"user,date,call_time,cell\nsecret,2024-05-13,08:10,7\n", "--time 'date,call_time'"),
        (b"uid,d,t,x,y\n0,3,47,79,86\n", "--time-format 30min"),
        (b"uid,d,t,x,y\n0,3.5,7,79,86\n", "no day's number"),
        (
            b"user,year,month,day,visit_time,place\nsecret,2024,5,13,08:10,A\n",
            "--time 'year,month,day,visit_time'",
        ),
        (b"user,year,month,day,place\nsecret,2024,13,1,A\n", "make no time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_true_cause_and_no_person(cli, content, cause):
    message = refusal(cli, content)
    assert cause in message
    assert "secret" not in message


def test_taxi_logs_with_no_header_are_not_taken_for_counts(cli):
    message = refusal(cli, "1,2008-02-02 15:36:08,116.51172,39.92123\r\n")
    assert "--columns" in message
    assert "recover" not in message


@pytest.mark.parametrize(
    ("names", "values", "options", "first_slot"),
    [
        ("year,month,day,hour,minute", "2024,5,13,8,7", [], "2024-05-13T08:07:00"),
        ("Year,Month,Day,Hour", "2024.0,May,13.0,8.0", [], "2024-05-13T08:00:00"),
        ("year,month,day,time", "2024,05,03,08:07", [], "2024-05-03T08:07:00"),
        ("year,month,day,time", "2024,05,03,2024-05-04 08:07", [], "2024-05-04T08:07:00"),
        ("year,month,day", "2024,5,3", [], "2024-05-03T00:00:00"),
        ("year,month,day,time", "2024,,,2024-05-04 08:07", [], "2024-05-04T08:07:00"),
        ("year,month,day", "98,5,3", [], "1998-05-03T00:00:00"),
        (
            "year,month,day,at",
            "2024,5,3,8:07",
            ["--time", "year,month,day,at"],
            "2024-05-03T08:07:00",
        ),
        (
            "year,month,day,dwell_time",
            "2024,5,3,9",
            ["--time", "year,month,day"],
            "2024-05-03T00:00:00",
        ),
        ("month,day", "5,3", [], "2000-05-03T00:00:00"),
        ("date,hour,minute,second", "13/05/2024,8,7,9", [], "2024-05-13T08:07:00"),
        ("date,dwell_time", "2024-05-13 08:07,300", [], "2024-05-13T08:07:00"),
        ("date,dwell_time", "2024-05-13,300", ["--time", "date"], "2024-05-13T00:00:00"),
        ("date,time", "2024-05-13,29220", ["--time-format", "s"], "2024-05-13T08:07:00"),
        ("d,t", "3,17", ["--time-format", "30min"], "1970-01-04T08:30:00"),
    ],
)
def test_every_part_of_a_time_is_read(cli, names, values, options, first_slot):
    found = inspect(cli, f"user,{names},place\nu,{values},A\n", "--slot", "1min", *options)
    assert found["first_slot"] == first_slot


@pytest.mark.parametrize(
    ("header", "user", "place"),
    [
        ("id,caller_id,callee_id,cell", "caller_id", "cell"),
        ("member,card_id,stop,stop_id", "card_id", "stop_id"),
        ("client,device_id,place,place_id", "device_id", "place"),
    ],
)
def test_the_column_that_tells_most_apart_is_taken(cli, header, user, place):
    columns = inspect(cli, f"time,{header}\n2024-05-13,a,b,c,d\n")["columns"]
    assert (columns["user"], columns["place"]) == (user, place)


def test_cells_of_one_number_in_two_location_areas_are_two_places(cli):
    calls = "msisdn,time,lac,cell_id\n" + "".join(
        f"a,20240513081000,{cell}\n" for cell in ["100,7", "200,7", "200,7", "200,"]
    )
    found = inspect(cli, calls)
    assert (found["places"], found["left_out"]) == (2, {"no_position": 1})
    cli.write("cells.csv", "cell_id,lat,lon\n7,52.1,13.1\n")
    assert inspect(cli, calls, "--places", "cells.csv")["rows_used"] == 3


def test_ids_that_a_data_frame_has_split_are_pointed_to(cli):
    notes = inspect(cli, ROWS.format("17850") + "17850.0,2024-05-13 09:00,Oak\n")["notes"]
    assert '".0"' in notes[0]


def test_spaces_around_a_sensor_make_no_other_sensor(cli):
    rows = [
        f"2024-05-13 08:00,{sensor},02:00:5e:10:00:01\n" for sensor in ["hall", " hall ", "gate"]
    ]
    cli.write("s.csv", "time,sensor,mac\n" + "".join(rows))
    cli.run("wifi", "anonymize", "s.csv", "--bits", 8, "-o", "out.csv")
    lines = (cli.folder / "out.csv").read_text().splitlines()[1:]
    assert {line.split(",")[1] for line in lines} == {"gate", "hall"}


def test_a_private_release_takes_ids_that_a_data_frame_has_split_for_one_person(cli):
    rows = "".join(f"7.{'0' * zeros},2024-05-13 08:00,Oak\n" for zeros in range(1, 2000))
    cli.write("t.csv", "user,time,place\n" + rows)
    cli.write("places.csv", "place\nOak\n")
    cli.run(*release("t.csv", "--places", "places.csv", "--ledger", "ledger.jsonl"))
    assert int((cli.folder / "out.csv").read_text().splitlines()[1].split(",")[2]) < 500


def release(*inputs):
    period = ["--from", "2024-05-13", "--to", "2024-05-14", "--slot", "1d"]
    budget = ["--epsilon", 10, "--delta", 1e-6]
    return ["protect", "counts", *inputs, *period, *budget, "-o", "out.csv"]


def test_our_own_files_under_any_name_leave_a_folder_readable(cli):
    save(cli, {"data/a.csv": ROWS.format("a"), "places.csv": "place\nOak\n"})
    own = ["--ledger", "data/budget.jsonl", "--manifest", "data/april.json"]
    cli.run(*release("data/a.csv", "--places", "places.csv", *own))
    cli.run("protect", "traces", "data", "--key", "data/secret", "-o", "out.csv")
    save(cli, {"data/seen.json": cli.run("inspect", "data", "--json").stdout})
    save(cli, {f"data/{name}": FIT for name in ["a.csv:Zone.Identifier", "load.sql", "x.Rproj"]})
    assert cli.json("inspect", "data")["files"] == ["data/a.csv"]
    for name in ["data/budget.jsonl", "data/secret"]:
        assert "never replaced" in cli.error("aggregate", "data/a.csv", "-o", name, status=2)


@pytest.mark.parametrize(("name", "remedy"), [("c.xlsx", ".parquet"), ("-", "/dev/stdout")])
def test_csv_is_not_written_under_a_name_that_means_something_else(cli, name, remedy):
    cli.write("t.csv", ROWS.format("a"))
    assert remedy in cli.error("aggregate", "t.csv", "-o", name, status=2)


def test_a_table_on_standard_output_has_no_summary_in_it(cli):
    cli.write("t.csv", ROWS.format("a"))
    done = cli.run("aggregate", "t.csv", "-o", "/dev/stdout")
    assert done.stdout == "time,place,count\n2024-05-13T08:00:00,Oak,1\n"
    assert "Wrote" in done.stderr


def test_a_delta_table_is_read_as_it_stands(cli):
    commits = [
        [("add", "part-0.csv"), ("add", "k=a%20b/part-1.csv"), ("add", "part-2.csv")],
        [("remove", "k=a%20b/part-1.csv"), ("remove", "part-2.csv")],
        [("add", "part-2.csv")],
    ]
    for number, actions in enumerate(commits):
        lines = [json.dumps({action: {"path": path}}) + "\n" for action, path in actions]
        save(cli, {f"data/_delta_log/{number:020}.json": "".join(lines)})
    names = ["part-0.csv", "k=a b/part-1.csv", "part-2.csv", "_change_data/cdc-0.csv"]
    save(cli, {f"data/{name}": ROWS.format(name) for name in names})
    save(cli, {"data/_symlink_format_manifest/list": FIT})
    assert cli.json("inspect", "data")["files"] == ["data/part-0.csv", "data/part-2.csv"]


def test_joined_files_keep_their_first_header(cli):
    part = "user,time,place,note\n{},2024-05-13 08:00,Oak,{}\n"
    assert inspect(cli, part.format("a", "") + part.format("b", "late"))["people"] == 2


def test_a_place_called_total_is_no_footer(cli):
    assert inspect(cli, "place,user,month,day\nOak,a,5,13\nTotal,b,5,13\n")["people"] == 2


def test_the_list_of_places_tells_names_from_ids(cli):
    cli.write("stops.csv", "stop,lat,lon\nOak,52.1,13.1\n")
    rows = "user,time,stop,stop_id\n" + "".join(f"{i},2024-05-13,Oak,7\n" for i in range(200))
    assert inspect(cli, rows, "--places", "stops.csv")["rows_used"] == 200
    options = ["--places", "stops.csv", "--ledger", "l.jsonl"]
    cli.run(*release("t.csv", *options))
    assert int((cli.folder / "out.csv").read_text().splitlines()[1].split(",")[4]) > 100
    cli.write("stops.csv", "stop,stop_id\nOak,7\n")
    cli.write("t.csv", "user,time,stop\na,2024-05-13,Oak\n")
    assert "both 'stop_id' and 'stop'" in cli.error(*release("t.csv", *options))


@pytest.mark.parametrize("date", ["2024-05-13", "2024-05-13 08:10"])
def test_a_private_release_asks_for_an_unread_time_by_the_header_alone(cli, date):
    save(
        cli, {"t.csv": f"user,date,call_time,place\na,{date},08:10,Oak\n", "p.csv": "place\nOak\n"}
    )
    command = release("t.csv", "--places", "p.csv", "--ledger", "l.jsonl")
    assert "--time 'date,call_time'" in cli.error(*command)
    cli.run(*command, "--time", "date,call_time")


def test_no_folder_decides_who_the_others_are_in_a_private_release(cli):
    rows = "time,place\n2024-05-13 08:00,Oak\n"
    save(cli, {"data/may/a/t.csv": rows, "data/may/b/t.csv": rows, "p.csv": "place\nOak\n"})
    options = ["--user-from", "folder", "--places", "p.csv", "--ledger", "l.jsonl"]
    assert "a folder for each person" in cli.error(*release("data", *options))
    for paths in [["data/may/"], ["data/may/a", "data/may/b"], ["data/may/a"]]:
        cli.run(*release(*paths, *options))


def under_a_cap(cli, path, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (900 * MEGABYTE,) * 2)

    # The sanitizers reserve more than any cap.
    is_plain = cli.program.parent.parent.name == "release"
    command = [cli.program, "inspect", path, "--threads", "2"]
    return subprocess.run(
        command, capture_output=True, text=True, preexec_fn=cap if is_plain else None, **options
    ).stderr


@pytest.mark.parametrize(
    ("start", "filling", "cause"),
    [
        ("", "a", "limit of 16 MB"),
        (ROWS * 999, ",", "limit of 16 MB"),
        ("", "\n", "no header"),
        ("user,time,place" + ",c" * 10**6 + "\n", "a", "250,000 columns"),
    ],
    ids=["line", "row", "blanks", "columns"],
)
def test_a_bomb_is_refused_in_little_memory(cli, start, filling, cause):
    bomb = gzip.compress(start.encode()) + gzip.compress(filling.encode() * MEGABYTE) * 4000
    save(cli, {"t.csv.gz": bomb})
    assert cause in under_a_cap(cli, cli.folder / "t.csv.gz")


def test_a_pipe_with_no_line_end_is_refused(cli):
    assert "no end of a line" in under_a_cap(cli, "/dev/zero")
