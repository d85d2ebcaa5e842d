import csv
import itertools
import stat

import pytest

TRACES = """user,time,place
007,2024-05-13 08:00,home
007,2024-05-13 09:00,gym
007,2024-05-13 10:00,cafe
7,2024-05-13 08:00,gym
7,2024-05-13 09:00,home
x,2024-05-13 08:00,home
x,2024-05-13 10:00,cafe
"""


def assess(cli, *options, traces="t.csv"):
    cli.write("t.csv", TRACES)
    cli.run("risk", traces, "-o", "risk.csv", *options)
    with open(cli.folder / "risk.csv", newline="") as file:
        return {row["user"]: row for row in csv.DictReader(file)}


def risks(rows):
    return {user: float(row["risk"]) for user, row in rows.items()}


def test_writes_each_persons_risk_for_the_owner_only(cli):
    assert risks(assess(cli, "--attack", "location")) == {"007": 1, "7": 0.5, "x": 0.5}
    assert (cli.folder / "risk.csv").read_text().startswith("user,risk,")
    assert stat.S_IMODE((cli.folder / "risk.csv").stat().st_mode) == 0o600


def test_order_gives_more_away(cli):
    assert risks(assess(cli, "--attack", "location-sequence")) == {"007": 1, "7": 1, "x": 0.5}


def test_names_the_smallest_give_away(cli):
    assert assess(cli, "--points", 3, "--give-away")["007"]["give_away"] == "cafe; gym"
    timed = assess(cli, "--attack", "location-time", "--points", 3, "--give-away")["007"]
    assert (timed["give_away_points"], timed["give_away"]) == ("1", "gym at 2024-05-13T09:00:00")


@pytest.mark.parametrize("text", ["x\n7\n", "user_id\n7\nx\n7\n", "note,user\nnew,x\nold,7\n"])
def test_targets_come_from_a_list_or_a_file(cli, text):
    assert risks(assess(cli, "--targets", "x,7")) == {"7": 0.5, "x": 0.5}
    assert risks(assess(cli, "--targets", cli.write("who.csv", text))) == {"7": 0.5, "x": 0.5}


def test_an_unknown_target_stops_the_run_and_is_not_quoted(cli):
    message = cli.error("risk", cli.write("t.csv", TRACES), "-o", "r.csv", "--targets", "x,zelda")
    assert "1 of the 2 IDs" in message
    assert "zelda" not in message
    assert not (cli.folder / "r.csv").exists()


def test_never_writes_over_an_input(cli):
    traces = cli.write("t.csv", TRACES)
    targets = cli.write("who.csv", "x\n")
    for output in (traces, targets):
        cli.error("risk", traces, "--targets", targets, "-o", output, status=2)
    assert (traces.read_text(), targets.read_text()) == (TRACES, "x\n")


def test_a_spent_budget_gives_an_upper_bound_and_says_so(cli):
    # Each person misses another place, so it takes all but one place to single anyone out.
    rows = [f"u{a},p{b},2024-05-13 {b:02}:00\n" for a, b in itertools.permutations(range(12), 2)]
    traces = cli.write("all.csv", "user,place,time\n" + "".join(rows))
    options = ["--attack", "location-sequence", "--points", 5]
    exact = assess(cli, *options, traces=traces)["u0"]
    assert (float(exact["risk"]), exact["exact"]) == (pytest.approx(1 / 7), "1")
    bounded = assess(cli, *options, "--work-limit", 200, traces=traces)["u0"]
    assert float(bounded["risk_low"]) <= 1 / 7 < float(bounded["risk"])
    assert bounded["exact"] == "0"
    assert cli.json("risk", traces, "-o", "r.csv", *options, "--work-limit", 200)["not_exact"] == 12


@pytest.mark.parametrize(
    "options", [["--attack", "guess"], ["--points", 0], ["--tolerance", 2], ["--amount", "paid"]]
)
def test_bad_options_are_refused_before_reading(cli, options):
    assert options[0] in cli.error("risk", "absent.csv", "-o", "r.csv", *options, status=2)


def test_agrees_with_scikit_mobility(cli, shared):
    with open(shared / "cases/risk/expected.csv", newline="") as file:
        expected = list(csv.DictReader(file))
    assert len(expected) == 592
    slots = {"hour": "1h", "day": "1d", "month": "1mo"}
    for (attack, points, setting), rows in itertools.groupby(
        expected, lambda row: (row["attack"], row["points"], row["setting"])
    ):
        options = ["--attack", attack, "--points", points, "--grid", "exact"]
        options += ["--slot", slots[setting]] if setting in slots else ["--tolerance", setting or 0]
        found = risks(assess(cli, *options, traces=shared / "cases/risk/input.csv"))
        assert found == pytest.approx({row["user"]: float(row["risk"]) for row in rows}), options
