"""Threads, Ctrl-C and progress."""

import os
import pty
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ashtrace

# Far longer than any test waits for.
LONG_RUN = 'ashtrace.simulate.city(people=9000, days=56, threads=1, output="city.csv.gz")'


def start(code, folder, **streams):
    environment = os.environ | {"PYTHONPATH": str(Path(ashtrace.__file__).parent.parent)}
    command = [sys.executable, "-c", f"import ashtrace\n{code}"]
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, **streams)


def test_runs_on_several_threads_each_see_their_own_tables():
    def count(people):
        city = ashtrace.simulate.city(people=people, places=20, days=1, threads=1 + people % 3)
        return ashtrace.risk(city).to_arrow().num_rows

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count, range(20, 60))) == list(range(20, 60))


def test_ctrl_c_stops_one_run_and_leaves_the_old_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("city.csv.gz").write_text("old")
    threads = threading.active_count()
    stopped = threading.Event()

    def keep_working():
        """Shows too that the GIL is free during the long run."""
        runs = 0
        while not stopped.is_set():
            assert ashtrace.simulate.city(people=30, places=10, days=1).people == 30
            runs += 1
            if runs == 20:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return runs

    with ThreadPoolExecutor(1) as pool:
        try:
            with pytest.raises(KeyboardInterrupt):
                other = pool.submit(keep_working)
                eval(LONG_RUN)
        finally:
            stopped.set()
        assert other.result() >= 20
    for thread in threading.enumerate():
        if thread.name == "ashtrace":
            thread.join(20)
    assert threading.active_count() == threads
    assert [path.name for path in tmp_path.iterdir()] == ["city.csv.gz"]
    assert Path("city.csv.gz").read_text() == "old"


def test_a_terminal_shows_progress_and_ctrl_c_ends_the_script(tmp_path):
    screen, terminal = pty.openpty()
    process = start(LONG_RUN, tmp_path, stderr=terminal)
    os.close(terminal)
    try:
        shown = b""
        while b"Writing [" not in shown:
            shown += os.read(screen, 1024)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
    finally:
        process.kill()
        os.close(screen)
    assert not list(tmp_path.iterdir())


def test_a_pipe_gets_no_progress(tmp_path):
    process = start(f"print(flush=True)\n{LONG_RUN}", tmp_path, stdout=-1, stderr=-1)
    process.stdout.readline()
    time.sleep(1)
    process.kill()
    assert process.communicate() == ("", "")
