import csv
import hashlib
import json
import math
import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import groupby, pairwise

import dp_accounting
import pyarrow.parquet
import pytest

START = datetime(2024, 4, 1)
DOMAIN = ("--places", "places.csv", "--from", "2024-04-01", "--to", "2024-04-03")
BUDGET = ("--epsilon", 1, "--delta", 1e-6)
NO_NOISE = ("--epsilon", 1e6, "--delta", 1e-6)
LEDGER = ("--ledger", "ledger.jsonl")
TRIP_COLUMNS = "start_time,start_place,end_time,end_place\n"


def rows_of(cli, name="out.csv"):
    with open(cli.folder / name) as file:
        return list(csv.DictReader(file))


def flows_of(cli, name="out.csv"):
    rows = (row for row in rows_of(cli, name) if row["count"] != "0")
    return {(r["time"], r["origin"], r["destination"]): r["count"] for r in rows}


def aggregate(cli, source, *options):
    cli.run("aggregate", source, "--flows", "-o", "true.csv", *options)
    return flows_of(cli, "true.csv")


def release(source, *options):
    return ("protect", "flows", source, *DOMAIN, *LEDGER, "-o", "out.csv", *options)


def counted(moves):
    cells = Counter((f"{time:%Y-%m-%dT%H}:00:00", *pair) for time, *pair in moves)
    return {cell: str(count) for cell, count in cells.items()}


def slow_moves(rows, min_stay, max_gap):
    runs = [(place, [time for time, _ in own]) for place, own in groupby(rows, lambda r: r[1])]
    stays = [
        (place, times)
        for i, (place, times) in enumerate(runs)
        if i in (0, len(runs) - 1) or runs[i + 1][1][0] - times[0] >= min_stay
    ]
    for (origin, before), (destination, after) in pairwise(stays):
        if origin != destination and after[0] - before[-1] <= max_gap:
            yield before[-1], origin, destination


@pytest.fixture(autouse=True)
def town(cli):
    """Writes traces, and trips with and without IDs. Gives each person's rows, and the trips."""
    cli.write("places.csv", "place,x,y\nA,0,0\nB,900,0\nC,0,2000\nunvisited,5000,5000\n")
    draw = random.Random(1)
    people = [
        [(START + timedelta(minutes=m), draw.choice("AABC")) for m in sorted(minutes)]
        for minutes in (draw.sample(range(2880), draw.randint(1, 60)) for _ in range(200))
    ]
    lines = [f"p{i},{time},{place}\n" for i, rows in enumerate(people) for time, place in rows]
    draw.shuffle(lines)
    cli.write("traces.csv", "user,time,place\n" + "".join(lines))
    trips = [(i, a, b) for i, rows in enumerate(people) for a, b in pairwise(rows)]
    lines = [(f"p{i},", f"{a[0]},{a[1]},{b[0]},{b[1]}\n") for i, a, b in trips]
    cli.write("riders.csv", "user," + TRIP_COLUMNS + "".join(map("".join, lines)))
    cli.write("trips.csv", TRIP_COLUMNS + "".join(trip for _, trip in lines))
    return people, [(a[0], a[1], b[1]) for _, a, b in trips]


@pytest.mark.parametrize(
    ("options", "min_stay", "max_gap"),
    [((), 20, 1440), (("--min-stay", "0"), 0, 1440), (("--min-stay=1h", "--max-gap=2h"), 60, 120)],
)
def test_traces_are_cut_by_the_stated_rule(cli, town, options, min_stay, max_gap):
    rule = timedelta(minutes=min_stay), timedelta(minutes=max_gap)
    moves = [move for rows in town[0] for move in slow_moves(rows, *rule)]
    assert aggregate(cli, "traces.csv", *options) == counted(moves)
    assert list(rows_of(cli, "true.csv")[0]) == ["time", "origin", "destination", "count"]


@pytest.mark.parametrize("source", ["trips.csv", "riders.csv"])
def test_each_trip_is_a_move_in_the_slot_of_its_start(cli, town, source):
    assert aggregate(cli, source) == counted(town[1])


def test_a_trip_with_no_destination_is_reported_and_one_with_no_end_time_counts(cli):
    cli.write("trips.csv", TRIP_COLUMNS + "2024-04-01 08:10,A,,B\n2024-04-01 08:20,A,,\n")
    said = cli.run("aggregate", "trips.csv", "--flows", "-o", "out.csv").stdout
    assert "1 trip has no start or no destination" in said
    assert flows_of(cli) == {("2024-04-01T08:00:00", "A", "B"): "1"}


