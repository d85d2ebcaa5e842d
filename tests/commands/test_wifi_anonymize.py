import select
import stat
import subprocess
import time

import pytest
import tomllib

MAC = "a4:5e:60:d1:22:9f"
CAPTURES = f"""time,sensor,mac,rssi
2024-05-13 08:00:00,A,{MAC},-60
2024-05-13 08:02:00,B,A45E.60D1.229F,-60
2024-05-13 08:16:00,B,{MAC},-60
2024-05-13 08:17:00,B,da-a1-19-00-00-01,-60
2024-05-13 08:18:00,B,a4:5e:60:d1:22,-60
"""


def stream(cli, text, *options):
    command = [cli.program, "wifi", "anonymize", "--bits", "40", *options]
    return subprocess.run(command, input=text, cwd=cli.folder, capture_output=True, text=True)


def ids(text):
    header, *rows = text.splitlines()
    assert header == "time,sensor,id"
    return [row.split(",")[-1] for row in rows]


def test_ids_agree_across_spellings_and_rotate_by_default(cli):
    cli.write("c.csv", CAPTURES)
    result = cli.json("wifi", "anonymize", "c.csv", "--bits", 40, "-o", "ids.csv")
    first, second, later, _ = ids((cli.folder / "ids.csv").read_text())
    assert first == second != later
    assert (result["randomised"], result["left_out"]) == (1, 1)
    assert stat.S_IMODE((cli.folder / "ids.csv").stat().st_mode) == 0o600
    assert "--bits" in cli.error("wifi", "anonymize", "c.csv", "-o", "ids.csv", status=2)


def test_files_leave_the_key_and_a_stream_moves_it_by_the_clock(cli):
    cli.write("c.csv", CAPTURES)
    cli.run("wifi", "key", "--from", "2024-05-13", "-o", "k")
    before = (cli.folder / "k").read_text()
    files = ("wifi", "anonymize", "c.csv", "--bits", 40, "--key", "k", "-o", "ids.csv")
    cli.run(*files)
    assert (cli.folder / "k").read_text() == before

    assert len(ids(stream(cli, f"2090-01-01T00:00:00,A,{MAC}\n", "--key", "k").stdout)) == 1
    after = tomllib.loads((cli.folder / "k").read_text())
    assert after["key"] not in before
    assert 0 <= time.time() - after["start_s"] < 960
    assert "can't go back" in cli.error(*files)
    assert "never replaced" in cli.error("wifi", "key", "-o", "k", status=2)


def test_sensors_and_files_agree(cli):
    cli.run("wifi", "key", "--rotate", "1d", "-o", "k")
    now = int(time.time())
    cli.write("c.csv", f"time,sensor,mac\n{now},A,{MAC}\n")
    cli.run("wifi", "anonymize", "c.csv", "--bits", 40, "--key", "k", "-o", "ids.csv")
    expected = ids((cli.folder / "ids.csv").read_text())
    for text, options in [
        (f"{now}.25\t{MAC.upper()}\n", ("--sensor", "B")),
        (f"{now}123456,A,{MAC},-60\n", ()),
        (f'\ufeffMAC;Sensor;Time\r\n"{MAC}";C;{now}000', ()),
    ]:
        assert ids(stream(cli, text, "--key", "k", *options).stdout) == expected


def test_a_stream_answers_each_line_at_once(cli):
    cli.run("wifi", "key", "-o", "k")
    command = [cli.program, "wifi", "anonymize", "--bits", "8", "--key", "k", "--sensor", "A"]
    with subprocess.Popen(
        command, cwd=cli.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(f"{MAC}\n".encode())
        assert select.select([process.stdout], [], [], 60)[0]
        assert int(ids(process.stdout.read(4096).decode())[0]) < 256


def test_a_sensor_that_starts_again_adds_no_second_header(cli):
    cli.run("wifi", "key", "-o", "k")
    command = [cli.program, "wifi", "anonymize", "--bits", "8", "--key", "k", "--sensor", "A"]
    for _ in range(2):
        with open(cli.folder / "live.csv", "a") as file:
            subprocess.run(command, input=MAC.encode(), cwd=cli.folder, stdout=file, check=True)
    assert [one.isdigit() for one in ids((cli.folder / "live.csv").read_text())] == [True, True]


def test_a_stream_takes_no_networks_name_for_a_sensor(cli):
    cli.run("wifi", "key", "-o", "k")
    done = stream(cli, f"{int(time.time())},{MAC},Smith family,A\n", "--key", "k")
    assert "begin it with a header" in done.stderr
    assert "Smith" not in done.stdout + done.stderr


def test_a_stream_of_unusable_lines_stops_before_its_end(cli):
    cli.run("wifi", "key", "-o", "k")
    command = [cli.program, "wifi", "anonymize", "--bits", "8", "--key", "k"]
    with subprocess.Popen(command, cwd=cli.folder, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(("time,sensor,mac\n" + f"08:00,A,{MAC}\n" * 1000).encode())
        assert process.wait(60) == 1


@pytest.mark.parametrize(
    "text",
    [
        f"2024-05-13 08:00:00,A,{MAC}\n2024-05-13 08:00:01,A,{MAC}\n",
        f"time,sensor,mac\n2024-05-13 08:00:00,{MAC},A\n",
        f"time,sensor,mac\n2024-05-13 08:00:00,A,{MAC}\n2024-05-13 08:00:00,ap {MAC},{MAC}\n",
        f"time,sensor,mac\n2024-05-13 08:00:00,A,{MAC}\n{MAC},A,{MAC}\n",
        f"time,sensor,mac\n2024-05-13 08:00:00,A,{MAC},{MAC}\n",
        f"time,sensor,{MAC}\n2024-05-13 08:00:00,A,{MAC}\n",
        f"{MAC}\n{MAC}\n",
    ],
)
def test_no_address_gets_out_whatever_the_input(cli, text):
    cli.run("wifi", "key", "-o", "k")
    cli.write("c.csv", text)
    for done in (stream(cli, text, "--key", "k"), stream(cli, "", "c.csv", "-o", "out.csv")):
        assert done.returncode in (0, 1)
        written = "".join(path.read_text() for path in cli.folder.glob("out.csv"))
        assert "5e:60" not in done.stdout + done.stderr + written
