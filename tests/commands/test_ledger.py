import fcntl
import subprocess
import time

import pytest

LEDGER = ("--ledger", "ledger.jsonl")


@pytest.fixture(autouse=True)
def town(cli):
    cli.write("places.csv", "place\nA\n")
    cli.write("traces.csv", "user,time,place\na,2024-04-01 08:00,A\n")


def release(epsilon, start="2024-04-01", end="2024-04-02", output="out.csv", ledger=LEDGER):
    domain = ("--places", "places.csv", "--from", start, "--to", end, "--slot", "1d")
    budget = ("--epsilon", epsilon, "--delta", 1e-6)
    return ("protect", "counts", "traces.csv", *domain, *budget, "-o", output, *ledger)


def totals(cli):
    sources = cli.json("ledger", *LEDGER)["sources"]
    return {each["source"]: round(each["total_epsilon"], 9) for each in sources}


def test_releases_add_up_by_source(cli):
    cli.run(*release(0.5))
    cli.run(*release(2), "--source", "trams")
    assert "spent ε = 1.5, δ = 2e-06 in total" in cli.run(*release(1)).stdout
    assert totals(cli) == {"default": 1.5, "trams": 2}


def test_the_default_ledger_is_in_the_state_folder(cli, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(cli.folder / "state"))
    cli.run(*release(1, ledger=()))
    assert cli.json(*release(1, ledger=()))["ledger"]["total_epsilon"] == 2
    assert (cli.folder / "state/ashtrace/ledger.jsonl").exists()


def test_a_cap_can_be_reached_but_not_passed(cli):
    cli.run("ledger", *LEDGER, "--cap", 0.3)
    for _ in range(3):
        cli.run(*release(0.1))
    assert "cap of ε = 0.3" in cli.error(*release(0.001, output="more.csv"))
    assert not list(cli.folder.glob("more*"))
    assert totals(cli) == {"default": 0.3}
    cli.run("ledger", *LEDGER, "--remove-cap")
    cli.run(*release(1))


@pytest.mark.parametrize("slip", ["City-Trams", "city_trams", "city trams"])
def test_a_slip_in_a_sources_name_does_not_pass_its_cap(cli, slip):
    cli.run("ledger", *LEDGER, "--source", "city-trams", "--cap", 0.5)
    assert "'city-trams'" in cli.error(*release(1), "--source", slip, status=2)
    assert "'city-trams'" in cli.error("ledger", *LEDGER, "--source", slip, "--cap", 9, status=2)
    assert totals(cli) == {"city-trams": 0}


def test_delta_can_be_capped_too(cli):
    cli.run("ledger", *LEDGER, "--cap", 10, "--cap-delta", 1.5e-6)
    cli.run(*release(1))
    assert "δ = 1.5e-06" in cli.error(*release(1))


def test_each_month_has_its_cap_and_the_lifetime_total_still_shows(cli):
    cli.run("ledger", *LEDGER, "--cap", 1, "--per", "month")
    cli.run(*release(1, "2024-04-01", "2024-05-01"))
    cli.run(*release(0.5, "2024-05-01", "2024-06-01"))
    assert "month from 2024-04-01" in cli.error(*release(0.5, "2024-04-30", "2024-05-02"))
    account = cli.json(*release(0.5, "2024-05-31", "2024-06-02"))["ledger"]
    assert account["total_epsilon"] == 2
    assert [period["epsilon"] for period in account["caps"][0]["periods"]] == [1, 1, 0.5]


@pytest.mark.parametrize(
    ("per", "same", "next_period"),
    [
        ("week", "2024-04-07", "2024-04-08"),
        ("quarter", "2024-06-30", "2024-07-01"),
        ("year", "2024-12-31", "2025-01-01"),
    ],
)
def test_periods_follow_the_calendar(cli, per, same, next_period):
    cli.run("ledger", *LEDGER, "--cap", 1, "--per", per)
    cli.run(*release(1))
    assert "cap" in cli.error(*release(1, same, next_period))
    cli.run(*release(1, next_period, next_period + "T12:00"))


