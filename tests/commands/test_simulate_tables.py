import csv
import math
from collections import Counter, defaultdict
from datetime import datetime
from statistics import correlation, mean, median

import pytest


def simulate(cli, kind, *arguments):
    result = cli.json("simulate", kind, "-o", "table.csv", *arguments)
    with open(cli.folder / "table.csv") as file:
        return result, list(csv.DictReader(file))


@pytest.fixture
def households(cli):
    _, rows = simulate(cli, "households")
    return [{name: int(value) for name, value in row.items()} for row in rows]


def test_a_household_has_14_quasi_identifiers_and_amounts_that_add_up(cli):
    result, rows = simulate(cli, "households", "--households", 300)
    assert len(rows) == result["households"] == 300
    assert (len(result["quasi_identifiers"]), len(result["amounts"])) == (14, 11)
    assert list(rows[0]) == result["quasi_identifiers"] + result["amounts"]
    for row in rows:
        total, *parts = (int(row[name]) for name in result["amounts"])
        assert total == sum(parts)
        assert min(parts) >= 0


def test_quasi_identifiers_depend_on_each_other(households):
    for row in households:
        assert row["earners"] <= row["members"]
        assert (row["family"] == 1) == (row["members"] == 1)
        assert (row["work"] == 4) == (row["industry"] == 0)
    assert mean(row["tenure"] == 1 for row in households if row["age"] >= 60) > 0.75
    assert mean(row["tenure"] == 1 for row in households if row["age"] < 35) < 0.4


def test_amounts_are_skewed_and_the_rich_spend_a_smaller_share_on_food(households):
    totals = [row["total"] for row in households]
    assert mean(totals) > 1.08 * median(totals)
    food = [row["food"] for row in households]
    assert correlation(food, totals) > 0.5
    shares = [row["food"] / row["total"] for row in households]
    assert correlation(shares, [math.log(total) for total in totals]) < -0.3


def test_a_receipt_is_one_customers_at_one_time_within_the_year(cli):
    result, rows = simulate(cli, "retail", "--customers", 60)
    assert list(rows[0]) == ["customer", "receipt", "time", "item", "price", "quantity", "country"]
    assert len(rows) == result["rows"]
    assert len({(row["customer"], row["country"]) for row in rows}) == 60
    receipts = {(row["receipt"], row["customer"], row["time"]) for row in rows}
    assert len(receipts) == len({row["receipt"] for row in rows}) == result["receipts"]
    times = [datetime.fromisoformat(row["time"]) for row in rows]
    assert times == sorted(times)
    assert datetime(2010, 12, 1) <= times[0] < times[-1] < datetime(2011, 12, 1)
    assert {time.weekday() for time in times} == {0, 1, 2, 3, 4, 6}
    assert cli.json("inspect", "table.csv")["people"] == 60


def test_items_are_heavy_tailed_and_customers_have_tastes(cli):
    _, rows = simulate(cli, "retail")
    assert 70 < len(rows) / 400 < 110
    sales = Counter(row["item"] for row in rows)
    assert sum(count for _, count in sales.most_common(200)) > 0.4 * len(rows)

    departments = defaultdict(Counter)
    for customer, item in {(row["customer"], row["item"]) for row in rows}:
        departments[customer][item[:2]] += 1

    def top_share(counts):
        return max(counts.values()) / counts.total()

    own = mean(top_share(counts) for counts in departments.values() if counts.total() > 50)
    assert own > 1.5 * top_share(sum(departments.values(), Counter()))


@pytest.mark.parametrize("kind", ["households", "retail"])
def test_the_seed_decides_the_table_and_threads_do_not(cli, kind):
    first = simulate(cli, kind, "--threads", 1)
    assert simulate(cli, kind, "--threads", 3) == first
    assert simulate(cli, kind, "--seed", 1) != first


@pytest.mark.parametrize(
    ("kind", "option"),
    [("households", "--households"), ("retail", "--customers"), ("retail", "--items")],
)
def test_the_smallest_size_works_and_none_is_refused(cli, kind, option):
    assert option in cli.error("simulate", kind, option, 0, "-o", "table.csv", status=2)
    assert not list(cli.folder.iterdir())
    assert simulate(cli, kind, option, 1)[1]
