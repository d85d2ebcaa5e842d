"""Writes the Python package's type stubs from the commands as they are declared.

usage: ./dev exec python tools/stubs.py [--check]
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

PACKAGE = Path(__file__).resolve().parent.parent / "python/ashtrace"
sys.path.insert(0, str(PACKAGE.parent))

import ashtrace  # noqa: E402
from ashtrace._declarations import COMMANDS, FAMILIES, Argument, Command, python_name  # noqa: E402
from ashtrace._functions import docstring  # noqa: E402
from ashtrace.spark._commands import SPARK_COMMANDS  # noqa: E402

IMPORTS = """
# Written by tools/stubs.py.
import datetime
from collections.abc import Iterable
from typing import Literal

from ashtrace._typing import Frame, Path, Table
"""
EXPORTS = """
from ashtrace import spark as spark
from ashtrace.errors import Error as Error
from ashtrace.errors import InputError as InputError
from ashtrace.errors import MissingFileError as MissingFileError
from ashtrace.errors import UsageError as UsageError
from ashtrace.result import Result as Result

__version__: str
"""
RESULT = "from ashtrace.result import Result\n"
TYPE_OF_PLACEHOLDER = {
    "AREA": "Path | Iterable[float]",
    "FRAME": "Frame",
    "GRID": "Path",
    "IDS|FILE": "Table | int",
    "LENGTH": "str | datetime.timedelta",
    "TIME": "str | datetime.date",
    "ZONE": "str | datetime.tzinfo",
}


def value_type(argument: Argument) -> str:
    if argument.type != "text":
        return {"flag": "bool", "integer": "int", "number": "float"}[argument.type]
    if argument.placeholder in TYPE_OF_PLACEHOLDER:
        return TYPE_OF_PLACEHOLDER[argument.placeholder]
    if argument.takes_paths:
        return "Table" if argument.takes_tables else "Path"
    if re.fullmatch(r"[a-z-]+(\|[a-z-]+)+", argument.placeholder):
        return f"Literal{argument.placeholder.split('|')}"
    return "str"


def parameter(argument: Argument) -> str:
    kind = value_type(argument)
    if argument.is_list:
        kind += f" | Iterable[{kind}]"
    if argument.is_required:
        return f"{argument.name}: {kind}"
    if argument.default is None or argument.name == "output":
        kind += " | None"
    return f"{argument.name}: {kind} = {argument.default!r}"


def function(command: Command) -> str:
    arguments = command.arguments.values()
    parameters = [parameter(each) for each in arguments]
    parameters.insert(sum(each.is_positional for each in arguments), "*")
    body = textwrap.indent(f'"""{docstring(command)}\n"""', "    ")
    name = command.qualified_name.rpartition(".")[2]
    return f"def {name}({', '.join(parameters)}) -> Result:\n{body}\n"


def tidied(path: Path, text: str) -> str:
    for step in (["check", "--fix-only", "--select=F401,I"], ["format"]):
        ruff = ["ruff", *step, "--quiet", "--stdin-filename", str(path)]
        text = subprocess.check_output(ruff, input=text, text=True)
    return text


def stubs(package: ModuleType, commands: Iterable[Command], exports: str) -> dict[Path, str]:
    texts: dict[str, str] = {}
    for command in commands:
        texts.setdefault(command.name.rpartition(" ")[0], "")
        texts[command.name.rpartition(" ")[0]] += function(command)
    modules = {family: python_name(family) for family in texts if family}
    imports = "".join(f"from {package.__name__} import {n} as {n}\n" for n in modules.values())
    files = {"__init__": f'"""{package.__doc__}"""\n{IMPORTS}{imports}{exports}{texts[""]}'}
    for family, name in modules.items():
        files[name] = f'"""{FAMILIES[family]}."""\n{IMPORTS}{RESULT}{texts[family]}'
    folder = Path(package.__path__[0])
    paths = {folder / f"{name}.pyi": text for name, text in files.items()}
    return {path: tidied(path, text) for path, text in paths.items()}


def main() -> None:
    texts = stubs(ashtrace, COMMANDS.values(), EXPORTS) | stubs(
        ashtrace.spark, SPARK_COMMANDS, RESULT
    )
    stale = {
        path: text for path, text in texts.items() if not path.exists() or path.read_text() != text
    }
    if stale and sys.argv[1:] == ["--check"]:
        names = ", ".join(path.name for path in stale)
        sys.exit(f"out of date: {names}; run ./dev exec python tools/stubs.py")
    for path, text in stale.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