def test_hidden_flows_look_the_same_whether_or_not_they_are_empty(cli, town):
    true = counted(town[1])
    shown = aggregate(cli, "trips.csv", "--hide-below", 12, "--round-to", 5)
    large = [cell for cell, count in true.items() if int(count) >= 12]
    times = {time for time, _, _ in true if time <= max(large)[0]}
    assert set(shown) == {(time, *cell[1:]) for time in times for cell in large}
    for cell, text in shown.items():
        count = int(true.get(cell, 0))
        assert text == ("<12" if count < 12 else str((count + 2) // 5 * 5))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("traces.csv", "--min-stay", "1h"), "go with --flows"),
        (("traces.csv", "--flows", "--gaps", "hold"), "--gaps is for counts"),
        (("traces.csv", "--flows", "--min-stay", "20"), "--min-stay must look like"),
        (("trips.csv", "--flows", "--max-gap", "1h"), "these rows are trips"),
    ],
)
def test_options_that_would_do_nothing_are_refused(cli, arguments, message):
    assert message in cli.error("aggregate", *arguments, "-o", "out.csv", status=2)


def test_traces_with_no_move_are_an_error_but_for_a_private_release(cli):
    cli.write("traces.csv", "user,time,place\na,2024-04-01 08:00,A\n")
    assert "nobody moves" in cli.error("aggregate", "traces.csv", "--flows", "-o", "out.csv")
    cli.run(*release("traces.csv", *BUDGET))


@pytest.mark.parametrize("source", ["traces.csv", "riders.csv", "trips.csv"])
@pytest.mark.parametrize("slot", ["1h", "1w"])
def test_with_next_to_no_noise_the_flows_are_those_of_aggregate(cli, source, slot):
    cli.run(*release(source, *NO_NOISE, "--slot", slot))
    found, exact = (
        {cell: int(count) for cell, count in flows.items()}
        for flows in (flows_of(cli), aggregate(cli, source, "--slot", slot))
    )
    # What noise is left can still round a count of thousands the other way.
    assert found == pytest.approx(exact, rel=0.002)


@pytest.mark.parametrize(
    "trips",
    [
        "",
        "secret,2031-01-01 00:00,A,2031-01-01 00:10,B\n",
        "secret,2024-04-01 10:00,A,2024-04-01 10:10,elsewhere\n",
        "secret,2024-04-01 10:00,A,,\n",
        ",2024-04-01 10:00,A,2024-04-01 10:10,B\n",
    ],
)
def test_what_is_outside_the_domain_changes_no_shape_and_no_count(cli, trips):
    def shape(*budget):
        result = cli.json(*release("riders.csv", *budget))
        assert "secret" not in json.dumps(result)
        cells = [(row["time"], row["origin"], row["destination"]) for row in rows_of(cli)]
        return cells, list(result), result["domain"], result["unit"]

    usual = shape(*BUDGET)
    assert len(usual[0]) == 4 * 4 * 48
    cli.write("riders.csv", "user," + TRIP_COLUMNS + trips)
    assert shape(*BUDGET) == shape(*NO_NOISE) == usual
    assert flows_of(cli) == {}


def test_a_rider_with_very_many_trips_is_weighted_down(cli):
    with open(cli.folder / "riders.csv", "a") as file:
        file.write("heavy,2024-04-01 10:00,A,2024-04-01 10:10,unvisited\n" * 50_000)
    cli.run(*release("riders.csv", *BUDGET, "--slot", "1w"))
    assert all(int(row["count"]) < 2000 for row in rows_of(cli) if "unvisited" in row.values())


@pytest.mark.parametrize("slot", ["1h", "1d", "1w"])
def test_an_independent_accountant_finds_the_declared_budget(cli, slot):
    cli.run(*release("traces.csv", *BUDGET, "--slot", slot))
    manifest = json.loads((cli.folder / "out.csv.manifest.json").read_text())
    accountant = dp_accounting.pld.PLDAccountant(value_discretization_interval=1 / 2000)
    for each in manifest["measurements"]:
        noise = math.sqrt(each["sigma"] ** 2 - 4) / each["l2_sensitivity"]
        accountant.compose(dp_accounting.GaussianDpEvent(noise))
    assert accountant.get_epsilon(1e-6) == pytest.approx(1, rel=1e-3)
    assert sum(each["budget_share"] for each in manifest["measurements"]) == pytest.approx(1)


@pytest.mark.parametrize("table", ["counts", "flows"])
@pytest.mark.parametrize("name", ["out.csv.gz", "out.parquet"])
def test_the_manifest_holds_the_hash_of_its_release(cli, table, name):
    cli.run("protect", table, "traces.csv", *DOMAIN, *BUDGET, *LEDGER, "-o", name)
    manifest = json.loads((cli.folder / f"{name}.manifest.json").read_text())
    assert manifest["sha256"] == hashlib.sha256((cli.folder / name).read_bytes()).hexdigest()
    assert (manifest["kind"], manifest["protects"]) == (table, "person")


