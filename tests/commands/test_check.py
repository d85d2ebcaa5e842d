import datetime
import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
TRIP_COLUMNS = "start_time,start_place,end_time,end_place"
TRIP = "2024-04-01 08:00,Millbrook,2024-04-01 09:00,Quayside"
PERIOD = ["--from", "2024-04-01", "--to", "2024-04-03"]
DOMAIN = ["--grid", "2km", "--area=-40.1,39.9,-39.9,40.1", *PERIOD]
BUDGET = ["--epsilon", 1, "--delta", 1e-6, "--ledger", "ledger.jsonl"]


def check(cli, release, limits, *arguments, status):
    cli.write("policy.toml", f"[limits]\n{limits}\n")
    done = cli.run("check", release, "--policy", "policy.toml", "--json", *arguments, status=status)
    result = json.loads(done.stdout)
    assert result["pass"] == (status == 0)
    return result | {line["name"]: line for line in result["checks"]}


def write_trips(cli, header="", cells=("",) * 5):
    cli.write("trips.csv", f"{header}{TRIP_COLUMNS}\n" + "".join(f"{c}{TRIP}\n" for c in cells))


def simulate(cli, *arguments, people=300):
    cli.run("simulate", "city", "--people", people, "--places", 60, "--days", 2, *arguments)


def test_raw_trips_fail_and_protected_ones_pass(cli):
    simulate(cli, "--trips", "--scatter", "100m", "--missed", 0.05, "-o", "raw.csv", people=2000)
    cli.run("protect", "trips", "raw.csv", "--k", 5, "-o", "safe.csv")
    limits = "smallest_group = 5\nunicity = 0.01"
    raw = check(cli, "raw.csv", limits, status=3)
    assert raw["smallest_group"]["estimate"] == 1
    assert raw["unicity"]["low"] > 0.9

    safe = check(cli, "safe.csv", limits + "\nlinking = 0.2", status=0)
    sizes = pd.read_csv(cli.folder / "safe.csv", dtype=str, keep_default_na=False).value_counts()
    assert safe["smallest_group"]["estimate"] == sizes.min() >= 5
    assert safe["linking"]["estimate"] == pytest.approx(len(sizes) / sizes.sum())
    assert safe["sha256"] == hashlib.sha256((cli.folder / "safe.csv").read_bytes()).hexdigest()
    check(cli, "safe.csv", f"smallest_group = {sizes.min() + 1}", status=3)
    # Options that would coarsen the file don't.
    check(cli, "raw.csv", limits, "--grid", "100km", status=3)


def test_a_group_is_of_riders_and_of_all_their_trips(cli):
    write_trips(cli, "user,", [f"u{n}," for n in range(5)])
    check(cli, "trips.csv", "smallest_group = 5", status=0)
    write_trips(cli, "user,", ["u0,"] * 5)
    check(cli, "trips.csv", "smallest_group = 5", status=3)

    back = "2024-04-01 17:00,Quayside,2024-04-01 18:00,Millbrook"
    rows = [f"u{n},{TRIP}\n" for n in range(5)] + [f"u{n},{back}\n" for n in range(4, 9)]
    cli.write("trips.csv", f"user,{TRIP_COLUMNS}\n" + "".join(rows))
    result = check(cli, "trips.csv", "smallest_group = 5\nunicity = 0.05", status=3)
    assert result["smallest_group"]["estimate"] == 1
    assert result["unicity"]["estimate"] == pytest.approx(1 / 9)


@pytest.mark.parametrize(("header", "name"), [("fare,", "fare"), (",", "(no name)")])
def test_a_column_that_was_not_assessed_fails_until_it_is_accepted(cli, header, name):
    write_trips(cli, header, [f"{n}," for n in range(5)])
    result = check(cli, "trips.csv", "smallest_group = 5", status=3)
    assert result["columns_not_assessed"] == [name]
    accepted = f"smallest_group = 5\n[accept]\ncolumns = ['{name}']"
    assert check(cli, "trips.csv", accepted, status=0)["columns"]["status"] == "accepted"


