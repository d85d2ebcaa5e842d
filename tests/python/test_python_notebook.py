"""The tutorial, and how results look in a browser."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import ashtrace

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def run_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(ashtrace.__file__).parent.parent))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def run(notebook):
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return run


@pytest.fixture
def show(open_page, tmp_path):
    def show(result):
        path = tmp_path / "shown.html"
        path.write_text(f'<!doctype html><meta charset="utf-8">{result._repr_html_()}')
        return open_page(path)

    return show


@pytest.fixture(scope="module")
def city():
    return ashtrace.simulate.city(people=150, places=40, days=2)


def test_the_tutorial_runs(run_notebook, tmp_path):
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    (tmp_path / "town.csv.gz").symlink_to(ROOT / "examples/town.csv.gz")
    outputs = run_notebook(notebook)
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("<iframe" in page for page in pages) == 2
    assert any("<svg" in page for page in pages)
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_a_notebook_shows_progress_and_clears_it(run_notebook):
    code = """
import ashtrace, signal, IPython
shown = []
def stop_at_bar(message):
    shown.append(message["content"]["data"]["text/html"])
    if "Writing" in shown[-1]:
        signal.raise_signal(signal.SIGINT)
    return message
IPython.get_ipython().display_pub.register_hook(stop_at_bar)
try:
    ashtrace.simulate.city(people=9000, days=56, threads=1, output="city.csv.gz")
except KeyboardInterrupt:
    assert shown[-2].startswith("<progress value=") and shown[-1] == ""
    print("stopped")
"""
    outputs = run_notebook(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    assert outputs[-1]["text"] == "stopped\n"


def test_the_audit_draws_itself_as_its_report(city, show):
    report = show(ashtrace.audit(city, output=None)).frame_locator("iframe")
    assert "single out" in report.locator("body").inner_text()
    assert report.locator("svg").count() > 3


def test_unicity_draws_its_figures(city, show):
    result = ashtrace.unicity(city, points=[1, 4], sweep=True, curve=True)
    charts = show(result).locator("svg")
    assert charts.count() == 3
    track, bar = (charts.first.locator("rect").nth(i).bounding_box()["width"] for i in (2, 3))
    assert bar / track == pytest.approx(result.unicity[1]["estimate"], abs=0.005)


def test_other_results_draw_themselves_and_show_nobody(city, show, tmp_path):
    domain = {"from_": "2024-04-01", "to": "2024-04-03", "area": "-40.1,39.9,-39.9,40.1"}
    private = {"epsilon": 1, "delta": 1e-6, "grid": "h3:6", "ledger": tmp_path / "ledger.jsonl"}
    counts, release = ashtrace.aggregate(city), ashtrace.protect.traces(city)
    for result in (
        counts,
        release,
        ashtrace.protect.flows(city, **domain, **private),
        ashtrace.risk(city),
        ashtrace.membership(city, targets=10),
        ashtrace.link(release, reference=city),
        ashtrace.score(ashtrace.recover(counts, method="paper"), truth=city, control="none"),
    ):
        page = show(result)
        assert page.locator("svg").count() == 1
        assert city.to_arrow()["user"][0].as_py() not in page.content()


def test_results_with_little_to_draw_still_show(city):
    for result in (
        ashtrace.unicity(city, points=[99], sweep=True, curve=True),
        ashtrace.aggregate(city, hide_below=5),
        ashtrace.aggregate(city, slot="1w"),
    ):
        assert "<pre" in result._repr_html_()


def test_users_text_stays_text(city, show):
    name = "<img src=x onerror=alert(1)>"
    page = show(ashtrace.inspect(city.to_pandas().assign(**{name: 1})))
    assert name in page.locator("pre").inner_text()
