import csv
import re

import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}\"'&"
NAMES = ("Owls", "Larks", HOSTILE)
PATIENT = {"timeout": 30_000}


@pytest.fixture
def visit(browser, contest):
    """Opens the contest in its own browser. Script errors and outside requests fail the test."""
    contexts, faults = [], []

    def visit():
        contexts.append(browser.new_context())
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("dialog", lambda box: (box.type == "confirm" or faults.append(box), box.accept()))
        page.on("request", lambda sent: contest.url in sent.url or faults.append(sent.url))
        page.goto(contest.url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def press(place, name):
    place.get_by_role("button", name=name).click()


def download(page, name, path, within=None):
    with page.expect_download() as started:
        press(within or page, name)
    started.value.save_as(path)
    return path


def upload(page, name, path, within=None):
    with page.expect_file_chooser() as chooser:
        press(within or page, name)
    with page.expect_response(lambda response: response.request.method == "POST"):
        chooser.value.set_files(path)
    expect(page.locator("#notice")).not_to_contain_text("Judging", **PATIENT)
    return page.inner_text("#notice")


def look_again(page):
    """Spares the wait for the next poll."""
    page.evaluate("refresh()")


def cells(page, table):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{table} tr").all()[1:]]


def test_three_teams_play_a_whole_contest(cli, serve, visit, open_page):
    contest = serve(people=20, attacks='["I1", "T1"]')
    rules, folder = ("--rules", "cup/kit"), cli.folder
    organiser = visit()
    organiser.get_by_label("Token").fill(contest.organiser.token)
    press(organiser, "Sign in")
    organiser.get_by_text("60 unused codes").click()
    codes = organiser.locator("#codes code").all_inner_texts()

    pages = {name: visit() for name in NAMES}
    for (name, page), defence in zip(pages.items(), ("none", "pl:8,1", "swap:0.1"), strict=True):
        page.get_by_label("Team name").fill(name)
        page.get_by_label("Code from").fill(codes.pop())
        press(page, "Join")
        assert contest.signed_in(page.inner_text("#token")).json("me")["name"] == name
        original = download(page, "Download your original", folder / "original.csv")
        cli.run("contest", "defend", *rules, "--defence", defence, original, "-o", "defence.csv")
        assert re.search(
            r"original.csv, line 1.*header", upload(page, "Submit a defence", original)
        )
        utility = cli.json("contest", "utility", *rules, original, "defence.csv")["utility"]
        accepted = upload(page, "Submit a defence", folder / "defence.csv")
        assert float(re.search(r"utility ([\d.]+)", accepted)[1]) == pytest.approx(
            utility, abs=6e-4
        )
        expect(page.locator("#account")).to_contain_text("4 left", **PATIENT)

    press(organiser, "Close joining")
    expect(organiser.locator("#account")).to_contain_text("Joining is closed", **PATIENT)
    press(organiser, "Start the attack phase")
    # This page finds out by itself.
    expect(pages["Owls"].locator("#badges")).to_have_text("Attack phase", **PATIENT)
    for name, page in pages.items():
        if name == HOSTILE:
            press(organiser, "Freeze the board")
            expect(organiser.locator("#badges")).to_contain_text("frozen", **PATIENT)
            frozen = cells(organiser, "#matrix")
        look_again(page)
        for rival in set(NAMES) - {name}:
            row = page.locator("#targets tr", has_text=rival)
            release = download(page, "Release", folder / "release.csv", row)
            knowledge = download(page, "Knowledge", folder / "knowledge.csv", row)
            for goal, button in (("identity", "Identities"), ("attribute", "Attributes")):
                attack = (release, "--knowledge", knowledge, "--goal", goal, "-o", "guess.csv")
                cli.run("contest", "attack", *rules, *attack)
                said = upload(page, button, folder / "guess.csv", row)
                assert ("hidden" if name == HOSTILE else "Accepted: success") in said
                expect(row).to_contain_text(f"{button} (1 left)", **PATIENT)

    press(organiser, "Close the contest")
    expect(organiser.locator("#badges")).to_contain_text("Closed", **PATIENT)
    assert cells(organiser, "#matrix") == frozen
    press(organiser, "Unfreeze the board")
    expect(organiser.locator("#attackers tr")).to_have_count(4, **PATIENT)
    exported = download(organiser, "results.csv", folder / "results.csv")
    results = list(csv.DictReader(exported.read_text().splitlines()))
    assert {row["team"] for row in results} == set(NAMES)
    assert all(float(row["attack_points"]) > 0.3 for row in results)

    cli.run("contest", "export", "cup", "-o", "out")
    player = pages[HOSTILE]
    player.set_viewport_size({"width": 360, "height": 800})
    player.reload()
    expect(player.locator("#submissions tr")).to_have_count(6, **PATIENT)
    assert player.evaluate("document.documentElement.scrollWidth") <= 360
    for page in (organiser, player, open_page(folder / "out/board.html")):
        shown = cells(page, "#defenders")
        assert [row[:2] for row in shown] == [[row["rank"], row["team"]] for row in results]
        assert [float(row[3]) for row in shown] == [
            pytest.approx(float(row["safety"]), abs=6e-4) for row in results
        ]
        assert [row[3:].count("·") for row in cells(page, "#matrix")] == [1, 1, 1]
        assert page.locator("#trade g[aria-label=dot] > circle").count() == 3
        assert page.locator("img").count() == 0
        assert not re.search("NaN|undefined|null|false", page.inner_text("main"))
