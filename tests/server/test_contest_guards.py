import http.client
import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest


def connect(contest, start=b""):
    connection = socket.create_connection(("127.0.0.1", contest.port), timeout=30)
    connection.sendall(start)
    return connection


def upload_head(team, length):
    return (
        f"POST /api/defences HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {team.token}\r\n"
        f"Content-Length: {length}\r\n\r\n"
    ).encode()


def test_no_request_gets_a_secret_or_an_unpublished_file(serve):
    contest = serve(requests_per_minute=100_000)
    victim, rival = contest.join("victim"), contest.join("rival")
    victim.post("defences", victim.defence(5))
    victim.post("defences", victim.defence(6))
    (contest.folder / "kit/link").symlink_to("../judge/organiser.token")
    stored = {(id, part): content for id, part, content in contest.sql("SELECT * FROM files")}
    [[original, knowledge]] = contest.sql("SELECT original, knowledge FROM datasets WHERE id = 1")
    files = {*stored.values(), original, knowledge}
    words = [contest.organiser.token, victim.token, *contest.sql("SELECT token_hash FROM teams")[0]]
    parts = (
        "",
        "/release",
        "/knowledge",
        "/secret",
        "/original",
        "/identity",
        "/release/../secret",
    )
    paths = [
        *(
            f"{kind}/{number}{part}"
            for kind in ("releases", "submissions", "sources", "teams", "original")
            for number in (0, 1, 2, 3, -1, "1%20OR%201", 2**64 + 2)
            for part in parts
        ),
        *("board", "me", "original", "original?team=1", "export/results.csv", "export/contest.db"),
        *("kit/link", "kit/../judge/organiser.token", "kit/..%2fjudge%2forganiser.token"),
        *("kit/README.md%00", "../judge/contest.db", "../judge/organiser.token"),
    ]

    def obtained(client):
        answers = [client.send(path) for path in paths]
        assert {status for status, _ in answers} <= {200, 401, 403, 404, 409}
        assert not any(word.encode() in body for word in words for _, body in answers)
        return {file for file in files for _, body in answers if file in body}

    assert obtained(victim) == {original, stored[1, 0], stored[2, 0]}
    assert obtained(rival) == set()
    for phase in ("attack", "closed"):
        contest.organiser.post(f"phase/{phase}")
        assert obtained(rival) == {stored[2, 1], knowledge}
    assert obtained(contest.anyone) == obtained(contest.organiser) == set()
    assert not any(
        victim.token.encode() in path.read_bytes() for path in (contest.folder / "judge").iterdir()
    )


def test_only_the_organiser_gives_orders(serve):
    contest = serve()
    team = contest.join("a")
    for path in ("freeze", "unfreeze", "phase/closed", "teams/1/token", "teams/1/remove"):
        team.refusal(403, path, b"")
        contest.signed_in("0" * 32).refusal(401, path, b"")
        contest.organiser.refusal(404, path)
    team.refusal(403, "export/scores.csv")
    assert contest.code.encode() not in team.get("me")
    for code in ("", "wrong", None, team.token):
        contest.anyone.refusal(403, "teams", json.dumps({"name": "b", "code": code}))
    for body in (b"", b"[" * 1000, b'{"name": "\xff"}'):
        contest.anyone.refusal(400, "teams", body)
    for name in ("", " ", "x" * 41, "a\nb", "a\0", "a\u200b", "\u202eb", 7):
        contest.organiser.refusal(422, "teams", json.dumps({"name": name}))
    contest.organiser.refusal(409, "teams", '{"name": " A "}')
    assert contest.join("杯" * 40).json("me")["name"] == "杯" * 40


def test_other_sites_and_rebound_names_are_refused(serve):
    contest = serve()
    contest.stop()
    contest.start("--name", "cup.example")
    order = contest.organiser
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1", "http://cup.example.evil"):
        order.refusal(403, "freeze", b"", headers={"Origin": origin})
    for host in ("evil.example", "127.0.0.1.evil.example", "localhost.evil.example", ""):
        assert "--name" in order.refusal(403, "board", headers={"Host": host})
    assert not order.json("board")["frozen"]
    for host in ("localhost:1", "[::1]:1", "CUP.example"):
        assert order.send("me", headers={"Host": host, "Origin": f"http://{host}"})[0] == 200


def test_oversized_uploads_are_refused_unread(serve):
    contest = serve(upload_mb=1)
    team = contest.join("a")
    with connect(contest, upload_head(team, 10**12)) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        assert response.status == 413
        assert "limit of 1,048,576 bytes" in json.load(response)["error"]
    team.refusal(413, "defences", b"1\n" * 2**20)
    team.refusal(413, "defences", iter([b"1\n" * 2**19, b"1"]))
    contest.anyone.refusal(413, "teams", b" " * 2000)
    assert team.send("defences", b"x", method="PUT")[0] == 405
    assert team.json("me")["defences_left"] == 5


