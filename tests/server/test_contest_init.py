import os
import re
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "data/contest-format-1"
SMALL = ("--rules", "pws2019", "--people", 10)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_secrets_are_the_owners_alone_and_differ_each_time(cli, serve):
    contest = serve()
    contest.join("a")
    judge = contest.folder / "judge"
    assert mode(judge) == 0o700
    assert {mode(path) for path in judge.iterdir()} == {0o600}
    cli.run("contest", "init", "other", *SMALL)
    for name in ("judge/organiser.token", "judge/join.codes", "kit/orgtraces.csv"):
        assert (contest.folder / name).read_text() != (cli.folder / "other" / name).read_text()


@pytest.mark.parametrize("rules", ["households", "retail", "pws2017", "pws2019"])
def test_a_player_who_follows_the_kit_gets_the_judges_scores(cli, serve, rules):
    contest = serve("--continuous", rules=rules, people=30)
    player, rival = contest.join("player"), contest.join("rival")
    names = player.json("me")["kit"]
    assert len(names) == 9
    for name in names:
        (cli.folder / name).write_bytes(player.get(f"kit/{name}"))
    guide = (cli.folder / "README.md").read_text()
    offline = re.search(r"```sh\n(.*?)```", guide, re.S)[1]
    environment = os.environ | {"PATH": f"{cli.program.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", offline], cwd=cli.folder, env=environment, check=True)

    (cli.folder / "own.csv").write_bytes(rival.get("original"))
    cli.run("contest", "defend", "--rules", ".", "--defence", "none", "own.csv", "-o", "sent.csv")
    judged = rival.post("defences", (cli.folder / "sent.csv").read_bytes())
    at_home = cli.json("contest", "utility", "--rules", ".", "own.csv", "sent.csv")
    assert judged["utility"] == at_home["utility"]
    best = {a["goal"]: a["score"] for a in judged["attacks"] if a["attack"] == "best"}
    for part in ("release", "knowledge"):
        (cli.folder / part).write_bytes(player.get(f"releases/{judged['id']}/{part}"))
    for goal, score in best.items():
        attack = ("release", "--knowledge", "knowledge", "--goal", goal, "-o", "guess.csv")
        cli.run("contest", "attack", "--rules", ".", *attack)
        guess = (cli.folder / "guess.csv").read_bytes()
        assert player.post(f"releases/{judged['id']}/{goal}", guess)["score"] == score
    assert set(best) == {"identity", "attribute"}


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on the path")
def test_the_kits_curl_commands_work(cli, serve):
    contest = serve("--continuous")
    player, rival = contest.join("player"), contest.join("rival")
    release = rival.post("defences", rival.defence())["id"]
    (cli.folder / "my-defence.csv").write_bytes(player.defence())
    shutil.copy(contest.folder / "kit/etable.csv", cli.folder / "my-guess.csv")
    shutil.copy(contest.folder / "kit/etraces.csv", cli.folder / "my-estimates.csv")
    lines = re.findall(r"(?m)^    (api.*)", (contest.folder / "kit/README.md").read_text())
    lines.append("api defences -F file=@my-defence.csv")
    values = {"URL": contest.url, "TOKEN": player.token, "ID": str(release), "no_proxy": "*"}
    script = "\n".join(lines)
    subprocess.run(["sh", "-ec", script], cwd=cli.folder, env=os.environ | values, check=True)
    kinds = [sent["kind"] for sent in player.json("me")["submissions"]]
    assert kinds == ["defence", "identity", "attribute"]
    assert (cli.folder / f"{release}-pubtraces.csv").read_text().startswith("pse_id,")


