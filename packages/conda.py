"""Builds the conda package from a finished build.

usage: python -m packages.conda BUILD_FOLDER FOLDER
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    build, destination = map(Path, sys.argv[1:])
    records = (json.loads(path.read_text()) for path in Path(sys.prefix).glob("conda-meta/*.json"))
    # The recipe's libraries are pinned to those that the build was made with.
    variant = {record["name"]: record["version"] for record in records}
    version = subprocess.check_output([build / "bin/ashtrace", "--version"], text=True).split()[1]
    variant |= {
        "ashtrace": version,
        "build_folder": str(build),
        "cmake_program": f"{sys.prefix}/bin/cmake",
    }
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "pins.yaml")
        pins.write_text(json.dumps({name: [value] for name, value in variant.items()}))
        recipe = Path(__file__).with_name("recipe.yaml")
        command: list[str | Path] = ["rattler-build", "build", "--recipe", recipe, "-m", pins]
        command += ["--output-dir", Path(scratch, "out"), "--package-format", "conda:9"]
        subprocess.run([*command, "--quiet", "--no-include-recipe"], check=True)
        (package,) = Path(scratch).glob("out/*/ashtrace-*.conda")
        shutil.copyfile(package, destination / package.name)


if __name__ == "__main__":
    main()
