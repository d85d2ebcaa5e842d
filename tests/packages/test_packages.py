"""Each way of installing, away from the checkout and from the environment that built it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PLAIN_PATH = os.pathsep.join(
    folder for folder in os.environ["PATH"].split(os.pathsep) if not folder.startswith(sys.prefix)
)

IN_PYTHON = """
import {imports}, json, sys
frame = pandas.read_csv("town.csv.gz")
pyarrow.parquet.write_table(pyarrow.Table.from_pandas(frame), "town.parquet")
counts = ashtrace.aggregate("town.parquet", zone="Asia/Tokyo").to_pandas()
assert counts["count"].sum() > 0
assert pandas.read_parquet("town.parquet").equals(frame)
json.dump(ashtrace.unicity(frame, points=[2])["unicity"], sys.stdout)
"""


def from_the_manual(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.S)[1]


@pytest.fixture
def run(tmp_path):
    """Runs a command in an empty folder that holds the example, with no conda on the path."""
    shutil.copy(ROOT / "examples/town.csv.gz", tmp_path)

    def run(*command, path=PLAIN_PATH):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        done = subprocess.run(
            list(map(str, command)),
            cwd=tmp_path,
            env=environment | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def expected(cli):
    return cli.json("unicity", ROOT / "examples/town.csv.gz", "--points", 2)["unicity"]


def built(pattern):
    (package,) = (ROOT / "dist").glob(pattern)
    return package


def check_main_job(run, prefix, expected, first="ashtrace, pyarrow.parquet, pandas"):
    report = json.loads(run(prefix / "bin/ashtrace", "audit", "town.csv.gz", "--json"))
    assert report["recovery"]["accuracy"] > 0.3
    assert (prefix.parent / "audit/report.html").stat().st_size > 0
    printed = run(prefix / "bin/python", "-c", IN_PYTHON.format(imports=first))
    assert json.loads(printed) == expected


def test_the_wheel_stands_alone_beside_pyarrow_and_pandas(run, tmp_path, expected):
    prefix = tmp_path / "venv"
    run("python3", "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", built("*.whl"), "pyarrow", "pandas")
    check_main_job(run, prefix, expected)
    after = IN_PYTHON.format(imports="pandas, pyarrow.parquet, ashtrace")
    assert json.loads(run(prefix / "bin/python", "-c", after)) == expected
    # Some packages, such as PyTorch, put the system's libstdc++ before everybody's own.
    shared = "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)\n" + after
    assert json.loads(run(prefix / "bin/python", "-c", shared)) == expected

    (package,) = prefix.glob("lib/python*/site-packages/ashtrace")
    for binary in ("bin/ashtrace", "libashtrace.so"):
        assert sys.prefix not in run("ldd", package / binary)


def test_the_conda_package_runs_in_a_new_environment(run, tmp_path, expected):
    channel, prefix = tmp_path / "channel", tmp_path / "environment"
    publish = [shutil.which("rattler-build"), "publish", built("*.conda")]
    run(*publish, "--to", channel.as_uri())
    create = [os.environ["ASHTRACE_CONDA"], "create", "--yes", "--prefix", prefix]
    channels = ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"]
    run(*create, *channels, "ashtrace", "python=3.11", "pandas", "pyarrow")
    check_main_job(run, prefix, expected)
    assert sys.prefix not in run("ldd", prefix / "bin/ashtrace")
    assert (prefix / "lib/cmake/ashtrace/ashtraceConfig.cmake").exists()


def test_pip_installs_from_a_git_url(run, tmp_path, expected):
    prefix = tmp_path / "venv"
    run("python3", "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", f"git+{ROOT.as_uri()}", "pandas")
    check_main_job(run, prefix, expected)


def test_a_short_program_builds_against_the_installed_library(run, tmp_path, expected):
    (tmp_path / "example.cpp").write_text(from_the_manual("cpp"))
    (tmp_path / "CMakeLists.txt").write_text(from_the_manual("cmake"))
    prefix = tmp_path / "prefix"
    for arguments in (
        ["--install", ROOT / "build/release", "--prefix", prefix],
        ["-S", ".", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["--build", "build"],
    ):
        run("cmake", *arguments, path=os.environ["PATH"])
    assert json.loads(run(tmp_path / "build/example"))["unicity"] == expected
    assert run(prefix / "bin/ashtrace", "--version").startswith("ashtrace ")