def test_rows_that_were_not_assessed_fail(cli):
    cli.write("trips.csv", f"{TRIP_COLUMNS}\n" + f"{TRIP}\n" * 5 + ",Home,,Clinic\n")
    assert check(cli, "trips.csv", "smallest_group = 5", status=3)["rows_left_out"] == 1
    check(cli, "trips.csv", "smallest_group = 5\n[accept]\nrows_left_out = true", status=0)


@pytest.mark.parametrize(
    "end", ["{t},40.{n}1,", "{t},-122.{n}1,37.5", "1900-01-01 09:0{n},40.5,-70.5"]
)
def test_an_end_that_was_only_partly_read_fails(cli, end):
    def write(end):
        rows = [
            f"2024-04-01 08:00,40,-70,{end.format(t='2024-04-01 09:00', n=n)}" for n in range(5)
        ]
        header = "start_time,start_lat,start_lon,end_time,end_lat,end_lon"
        cli.write("trips.csv", "\n".join([header, *rows, ""]))

    write(",,")
    check(cli, "trips.csv", "smallest_group = 5", status=0)
    write(end)
    assert check(cli, "trips.csv", "smallest_group = 5", status=3)["rows_left_out"] == 5


def test_trips_with_a_blank_id_are_in_no_figure_of_riders(cli):
    write_trips(cli, "user,", [f"u{n}," for n in range(5)] + [","] * 3)
    assert check(cli, "trips.csv", "unicity = 0.5", status=3)["rows_left_out"] == 3


def test_spaces_around_an_id_make_no_other_rider(cli):
    write_trips(cli, "user,", [f'"u{" " * n}",' for n in range(5)])
    assert check(cli, "trips.csv", "smallest_group = 5", status=3)["smallest_group"]["low"] == 1
    cli.run("protect", "trips", "trips.csv", "-o", "safe.csv", status=1)


def test_coordinates_count_beside_a_coarse_name(cli):
    rows = [f"u{n},2024-04-01 08:00,north,40.{n}1,-70\n" for n in range(9)]
    cli.write("traces.csv", "user,time,place,lat,lon\n" + "".join(rows))
    result = check(cli, "traces.csv", "smallest_group = 5\nunicity = 0.5", status=3)
    assert result["smallest_group"]["estimate"] == result["unicity"]["estimate"] == 1
    assert result["columns_not_assessed"] == ["place"]


@pytest.mark.parametrize(
    "header",
    [
        "imei,time,tower",
        "account,time,tower",
        "weight,time,place",
        "value,origin,destination",
        "step_count,time,place",
        "percent,time,place",
    ],
)
def test_ids_and_weights_never_pass_for_counts(cli, header):
    rows = [f"{1001 + n},2024-04-01 0{n}:00,t{n}\n" for n in range(9)]
    cli.write("rows.csv", header + "\n" + "".join(rows))
    cli.write("policy.toml", "[limits]\nsmallest_group = 5\n")
    assert "--user" in cli.run("check", "rows.csv", "--policy", "policy.toml", status=1).stderr
    cli.write("wide.csv", "time,Mill,Quay\n2024-04-01 08:00,11,12\n2024-04-01 09:00,13,14\n")
    check(cli, "wide.csv", "smallest_group = 5", "--kind", "counts", status=0)


def test_a_table_with_a_row_for_each_card_fails(cli):
    rows = [f"k{n}x,a{n % 3},b{n % 4},{5 + n % 9}\n" for n in range(200)]
    cli.write("flows.csv", "token,origin,destination,count\n" + "".join(rows))
    assert check(cli, "flows.csv", "smallest_group = 5", status=3)["columns_not_assessed"] == [
        "token"
    ]


@pytest.mark.parametrize(
    ("cell", "status"),
    [(cell, 1) for cell in ("3*", "~2", "1 (0.1%)", "(1)", "1 [c]", "one", "eins", "II", "I", "①")]
    + [(cell, 0) for cell in ("100+", "*", "..", "[c]", "x", "Suppressed", "n/a", "-1", "1 to 4")]
    + [(">1", 3)],
)
def test_a_count_with_a_mark_is_not_taken_for_hidden(cli, cell, status):
    cli.write("counts.csv", f"place,count\na,{cell}\nb,17\nc,23\n")
    cli.write("policy.toml", "[limits]\nsmallest_group = 5\n")
    cli.run("check", "counts.csv", "--policy", "policy.toml", status=status)


