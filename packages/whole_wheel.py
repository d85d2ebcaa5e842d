"""Builds a wheel that needs nothing of the system but its C library.

`auditwheel repair` alone won't do: it leaves libstdc++ to the system, whose copy is often too old
for time zones. So every library of the environment is copied in, under a name of its own, which
also keeps it apart from PyArrow's copy of Arrow in the same process.

usage: python -m packages.whole_wheel FOLDER
"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditwheel.wheeltools import InWheel
from elftools.elf.elffile import ELFFile
from scikit_build_core.build import build_wheel

PREFIX = Path(sys.prefix)
# One unwinder must serve the whole process.
SYSTEM_LIBRARIES = {"libgcc_s.so.1"}
GNU_UNIQUE, GLOBAL = 10, 1


def libraries_of(binary: Path) -> dict[str, Path]:
    """Those that it loads from the environment, by the name that it asks for."""
    listing = subprocess.check_output(
        ["ldd", binary], text=True, env={"LD_LIBRARY_PATH": str(PREFIX / "lib")}
    )
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/\S+)", listing)}
    return {
        name: path
        for name, path in found.items()
        if path.is_relative_to(PREFIX.resolve()) and name not in SYSTEM_LIBRARIES
    }


def own_name(library: str) -> str:
    return library.replace(".so", "-ashtrace.so", 1)


def keep_statics_private(binary: Path) -> None:
    """The loader merges "unique" symbols across a process, even between two copies of a library.

    Two copies of libstdc++ would then number their locale facets with one another's counters.
    """
    with binary.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")  # type: ignore[no-untyped-call]
        file.seek(table["sh_offset"])
        symbols = bytearray(file.read(table["sh_size"]))
        for info in range(4, len(symbols), table["sh_entsize"]):
            if symbols[info] >> 4 == GNU_UNIQUE:
                symbols[info] = GLOBAL << 4 | symbols[info] & 15
        file.seek(table["sh_offset"])
        file.write(symbols)


def relink(binary: Path, libraries: dict[str, Path], search_path: str) -> None:
    keep_statics_private(binary)
    renames = [word for name in libraries for word in ("--replace-needed", name, own_name(name))]
    subprocess.run(["patchelf", *renames, binary], check=True)
    subprocess.run(["patchelf", "--set-rpath", search_path, binary], check=True)


def newest_glibc(binaries: list[Path]) -> int:
    """The minor version of the oldest glibc that all of them run on."""
    needs = subprocess.check_output(["readelf", "--version-info", *binaries], text=True)
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)))


def copy_licences(libraries: dict[str, Path], folder: Path) -> None:
    files = {str(path.relative_to(PREFIX.resolve())) for path in libraries.values()}
    for record in (PREFIX / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if files.intersection(package["files"]):
            own = folder / package["name"]
            texts = Path(package["extracted_package_dir"]) / "info/licenses"
            own.mkdir(parents=True)
            (own / "PACKAGE").write_text("{name} {version}: {license}\n".format_map(package))
            if texts.is_dir():
                shutil.copytree(texts, own, dirs_exist_ok=True)


def vendor(package: Path) -> list[Path]:
    """Copies the libraries into the package, and returns all of its binaries."""
    own = {package / "libashtrace.so": "$ORIGIN/lib", package / "bin/ashtrace": "$ORIGIN/../lib"}
    libraries = {name: path for binary in own for name, path in libraries_of(binary).items()}
    (package / "lib").mkdir()
    for name, path in libraries.items():
        copy = package / "lib" / own_name(name)
        subprocess.run(["strip", "--strip-unneeded", path, "-o", copy], check=True)
        subprocess.run(["patchelf", "--set-soname", copy.name, copy], check=True)
        own[copy] = "$ORIGIN"
    for binary, search_path in own.items():
        relink(binary, libraries, search_path)
    copy_licences(libraries, package / "lib/licences")
    return list(own)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, build_wheel(scratch))
        whole = Path(scratch, "whole.whl")
        with InWheel(plain, whole) as folder:
            binaries = vendor(folder / "ashtrace")
            tag = f"py3-none-manylinux_2_{newest_glibc(binaries)}_{platform.machine()}"
            (description,) = folder.glob("*.dist-info/WHEEL")
            description.write_text(re.sub("Tag: .*", f"Tag: {tag}", description.read_text()))
        shutil.move(whole, Path(sys.argv[1], plain.name.split("-py3-")[0] + f"-{tag}.whl"))


if __name__ == "__main__":
    main()