def test_of_runs_that_race_for_the_last_budget_one_wins(cli):
    cli.run("ledger", *LEDGER, "--cap", 1)
    path = cli.folder / "ledger.jsonl"
    with open(path) as ledger:
        # Under a shared lock every run passes the early check, and then waits to be charged.
        fcntl.flock(ledger, fcntl.LOCK_SH)
        commands = [[cli.program, *map(str, release(1, output=f"out{i}.csv"))] for i in range(4)]
        runs = [subprocess.Popen(command, cwd=cli.folder) for command in commands]
        time.sleep(0.7)
        assert not list(cli.folder.glob("out*"))
    assert sorted(run.wait() for run in runs) == [0, 1, 1, 1]
    assert len(list(cli.folder.glob("out?.csv"))) == 1
    assert totals(cli) == {"default": 1}


def test_a_release_that_fails_to_be_written_stays_charged(cli):
    cli.error(*release(1, output="/dev/full"))
    assert totals(cli) == {"default": 1}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version":1', '"version":2', "version"),
        ('"epsilon":1.0', '"epsilon":-1.0', "line 2"),
        ('"release"', '"relase"', "line 2"),
        ('Z"}\n', "", "line 2"),
        ('Z"}\n', 'Z"}\0\0\0"source":"default","epsilon":5.0}\n', "line 2"),
        ("1}\n", "1}\0", "not a ledger"),
        ('{"format"', "user,time", "not a ledger"),
    ],
)
def test_a_ledger_that_is_not_understood_stops_the_release(cli, old, new, words):
    cli.run(*release(1))
    damaged = (cli.folder / "ledger.jsonl").read_text().replace(old, new)
    path = cli.write("ledger.jsonl", damaged)
    assert words in cli.error(*release(1, output="more.csv"))
    assert words in cli.error("ledger", *LEDGER, "--cap", 5)
    assert path.read_text() == damaged
    assert not (cli.folder / "more.csv").exists()


def test_a_ledger_saved_by_an_editor_still_counts(cli):
    cli.run(*release(1))
    path = cli.folder / "ledger.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().strip().replace(b"\n", b"\r\n"))
    cli.run(*release(1))
    assert totals(cli) == {"default": 2}


def test_a_ledger_must_keep_what_is_written(cli):
    assert "--ledger" in cli.error(*release(1, ledger=("--ledger", "/dev/null")), status=2)
    assert "no ledger" in cli.error("ledger", *LEDGER)


def test_a_change_of_zone_cannot_release_the_edge_of_a_period_twice(cli):
    cli.run("ledger", *LEDGER, "--cap", 1, "--per", "month")
    cli.run(*release(1, "2024-04-01", "2024-05-01"), "--zone", "America/New_York")
    # May begins in Tokyo while it is April in New York.
    may = release(1, "2024-05-01", "2024-06-01")
    assert "zone of the source's first release" in cli.error(*may, "--zone", "Asia/Tokyo")
    assert "month from 2024-04-01" in cli.error(*may)
    cli.run(*may, "--zone", "America/New_York")


def test_two_later_zones_cannot_overlap_each_other(cli):
    cli.run("ledger", *LEDGER, "--cap", 1, "--per", "day")
    cli.run(*release(1, "2024-01-01", "2024-01-02"))
    cli.run(*release(1, "2024-04-01", "2024-04-02"), "--zone", "+01:00")
    cli.error(*release(1, "2024-04-02", "2024-04-03"), "--zone", "+09:00")


def test_a_ledger_from_before_zones_and_units_still_opens(cli):
    cli.write(
        "ledger.jsonl",
        '{"format":"ashtrace-ledger","version":1}\n'
        '{"entry":"cap","source":"default","per":"day","epsilon":1.0}\n'
        '{"entry":"release","source":"default","epsilon":1.0,"delta":1e-06,'
        '"from":"2024-04-01T00:00:00","to":"2024-04-02T00:00:00","output":"/a.csv"}\n',
    )
    cli.error(*release(1))
    cli.run(*release(1, "2024-04-02", "2024-04-03"))
    assert totals(cli) == {"default": 2}