def test_a_policy_may_name_its_own_marks(cli):
    cli.write("counts.csv", "place,count\na,Peittetty\nb,17\nc,23\n")
    check(cli, "counts.csv", "smallest_group = 5\n[accept]\nmarks = ['peittetty']", status=0)


@pytest.mark.parametrize(
    ("label", "status"), [("All regions", 3), ("Citywide", 3), ("All Saints", 0)]
)
def test_totals_by_other_names(cli, label, status):
    cli.write("counts.csv", f"place,count\na,<5\nb,75\nc,23\n{label},100\n")
    check(cli, "counts.csv", "smallest_group = 5", status=status)


def test_a_limit_for_one_kind_never_loosens_that_for_all(cli):
    write_trips(cli)
    limits = "smallest_group = 6\nlinking = 0.1\n[limits.trips]\nsmallest_group = 2\nlinking = 0.9"
    result = check(cli, "trips.csv", limits, status=3)
    assert (result["smallest_group"]["limit"], result["linking"]["limit"]) == (6, 0.1)


def test_hashed_ids(cli):
    def write_hashes(algorithm, texts, digits=None):
        ids = [hashlib.new(algorithm, text.encode()).hexdigest()[:digits] for text in texts]
        write_trips(cli, "user,", [f"{each}," for each in ids])

    accepted = "smallest_group = 5\n[accept]\nhashed_ids = true"
    write_hashes("md5", [str(70001 + n) for n in range(5)])
    result = check(cli, "trips.csv", accepted, status=3)
    assert result["hashed_ids"] == {"algorithm": "MD5", "undone": 5}

    names = [f"card-{n}" for n in range(5)]
    write_hashes("sha256", names)
    result = check(cli, "trips.csv", "smallest_group = 5", status=3)
    assert result["hashed_ids"] == {"algorithm": "SHA-256", "undone": 0}
    assert check(cli, "trips.csv", accepted, status=0)["ids"]["status"] == "accepted"

    write_hashes("sha256", names, digits=16)
    cli.write("truth.csv", "user,time,place\n" + "".join(f"{n},2024-04-01,a\n" for n in names))
    result = check(cli, "trips.csv", accepted, "--truth", "truth.csv", status=3)
    assert result["hashed_ids"] == {"algorithm": "SHA-256", "undone": 5}


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("", "sets no limit"),
        ("[limits]", "sets no limit"),
        ("[limits.counts]\nepsilon = 1", "sets no limit for trips"),
        ("[limit]\nsmallest_group = 5", "`limit` is not known"),
        ("smallest_group = 5", "`smallest_group` is not known"),
        ("[limits]\nsmallest_group = 5\nunicty = 0", "line 3: `unicty` is not known"),
        ("[limits]\nsmallest_group = 5\n[limits.trip]\nunicity = 0", "`trip` is not known"),
        ("[limits]\nsmallest_group = '5'", "whole number"),
        ("[limits]\nsmallest_group = 1", "2 or more"),
        ("[limits]\nunicity = 5", "0.05 for 5%"),
        ("[limits]\nunicity = nan", "plain numbers"),
        ("review_by = 2020-01-31\n[limits]\nsmallest_group = 5", "has passed"),
        ("[limits]\nsmallest_group = 5\n[accept]\nhashed_ids = 'no'", "true or false"),
    ],
)
def test_a_faulty_policy_never_passes(cli, policy, message):
    write_trips(cli)
    cli.write("policy.toml", policy)
    assert message in cli.error("check", "trips.csv", "--policy", "policy.toml")
    assert not (cli.folder / "annex.html").exists()


@pytest.mark.parametrize("limit", ["epsilon", "recovery", "membership"])
def test_a_limit_that_cannot_be_checked_fails(cli, limit):
    write_trips(cli)
    cli.write("counts.csv", "time,place,count\n2024-04-01 08:00,a,50\n")
    for release in "trips.csv", "counts.csv":
        result = check(cli, release, f"smallest_group = 5\n{limit} = 0.9", status=3)
        assert result["smallest_group"]["status"] == "met"
        assert result[limit]["status"] == "not_checked"


