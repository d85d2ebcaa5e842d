"""Runs each page's examples in order, in a folder that holds only `examples`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
    return [text for marked, text in fenced if marked == language]


def named(page):
    return str(page.relative_to(ROOT))


# Spark's page is run by Spark's tests, and `console` blocks by those of the packages.
RUNNABLE = [p for p in PAGES if (blocks(p, "sh") or blocks(p, "python")) and p.name != "spark.md"]


@pytest.mark.parametrize("page", RUNNABLE, ids=named)
def test_the_examples_run(page, cli):
    shutil.copytree(ROOT / "examples", cli.folder / "examples")
    # A TOML block whose first line is "# NAME.toml" is that file.
    for text in blocks(page, "toml"):
        if name := re.match(r"# (\S+\.toml)\n", text):
            cli.write(name[1], text)
    environment = os.environ | {
        "PATH": f"{cli.program.parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "python"),
        "XDG_STATE_HOME": str(cli.folder / "state"),
    }
    for language, program in ("sh", ["bash", "-eo", "pipefail"]), ("python", [sys.executable]):
        script = cli.write(f"examples.{language}", "\n".join(blocks(page, language)))
        done = subprocess.run(
            [*program, script], cwd=cli.folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_no_command_hides_in_an_unmarked_block(page):
    assert not [text for text in blocks(page, "") if text.startswith("ashtrace ")]


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
