"""The library's messages and help, with options spelled as Python has them."""

from __future__ import annotations

import errno
import os
import re
import shlex

from ashtrace._declarations import COMMANDS, Argument, Command, python_name
from ashtrace._library import Failure, Status
from ashtrace.errors import Error, InputError, MissingFileError, UsageError

# An option and the word after it, or a quotation, which is the user's own text.
_OPTION = re.compile(
    r"(?<!\w)'[^']*'(?!\w)"
    r"|(?:-o,)?(?<![\w/.-])(?P<option>--[a-z][a-z-]*[a-z]|-o)(?![\w/-])"
    r"(?: (?P<word>'[^']*'|(?!--)[^\s;)`]*[^\s;)`.,:]))?"
)
_WORDS_THAT_ARE_VALUES = {"day-first", "month-first", "exact", "excel", "none", "s", "UTC"}


def _literal(argument: Argument, word: str) -> str:
    parts = word.split(",") if argument.is_list else [word]
    literals = [f'"{part}"' if argument.type == "text" else part for part in parts]
    return literals[0] if len(literals) == 1 else f"[{', '.join(literals)}]"


def _is_value(argument: Argument, word: str) -> bool:
    if argument.type != "text":
        return argument.type != "flag" and re.fullmatch(r"[\d.,e-]*\d", word) is not None
    return (
        word in _WORDS_THAT_ARE_VALUES
        or word in argument.placeholder.split("|")
        or re.search(r"[\d/%,]", word) is not None
    )


def reword(command: Command, text: str) -> str:
    """Turns "--zone UTC" into 'zone="UTC"', and a bare "--time-format" into "`time_format`"."""

    def spell(match: re.Match[str]) -> str:
        option, word = match["option"], match["word"]
        name = "output" if option == "-o" else python_name(option or "")
        candidates = (each.arguments.get(name) for each in (command, *COMMANDS.values()))
        argument = next(filter(None, candidates), None)
        if argument is None:
            return match[0]
        if word and _is_value(argument, word):
            return f"{name}={_literal(argument, word.strip(chr(39)))}"
        is_code = text.count("`", 0, match.start()) % 2 == 1
        return (name if is_code else f"`{name}`") + (f" {word}" if word else "")

    return _OPTION.sub(spell, text)


def example_call(command: Command) -> str:
    """The command's example, as Python."""
    words = iter(shlex.split(command.example.partition(f"ashtrace {command.name}")[2]))
    positional = [each for each in command.arguments.values() if each.is_positional]
    values, options = [], []
    for word in words:
        argument = command.arguments.get("output" if word == "-o" else python_name(word))
        if not word.startswith("-"):
            values.append("frame" if word == "FRAME" else f'"{word}"')
        elif argument is not None:
            value = "True" if argument.type == "flag" else _literal(argument, next(words))
            options.append(f"{argument.name}={value}")
    if len(values) > len(positional) > 0:
        values[len(positional) - 1 :] = [f"[{', '.join(values[len(positional) - 1 :])}]"]
    return f"{command.qualified_name}({', '.join(values + options)})"


def to_exception(command: Command, failure: Failure) -> Exception:
    message = reword(command, str(failure))
    if failure.status == Status.USAGE_ERROR:
        return UsageError(message)
    if failure.status == Status.INPUT_ERROR:
        is_missing = message.endswith(os.strerror(errno.ENOENT))
        return MissingFileError(message) if is_missing else InputError(message)
    if failure.status == Status.SYSTEM_ERROR:
        return OSError(failure.number, message)
    if failure.status == Status.OUT_OF_MEMORY:
        return MemoryError("out of memory; try fewer people, or a coarser `grid` or `slot`")
    return Error(message)