def test_traces(cli):
    simulate(cli, "-o", "raw.csv")
    cli.run("protect", "traces", "raw.csv", "-o", "renamed.csv")
    cli.run("protect", "traces", "raw.csv", "--merge", 10, "-o", "merged.csv")
    limits = "smallest_group = 10\nunicity = 0.05\nlinking = 0.3"
    truth = ["--truth", "raw.csv"]
    assert check(cli, "raw.csv", limits, *truth, status=3)["linking"]["estimate"] == 1
    renamed = check(cli, "renamed.csv", limits, *truth, status=3)
    assert 0.3 < renamed["linking"]["low"] < 1
    assert renamed["ids"]["status"] == "met"
    check(cli, "merged.csv", limits, *truth, status=0)
    assert check(cli, "merged.csv", limits, status=3)["linking"]["status"] == "not_checked"

    # The estimate is within the limit, and the end of its interval is not.
    linking = renamed["linking"]
    between = (linking["estimate"] + linking["high"]) / 2
    result = check(cli, "renamed.csv", f"linking = {between}", *truth, status=3)
    assert result["linking"]["status"] == "broken"


def test_counts_that_are_exact_or_hidden(cli):
    simulate(cli, "-o", "raw.csv")
    simulate(cli, "--seed", 5, "-o", "other.csv")
    cli.run("aggregate", "raw.csv", "--grid", "2km", "-o", "exact.csv")
    cli.run("aggregate", "raw.csv", "--grid", "2km", "--hide-below", 5, "-o", "hidden.csv")
    check(cli, "exact.csv", "smallest_group = 5", status=3)
    check(cli, "hidden.csv", "smallest_group = 5", status=0)
    check(cli, "hidden.csv", "smallest_group = 6", status=3)

    limits = "recovery = 0.3\nmembership = 0.6"
    result = check(cli, "hidden.csv", limits, "--truth", "raw.csv", status=3)
    assert result["recovery"]["low"] > 0.3
    assert result["membership"]["estimate"] == pytest.approx(
        cli.json("membership", "raw.csv", "--grid", "2km", "--hide-below", 5)["auc"], abs=0.01
    )
    result = check(cli, "hidden.csv", limits, "--truth", "other.csv", status=3)
    assert result["recovery"]["status"] == result["membership"]["status"] == "not_checked"


def test_a_table_is_set_against_its_totals_and_other_tables(cli):
    cli.write("places.csv", "place,count\na,<5\nb,40\n")
    cli.write("all.csv", "count\n43\n")
    check(cli, "places.csv", "smallest_group = 5", status=0)
    result = check(cli, "places.csv", "smallest_group = 5", "--with", "all.csv", status=3)
    assert result["subtraction"]["estimate"] == 1
    cli.write("flows.csv", "origin,destination,count\na,b,<5\na,c,40\na,Total,43\n")
    result = check(cli, "flows.csv", "smallest_group = 5", status=3)
    assert (result["kind"], result["subtraction"]["status"]) == ("flows", "broken")
    cli.write("places.csv", "place,count,mean_fare,driver\na,30,2.5,Kim\nb,40,3,Lee\n")
    result = check(cli, "places.csv", "smallest_group = 5", status=3)
    assert sorted(result["columns_not_assessed"]) == ["driver", "mean_fare"]


def test_flows_show_who_is_in_them(cli):
    simulate(cli, "-o", "raw.csv")
    table = ["--grid", "2km", "--slot", "1d", "--hide-below", 3]
    cli.run("aggregate", "raw.csv", "--flows", *table, "-o", "flows.csv")
    truth = ["--truth", "raw.csv", "--grid", "2km", "--slots", "1d"]
    result = check(cli, "flows.csv", "membership = 0.55", *truth, status=3)
    assert result["membership"]["estimate"] == pytest.approx(
        cli.json("membership", "raw.csv", "--flows", *table)["auc"], abs=0.01
    )
    raw = (cli.folder / "raw.csv").read_text()
    cli.write("raw.csv", raw.replace("2024-04-", "2024-07-"))
    result = check(cli, "flows.csv", "membership = 0.99", *truth, status=3)
    assert result["membership"]["status"] == "not_checked"


