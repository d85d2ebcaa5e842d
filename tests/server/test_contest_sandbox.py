import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

COPY = "cut -d, -f3 orgtraces.csv"


def program(*lines):
    return "\n".join(["#!/bin/bash", *lines, ""]).encode()


@pytest.fixture
def arena(serve):
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode != 0:
        pytest.skip("this machine allows no namespaces")
    return lambda **settings: serve("--open-source", "--continuous", **settings)


def said_by(team, *lines):
    """What a program prints on the practice data."""
    message = team.refusal(422, "defences", program("exec 1>&2", *lines, "exit 9"))
    assert "ended with status 9" in message
    return message.partition("\n")[2]


def is_running(marker):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in path.read_bytes():
                return True
        except OSError:
            continue
    return False


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_program_is_judged_on_unseen_data_and_published_at_the_close(cli, arena):
    contest = arena()
    author, rival = contest.join("author"), contest.join("rival")
    source = b"\xef\xbb\xbf" + program(COPY).replace(b"\n", b"\r\n")
    judged = author.post("defences", source)
    assert judged["utility"] == 1
    release = f"releases/{judged['id']}"
    assert rival.get(f"{release}/knowledge") != rival.get("kit/reftraces.csv")
    for path in ("original", f"{release}/release", f"{release}/knowledge"):
        assert "unseen" in author.refusal(403, path)
    assert "#!" in author.refusal(422, "defences", rival.get("kit/anotraces.csv"))
    assert "practice data, line 1" in author.refusal(422, "defences", program("echo x"))

    rival.refusal(403, f"sources/{judged['id']}")
    cli.run("contest", "export", "cup", "-o", "out")
    assert not list((cli.folder / "out").glob("program*"))
    contest.organiser.post("phase/closed")
    assert contest.anyone.json("board")["sources"] == [{"id": judged["id"], "name": "author"}]
    assert contest.anyone.get(f"sources/{judged['id']}") == source
    cli.run("contest", "export", "cup", "-o", "out")
    assert (cli.folder / f"out/program-{judged['id']}.txt").read_bytes() == source


def test_the_manuals_program_is_accepted(arena):
    page = (Path(__file__).parents[2] / "docs/commands/contest-serve.md").read_text()
    source = re.search(r"```awk\n(.*?)```", page, re.S)[1]
    assert arena().join("a").post("defences", source)["utility"] == pytest.approx(0.9)


def test_every_failure_on_the_unseen_data_looks_the_same_and_they_are_limited(arena):
    contest = arena(unseen_failures=4, upload_mb=1)
    team = contest.join("a")
    practice = said_by(team, "cksum <orgtraces.csv").strip()
    answers = set()
    for leak in ("cat * >&2; exit 7", "cat *", "yes", COPY + " | sed '2,$s/.*/*/'"):
        source = program(f'[[ $(cksum <orgtraces.csv) == "{practice}" ]] && exec {COPY}', leak)
        answers |= {team.send("defences", source), team.send("defences", source)}
    [(status, body)] = answers
    assert status == 422
    assert b"failed on the unseen data" in body
    me = team.json("me")
    assert (me["defences_left"], me["unseen_failures_left"]) == (5, 0)
    assert {key for sent in me["submissions"] for key in sent} == {"id", "time", "kind"}
    assert "too many" in team.refusal(409, "defences", program(COPY))
    assert not (contest.folder / "judge/judge.log").exists()


