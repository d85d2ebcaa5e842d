import csv
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest


def joining(name, code):
    return json.dumps({"name": name, "code": code})


def defended(contest, *names):
    teams = [contest.join(name) for name in names]
    return teams, [team.post("defences", team.defence())["id"] for team in teams]


def test_phases_go_forward_and_each_takes_its_own_submissions(serve):
    contest = serve()
    (a, b), (release, _) = defended(contest, "a", "b")
    aim = f"releases/{release}/identity"
    assert b.json("me")["releases"] == []
    assert "attack phase" in b.refusal(409, aim, contest.guess(release))

    contest.organiser.post("phase/attack")
    assert "over" in a.refusal(409, "defences", a.defence(1))
    late = joining("late", contest.code)
    assert "too late" in contest.anyone.refusal(409, "teams", late)
    contest.organiser.post("teams", late)
    assert "own" in a.refusal(403, aim, contest.guess(release))
    assert b.post(aim, contest.guess(release, wrong=4))["score"]["success"] == pytest.approx(0.6)

    contest.organiser.post("phase/closed")
    assert "closed" in b.refusal(409, aim, contest.guess(release))
    contest.organiser.refusal(409, "phase/attack", b"")
    # A retry whose first answer was lost still gets it.
    assert b.post(aim, contest.guess(release, wrong=4))["repeat"]
    assert a.post("defences", a.defence())["repeat"]


def test_only_new_accepted_files_use_a_quota(serve):
    contest = serve("--continuous", defences=3)
    (a, b), (first, _) = defended(contest, "a", "b")
    status, body = a.send("defences", a.defence().replace(b"\n", b"\nx", 2))
    assert status == 422
    assert [fault["line"] for fault in json.loads(body)["faults"]] == [2, 3]
    assert "at least 0.7" in a.refusal(422, "defences", a.defence(hidden=200))
    a.refusal(422, "defences", b"")
    assert a.post("defences", a.defence())["id"] == first
    assert a.json("me")["defences_left"] == 2
    a.post("defences", a.defence(1))
    release = a.post("defences", a.defence())["id"]
    assert "quota of 3" in a.refusal(409, "defences", a.defence(2))

    assert "replaced" in b.refusal(404, f"releases/{first}/identity", contest.guess(first))
    aim = f"releases/{release}/identity"
    b.refusal(422, aim, b"user_id\n1\n")
    sent = [b.post(aim, contest.guess(release, wrong))["repeat"] for wrong in (1, 1, 2, 1)]
    assert sent == [False, True, False, True]
    assert "quota of 2" in b.refusal(409, aim, contest.guess(release))
    assert b.json("me")["releases"][0]["guesses_left"] == {"identity": 0, "attribute": 2}


def test_the_board_agrees_with_a_plain_tally_and_survives_a_restart(serve):
    contest = serve("--continuous", attacks='["I1"]', defences=50, guesses=50)
    teams, releases = defended(contest, *"abcd")
    rng = random.Random(1)
    worst, points = {}, {}
    for step in range(1, 41):
        one, other = rng.sample(range(4), 2)
        if rng.random() < 0.2:
            releases[one] = teams[one].post("defences", teams[one].defence(step))["id"]
            continue
        wrong = rng.randrange(1, 10)
        release = releases[other]
        teams[one].post(f"releases/{release}/identity", contest.guess(release, wrong))
        worst[release] = max(worst.get(release, 0), 1 - wrong / 10)
        points[one, other] = max(points.get((one, other), 0), 1 - wrong / 10)

    board = contest.board()
    for index, name in enumerate("abcd"):
        defence = board[name]["defence"]
        built_in = defence["attackers"]["built_in"]["identity"]
        assert defence["id"] == releases[index]
        assert defence["safety"] == pytest.approx(1 - max(built_in, worst.get(defence["id"], 0)))
        above = [t for t in board.values() if t["defence"]["total"] > defence["total"] + 1e-9]
        assert defence["rank"] == 1 + len(above)
        expected = sum(value for (one, _), value in points.items() if one == index)
        assert board[name]["attack"]["points"] == pytest.approx(expected)
    before = [team.json("me") for team in teams]
    contest.restart()
    assert contest.board() == board
    assert [team.json("me") for team in teams] == before


def test_a_frozen_board_tells_nothing_of_what_came_after(serve):
    contest = serve("--continuous", attacks='["I1"]')
    (a, b), (release, _) = defended(contest, "a", "b")
    contest.organiser.post("freeze")
    frozen, own = contest.anyone.get("board"), a.get("me")

    for _ in range(2):
        assert b.post(f"releases/{release}/identity", contest.guess(release))["score"] is None
    assert b.json("me")["submissions"][-1]["score"] is None
    assert a.get("me") == own
    a.post("defences", a.defence(100))
    contest.organiser.post("freeze")
    contest.restart()
    assert {client.get("board") for client in (contest.anyone, a, b, contest.organiser)} == {frozen}
    contest.organiser.post("phase/closed")
    assert contest.anyone.json("board")["teams"] == json.loads(frozen)["teams"]

    contest.organiser.post("unfreeze")
    assert contest.board()["b"]["attack"]["points"] == 1
    assert b.json("me")["submissions"][-1]["score"]["success"] == 1


def test_the_schedule_moves_the_contest_on(serve):
    def at(seconds):
        return datetime.fromtimestamp(int(time.time()) + seconds, UTC).isoformat()

    contest = serve(attack=at(3600), freeze=at(3600), close=at(7200))
    (a,), _ = defended(contest, "a")
    contest.restart(attack=at(-60), freeze=at(-30))
    a.refusal(409, "defences", a.defence(1))
    assert contest.anyone.json("board")["frozen"]
    contest.organiser.post("unfreeze")
    contest.restart(close=at(1))
    time.sleep(1)
    board = contest.anyone.json("board")
    assert (board["phase"], board["frozen"]) == ("closed", False)


