import re
from datetime import datetime, timedelta

import pytest

from bench import stations

EUSTON = ("--layout", "euston")


def study(cli, shared_options, traffic=(), options=()):
    """The result, and its worst error in points."""
    truth = cli.json("simulate", "station", *shared_options, *traffic, "-o", "s.csv")["routes"]
    result = cli.json("wifi", "flows", "s.csv", *shared_options, *options)
    pairs = zip(result["routes"], truth, strict=True)
    return result, max(abs(found["share"] - real["share"]) for found, real in pairs) * 100


def route(name, sensors, seconds):
    return f"[[route]]\nname = '{name}'\nsensors = {list(sensors)}\nseconds = {seconds}\n"


def test_the_naive_matcher_makes_ghost_journeys(cli):
    assert study(cli, (*EUSTON, "--bits", 48), options=("--method", "naive"))[1] < 0.5
    assert study(cli, (*EUSTON, "--bits", 16), options=("--method", "naive"))[1] > 5


@pytest.mark.parametrize("method", ["moments", "bayes"])
@pytest.mark.parametrize(
    ("ids", "traffic"),
    [
        (("--rotate", "10min"), ("--bursts", 0.7, "--skewed", "--slower", 0.1)),
        (("--flip", 0.01, "--changes", 0.1, "--missed", 0.1), ()),
        ((), ("--repeats", 2)),
    ],
)
def test_allows_for_what_real_sightings_suffer(cli, method, ids, traffic):
    options = ("--method", method, "--iterations", 40)
    result, error = study(cli, (*EUSTON, "--bits", 10, *ids), ("--hours", 3, *traffic), options)
    assert error < 2.5
    fast = result["routes"][2]
    assert not any("stayed in range" in note for note in result["notes"])
    assert fast["seconds"] == [pytest.approx(132 if "--slower" in traffic else 120, abs=5)]
    assert fast["passengers"] == pytest.approx(0.272 * 3 * 3600, rel=0.1)
    hour = result["hours"][1]
    assert hour["hour"] == 6
    assert hour["routes"][2]["low"] - 0.02 < 0.272 < hour["routes"][2]["high"] + 0.02


def test_trains_leave_the_intervals_honest(cli):
    ids = (*EUSTON, "--bits", 8, "--rotate", "10min")
    traffic = ("--bursts", 1, "--skewed", "--rate", 3, "--hours", 2)
    result, error = study(cli, ids, traffic, ("--iterations", 60))
    assert error < 0.7 < 100 * min(one["high"] - one["low"] for one in result["routes"])
    assert not any("disagree" in note for note in result["notes"])


@pytest.mark.parametrize("method", ["moments", "bayes"])
def test_a_kiosk_in_range_of_two_sensors_is_left_out(cli, method):
    truth = cli.json("simulate", "station", "--hours", 3, "-o", "macs.csv")["routes"]
    opening = datetime(2024, 4, 1, 5)
    with open(cli.folder / "macs.csv", "a") as file:
        for second in range(0, 3 * 3600, 4):
            time = (opening + timedelta(seconds=second)).isoformat()
            file.write(f"{time},{'AB'[second // 4 % 2]},00:11:22:33:44:55\n")
    cli.run("wifi", "anonymize", "macs.csv", "--bits", 12, "-o", "s.csv")
    options = ("--bits", 12, "--method", method, "--iterations", 40)
    result = cli.json("wifi", "flows", "s.csv", *EUSTON, *options)
    shares = [one["share"] for one in result["routes"]]
    assert shares == pytest.approx([one["share"] for one in truth], abs=0.025)
    assert any("stayed in range" in note for note in result["notes"])


@pytest.mark.parametrize("method", ["moments", "bayes"])
def test_rounded_times_give_the_same_shares(cli, method):
    truth = cli.json("simulate", "station", "--hours", 3, "--bits", 12, "-o", "s.csv")["routes"]
    cli.write("s.csv", re.sub(r"\d(,[AB],)", r"0\1", (cli.folder / "s.csv").read_text()))
    options = ("--bits", 12, "--method", method, "--iterations", 40)
    result = cli.json("wifi", "flows", "s.csv", *EUSTON, *options)
    shares = [one["share"] for one in result["routes"]]
    assert shares == pytest.approx([one["share"] for one in truth], abs=0.015)
    cli.write("l.toml", route("dash", "AB", [15]))
    assert "steps of 10 s" in cli.error("wifi", "flows", "s.csv", "--layout", "l.toml", *options)
    cli.write("s.csv", re.sub(r"\d0(,[AB],)", r"00\1", (cli.folder / "s.csv").read_text()))
    confused = cli.json("wifi", "flows", "s.csv", *EUSTON, *options)["confused"]
    assert [one["share"] for one in confused] == pytest.approx([0.2, 0.4], abs=0.025)