def test_the_organisers_people_are_dealt_out_once_each(cli, contest):
    cli.run("simulate", "households", "--households", 90, "-o", "own.csv")
    own = ("contest", "init", "cup", "--rules", "households", "--data", "own.csv")
    assert "--teams" in cli.error(*own, status=2)
    cli.run(*own, "--teams", 2)
    contest.set(teams=3)
    contest.start()
    originals = [contest.join(name).get("original") for name in "ab"]
    [[practice]] = contest.sql("SELECT original FROM datasets WHERE id = 0")
    rows = [set(text.splitlines()[1:]) for text in (*originals, practice)]
    assert [len(part) for part in rows] == [30, 30, 30]
    assert len(set.union(*rows)) == 90
    assert {mode(path) for path in (contest.folder / "kit").glob("*.csv")} == {0o600}
    assert "full" in contest.organiser.refusal(409, "teams", '{"name": "c"}')


def test_a_failed_init_leaves_nothing_and_a_contest_is_never_replaced(cli):
    cli.write("bad.csv", "not,a\ntable\n")
    cli.error("contest", "init", "cup", "--rules", "pws2019", "--data", "bad.csv", "--teams", 2)
    assert "pws2017" in cli.error("contest", "init", "cup", "--rules", "pws2018", status=2)
    assert not (cli.folder / "cup").exists()
    (cli.folder / "cup").mkdir()
    cli.run("contest", "init", "cup/", *SMALL, "--title", 'The "Cup" \\ 杯')
    assert cli.json("contest", "export", "cup", "-o", "out")["title"] == 'The "Cup" \\ 杯'
    token = (cli.folder / "cup/judge/organiser.token").read_text()
    assert "there already" in cli.error("contest", "init", "cup", *SMALL, status=2)
    assert (cli.folder / "cup/judge/organiser.token").read_text() == token
    assert "contest init" in cli.error("contest", "serve", "out")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"version": 2}, "later ashtrace"),
        ({"guesses": "2\nguess = 3"}, "`guess`"),
        ({"guesses": 0}, "from 1 to"),
        ({"play": '"rounds"'}, "phases or continuous"),
        ({"attacks": '["worst"]'}, "not 'worst'"),
        ({"close": "2030-05-13T16:00:00"}, "with an offset"),
        ({"attack": "2030-05-13T16:00:00Z", "close": "2030-05-13T17:00:00+02:00"}, "later than"),
        ({"rules": '"pws2019"', "open_source": "true"}, "was made with"),
    ],
)
def test_wrong_settings_are_named(cli, contest, edit, message):
    cli.run("contest", "init", "cup", *SMALL)
    contest.set(**edit)
    assert message in cli.error("contest", "export", "cup", "-o", "out")


def test_a_stored_contest_of_format_1_opens_and_goes_on(contest):
    shutil.copytree(STORED, contest.folder)
    with closing(sqlite3.connect(contest.folder / "judge/contest.db")) as database:
        database.executescript((STORED / "judge/contest.sql").read_text())
    contest.start()
    assert mode(contest.folder / "judge") == 0o700
    board = contest.anyone.json("board")
    assert (board["phase"], board["frozen"]) == ("attack", True)
    assert contest.board()["Larks"]["attack"]["identity"] == pytest.approx(1 / 3)
    contest.organiser.post("unfreeze")
    assert contest.board()["Larks"]["attack"]["identity"] == pytest.approx(2 / 3)

    assert contest.organiser.json("me")["join_code"] == "code-to-join-with"
    larks = contest.signed_in("token-of-the-larks")
    assert larks.json("me")["releases"][0]["guesses_left"] == {"identity": 1, "attribute": 3}
    assert larks.post("releases/1/identity", contest.guess(1))["score"]["success"] == 1
    assert contest.board()["Owls"]["defence"]["safety"] == 0


def test_a_teams_part_can_be_played_though_its_columns_look_unlike_the_wholes(cli, contest):
    # Each town is there twice, and so looks like an ID in most parts of four.
    rows = [f"town {n // 2};{n % 3};{n},5" for n in range(80)]
    cli.write("own.csv", "\n".join(["town_name;size;amount", *rows]))
    cli.run("contest", "init", "cup", "--rules", "households", "--data", "own.csv", "--teams", 19)
    contest.start()
    for name in "abc":
        team = contest.join(name)
        saved = team.get("original").replace(b",", b";").replace(b".", b",")
        assert team.post("defences", saved)["utility"] == 1