def test_a_failure_of_the_judge_is_logged_and_free(serve):
    contest = serve()
    a = contest.join("a")
    original, defence = a.get("original"), a.defence()
    contest.sql("UPDATE datasets SET original = 'damaged' WHERE id = ?", a.id)
    message = a.refusal(500, "defences", defence)
    assert "orgtraces" not in message
    assert f"{message.split()[-1]} team 1: orgtraces" in (
        (contest.folder / "judge/judge.log").read_text()
    )
    assert a.json("me")["defences_left"] == 5
    contest.sql("UPDATE datasets SET original = ? WHERE id = ?", original, a.id)
    assert not a.post("defences", defence)["repeat"]


def test_the_organiser_renews_tokens_and_removes_teams(serve):
    contest = serve("--continuous", "--teams", 2, attacks='["I1"]')
    (a, b), (release, _) = defended(contest, "a", "b")
    before = contest.board()["a"]["defence"]["attackers"]
    b.post(f"releases/{release}/identity", contest.guess(release))
    renewed = contest.signed_in(contest.organiser.post(f"teams/{a.id}/token")["token"])
    a.refusal(401, "me")
    assert renewed.json("me")["name"] == "a"
    assert "full" in contest.organiser.refusal(409, "teams", '{"name": "c"}')

    seen = b.get("original")
    contest.organiser.post(f"teams/{b.id}/remove")
    b.refusal(401, "me")
    assert contest.board()["a"]["defence"]["attackers"] == before
    assert renewed.json("me")["releases"] == []
    contest.organiser.post("joining/open")
    assert contest.join("b").get("original") != seen


def test_exports_have_every_score_and_no_formula(cli, serve):
    contest = serve("--continuous", attacks='["I1"]')
    (_, b), (release, _) = defended(contest, '=HYPERLINK("x"),1', "@b")
    contest.join("idle")
    contest.organiser.post("freeze")
    b.post(f"releases/{release}/identity", contest.guess(release))
    cli.run("contest", "export", "cup", "-o", "out")
    tables = {}
    for name in ("results.csv", "scores.csv"):
        assert (cli.folder / "out" / name).read_bytes() == contest.organiser.get(f"export/{name}")
        tables[name] = list(csv.DictReader((cli.folder / "out" / name).read_text().splitlines()))
    results = {row["team"]: row for row in tables["results.csv"]}
    assert set(results) == {'\'=HYPERLINK("x"),1', "'@b", "idle"}
    assert results['\'=HYPERLINK("x"),1']["safety"] == "0"
    assert (results["'@b"]["attack_points"], results["idle"]["rank"]) == ("1", "")
    assert [(row["attacker"], row["built_in"]) for row in tables["scores.csv"]] == [
        ("", "I1"),
        ("", "I1"),
        ("'@b", ""),
    ]


def test_a_team_gets_its_own_knowledge_only_after_the_defences(serve):
    contest = serve("--continuous", attacks='["I1"]')
    (a, b), (release, _) = defended(contest, "a", "b")
    knowledge = b.get(f"releases/{release}/knowledge")
    assert "until the defences end" in a.refusal(403, f"releases/{release}/knowledge")
    contest.organiser.post("phase/attack")
    assert a.get(f"releases/{release}/knowledge") == knowledge


def test_joining_stays_closed_until_it_is_opened_with_new_codes(serve):
    contest = serve()
    team = contest.join("a")
    late = joining("b", contest.code)
    team.refusal(403, "joining/closed", b"")
    contest.organiser.post("joining/closed")
    assert "closed" in contest.anyone.refusal(409, "teams", late)
    contest.restart()
    assert contest.organiser.json("me")["join_codes"] == []
    for form in (late, '{"name": "b"}'):
        assert "closed" in contest.anyone.refusal(409, "teams", form)
    contest.organiser.post("teams", '{"name": "c"}')

    team.refusal(403, "joining/open", b"")
    contest.organiser.post("joining/open")
    contest.anyone.refusal(403, "teams", late)
    contest.restart()
    contest.join("b")
    assert set(contest.board()) == {"a", "b", "c"}


def test_a_code_lets_one_team_in_and_a_refusal_does_not_use_it_up(serve):
    contest = serve("--teams", 3)
    codes = contest.organiser.json("me")["join_codes"]
    assert len(set(codes)) == 3
    contest.join("a", codes[0].upper())
    assert "taken" in contest.anyone.refusal(409, "teams", joining("a", codes[1]))
    contest.restart()
    assert "used" in contest.anyone.refusal(403, "teams", joining("b", codes[0]))
    forms = [joining(name, codes[1]) for name in "bcdefg"]
    with ThreadPoolExecutor(len(forms)) as pool:
        answers = pool.map(lambda form: contest.anyone.send("teams", form)[0], forms)
    assert sorted(answers) == [200, 403, 403, 403, 403, 403]
    assert contest.organiser.json("me")["join_codes"] == codes[2:]


def test_an_organisers_shared_code_lets_any_number_in_until_joining_closes(serve):
    contest = serve()
    (contest.folder / "judge/join.code").write_text("open-to-everybody\n")
    contest.restart()
    for name in "ab":
        contest.join(name, "open-to-everybody")
    contest.organiser.post("joining/closed")
    contest.organiser.post("joining/open")
    contest.restart()
    contest.anyone.refusal(403, "teams", joining("c", "open-to-everybody"))
