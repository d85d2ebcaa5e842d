"""The commands as src/cli declares them, and their names in Python."""

from __future__ import annotations

import json
import keyword
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ashtrace._library import DECLARATIONS

# Arguments that name a file which is written, or which is no table. Any other takes a table.
_PATHS_ONLY = {"key", "layout", "ledger", "manifest", "measurements", "output", "policy", "report"}
_WRITE_NO_TABLE = {"wifi key"}


def python_name(word: str) -> str:
    name = word.lstrip("-").lower().replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


@dataclass(frozen=True)
class Argument:
    declared: str
    """Such as "TRACES", "--slot" or "-o,--output"."""
    type: str
    """flag, integer, number or text."""
    is_list: bool
    default: Any
    """None if there is none, or if the command works it out."""
    placeholder: str
    help: str
    is_required: bool
    is_table_output: bool = False
    """If this is left out, the table stays in memory."""

    @cached_property
    def name(self) -> str:
        return python_name(self.declared.split(",")[-1])

    @property
    def is_positional(self) -> bool:
        return not self.declared.startswith("-")

    @property
    def takes_paths(self) -> bool:
        return self.type == "text" and ("FILE" in self.placeholder or "DIR" in self.placeholder)

    @property
    def takes_tables(self) -> bool:
        is_table = self.name not in _PATHS_ONLY and not self.help.startswith("Where to write")
        return self.takes_paths and "FILE" in self.placeholder and is_table


THREADS = Argument(
    "--threads", "integer", False, 0, "N", "Threads to use (default: one for each core)", False
)


@dataclass(frozen=True)
class Command:
    name: str
    """Such as "unicity" or "protect counts"."""
    description: str
    example: str
    arguments: dict[str, Argument]
    """By their names in Python: the positional ones first, and threads last."""
    package: str = "ashtrace"

    @property
    def qualified_name(self) -> str:
        return ".".join([self.package, *map(python_name, self.name.split())])


def _to_argument(command: str, declared: dict[str, Any]) -> Argument:
    default = None if declared["default"] in ("", []) else declared["default"]
    is_table_output = (
        declared["name"].endswith("--output")
        and declared["placeholder"] == "FILE"
        and default is None
        and command not in _WRITE_NO_TABLE
    )
    # A Python process has no stream of rows on its standard input.
    is_required = declared["is_required"] or (
        "standard input" in declared["help"] and not declared["name"].startswith("-")
    )
    return Argument(
        declared["name"],
        declared["type"],
        declared["is_list"],
        None if is_required else default,
        declared["placeholder"],
        declared["help"],
        is_required and not is_table_output,
        is_table_output,
    )


def _to_command(declared: dict[str, Any]) -> Command:
    arguments = [_to_argument(declared["name"], each) for each in declared["arguments"]]
    arguments.sort(key=lambda each: (not each.is_positional, not each.is_required))
    by_name = {each.name: each for each in [*arguments, THREADS]}
    return Command(declared["name"], declared["description"], declared["example"], by_name)


_declared = json.loads(DECLARATIONS)
FAMILIES: dict[str, str] = _declared["families"]
COMMANDS = {each["name"]: _to_command(each) for each in _declared["commands"]}