def test_flows_with_no_times_fit_their_truth(cli):
    simulate(cli, "-o", "raw.csv")
    cli.run("aggregate", "raw.csv", "--flows", "--grid", "2km", "--slot", "none", "-o", "flows.csv")
    truth = ["--truth", "raw.csv", "--grid", "2km"]
    result = check(cli, "flows.csv", "membership = 0.55", *truth, status=3)
    assert result["membership"]["status"] == "broken"


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("origin,destination,count,origin_women\na,b,22,1\nb,a,30,2", ["origin_women"]),
        ("origin,destination,count,origin_many\na,b,22,1\na,c,30,2", ["origin_many"]),
        ("origin,count,destination_women\na,22,1\nb,30,2", ["destination_women"]),
        ("place,count,women\na,22,1\nb,30,1", ["women"]),
        ("place,count,women\na,22,1\na,30,2", ["women"]),
        ("place,count,note\na,22,all of one family\nb,30,", ["note"]),
        ("place,,count\na,Kim,22\na,Lee,30", ["(no name)"]),
        ("place,driver,count\na,Kim,22\na,Lee,30", ["driver"]),
        ("origin,destination,count,origin_lat\na,b,22,40.11\na,c,30,40.12", ["origin_lat"]),
        ("origin,destination,count,origin_lat\na,b,22,40.11\na,c,30,40.11", []),
        ("origin_lat,origin_lon,dest_lat,dest_lon,count\n1,2,3,4,22\n1,2,3,5,30", []),
        ("origin,destination,count,origin_id\na,b,22,1\nb,a,30,2", []),
        ("origin_taz,dest_taz,count\n1,2,22\n2,1,30", []),
        ("place,year,age,count\na,2024,1,22\na,2024,2,30", []),
    ],
)
def test_a_column_that_may_be_more_than_a_label_is_not_assessed(cli, text, columns):
    cli.write("table.csv", text + "\n")
    result = check(cli, "table.csv", "smallest_group = 5", status=3 if columns else 0)
    assert result["columns_not_assessed"] == columns


@pytest.mark.parametrize("name", ["Ward Street", "Destination Mall"])
def test_a_wide_table_has_every_column_of_counts_read(cli, name):
    cli.write("wide.csv", f"date,Mill,Quay,{name}\n2024-04-01,22,11,2\n2024-04-02,30,21,3\n")
    result = check(cli, "wide.csv", "smallest_group = 5", "--kind", "counts", status=3)
    assert result["smallest_group"]["estimate"] == 2


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("date,Mill,Quay,Station\n2024-04-01,22,11,2\n2024-04-02,30,21,3", 3),
        ("date,station,in,out\n2024-04-01,1,11,12\n2024-04-01,2,21,13", 0),
        ("place,sex,count\na,Female,20\na,Persons,22", 3),
        ("place,group,count\na,riders,22\na,of which adults,21", 3),
        ("place,count\na,<5\nb,20\n\ndistrict,visitors\nnorth,23", 1),
    ],
)
def test_layouts_of_statistical_offices(cli, text, status):
    cli.write("table.csv", text + "\n")
    cli.write("policy.toml", "[limits]\nsmallest_group = 5\n")
    cli.run("check", "table.csv", "--policy", "policy.toml", "--kind", "counts", status=status)


@pytest.mark.parametrize("header", ["origin,destination,trip_count", "origin_tract,dest_tract,n"])
def test_the_limits_for_flows_hold_under_other_names(cli, header):
    cli.write("flows.csv", header + "\na,b,7\nb,a,30\n")
    check(cli, "flows.csv", "smallest_group = 5\n[limits.flows]\nsmallest_group = 10", status=3)


CARDS = ["4111111111111111", "5500005555555559", "4012888888881881", "6011111111111117"]