def test_raw_measurements_are_the_sums_of_each_pair(cli):
    cli.run(*release("riders.csv", *NO_NOISE, "--slot", "1w", "--measurements", "raw.parquet"))
    raw = pyarrow.parquet.read_table(cli.folder / "raw.parquet").to_pylist()
    true = {cell[1:]: int(n) for cell, n in aggregate(cli, "riders.csv", "--slot", "1w").items()}
    assert len(raw) == 16
    for row in raw:
        assert row["sum"] == pytest.approx(true.get((row["origin"], row["destination"]), 0), abs=1)


def test_trips_with_no_id_are_protected_one_by_one_and_it_is_said(cli):
    assert "weaker" in cli.run(*release("trips.csv", *BUDGET)).stdout
    manifest = json.loads((cli.folder / "out.csv.manifest.json").read_text())
    assert manifest["protects"] == "trip"
    assert "weaker" in manifest["unit"]
    assert cli.json(*release("riders.csv", *BUDGET))["protects"] == "person"


def test_a_uid_may_be_the_trips_own_and_so_must_be_named(cli):
    cli.write("uid.csv", (cli.folder / "riders.csv").read_text().replace("user", "uid", 1))
    assert "--user" in cli.error(*release("uid.csv", *BUDGET))
    assert cli.json(*release("uid.csv", *BUDGET, "--user", "uid"))["protects"] == "person"


def test_counts_of_trips_with_no_id_are_refused(cli):
    arguments = ("protect", "counts", "trips.csv", *DOMAIN, *BUDGET, *LEDGER, "-o", "out.csv")
    assert "no ID" in cli.error(*arguments)
    assert not (cli.folder / "ledger.jsonl").exists()


def test_a_ledger_never_adds_a_trips_budget_to_a_persons(cli):
    assert cli.json(*release("riders.csv", *BUDGET))["ledger"]["total_epsilon"] == 1
    cli.run(*release("trips.csv", "--epsilon", 0.25, "--delta", 1e-6))
    [account] = cli.json("ledger", *LEDGER)["sources"]
    assert account["total_epsilon"] is None
    assert (account["per_person"]["epsilon"], account["per_trip"]["epsilon"]) == (1, 0.25)


def test_a_cap_refuses_releases_in_the_other_unit(cli):
    cli.run("ledger", *LEDGER, "--cap", 100)
    assert "its cap is for each person" in cli.error(*release("trips.csv", *BUDGET))
    cli.run("ledger", *LEDGER, "--cap", 1, "--unit", "trip")
    assert "its cap is for each trip" in cli.error(*release("riders.csv", *BUDGET))
    assert not (cli.folder / "out.csv").exists()
    cli.run(*release("trips.csv", *BUDGET))
    assert "would pass its cap" in cli.error(*release("trips.csv", *BUDGET))


def test_too_large_a_table_is_refused_before_anything_is_charged(cli):
    cli.write("places.csv", "place\n" + "".join(f"s{i}\n" for i in range(1100)))
    assert "each two of 1,100 places" in cli.error(*release("trips.csv", *BUDGET), status=2)
    assert not (cli.folder / "ledger.jsonl").exists()


def test_hiding_leaves_members_exposed_and_a_private_release_does_not(cli):
    cli.run("simulate", "city", "--people", 1000, "--places", 30, "--days", 3, "-o", "city.csv")

    def attack(*defence):
        return cli.json("membership", "city.csv", "--flows", "--targets", 200, *defence)

    exact = attack()
    assert (exact["table"], exact["target"], exact["auc"]) == ("flows", "person", 1)
    assert exact["mean_absolute_error"] == 0
    assert exact["adversaries"]["uninformed"]["auc"] > 0.95
    assert attack("--slot", "1d", "--hide-below", 5)["auc"] > 0.95
    private = attack("--slot", "1d", *BUDGET)["adversaries"]
    assert 0.54 < private["informed"]["auc"] <= 0.5666
    assert private["uninformed"]["auc_low"] < 0.567


def test_with_no_ids_a_trip_is_exposed_if_it_changes_what_is_shown(cli, town):
    result = cli.json("membership", "trips.csv", "--flows", "--hide-below", 12, "--targets", 10**5)
    counts = [int(count) for count in counted(town[1]).values()]
    exposed = sum(count for count in counts if count >= 12) / sum(counts)
    assert result["target"] == "trip"
    assert result["adversaries"]["informed"]["true_positive_rate"] == pytest.approx(
        exposed, abs=0.011
    )
    hidden = sum(count for count in counts if count < 12)
    assert result["mean_absolute_error"] / result["error_of_zeros"] == pytest.approx(
        hidden / sum(counts)
    )
