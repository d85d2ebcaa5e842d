import re
import signal
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import threading, ashtrace
ashtrace.contest.init("cup", rules="pws2019", people=10, continuous=True)
try:
    ashtrace.contest.serve("cup", port=0)
except KeyboardInterrupt:
    [thread.join() for thread in threading.enumerate() if thread.name == "ashtrace"]
    print("interrupted", flush=True)
    input()
"""


def test_an_interrupt_in_python_stops_the_server_and_frees_the_folder(cli, contest, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "python"))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], cwd=cli.folder, text=True, **pipes
    ) as host:
        try:
            contest.port = int(re.search(r"127\.0\.0\.1:(\d+)", host.stderr.readline())[1])
            contest.join("a")
            host.send_signal(signal.SIGINT)
            assert host.stdout.readline() == "interrupted\n"
            assert list(contest.start().board()) == ["a"]
            assert host.poll() is None
        finally:
            host.kill()
