"""Lets `pip install` build from source in any Python, by way of ./dev and its environment."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

FROM_PIP = ("PYTHON", "PIP_BUILD", "PEP517", "_PYPROJECT")


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # pip's isolation would hide the environment's own packages from its Python.
    environment = {key: value for key, value in os.environ.items() if not key.startswith(FROM_PIP)}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["./dev", "wheel", folder], env=environment, check=True)
        (wheel,) = Path(folder).glob("*.whl")
        shutil.copy(wheel, wheel_directory)
    return wheel.name
