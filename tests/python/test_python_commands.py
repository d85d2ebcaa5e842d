"""The functions against the program."""

import datetime
import functools
import inspect
import json
import pickle
import re
import subprocess
import sys
import zoneinfo
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import ashtrace
from ashtrace._declarations import COMMANDS, python_name
from ashtrace._wording import example_call, reword

ROOT = Path(__file__).resolve().parents[2]
RELEASE = {
    "epsilon": 1,
    "delta": 1e-6,
    "from_": "2024-04-01",
    "to": "2024-04-03",
    "area": "-40.1,39.9,-39.9,40.1",
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    names = ("city", "counts", "tracks", "release", "sightings")
    paths = {name: folder / f"{name}.parquet" for name in names}
    ashtrace.simulate.city(people=120, places=40, days=2, missed=0.3, output=paths["city"])
    ashtrace.aggregate(paths["city"], gaps="hold", output=paths["counts"])
    ashtrace.recover(paths["counts"], method="paper", output=paths["tracks"])
    ashtrace.protect.traces(paths["city"], output=paths["release"])
    ashtrace.simulate.station(bits=8, hours=1, output=paths["sightings"])
    return paths


@pytest.fixture
def city(files):
    return pd.read_parquet(files["city"])


def function_of(command):
    return functools.reduce(getattr, map(python_name, command.split()), ashtrace)


def without_names_of_files(value):
    if isinstance(value, dict):
        skipped = ("files", "output", "hashes")
        return {k: without_names_of_files(v) for k, v in value.items() if k not in skipped}
    return value


@pytest.mark.parametrize("command", COMMANDS)
def test_a_function_has_its_commands_options_and_defaults(cli, command):
    shown = cli.run(*command.split(), "--help").stdout
    options = dict(re.findall(r"^ +(?:-\w, +)?--([a-z-]+)(?: \S+ \[(\S+)\])?", shown, re.MULTILINE))
    options = {python_name(name): default for name, default in options.items()}
    parameters = inspect.signature(function_of(command)).parameters
    named = {name: each for name, each in parameters.items() if each.kind == each.KEYWORD_ONLY}
    assert named.keys() == options.keys() - {"help", "json"}
    for name, parameter in named.items():
        if options[name] and isinstance(parameter.default, int | float):
            assert parameter.default == pytest.approx(float(options[name]), rel=1e-5)
        elif options[name] and isinstance(parameter.default, list):
            assert options[name].strip("[]") == ",".join(map(str, parameter.default))
        elif options[name]:
            assert parameter.default == options[name]
    compile(example_call(COMMANDS[command]), "example", "eval")
    assert not re.search(r"(?<![\w-])--[a-z]", function_of(command).__doc__)


@pytest.mark.parametrize(
    ("command", "table", "options"),
    [
        ("inspect", "city", {"slot": "30min"}),
        ("unicity", "city", {}),
        ("unicity", "city", {"points": [2, 5], "method": "sample", "seed": 2**63, "sweep": True}),
        ("risk", "city", {"attack": "location-time", "give_away": True}),
        ("aggregate", "city", {"grid": "500m", "zone": "Europe/Berlin"}),
        ("aggregate", "city", {"hide_below": 3}),
        ("recover", "counts", {"seed": 3}),
        ("score", "tracks", {"truth": "city", "control": "none"}),
        ("link", "release", {"reference": "city"}),
        ("membership", "city", {"targets": 20, "round_to": 5}),
        ("audit", "city", {"counts": "counts"}),
        ("wifi flows", "sightings", {"bits": 8, "layout": "euston", "method": "moments"}),
        ("simulate city", None, {"people": 20, "missed": 0.25, "seed": 7}),
        ("simulate station", None, {"hours": 0.2}),
    ],
)
def test_results_are_the_programs_from_files_and_from_memory(cli, files, command, table, options):
    function = function_of(command)
    tables = [files[table]] if table else []
    options = {k: files.get(v, v) if isinstance(v, str) else v for k, v in options.items()}
    writes_table = any(each.is_table_output for each in COMMANDS[command].arguments.values())
    output = {"output": "out.parquet"} if writes_table else {}
    words = []
    for name, value in (options | output).items():
        words.append("--" + name.replace("_", "-"))
        if value is not True:
            words.append(",".join(map(str, value)) if isinstance(value, list) else value)
    expected = cli.json(*command.split(), *tables, *words)
    written = pq.read_table("out.parquet") if writes_table else None

    from_files = function(*tables, **options, **output)
    assert from_files.to_dict() == expected
    from_memory = function(
        *map(pd.read_parquet, tables),
        **{k: pd.read_parquet(v) if isinstance(v, Path) else v for k, v in options.items()},
    )
    assert without_names_of_files(from_memory.to_dict()) == without_names_of_files(expected)
    if writes_table:
        assert from_memory.to_arrow().equals(written)
        assert from_files.to_arrow().equals(written)


def test_a_result_prints_the_programs_summary(cli, files):
    assert f"{ashtrace.unicity(files['city'])}\n" == cli.run("unicity", files["city"]).stdout


def test_results_pass_from_one_function_to_the_next_with_no_file(city, tmp_path):
    counts = ashtrace.aggregate(city, gaps="hold")
    score = ashtrace.score(ashtrace.recover(counts, method="paper"), truth=city, control="none")
    report = ashtrace.audit(city, counts=counts, output=None)
    assert score.tracks == 120
    assert json.loads(report.files["report.json"]) == report.to_dict()
    assert counts.output is None
    assert not list(tmp_path.iterdir())
    with pytest.raises(TypeError, match="holds no table"):
        ashtrace.unicity(score)


def test_a_private_release_in_memory_is_charged_and_has_its_manifest(city, tmp_path):
    release = ashtrace.protect.counts(city, **RELEASE)
    assert json.loads(release.files["manifest.json"])["epsilon"] == 1
    assert len(release.to_polars()) == release.domain["places"] * 48
    assert not list(tmp_path.iterdir())
    assert ashtrace.ledger(source="default", cap=1.5).to_pandas().total_epsilon.tolist() == [1]
    with pytest.raises(ashtrace.Error, match="cap"):
        ashtrace.protect.counts(city, **RELEASE)


def test_a_large_output_on_disk_is_passed_on_by_its_path():
    large = ashtrace.simulate.city(people=80_000, places=50, days=1, output="large.parquet")
    assert large.as_input() == "large.parquet"
    with pytest.raises(ashtrace.Error, match=r"large\.parquet"):
        large.to_pandas()


def test_a_result_is_a_mapping_and_gives_frames(city):
    result = ashtrace.unicity(city, points=[1, 3])
    assert result["unicity"] is result.unicity
    assert "unicity" in dir(result)
    assert result.to_pandas().estimate.tolist() == [row["estimate"] for row in result.unicity]
    assert result.to_polars("input")["columns.user"].to_list() == ["user"]
    assert pickle.loads(pickle.dumps(result)) == result
    assert pickle.loads(pickle.dumps(ashtrace.protect.counts)) is ashtrace.protect.counts
    assert not ashtrace.Result("check", {"passed": False}, "", is_breach=True)


def test_options_take_pythons_own_values(city):
    plain = ashtrace.unicity(
        city, points=[2], slot="90min", zone="Asia/Tokyo", samples=1000, within="300m,20min"
    )
    assert plain == ashtrace.unicity(
        city,
        points=np.int64(2),
        slot=datetime.timedelta(minutes=90),
        zone=zoneinfo.ZoneInfo("Asia/Tokyo"),
        samples=1e3,
        within=("300m", "20min"),
        seed=None,
    )
    typed = {"from_": datetime.date(2024, 4, 1), "to": pd.Timestamp("2024-04-03")}
    release = ashtrace.protect.counts(
        city, **RELEASE | typed | {"area": (-40.1, 39.9, -39.9, 40.1)}
    )
    assert release.domain == ashtrace.protect.counts(city, **RELEASE).domain


def test_targets_are_ids_in_any_collection(city):
    ids = city.user.drop_duplicates().iloc[:3]
    for targets in (ids, ids.tolist(), ids.to_numpy(), ",".join(ids), ids.to_frame()):
        assert ashtrace.risk(city, targets=targets).to_pandas().user.tolist() == ids.tolist()
    with pytest.raises(ashtrace.UsageError, match="`targets` is empty"):
        ashtrace.risk(city, targets=[])


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"points": 0}, ashtrace.UsageError, "`points` must"),
        ({"points": 2**40}, ValueError, "`points` can't be"),
        ({"seed": -1}, ValueError, "`seed` can't be -1"),
        ({"threads": 2**32 + 1}, ValueError, "`threads` must"),
        ({"slot": "--sweep"}, ValueError, "`slot` must look like .* not '--sweep'"),
        ({"user": "a\0b"}, ValueError, "null character"),
        ({"points": 2.5}, TypeError, "points must be a whole number"),
        ({"points": True}, TypeError, "not bool"),
        ({"sweep": "no"}, TypeError, "sweep must be True or False"),
        ({"point": 2}, TypeError, "did you mean 'points'"),
        ({"user": "who"}, ashtrace.InputError, "<traces> has no column 'who'"),
        ({"places": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"places": 3}, TypeError, "a path or a table, not int"),
    ],
)
def test_errors_fit_and_spell_options_as_python_does(city, options, kind, message):
    with pytest.raises(kind, match=message):
        ashtrace.unicity(city, **options)