def test_sparse_sightings_give_their_flows(cli):
    traffic = ("--rate", 0.01, "--days", 10, "--repeats", 1)
    result, error = study(cli, (*EUSTON, "--bits", 6), traffic, ("--method", "moments"))
    assert error < 3
    assert result["repeats"] == pytest.approx(0.5, abs=0.02)


def test_learns_how_many_sightings_are_missed(cli):
    cli.write("l.toml", stations.interchange())
    ids = ("--layout", "l.toml", "--bits", 10)
    result, error = study(cli, ids, ("--hours", 3, "--missed", 0.1), ("--iterations", 40))
    assert error < 1
    assert result["missed"] == pytest.approx(0.1, abs=0.02)


def test_finds_the_key_period_and_flows_with_no_layout(cli):
    cli.run("simulate", "station", "--bits", 9, "--rotate", "15min", "-o", "s.csv")
    result = cli.json("wifi", "flows", "s.csv", "--bits", 9)
    assert result["rotate"] == "15min"
    forth, back = result["pairs"]
    assert (forth["from"], forth["to"]) == ("A", "B")
    assert forth["passengers"] == pytest.approx(0.2 * 64800, rel=0.06)
    assert back["seconds"] == pytest.approx(158.4, abs=6)
    assert "--bits must be 9" in cli.error("wifi", "flows", "s.csv", "--bits", 12)
    assert "more than --bits 8" in cli.error("wifi", "flows", "s.csv", "--bits", 8)


def test_thousands_of_pairs_of_sensors_show_no_false_flow(cli):
    lone = "".join(route(f"at {i}", [f"S{i}"], []) for i in range(58))
    cli.write("l.toml", route("walk", "AB", [100]) + lone)
    cli.run("simulate", "station", "--layout", "l.toml", "--hours", 6, "--bits", 8, "-o", "s.csv")
    pairs = cli.json("wifi", "flows", "s.csv", "--bits", 8)["pairs"]
    assert [(one["from"], one["to"]) for one in pairs if one["passengers_low"] > 0] == [("A", "B")]
    assert sum(one["seconds"] is not None for one in pairs) == 1


@pytest.mark.parametrize("method", ["moments", "bayes"])
def test_says_when_routes_cant_be_told_apart(cli, method):
    cli.write(
        "l.toml", route("stairs", "AB", [100]) + route("lift", "AB", [104]) + route("in", "A", [])
    )
    options = ("--method", method, "--iterations", 40)
    result, _ = study(cli, ("--layout", "l.toml", "--bits", 12), ("--hours", 1), options)
    [confused] = result["confused"]
    assert confused["routes"] == ["stairs", "lift"]
    assert confused["share"] == pytest.approx(2 / 3, abs=0.04)
    assert result["routes"][0]["low"] == 0


def test_row_order_and_threads_change_nothing(cli):
    first, _ = study(cli, (*EUSTON, "--bits", 8), ("--hours", 0.5), ("--iterations", 20))
    header, *rows = (cli.folder / "s.csv").read_text().splitlines()
    cli.write("s.csv", "\n".join([header, *reversed(rows)]))
    again = ("wifi", "flows", "s.csv", *EUSTON, "--bits", 8, "--iterations", 20, "--threads", 1)
    assert cli.json(*again) == first


