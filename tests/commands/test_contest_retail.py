from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import combinations
from statistics import mean

import pytest
from contest_game import Game, rank

SALES = """\
customer,time,item,price,quantity
ann,2011-01-13T09:00:00,tea,2.5,2
ann,2011-01-13T09:00:00,jam,1.25,1
ann,2011-03-01T10:00:00,pen,1,12
bob,2011-02-14T12:30:00,tea,2.5,1
bob,2011-02-14T12:30:00,mug,4,1
cy,2011-03-20T17:00:00,ink,3,1
dee,2011-03-21T08:00:00,mug,4,2
"""


@pytest.fixture
def game(cli):
    return Game(cli, "retail")


def test_the_designs_worked_example_gives_two_thirds(cli, game):
    cli.write("t.csv", SALES)
    cli.write("at.csv", SALES.replace("cy,2011-03-20T17:00:00,ink,3,1\n", ""))
    game("publish", "t.csv", "at.csv", "-o", "release.csv", "--secret", "secret.csv")
    sizes = Counter(row["pseudonym"] for row in game.records("release.csv"))
    guessed = {3: "ann", 2: "bob", 1: "cy"}
    cli.write("guess.csv", "\n".join(["customer", *(guessed[sizes[name]] for name in "123")]))
    score = game("score", "t.csv", "guess.csv", "--secret", "secret.csv")
    assert (score["rate"], score["baseline"]) == (pytest.approx(2 / 3), 1 / 4)


def day(row):
    return datetime.fromisoformat(row["time"]).replace(tzinfo=UTC).timestamp() // 86400


def revenue(rows, key):
    totals = Counter()
    for row in rows:
        totals[key(row)] += float(row["price"]) * float(row["quantity"])
    return totals


def apart(old, new):
    return sum(abs(old[key] - new[key]) for key in old | new) / (old.total() + new.total())


def by_customer(rows):
    histories = defaultdict(list)
    for row in rows:
        histories[row["customer"]].append(row)
    return histories


def items_of(rows):
    return {row["item"] for row in rows}


def jaccard(one, other):
    return len(one & other) / len(one | other)


def worth(history):
    days = {day(row) for row in history}
    return max(days), len(days), revenue(history, lambda _: 0)[0]


def quartile(value, column):
    return min(3, int(4 * rank(value, column)))