@pytest.mark.parametrize(
    ("column", "ids", "what"),
    [
        ("user", ["a", "b", "c", "kim@example.org"], "e-mail addresses"),
        ("user", [f"+44 7700 90012{n}" for n in range(4)], "phone numbers"),
        ("user", [f"0770090012{n}" for n in range(4)], "phone numbers"),
        ("msisdn", [f"44770090012{n}" for n in range(4)], "phone numbers"),
        ("user", [f"02:00:5E:10:00:0{n}" for n in range(4)], "MAC addresses"),
        ("user", [f"192.0.2.{n}" for n in range(4)], "IP addresses"),
        ("user", CARDS, "card numbers or IMEIs"),
        ("user", ["Kim Lee", "Jo Marsh", "Ana de Souza", "Li Wei"], "names"),
        ("user", [f"411111111111111{n}" for n in range(10)], None),
        ("user", [f"{n:010}" for n in range(4)], None),
        ("user", [f"Rider {n}" for n in "ABCD"], None),
    ],
)
def test_ids_that_name_people_outright_fail(cli, column, ids, what):
    write_trips(cli, f"{column},", [f"{each}," for each in ids])
    rows = "".join(f"{each},2024-04-01 08:00,Mill\n" for each in ids)
    cli.write("traces.csv", f"{column},time,place\n{rows}")
    for release in "trips.csv", "traces.csv":
        result = check(cli, release, "smallest_group = 4", status=3 if what else 0)
        assert result["plain_ids"] == ({column: what} if what else {})
        assert not what or ids[-1] not in json.dumps(result)


def test_other_columns_are_searched_for_identifiers(cli):
    write_trips(cli, "remark,", ["ok,"] * 4 + ["lost bag; write to kim@example.org,"])
    policy = "smallest_group = 5\n[accept]\ncolumns = ['remark']"
    assert check(cli, "trips.csv", policy, status=3)["identifiers"]["status"] == "broken"
    check(cli, "trips.csv", policy + "\nidentifiers = ['remark']", status=0)
    for text in "who,count\n{0},22\n{1},30\n", "date,{0},{1}\n2024-04-01,22,30\n":
        cli.write("table.csv", text.format("kim@example.org", "lee@example.org"))
        result = check(cli, "table.csv", "smallest_group = 5", "--kind", "counts", status=3)
        assert result["identifiers"]["status"] == "broken"


@pytest.mark.parametrize(
    ("has_ids", "order", "status"),
    [
        (False, ["true_time"], "not_checked"),
        (False, ["start_place", "true_time"], "not_checked"),
        (False, ["user", "true_time"], "broken"),
        (False, ["end_place", "start_time", "start_place", "end_time"], None),
        (False, [], None),
        (True, ["true_time"], "not_checked"),
        (True, ["user", "start_time", "start_place", "end_place"], None),
        (True, ["start_time", "start_place", "user", "end_place"], None),
        (True, [], None),
    ],
)
def test_the_order_of_the_rows_is_assessed(cli, has_ids, order, status):
    rng = np.random.default_rng(0)
    riders, each = 4000, 4
    stops = rng.integers(1, 13, (riders, each + 1))
    seconds = np.sort(rng.integers(0, 6 * 3600, (riders, each))).ravel()
    times = pd.Timestamp("2024-04-01 08:00") + pd.to_timedelta(pd.Series(seconds), "s")
    trips = pd.DataFrame(
        {
            "user": np.arange(riders).repeat(each),
            "true_time": times,
            "start_time": times.dt.floor("3h"),
            "start_place": stops[:, :-1].ravel(),
            "end_time": times.dt.floor("3h"),
            "end_place": stops[:, 1:].ravel(),
        }
    ).sample(frac=1, random_state=0)
    trips = trips.sort_values(order).drop(columns=["true_time"] + ["user"] * (not has_ids))
    releases = {"trips.csv": trips}
    if has_ids:
        releases["traces.csv"] = trips.iloc[:, :3].set_axis(["user", "time", "place"], axis=1)
    limit = "unicity = 0.99" if has_ids else "smallest_group = 5"
    for name, table in releases.items():
        table.to_csv(cli.folder / name, index=False)
        result = check(cli, name, limit, status=3 if status else 0)
        assert result.get("order", {}).get("status") == status
        if status:
            check(cli, name, limit + "\n[accept]\nrow_order = true", status=0)


@pytest.mark.parametrize(
    ("position", "columns"),
    [("40.{n},", ["lat"]), (",40.{n}", ["lon"]), ("140.{n},200", ["lat", "lon"]), (",", [])],
)
def test_a_stray_coordinate_beside_a_name_is_not_assessed(cli, position, columns):
    positions = [position.format(n=n) for n in range(5)]
    rows = "".join(f"u{n},2024-04-01 08:00,Mill,{each}\n" for n, each in enumerate(positions))
    cli.write("traces.csv", "user,time,place,lat,lon\n" + rows)
    write_trips(cli, "start_lat,start_lon,end_lat,end_lon,", [f",,{each}," for each in positions])
    for release, end in ("traces.csv", ""), ("trips.csv", "end_"):
        result = check(cli, release, "smallest_group = 5", status=3 if columns else 0)
        assert result["columns_not_assessed"] == [end + name for name in columns]


