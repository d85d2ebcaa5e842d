import csv

import pytest

HOSTILE = "</script><img src=x onerror=alert(1)><style>{{ 7*7 }}\"'&amp;"


def assert_charts_are_drawn(page):
    for chart in page.locator("[data-chart]").all():
        marks = chart.locator(
            ", ".join(f"g[aria-label={mark}] > *" for mark in ("dot", "bar", "line", "cell"))
        )
        assert marks.count() > 0, chart.get_attribute("data-chart")
    return {chart.get_attribute("data-chart") for chart in page.locator("[data-chart]").all()}


def test_a_full_report_draws_every_chart_and_fits_a_phone(cli, open_page):
    cli.run("simulate", "city", "--people", 60, "--places", 15, "--days", 1, "-o", "city.csv")
    report = cli.json("audit", "city.csv", "--defences", "--population", 5000)
    for width in (1200, 360):
        page = open_page(cli.folder / "audit/report.html", width)
        assert assert_charts_are_drawn(page) == {
            *("unicity", "resolution", "population", "crowds", "map", "hours"),
            *("stages", "errors", "sweep", "count-defences", "trace-defences"),
        }
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    text = page.inner_text("body")
    assert all(finding["text"] in text for finding in report["findings"])
    assert not any(word in text for word in ("NaN", "undefined", "null"))
    assert not any(
        f"u{person:02}" in page.get_attribute("body", "data-json") for person in range(60)
    )


def test_the_first_screen_of_purchases_says_what_was_not_assessed(cli, open_page):
    rows = (
        f"c{person},2024-05-{day + 1:02} 08:00,item {person * day % 37},1\n"
        for person in range(1100)
        for day in range(1 + person % 6)
    )
    cli.write("t.csv", "user,time,item,till\n" + "".join(rows))
    cli.run("audit", "t.csv", "--place", "item")
    page = open_page(cli.folder / "audit/report.html", 360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "Some columns were not assessed" in page.inner_text("header")
    assert "a sample of the people" in page.inner_text("#findings")
    assert page.inner_text("#findings").count("What to do") == page.locator(".finding").count()
    for link in page.locator("a").all():
        assert page.locator(link.get_attribute("href")).count() == 1


def test_hostile_names_stay_text(cli, open_page):
    name = HOSTILE.replace("/", "") + ".csv"
    with open(cli.folder / name, "w") as file:
        csv.writer(file).writerows(
            [("user", "time", "place", "lat", "lon", HOSTILE)]
            + [
                (f"person-{person}x", f"2024-05-13 {hour:02}:00", HOSTILE, 52.2, 0.1, "")
                for person in range(12)
                for hour in range(24)
            ]
        )
    cli.run("audit", name)
    page = open_page(cli.folder / "audit/report.html")
    assert page.locator("td.name").inner_text().startswith(HOSTILE)
    assert {name, HOSTILE} <= set(page.locator("#input code").all_inner_texts())
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert "person-" not in page.content()


def test_the_policy_allows_no_network(cli, open_page):
    cli.write("t.csv", "user,time,place\na,2024-05-13 08:00,shop\n")
    cli.run("audit", "t.csv")
    page = open_page(cli.folder / "audit/report.html")
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none';")
    assert {s for s in sources if "sha256-" not in s} == {"'none'", "'unsafe-inline'", "data:"}


@pytest.mark.parametrize("arguments", [(), ("--defences",), ("--slot", "1d"), ("--points", 9)])
def test_what_cant_be_done_says_why(cli, open_page, arguments):
    cli.write("t.csv", "user,time,place\na,2024-05-13 08:00,shop\nb,2024-05-14 08:00,shop\n")
    cli.run("audit", "t.csv", *arguments)
    text = open_page(cli.folder / "audit/report.html").inner_text("body")
    assert "Not assessed. The places have no coordinates" in text
    assert "There is no map" in text
