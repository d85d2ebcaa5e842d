import json
import subprocess
from pathlib import Path

import pytest

from bench.local_spark import start_spark

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    session = start_spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def program():
    def run(*arguments):
        command = [ROOT / "build/release/bin/ashtrace", *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output(command))

    return run


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