@pytest.mark.parametrize("form", ["text", "milliseconds", "typed"])
@pytest.mark.parametrize("step", [0, 7])
def test_fractions_of_a_second_may_split_a_group(cli, form, step):
    start = pd.Timestamp("2024-04-01 08:00")
    times = start + pd.to_timedelta(pd.Series(range(5)) * step + 500, "ms")
    if form == "milliseconds":
        times = (times - pd.Timestamp(0)) // pd.Timedelta("1ms")
    whole = times * 0 + 1711958400000 if form == "milliseconds" else start
    traces = {"user": list("abcde"), "time": times, "place": "a"}
    trips = {"start_time": whole, "start_place": "a", "end_time": times, "end_place": "b"}
    for table in pd.DataFrame(traces), pd.DataFrame(trips):
        name = "release.parquet" if form == "typed" else "release.csv"
        (table.to_parquet if form == "typed" else table.to_csv)(cli.folder / name, index=False)
        result = check(cli, name, "smallest_group = 5", status=3 if step else 0)
        assert result["smallest_group"]["status"] == ("not_checked" if step else "met")


@pytest.mark.parametrize(
    ("rows", "is_told"),
    [
        ("e,90 b,70 g,44 a,31 h,12 f,<5 c,<5 d,<5", True),
        ("f,<5 c,<5 d,<5 h,12 a,31 g,44 b,70 e,90", True),
        ("e,120 b,70 g,44 c,* a,42 h,12 f,9", True),
        ("e,90 b,70 g,44 a,31 h,12 c,<5 d,<5 f,<5", False),
        ("e,90 b,70 g,44 a,31 h,12 f,9 c,<5", False),
        ("e,90 b,44 g,70 a,31 h,12 f,<5 c,<5 d,<5", False),
        ("z5,90 z6,70 z7,44 z8,31 z9,12 z10,* z11,9 z12,<5 z13,<5", False),
    ],
)
@pytest.mark.parametrize("days", [1, 2])
def test_rows_that_are_ranked_by_hidden_counts_fail(cli, rows, is_told, days):
    lines = [f"2024-04-0{day + 1},{row}\n" for day in range(days) for row in rows.split()]
    cli.write("counts.csv", "time,place,count\n" + "".join(lines))
    result = check(cli, "counts.csv", "smallest_group = 5", status=3 if is_told else 0)
    assert ("order" in result) == is_told
    check(cli, "counts.csv", "smallest_group = 5\n[accept]\nrow_order = true", status=0)


@pytest.mark.parametrize(
    ("remark", "failed"),
    [
        ("Total: 1043 people", "subtraction"),
        ('"Grand total, all people: 1,043"', "subtraction"),
        ("# n = 1043", "subtraction"),
        ("1043 people came in April 2024", "remarks"),
        ("Total for the north: 20", "remarks"),
        ("Table 3: visits from 1 April 2024 to 2024-04-30 by 500 m cell", None),
        ("Counts under 5 are shown as <5.", None),
    ],
)
def test_a_total_in_a_title_or_footer_counts(cli, remark, failed):
    table = "place,count\na,<5\nb,17\nc,1023\n"
    for text in f"{remark}\n{table}", f"{table}\n{remark}\n":
        cli.write("counts.csv", text)
        result = check(cli, "counts.csv", "smallest_group = 5", status=3 if failed else 0)
        failures = [line["name"] for line in result["checks"] if line["status"] != "met"]
        assert failures == [failed] * bool(failed)
        cli.run("subtract", "counts.csv", status=3 if failed else 0)
    accepted = "smallest_group = 5\n[accept]\nremarks = true"
    check(cli, "counts.csv", accepted, status=3 if failed == "subtraction" else 0)


@pytest.mark.parametrize(
    ("column", "name"), [("tower", "234.15.101.40{:02}"), ("mobile_cell_id", "2341500000123{:02}")]
)
def test_the_names_of_masts_are_no_identifiers(cli, column, name):
    rows = "".join(f"{name.format(n)},{20 + n}\n" for n in range(30))
    cli.write("counts.csv", f"{column},count\n{rows}")
    check(cli, "counts.csv", "smallest_group = 5", status=0)


