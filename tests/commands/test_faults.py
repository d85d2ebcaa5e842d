"""A full disk, a closed pipe and Ctrl-C leave nothing half-written."""

import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

GRID = "--grid 2km --area=-41,39,-39,41 --from 2024-04-01 --to 2024-04-02 --slot 12h"
WRITERS = [
    "simulate city --people 50 -o out.csv",
    "simulate retail --customers 50 -o out.parquet",
    "simulate station --hours 1 -o out.csv.gz",
    "aggregate city.csv -o out.csv",
    "aggregate city.csv --flows -o out.csv",
    "risk city.csv -o out.csv",
    "protect traces city.csv --rotate 1d -o out.csv",
    f"protect counts city.csv {GRID} --epsilon 1 --delta 1e-6 --ledger ../ledger -o out.csv",
    "audit city.csv -o out",
    "contest init out --rules pws2019 --people 20",
]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(cli):
    (cli.folder / "work").mkdir()
    cli.run("simulate", "city", "--people", 100, "--places", 30, "--days", 1, "-o", "work/city.csv")
    for name in ("out.csv", "out.csv.gz", "out.parquet"):
        cli.write(f"work/{name}", "an earlier result")
    return cli.folder / "work"


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_is_named_and_changes_no_file(cli, folder, command):
    def leave_little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    before = files_in(folder)
    done = subprocess.run(
        [cli.program, *command.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=leave_little_room,
    )
    assert done.returncode == 1, done.stderr
    assert "can't write" in done.stderr
    assert files_in(folder) == before


def test_a_closed_pipe_ends_the_run_quietly(cli):
    command = [cli.program, "simulate", "city", "-o", "/dev/stdout"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"user,time,lat,lon\n"
        run.stdout.close()
        assert run.wait() == -signal.SIGPIPE
        assert run.stderr.read() == b""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_stopped_while_writing_changes_no_file(cli, folder, stop):
    before = files_in(folder)
    command = [cli.program, "simulate", "city", "--people", "100000", "-o", "out.csv.gz"]
    with subprocess.Popen(command, cwd=folder) as run:
        while int(Path(f"/proc/{run.pid}/io").read_text().split()[3]) < 100_000:
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(stop)
        assert run.wait() == -stop
    assert files_in(folder) == before
