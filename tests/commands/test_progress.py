import contextlib
import os
import pty
import re
import subprocess


def on_terminal(cli, *arguments):
    """What the command draws on standard error."""
    screen, terminal = pty.openpty()
    command = [cli.program, *map(str, arguments)]
    drawn = b""
    with subprocess.Popen(
        command, cwd=cli.folder, stdout=subprocess.DEVNULL, stderr=terminal
    ) as run:
        os.close(terminal)
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                drawn += part
    os.close(screen)
    assert run.returncode == 0
    return drawn.decode()


def test_an_audit_has_one_bar_with_the_time_left(cli):
    cli.run("simulate", "city", "--people", 200, "--places", 50, "--days", 3, "-o", "city.csv")
    drawn = on_terminal(cli, "audit", "city.csv", "--threads", 1)
    bars = re.findall(r"(\w[\w ]*) \[.*?\] (\d+)% \[[\d:ms]+<[\d:ms]+\]", drawn)
    assert {stage for stage, _ in bars} - {"Reading"} == {"Auditing"}
    percents = [int(percent) for stage, percent in bars if stage == "Auditing"]
    assert percents == sorted(percents)
    assert drawn.endswith("\r\033[K")