@pytest.mark.parametrize("kind", ["counts", "flows"])
def test_a_private_release_is_tied_to_its_manifest_and_ledger(cli, kind):
    simulate(cli, "-o", "raw.csv")
    cli.run("protect", kind, "raw.csv", *DOMAIN, "--slot", "6h", *BUDGET, "-o", "safe.csv")
    result = json.loads(
        cli.run("check", "safe.csv", "--policy", EXAMPLES / "policy.toml", "--json").stdout
    )
    assert result["kind"] == kind
    check(cli, "safe.csv", "epsilon = 0.5", status=3)
    check(cli, "safe.csv", "delta = 1e-9", status=3)
    result = check(cli, "safe.csv", "membership = 0.55", status=3)
    assert result["membership"]["high"] == pytest.approx(0.566, abs=0.002)

    ledger = ["--ledger", "ledger.jsonl"]
    check(cli, "safe.csv", "total_epsilon = 1.5", *ledger, status=0)
    check(cli, "safe.csv", "total_epsilon = 1.5", *ledger, "--source", "other", status=3)
    cli.run("protect", kind, "raw.csv", *DOMAIN, "--slot", "1d", *BUDGET, "-o", "more.csv")
    check(cli, "safe.csv", "total_epsilon = 1.5", *ledger, status=3)

    manifest = ["--manifest", "more.csv.manifest.json"]
    result = check(cli, "safe.csv", "epsilon = 1", *manifest, status=3)
    assert result["epsilon"]["status"] == "not_checked"


def test_a_guarantee_for_trips_is_none_for_people(cli):
    simulate(cli, "--trips", "--no-ids", "-o", "raw.csv")
    cli.run("protect", "flows", "raw.csv", *DOMAIN, "--slot", "1d", *BUDGET, "-o", "safe.csv")
    assert check(cli, "safe.csv", "epsilon = 1", status=3)["epsilon"]["status"] == "not_checked"
    check(cli, "safe.csv", "epsilon = 1\n[accept]\ntrip_unit = true", status=0)


@pytest.mark.parametrize("more_limits", [0, 3, 7])
def test_the_annex_is_one_page_with_no_place_or_person(cli, open_page, more_limits):
    others = [f"a rather long column name {n}" for n in range(9)]
    cells = [f"{hashlib.md5(f'rider{n}'.encode()).hexdigest()},{'k@x.org,' * 9}" for n in range(5)]
    write_trips(cli, f"user,{','.join(others)},", cells)
    text = (cli.folder / "trips.csv").read_text()
    cli.write("Harbourton.csv", text + f"{cells[0]},Home,,Clinic\n")
    limits = ["unicity", "linking", "recovery", "membership", "epsilon", "delta", "total_epsilon"]
    cli.write(
        "policy.toml",
        f"title = '{'Wide words ' * 18}'\naudience = '<b>Researchers</b> {'and more ' * 20}'\n"
        "review_days = 30\n[limits]\nsmallest_group = 5\nsubtraction = 0\n"
        + "".join(f"{name} = 0.6\n" for name in limits[:more_limits]),
    )
    cli.run("check", "Harbourton.csv", "--policy", "policy.toml", status=3)
    annex = cli.folder / "annex.html"
    for word in "Millbrook", "Quayside", "Clinic", "Harbourton", cells[0][:32]:
        assert word not in annex.read_text()

    page = open_page(annex)
    text = page.inner_text("main")
    review = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days=30)
    digest = hashlib.sha256((cli.folder / "Harbourton.csv").read_bytes()).hexdigest()
    for words in "FAIL", digest, "<b>Researchers</b>", str(review), "at least 5", "not tested":
        assert words in text
    assert not re.search("anonymous|compliant", text)
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


def test_the_annex_never_replaces_an_input(cli):
    write_trips(cli)
    cli.write("policy.toml", "[limits]\nsmallest_group = 5\n")
    for name in "trips.csv", "policy.toml":
        cli.error("check", "trips.csv", "--policy", "policy.toml", "-o", name, status=2)