def losses(before, after):
    old, new = by_customer(before), by_customer(after)
    buyers = Counter(item for rows in old.values() for item in items_of(rows))
    top = set(sorted(buyers, key=lambda item: (buyers[item], item))[-100:])
    first = min(map(day, before))
    axes = list(zip(*map(worth, old.values()), strict=True))

    def spending(rows):
        return revenue(rows, lambda row: day(row) // 30)

    def compare(keys_of):
        return apart(*(Counter(k for r in h.values() for k in keys_of(r)) for h in (old, new)))

    def compare_revenue(key):
        return apart(revenue(before, key), revenue(after, key))

    records = mean(
        (
            1
            - jaccard(items_of(old[c]), items_of(new[c]))
            + apart(spending(old[c]), spending(new[c]))
        )
        for c in old
    )
    return records / 2, {
        "item_buyers": compare(items_of),
        "item_revenue": compare_revenue(lambda row: row["item"]),
        "weekly_revenue": compare_revenue(lambda row: (day(row) - first) // 7),
        "item_pairs": compare(lambda rows: combinations(sorted(items_of(rows) & top), 2)),
        "segments": compare(lambda rows: [tuple(map(quartile, worth(rows), axes))]),
    }


@pytest.mark.parametrize("defence", ["noise", "replace", "pad", "mix"])
def test_utility_is_as_the_manual_defines_it(cli, game, defence):
    cli.run("simulate", "retail", "--customers", 30, "--items", 300, "-o", "t.csv")
    result = game("defend", "t.csv", "--defence", defence, "--seed", 1, "-o", "at.csv")
    records, rest = losses(game.records("t.csv"), game.records("at.csv"))
    expected = rest | {"records": records, "utility": 1 - (records + max(rest.values())) / 2}
    assert {name: result[name] for name in expected} == pytest.approx(expected)


def test_an_estimate_is_scored_on_the_withheld_items_alone(cli, game):
    cli.write("t.csv", SALES)
    lines = SALES.splitlines()
    cli.write("known.csv", "\n".join(lines[:2] + lines[5:]))
    cli.write("guess.csv", "customer,item\nann,tea\nann,jam\nann,jam\nbob,tea\nbob,yacht\ncy,tea\n")
    goal = ("--goal", "attribute", "--knowledge", "known.csv")
    assert game("score", "t.csv", "guess.csv", *goal)["rate"] == (1 / 2 + 1 / 2) / 2
    cli.write("guess.csv", "customer,item\nann,tea\neve,tea\n")
    assert "line 3:" in game.error("score", "t.csv", "guess.csv", *goal)


@pytest.mark.parametrize("share", [0.3, 1])
def test_knowledge_has_some_rows_of_everybody_and_withholds_an_item(game, share):
    game("prepare", "--people", 50, "--share", share, "--seed", 1, "-o", ".")
    original, knowledge = game.records("original.csv"), game.records("knowledge.csv")
    assert len(knowledge) / len(original) == pytest.approx(share, abs=0.04)
    known = by_customer(knowledge)
    for customer, rows in by_customer(original).items():
        assert known[customer]
        assert all(row in rows for row in known[customer])
        assert items_of(known[customer]) < items_of(rows) or len(items_of(rows)) == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "rule"),
    [
        ("cy,", "eve,", 7, "customer"),
        ("ink", "yacht", 7, "item"),
        ("2011-03-01", "2011-02-30", 4, "time"),
        ("2011-03-21", "2011-03-22", 8, "time"),
        ("1.25", "0", 3, "price"),
        ("1.25", "cheap", 3, "price"),
        (",12", ",-12", 4, "quantity"),
        (",12", ",1e10", 4, "quantity"),
        ("price", "cost", 1, "header"),
    ],
)
def test_a_refusal_names_the_line_and_the_rule(game, old, new, line, rule):
    message = game.refusal(SALES, SALES.replace(old, new))
    assert f"line {line}:" in message
    assert f"(rule {rule})" in message
    assert "yacht" not in message


def test_a_submission_keeps_half_the_customers_and_grows_tenfold_at_most(game):
    header, *lines = SALES.splitlines()
    for kept, rule in (lines[:3], "customer-count"), (lines * 11, "row-count"):
        assert f"(rule {rule})" in game.refusal(SALES, "\n".join([header, *kept]))


def test_a_shops_export_is_read_without_its_returns_and_its_ids(cli, game):
    cli.write(
        "export.csv",
        "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID\n"
        '1,=A1,"7"" FRAME, RED",6,12/1/2010 8:26,2.55,17850.0\n'
        "C2,B2,MUG,-1,12/2/2010 9:00,4,17850.0\n"
        "3,B2,MUG,1,12/3/2010 9:00,4,\n"
        "4,B2,MUG,1,12/4/2010 9:00,0,13047.0\n"
        "5,B2,MUG,2,12/13/2010 16:05,4,13047.0\n",
    )
    game("prepare", "export.csv", "-o", ".")
    rows = game.records("original.csv")
    assert {row.pop("customer") for row in rows} == {"1", "2"}
    assert sorted(list(row.values()) for row in rows) == [
        ["2010-12-01T08:26:00", "'=A1", "2.55", "6"],
        ["2010-12-13T16:05:00", "B2", "4", "2"],
    ]


def test_dates_that_could_be_read_two_ways_are_refused(cli, game):
    cli.write("t.csv", "customer,date,time,item,price,qty\na,1/2/2011,9:00,x,1,1\n")
    assert "day or the month first" in game.error("prepare", "t.csv", "-o", ".")


def test_online_retail_is_played_as_it_was_saved(cli, game, shared):
    source = shared / "data/retail/online-retail.csv.gz"
    assert game("prepare", source, "--seed", 1, "-o", ".")["people"] == 4338
    assert (cli.folder / "original.csv").read_text().count("\n") == 1 + 397884