@pytest.mark.parametrize("method", ["naive", "moments", "bayes"])
def test_a_few_rows_in_plain_seconds_give_wide_intervals(cli, method):
    cli.write("s.csv", "time,sensor,id\n10,A,7\n131,B,7\n")
    options = ("--bits", 16, "--method", method, "--iterations", 100)
    fast = cli.json("wifi", "flows", "s.csv", *EUSTON, *options)["routes"][0]
    assert fast["high"] - fast["low"] > 0.4


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        (route("r", "AB", []), "one for each leg"),
        (route("r", "AB", ["2min"]), "line 4"),
        (route("r", "A", []) + "secs = 1", "`secs` is not known"),
        (route("r", "A", []) * 2, "two routes"),
        (route("r", "XY", [60]), "check their names"),
        ("[[route]\n", "line 1"),
    ],
)
def test_a_bad_layout_is_explained(cli, layout, cause):
    cli.write("s.csv", "time,sensor,id\n2024-05-13T08:00:00,A,7\n")
    cli.write("l.toml", layout)
    assert cause in cli.error("wifi", "flows", "s.csv", "--layout", "l.toml", "--bits", 8)


def test_the_report_draws_the_flows_and_keeps_names_as_text(cli, open_page):
    name = "<img src=x onerror=alert(1)>"
    cli.write("l.toml", route(name, "AB", [100]) + route("in", "A", []))
    options = ("--method", "moments", "--report", "r.html")
    study(cli, ("--layout", "l.toml", "--bits", 10), ("--hours", 2), options)
    assert name in open_page(cli.folder / "r.html").locator("[data-chart=diagram]").text_content()
    cli.run("wifi", "flows", "s.csv", "--bits", 10, "--report", "pairs.html")
    assert "A to B" in open_page(cli.folder / "pairs.html").locator("svg").text_content()


def test_the_plan_takes_the_fewest_bits_and_measures_their_risk(cli, open_page):
    plan = cli.json("wifi", "plan", "--hours", 2, "--precision", 3, "--report", "plan.html")
    best = plan["recommended"]
    assert best["error"] <= 3
    assert all(one["error"] > 3 for one in plan["settings"] if one["bits"] < best["bits"] - 1)
    assert best["linked_when_quiet"]["estimate"] > best["linked"]["estimate"]
    settings = {(one["bits"], one["rotate"]): one for one in plan["settings"]}
    assert settings[16, "none"]["linked"]["estimate"] > 0.98
    assert settings[4, "none"]["linked"]["estimate"] < 0.3
    assert settings[12, "none"]["commuters_isolated"]["estimate"] > 0.9
    assert settings[12, "1d"]["commuters_isolated"]["estimate"] == 0
    assert plan["device_error"] > 0 and plan["drift_error"] > 0
    assert open_page(cli.folder / "plan.html").locator("[data-chart=trade] figure").count() == 3


def risks(cli, layout, *options):
    cli.write("l.toml", layout)
    plan = cli.json(
        "wifi", "plan", "--layout", "l.toml", "--hours", 0.2, "--precision", 50, *options
    )
    return {(one["bits"], one["rotate"]): one for one in plan["settings"]}


def test_a_new_key_or_address_hides_no_lone_traveller(cli):
    settings = risks(cli, route("r", "AB", [200]), "--rate", 0.01, "--changes", 0.3)
    assert settings[8, "5min"]["linked_when_quiet"]["estimate"] > 0.85


def test_a_sensor_on_the_way_hides_no_journey(cli):
    def linked(way):
        crowd = route("a", "A", []) + route("z", "Z", [])
        return risks(cli, crowd + way, "--rate", 0.5, "--bursts", 0)[4, "1d"]["linked"]["estimate"]

    direct = linked(route("r", "AZ", [400]) + "spread = [56.6]\n")
    assert linked(route("r", "ABZ", [200, 200])) > direct - 0.02


def test_the_only_route_has_the_whole_share(cli):
    settings = risks(cli, route("r", "ABCDZ", [60] * 4), "--rate", 0.5)
    assert max(one["error"] for one in settings.values()) < 0.01


def test_the_simulation_leaves_out_those_with_no_device(cli):
    cli.write("l.toml", route("all", "A", []) + route("half", "B", []) + "no_device = 0.5\n")
    routes = cli.json("simulate", "station", "--layout", "l.toml", "--hours", 3, "-o", "s.csv")[
        "routes"
    ]
    assert routes[0]["passengers"] == routes[0]["all_passengers"]
    assert routes[1]["share"] == pytest.approx(1 / 3, abs=0.02)


def test_a_spreadsheets_dates_are_not_taken_for_seconds(cli):
    cli.write("s.csv", "time,sensor,id\n45383.2083,A,7\n45383.2097,B,7\n")
    assert "--time-format" in cli.error("wifi", "flows", "s.csv", *EUSTON, "--bits", 16)
