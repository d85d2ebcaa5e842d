import pandas as pd
import pytest

TIMES = ["start_time", "end_time"]


@pytest.mark.parametrize("has_riders", [True, False])
def test_small_groups_are_counted_as_pandas_counts_them(cli, open_page, has_riders):
    size = ["--people", 150, "--places", 4, "--days", 2, "--missed", 0.1]
    cli.run(
        "simulate", "city", "--trips", *size, *([] if has_riders else ["--no-ids"]), "-o", "t.csv"
    )
    report = cli.json("audit", "t.csv", "--k", 3, "--grid", "exact", "--slot", "3h")
    trips = pd.read_csv(cli.folder / "t.csv", parse_dates=TIMES)
    riders = trips.pop("user") if has_riders else trips.index

    def share(slot):
        keys = trips.assign(**{name: trips[name].dt.floor(slot) for name in TIMES})
        groups = keys.assign(rider=riders).groupby(list(keys), dropna=False)
        return (groups.rider.transform("nunique") < 3).mean()

    found = report["trip_groups"]
    assert found["own"]["share"] == pytest.approx(share("1s"))
    assert 0 < found["audit"]["share"] == pytest.approx(share("3h"))
    assert found["sweep"][0]["shares"] == pytest.approx(
        [share(s) for s in ["15min", "1h", "3h", "1D"]]
    )
    assert "of trips are in groups of fewer than 3" in report["findings"][0]["headline"]
    assert has_riders or "no rider's ID" in report["skipped"]["linkability"]

    page = open_page(cli.folder / "audit/report.html")
    assert page.locator("#trip-sweep td").count() == 4 * 5
    assert f"{share('3h'):.0%}"[:-1] in page.locator("#trip-groups").inner_text()
