"""A function for each declared command."""

from __future__ import annotations

import difflib
import inspect
import json
import keyword
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from ashtrace import _tables, _values
from ashtrace._declarations import COMMANDS, FAMILIES, THREADS, Argument, Command, python_name
from ashtrace._library import Failure, Run, Status
from ashtrace._progress import ProgressBar
from ashtrace._wording import example_call, reword, to_exception
from ashtrace.result import Result

# The paths that stand for outputs in memory. Inputs are named likewise, as in "<traces>".
_OUTPUT = "<output>"
_REPORT = "<report>.html"
_IN_MEMORY = re.compile(r"<(?:output|report)>(?:[./]\w+)*")
# A line that suggests running the program on an output that it could not read.
_HINT = re.compile(r"^[^.\n]*\bashtrace [a-z ]+ <output>.*\n", re.MULTILINE)

Call = Callable[[Command, Mapping[str, Any]], Result]


def call(
    command: Command, options: Mapping[str, Any], open_run: Callable[[str], Run] = Run
) -> Result:
    """Runs a command. An option that is None or absent keeps its default."""
    bar = ProgressBar()
    try:
        run = open_run(command.name)
        output = _set_arguments(run, command, options)
        threads = int(_values.to_text(THREADS, options.get("threads") or 0))
        status = run.execute(max(-(2**31), min(threads, 2**31 - 1)), bar.show)
    except Failure as failure:
        raise to_exception(command, failure) from None
    finally:
        bar.clear()
    return _to_result(run, command, output, status)


def _set_arguments(run: Run, command: Command, options: Mapping[str, Any]) -> str | None:
    """Returns the path of the output, if there is one."""
    output = None
    run.add_output(_OUTPUT)
    run.add_output(_REPORT)
    for name, argument in command.arguments.items():
        value = options.get(name)
        if value is None and argument.is_required:
            raise TypeError(f"{command.qualified_name}() needs the argument {name!r}")
        if value is None:
            value = _path_in_memory(argument, is_given=name in options)
        if value is not None and argument is not THREADS:
            texts = _to_texts(run, command, argument, value)
            run.set(argument.declared, texts)
            output = texts[0] if name == "output" else output
    return output


def _path_in_memory(argument: Argument, is_given: bool) -> str | None:
    is_report = argument.name == "output" and argument.default is not None
    if argument.is_table_output or (is_report and is_given):
        return _OUTPUT
    is_page = argument.name == "report" and argument.takes_paths and argument.default is None
    return _REPORT if is_page else None


def _to_texts(run: Run, command: Command, argument: Argument, value: Any) -> list[str]:
    values = _values.split(argument, value)
    if not values and argument.takes_tables:
        # An empty list of targets must not pass for everybody.
        raise Failure(Status.USAGE_ERROR, f"`{argument.name}` is empty", 0)
    texts = []
    for number, each in enumerate(values):
        if argument.takes_tables and isinstance(each, Result):
            # A check vouches for the bytes of a file, and looks for the manifest beside it.
            each = (command.name == "check" and each.path) or each.as_input()
        if argument.takes_tables and _tables.is_table(each):
            texts.append(f"<{argument.name}[{number}]>" if values[1:] else f"<{argument.name}>")
            run.add_input(texts[-1], _tables.to_arrow(each))
        else:
            texts.append(_values.to_text(argument, each))
    return texts


def _to_result(run: Run, command: Command, output: str | None, status: Status) -> Result:
    fields = json.loads(run.json())
    for key, value in fields.items():
        if isinstance(value, str) and _IN_MEMORY.fullmatch(value):
            fields[key] = None
    stream = None if output is None else run.table(output)
    table = None if stream is None else _tables.to_arrow(stream)
    files = {}
    for path in run.written():
        text = run.text(path)
        if path == output and table is None and command.name.startswith("contest "):
            text = Path(path).read_text("utf-8") if text is None and Path(path).is_file() else text
            table = _tables.from_csv(text) if text else None
        elif text is not None:
            is_page = path in (_OUTPUT, _REPORT)
            files["report.html" if is_page else path.removeprefix(_OUTPUT).lstrip("./")] = text
        elif path.endswith(".html") and Path(path).is_file():
            files["report.html"] = Path(path).read_text(encoding="utf-8")
    summary = _IN_MEMORY.sub("memory", _HINT.sub("", run.summary()))
    return Result(
        command.name,
        fields,
        summary.replace("Wrote memory", "Wrote to memory"),
        table=table,
        path=output if output != _OUTPUT and _writes_table(command) else None,
        files=files,
        is_breach=status == Status.BREACH,
    )


def _writes_table(command: Command) -> bool:
    return any(argument.is_table_output for argument in command.arguments.values())


def signature(command: Command) -> inspect.Signature:
    parameter = inspect.Parameter
    return inspect.Signature(
        [
            parameter(
                name,
                parameter.POSITIONAL_OR_KEYWORD if each.is_positional else parameter.KEYWORD_ONLY,
                default=parameter.empty if each.is_required else each.default,
            )
            for name, each in command.arguments.items()
        ]
    )


def docstring(command: Command) -> str:
    lines = [f"{reword(command, command.description)}.", "", "Args:"]
    for name, argument in command.arguments.items():
        text = reword(command, argument.help).rstrip(".")
        if re.fullmatch(r"[a-z]+(\|[a-z]+)+", argument.placeholder):
            text = f"({argument.placeholder.replace('|', ' or ')}) {text}"
        if argument.is_table_output:
            text += ". If None, the table stays in memory, in the result"
        elif argument.takes_tables:
            text += ". A table in memory will do"
        lines += textwrap.wrap(
            f"{name}: {text}.", 92, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
    example = textwrap.wrap(
        example_call(command),
        92,
        initial_indent=" " * 4,
        subsequent_indent=" " * 8,
        break_on_hyphens=False,
    )
    return "\n".join([*lines, "", "Example:", *example])


def _make_function(command: Command, call: Call) -> Callable[..., Result]:
    declared = signature(command)

    def function(*values: Any, **options: Any) -> Result:
        for word in filter(keyword.iskeyword, list(options)):
            options.setdefault(f"{word}_", options.pop(word))
        for name in options.keys() - command.arguments.keys():
            close = difflib.get_close_matches(name, command.arguments, 1)
            advice = f"; did you mean {close[0]!r}?" if close else ""
            raise TypeError(f"{command.qualified_name}() has no option {name!r}{advice}")
        try:
            bound = declared.bind(*values, **options)
        except TypeError as error:
            raise TypeError(f"{command.qualified_name}(): {error}") from None
        return call(command, bound.arguments)

    function.__module__, _, function.__name__ = command.qualified_name.rpartition(".")
    function.__qualname__ = function.__name__
    function.__doc__ = docstring(command)
    function.__signature__ = declared  # type: ignore[attr-defined]
    return function


def make_members(
    commands: Iterable[Command] = COMMANDS.values(), call: Call = call
) -> dict[str, object]:
    """The package's functions, and a module of them for each family."""
    members: dict[str, object] = {}
    for command in commands:
        function = _make_function(command, call)
        family, _, rest = command.name.partition(" ")
        if not rest:
            members[function.__name__] = function
            continue
        if python_name(family) not in members:
            module = ModuleType(function.__module__, f"{FAMILIES[family]}.")
            members[python_name(family)] = sys.modules[module.__name__] = module
        setattr(members[python_name(family)], function.__name__, function)
    return members
