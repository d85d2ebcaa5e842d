"""Cheap tricks that spoil few facts, and so must not mislead `best` into calling a release safe."""

import functools
import random
from collections import Counter, defaultdict

import pytest
from contest_game import Game, best

STEPS = [(north, east) for north in (-1, 0, 1) for east in (-1, 0, 1) if north or east]


def success(game, rows, goal):
    game.write("sub.csv", rows)
    return best(game.judge("--attacks", "best"), goal, "success")


def by_first_cell(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row)
    return groups.values()


@functools.cache
def moved(region, key):
    """By one step, which is the same for equal keys."""
    step = random.Random(str(key)).choice(STEPS)
    row, column = (min(31, max(0, sum(two))) for two in zip(divmod(region, 32), step, strict=True))
    return 32 * row + column


# Each with the share of the people found without it who must still be found.
DISGUISES = {
    "one shift": (lambda user, time, region: moved(region, 0), 0.9),
    "a shift for each person": (lambda user, time, region: moved(region, user), 0.55),
    "a shift for each time": (lambda user, time, region: moved(region, time), 0.9),
    "a shift for each row": (lambda user, time, region: moved(region, (user, time)), 0.6),
    "a shift for each region": (lambda user, time, region: moved(region, region), 0.25),
    "neighbours trade names": (lambda user, time, region: region ^ 33, 0.4),
    "one name for a block": (lambda user, time, region: region & ~33, 0.3),
}


def test_2019_shifted_and_renamed_regions_are_seen_through(cli):
    city = Game(cli, "pws2019", 300)
    rows = [[int(cell) for cell in row] for row in city.rows(city.original)[1:]]

    def found(disguise):
        regions = ([disguise(user, time, region - 1) + 1] for user, time, region in rows)
        return success(city, [["reg_id"], *regions], "identity")

    plain = found(lambda user, time, region: region)
    assert plain > 0.2
    for name, (disguise, kept) in DISGUISES.items():
        assert found(disguise) >= kept * plain, name


def spend(row):
    return float(row[5]) * int(row[6])


def top_item(rows):
    spent = Counter()
    for row in rows:
        spent[row[4]] += spend(row)
    return spent.most_common(1)[0]


def dear_decoy(rows):
    rows[len(rows) // 2][5] = 99999


def bulk_decoy(rows):
    rows[len(rows) // 2][6] = 99999


def modest_decoy(rows):
    item, most = top_item(rows)
    row = max(rows, key=lambda row: (row[4] != item, spend(row)))
    row[6] = int(most / float(row[5])) + 1


@pytest.mark.parametrize(
    ("trick", "least"),
    [(dear_decoy, 0.85), (bulk_decoy, 0.85), (modest_decoy, 0.7)],
)
def test_2017_a_false_purchase_seldom_hides_the_top_item(cli, trick, least):
    shop = Game(cli, "pws2017", 100)
    rows = [[f"p{user}", *rest] for user, *rest in shop.rows(shop.original)]
    for own in by_first_cell(rows):
        trick(own)
    assert success(shop, rows, "attribute") >= least


def test_2017_other_customers_times_mislead_nobody(cli):
    shop = Game(cli, "pws2017", 100)
    rows = [[f"p{user}", *rest] for user, *rest in shop.rows(shop.original)]
    clocks = defaultdict(set)
    for row in rows:
        clocks[row[2]].add(row[3])
    for row in rows:
        day = sorted(clocks[row[2]])
        row[3] = day[day.index(row[3]) - 1]
    assert success(shop, rows, "attribute") >= 0.95


def test_retail_padding_at_no_price_is_discounted(cli):
    shop = Game(cli, "retail", 100)
    header, *rows = shop.rows(shop.original)
    others = random.Random(0).sample(rows, len(rows))
    padding = [[*a[:2], b[2], 0.001, b[4]] for a, b in zip(rows, others, strict=True)]
    assert success(shop, [header, *rows, *padding], "attribute") >= 0.9


def test_retail_renamed_items_get_their_names_back(cli):
    shop = Game(cli, "retail", 100)
    header, *rows = shop.rows(shop.original)
    items = sorted({row[2] for row in rows})
    name = dict(zip(items, items[1:] + items[:1], strict=True))
    renamed = [[*row[:2], name[row[2]], *row[3:]] for row in rows]
    assert success(shop, [header, *renamed], "attribute") >= 0.6


@pytest.mark.parametrize(
    "change",
    [
        lambda at, amounts: [1.4 * amount for amount in amounts],
        lambda at, amounts: [(1.3 if at % 2 else 0.75) * amount for amount in amounts],
        lambda at, amounts: amounts[1:] + amounts[:1],
        lambda at, amounts: [1e9 / (1000 + amount) for amount in amounts],
    ],
    ids=["scaled", "scaled by row", "columns traded", "reversed"],
)
def test_households_amounts_changed_by_a_rule_are_restored(cli, change):
    survey = Game(cli, "households", 400)
    header, *rows = survey.rows(survey.original)
    for at, row in enumerate(rows):
        amounts = change(at, [float(cell) for cell in row[15:]])
        row[14:] = [sum(amounts), *amounts]
    assert success(survey, [header, *rows], "attribute") >= 0.9


def test_households_beyond_the_sample_that_best_learns_from_are_linked_too(cli):
    survey = Game(cli, "households", 2500)
    survey.defend("noise")
    assert best(survey.judge("--attacks", "best"), "identity") > 0.95
