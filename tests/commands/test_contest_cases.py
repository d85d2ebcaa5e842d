"""Every figure that the organisers' own programs printed."""

import csv
import json
import random

import pytest

CASES_2017 = ["official_sample", "monthly"]
DEFENCES_2019 = {
    "none": "none",
    "krr_8": "krr:8",
    "pl_4_1": "pl:4,1",
    "mrlh_1_1_0.1": "mrlh:1,1,0.1",
    "ya_0.3": "swap:0.3",
}


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.fixture
def pws2017(shared):
    return shared / "cases/contest/pws2017"


@pytest.fixture
def pws2019(shared):
    return shared / "cases/contest/pws2019"


def play(cli, command, cases, *arguments):
    return cli.json("contest", command, "--rules", cases.name, *arguments)


@pytest.mark.parametrize("case", CASES_2017)
def test_2017_losses_and_all_24_sample_attacks(cli, pws2017, case):
    folder = pws2017 / case
    levels = {str(pws2017 / f"T{level}.csv"): level for level in (25, 50, 75, 100)}
    result = play(
        cli,
        *("judge", pws2017, pws2017 / "T.csv", folder / "AT.csv", "--release", folder / "S.csv"),
        *("--secret", folder / "F.csv", "--knowledge", ",".join(levels)),
        *("--attacks", "S1,S2,S3,S4,S5,S6"),
    )
    for scored in result["attacks"]:
        result[f"{scored['attack']}_{levels[scored['knowledge']]}"] = scored["rate"]
    assert {key: result[key] for key in expected(folder)} == expected(folder)


@pytest.mark.parametrize("case", CASES_2017)
def test_2017_secret_release_and_guess(cli, pws2017, case):
    folder = pws2017 / case
    play(cli, "publish", pws2017, pws2017 / "T.csv", folder / "AT.csv", "-o", "S", "--secret", "F")
    assert read(cli.folder / "F") == read(folder / "F.csv")
    assert sorted(read(cli.folder / "S")) == sorted(read(folder / "S.csv"))
    known = ("--knowledge", pws2017 / "T50.csv")
    play(cli, "attack", pws2017, "--attack", "S6", *known, folder / "S.csv", "-o", "Fh")
    assert read(cli.folder / "Fh") == read(folder / "Fh_S6_50.csv")


@pytest.mark.parametrize("case", CASES_2017)
def test_2017_best_finds_all_months_of_95_percent_under_opaque_pseudonyms(cli, pws2017, case):
    release, secret = read(pws2017 / case / "S.csv"), read(pws2017 / case / "F.csv")
    draw = random.Random(0)
    names = {name: f"{draw.getrandbits(48):x}" for name in sorted({row[0] for row in release})}
    cli.write("S.csv", "".join(",".join([names[row[0]], *row[1:]]) + "\n" for row in release))
    play(cli, "attack", pws2017, "--knowledge", pws2017 / "T50.csv", "S.csv", "-o", "Fh.csv")
    truth = [[row[0], *(names.get(cell, "DEL") for cell in row[1:])] for row in secret]
    assert sum(a == b for a, b in zip(read(cli.folder / "Fh.csv"), truth, strict=True)) >= 475


@pytest.mark.parametrize("case", DEFENCES_2019)
def test_2019_defences_scores_and_the_home_attack(cli, pws2019, case):
    folder, original = pws2019 / case, pws2019 / "orgtraces.csv"
    known = ("--knowledge", pws2019 / "reftraces.csv")
    play(cli, "defend", pws2019, original, "--defence", DEFENCES_2019[case], "--seed", 1, "-o", "a")
    assert read(cli.folder / "a") == read(folder / "anotraces.csv")
    secret = ("--secret", folder / "ptable.csv")
    traces = (folder / "etraces_T3.csv", "--goal", "attribute", *known)
    scores = {
        "utility": play(cli, "utility", pws2019, original, folder / "anotraces.csv")["utility"],
        "privacy_I3": play(cli, "score", pws2019, original, folder / "etable_I3.csv", *secret)[
            "privacy"
        ],
        "privacy_T3": play(cli, "score", pws2019, original, *traces)["privacy"],
    }
    assert scores == pytest.approx({key: expected(folder)[key] for key in scores}, abs=1e-9)
    if not case.startswith("mrlh"):
        for attack, guess in [("I3", "etable_I3.csv"), ("T3", "etraces_T3.csv")]:
            release = folder / "pubtraces.csv"
            play(cli, "attack", pws2019, "--attack", attack, *known, release, "-o", "guess")
            assert read(cli.folder / "guess") == read(folder / guess)


@pytest.mark.parametrize("case", ["none", "krr_8", "pl_4_1", "mrlh_1_1_0.1"])
def test_2019_best_doubles_the_best_sample_attack(cli, pws2019, case):
    folder = pws2019 / case
    identity, attribute = play(
        cli,
        *("judge", pws2019, pws2019 / "orgtraces.csv", folder / "anotraces.csv"),
        *("--release", folder / "pubtraces.csv", "--secret", folder / "ptable.csv"),
        *("--knowledge", pws2019 / "reftraces.csv", "--attacks", "best"),
    )["attacks"]
    assert identity["rate"] >= 2 * (1 - expected(folder)["privacy_I3"])
    assert attribute["rate"] > attribute["baseline"] > 1 - expected(folder)["privacy_T3"]


def test_2019_rankings(cli, pws2019):
    sheets = pws2019 / "published_results"
    for rounds, line in [("prelim", 0), ("final", 1), ("prelim:1,final:9", 2)]:
        result = cli.json("contest", "rank", sheets, "--rounds", rounds)
        by_name = {each["name"]: each for each in result["teams"] + result["sample_attacks"]}
        for row in read(sheets / "total_anonymization.csv")[2:]:
            number, *scores, remark = [*row, ""][6 * line : 6 * line + 5]
            team = by_name[f"team{number}"]
            ours = [team["identity_privacy"], team["trace_privacy"], team["total"]]
            assert ours == pytest.approx(list(map(float, scores)), abs=1e-9)
            assert [a for a in team["awards"] if a[0].isdigit()] == ([remark[:3]] if remark else [])
        for sheet, key in [("id", "identity_left"), ("trace", "trace_left")]:
            names, *sums = read(sheets / f"total_{sheet}_attackers.csv")
            ours = [by_name[name][key] for name in names[1:-1]]
            assert ours == pytest.approx(list(map(float, sums[line][1:-1])), abs=1e-9)
    assert {
        a: name for name, team in by_name.items() for a in team.get("awards", []) if "best" in a
    } == {
        "best identity defence": "team001",
        "best trace defence": "team009",
        "best identity attack": "team004",
        "best trace attack": "team002",
    }