def test_a_program_has_no_network_no_secrets_and_no_privileges(arena, monkeypatch):
    monkeypatch.setenv("ORGANISERS_OWN", "private words")
    contest = arena()
    team = contest.join("a")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        call = f"echo x >/dev/tcp/127.0.0.1/{listener.getsockname()[1]} && echo reached"
        assert "reached" not in said_by(team, call)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert b"reached" in subprocess.check_output(["bash", "-c", call])

    assert "No such file" in said_by(team, f"ls {contest.folder}")
    assert "private words" not in said_by(team, "cat /proc/*/environ | tr '\\0' ' '")
    assert said_by(team, "ls /proc/self/fd /input -m") == (
        "/input:\norgtraces.csv\n\n/proc/self/fd:\n0, 1, 2, 3\n"
    )
    writes = "for d in / /usr /input /dev /dev/shm /etc /tmp; do touch $d/x 2>&- && echo $d; done"
    assert said_by(team, writes) == "/tmp\n"
    assert said_by(team, "ls -A /tmp") == ""
    assert said_by(team, "id -u") != "0\n"
    assert said_by(team, "grep CapEff /proc/self/status").split()[1] == "0" * 16
    assert "not permitted" in said_by(team, "unshare --user true")


def test_each_limit_stops_a_program(arena):
    contest = arena(memory_mb=64, processes=12, disk_mb=2, upload_mb=1)
    team = contest.join("a")
    assert "wrote more than 1 MB" in team.refusal(422, "defences", program("yes"))
    assert len(said_by(team, "head -c 5000000 /dev/zero | tr '\\0' x")) == 4096
    assert "No space left" in said_by(team, "head -c 3000000 /dev/zero >/tmp/x")
    alone = team.refusal(422, "defences", program("dd if=/dev/zero of=/dev/null bs=100M count=1"))
    assert "memory exhausted" in alone
    together = program("for i in 1 2 3; do dd if=/dev/zero bs=30M | sleep 30 & done", "wait")
    assert "more than 64 MB" in team.refusal(422, "defences", together)
    forks = "sh -c 'for i in $(seq 40); do sleep 30 & echo $i; done' 2>&-"
    assert 5 < int(said_by(team, forks).split()[-1]) < 12

    contest.restart(seconds=2)
    marker = f"sleep-{os.getpid()}"
    lingering = program(f"setsid bash -c 'exec -a {marker} sleep 100' &", "sleep 100")
    assert "ran for more than 2 s" in team.refusal(422, "defences", lingering)
    wait_for(lambda: not is_running(marker))
    assert team.json("me")["defences_left"] == 5


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_program_ends_with_the_server_and_costs_nothing(arena, how):
    contest = arena()
    team = contest.join("a")
    marker = f"waiting-{os.getpid()}-{how}"
    with ThreadPoolExecutor(1) as pool:
        sent = pool.submit(team.send, "defences", program(f"exec -a {marker} sleep 100"))
        wait_for(lambda: is_running(marker))
        contest.stop(how)
        assert sent.exception() if how == signal.SIGKILL else sent.result()[0] == 503
    wait_for(lambda: not is_running(marker))
    contest.start()
    assert team.json("me")["submissions"] == []


def test_the_organiser_can_lend_a_folder_but_not_the_contests(cli, arena):
    tools = cli.folder / "tools/bin"
    tools.mkdir(parents=True)
    (tools / "copy").write_bytes(program(COPY))
    (tools / "copy").chmod(0o755)
    contest = arena(folders=f'["{tools.parent}"]')
    assert contest.join("a").post("defences", program("copy"))["utility"] == 1
    contest.stop()
    for folder in (cli.folder, contest.folder / "judge"):
        contest.set(folders=f'["{folder}"]')
        assert "keep the two apart" in cli.error("contest", "serve", "cup", "--port", 0)


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n"])
def test_without_a_sandbox_the_server_refuses_to_start(cli, monkeypatch, bwrap):
    cli.run("contest", "init", "cup", "--rules", "pws2019", "--people", 10, "--open-source")
    if bwrap:
        cli.write("bwrap", bwrap).chmod(0o755)
    monkeypatch.setenv("PATH", str(cli.folder))
    message = cli.error("contest", "serve", "cup", "--port", 0)
    assert "the sandbox can't be set up" in message
    assert ("no namespaces" if bwrap else "can't start bwrap") in message