def test_a_key_needs_a_file_and_is_never_a_table(city):
    with pytest.raises(TypeError, match="output"):
        ashtrace.wifi.key()
    with pytest.raises(TypeError, match="key must be a path, not DataFrame"):
        ashtrace.protect.traces(city, key=city)


def test_a_full_disk_is_an_os_error(city):
    with pytest.raises(OSError, match="No space") as caught:
        ashtrace.aggregate(city, output="/dev/full")
    assert caught.value.errno == 28


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("as in --zone Europe/Berlin or --zone UTC", 'as in zone="Europe/Berlin" or zone="UTC"'),
        ("give --time-format s.", 'give time_format="s".'),
        ("a coarser --grid or --slot", "a coarser `grid` or `slot`"),
        ("--from and --to differ; -o too", "`from_` and `to` differ; `output` too"),
        ("try --points 1,2, then", "try points=[1, 2], then"),
        ("can't read a--zone or /x/--zone", "can't read a--zone or /x/--zone"),
    ],
)
def test_messages_are_reworded(message, reworded):
    assert reword(COMMANDS["unicity"], message) == reworded


def test_the_stubs_are_current():
    subprocess.run([sys.executable, ROOT / "tools/stubs.py", "--check"], check=True)


@pytest.mark.parametrize(
    ("rules", "name"),
    [("households", "hide"), ("retail", "noise"), ("pws2017", "delete"), ("pws2019", "mrlh")],
)
def test_a_contest_is_played_in_memory_as_with_files(rules, name):
    terms = {"rules": rules}
    kit = ashtrace.contest.prepare(output="kit", people=30, seed=1, **terms)
    original, knowledge = kit.original, kit.knowledge
    defence = {"defence": name, "seed": 1, **terms}
    ashtrace.contest.defend(original, output="submission.csv", **defence)
    submission = ashtrace.contest.defend(original, **defence)
    expected = ashtrace.contest.utility(original, "submission.csv", **terms)
    for table in (submission, submission.to_pandas(), submission.to_polars()):
        assert ashtrace.contest.utility(original, table, **terms) == expected

    loaded = pd.read_csv(original, header=None if rules == "pws2017" else 0)
    assert ashtrace.contest.utility(loaded, submission, **terms) == expected

    def play(release_path, guess_path):
        secret = {"secret": "secret.csv", **terms}
        release = ashtrace.contest.publish(
            original, submission, output=release_path, seed=1, **secret
        )
        guess = ashtrace.contest.attack(
            release_path or release, knowledge=knowledge, output=guess_path, **terms
        )
        return ashtrace.contest.score(original, guess_path or guess, **secret)

    assert play(None, None) == play("release.csv", "guess.csv")


def test_a_check_is_false_on_a_breach_and_judges_the_file_that_was_written(city):
    Path("policy.toml").write_text("[limits]\nsmallest_group = 5\n")
    exact = ashtrace.check(ashtrace.aggregate(city), policy="policy.toml", output=None)
    assert exact.is_breach and not exact
    assert "<iframe" in exact._repr_html_()
    assert [path.name for path in Path().iterdir()] == ["policy.toml"]

    Path("policy.toml").write_text("[limits]\nepsilon = 1\n")
    release = ashtrace.protect.counts(city, output="counts.csv", **RELEASE)
    assert ashtrace.check(release, policy="policy.toml")
    assert not ashtrace.check(release.to_pandas(), policy="policy.toml")