def test_a_flood_is_refused_and_spares_the_others(serve):
    contest = serve(requests_per_minute=60)
    flooder, other = contest.join("a"), contest.join("b")
    for client in (flooder, contest.anyone):
        statuses = [client.send("board")[0] for _ in range(80)]
        assert statuses[0] == 200
        assert statuses.count(429) > 40
    other.post("defences", other.defence())


def test_slow_clients_hold_up_neither_the_others_nor_a_stop(serve):
    contest = serve()
    slow, quick = contest.join("slow"), contest.join("quick")
    defence = slow.defence()
    with ExitStack() as stack:
        upload = stack.enter_context(
            connect(contest, upload_head(slow, len(defence)) + defence[:9])
        )
        quick.get("me")
        idle = [stack.enter_context(connect(contest, b"GET / HTTP/1.1\r\nX: ")) for _ in range(400)]
        quick.post("defences", quick.defence())
        # The newest is still open, so the defence didn't wait for time-outs.
        idle[-1].setblocking(False)
        with pytest.raises(BlockingIOError):
            idle[-1].recv(1)
        assert "still being judged" in slow.refusal(429, "defences", defence)
        upload.sendall(defence[9:])
        assert upload.recv(12) == b"HTTP/1.1 200"
        stack.enter_context(connect(contest, upload_head(quick, 100)))
        assert "2 submissions" in contest.stop()


def test_half_an_upload_counts_for_nothing(serve):
    contest = serve()
    team = contest.join("a")
    defence = team.defence()
    with connect(contest, upload_head(team, len(defence) + 1) + defence) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) != b"HTTP/1.1 200"
    assert team.json("me")["submissions"] == []


def test_a_folder_and_a_port_have_one_server_each(cli, serve):
    contest = serve()
    assert "another server" in cli.error("contest", "serve", "cup", "--port", 0)
    cli.run("contest", "init", "other", "--rules", "pws2019", "--people", 10)
    assert "--port" in cli.error("contest", "serve", "other", "--port", contest.port)
    contest.stop(signal.SIGTERM)
    contest.start(port=contest.port)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_fifty_teams_lose_nothing_when_the_server_ends_midway(serve, how):
    contest = serve("--continuous", people=4, attacks='["I2", "T2"]', defences=3)
    teams = [contest.join(f"team {number}") for number in range(50)]
    files = {team: [team.defence(hidden) for hidden in range(3)] for team in teams}
    acknowledged = {team: {} for team in teams}
    out_of_quota = set()
    start, midway = threading.Barrier(50), threading.Event()

    def submit_the_rest(team):
        start.wait()
        for file in files[team][len(acknowledged[team]) :]:
            try:
                refused, _ = team.send("defences", b"reg_id\n0\n")
                status, answer = team.send("defences", file)
            except (OSError, http.client.HTTPException):
                assert midway.is_set()
                return
            if status == 503 and midway.is_set():
                return
            assert (refused, status) == (409 if team in out_of_quota else 422, 200)
            acknowledged[team][json.loads(answer)["id"]] = file

    def count():
        return sum(map(len, acknowledged.values()))

    with ThreadPoolExecutor(50) as pool:
        runs = [pool.submit(submit_the_rest, team) for team in teams]
        while count() < 40 and not all(run.done() for run in runs):
            time.sleep(0.001)
        midway.set()
        contest.stop(how)
        for run in runs:
            run.result()
        assert 40 <= count() < 150

        contest.start()
        for team in teams:
            me = team.json("me")
            kept = {sent["id"]: team.get(f"submissions/{sent['id']}") for sent in me["submissions"]}
            assert acknowledged[team].items() <= kept.items()
            # One more may have been stored whole just before its answer could be sent.
            assert len(kept) - len(acknowledged[team]) <= (how == signal.SIGKILL)
            assert me["defences_left"] == 3 - len(kept)
            if len(kept) == 3:
                out_of_quota.add(team)
            assert all(len(sent["attacks"]) >= 2 for sent in me["submissions"])

        # With a quota of exactly three, this ends well only if nothing was counted twice.
        midway.clear()
        list(pool.map(submit_the_rest, teams))
    assert count() == 150
    assert contest.sql("SELECT count(*) FROM submissions") == [(150,)]
    assert contest.sql("SELECT count(*) FROM files") == [(450,)]
    assert contest.sql("PRAGMA integrity_check") == [("ok",)]
