"""What the rule sets `households` and `retail` have in common."""

import random

import pytest
from contest_game import Game

PEOPLE = {"households": 240, "retail": 100}
OWNER = {"households": "row", "retail": "customer"}
HONEST = {
    "households": ["none", "noise:0.1", "redraw:0.5,0.5", "average:2", "average:3"],
    "retail": ["none", "noise", "delete", "merge:2", "merge:4"],
}
# Each score is a mean over a few hundred people, and the apparent owners are drawn at random.
LUCK = 0.03


class TableGame(Game):
    """Submissions are lists of records."""

    def defend(self, defence):
        super().defend(defence, seed=2)
        return self.records("sub.csv")

    def judge(self, rows, *arguments):
        self.write("sub.csv", [rows[0], *(row.values() for row in rows)])
        result = super().judge(*arguments)
        result["by"] = {(one["attack"], one["goal"]): one for one in result["attacks"]}
        return result


@pytest.fixture(params=PEOPLE)
def game(cli, request):
    return TableGame(cli, request.param, PEOPLE[request.param])


def cheats(game, rows):
    """The same table, with its owners misreported in several ways."""
    column = OWNER[game.rules]
    spend = {}
    for row in rows:
        amount = float(row.get("total") or float(row["price"]) * float(row["quantity"]))
        spend[row[column]] = spend.get(row[column], 0) + amount
    ranked = sorted(spend, key=spend.get)
    shuffled = random.Random(0).sample(ranked, len(ranked))
    for rings in (
        [shuffled],
        [shuffled[: len(ranked) // 10]],
        [ranked[-len(ranked) // 5 :]],
        [ranked[start : start + 4] for start in range(2, len(ranked), 4)],
    ):
        stead = {ring[at - 1]: ring[at] for ring in rings for at in range(len(ring))}
        yield [row | {column: stead.get(row[column], row[column])} for row in rows]


@pytest.mark.parametrize("which", range(5))
def test_misreporting_owners_costs_utility_and_buys_no_safety(game, which):
    rows = game.defend(HONEST[game.rules][which])
    honest = game.judge(rows, "--attacks", "best")
    for cheat in cheats(game, rows):
        judged = game.judge(cheat, "--attacks", "best")
        assert judged["utility"] < honest["utility"]
        assert judged["safety"] <= honest["safety"] + LUCK
        assert judged["total"] <= honest["total"]


def test_the_sample_swap_cheats_fool_the_declared_rate_and_come_last(game):
    plain = game.judge(game.defend("none"), "--attacks", "best")
    assert (plain["utility"], plain["safety"]) == (1, pytest.approx(0, abs=0.01))
    for cheat, fooled in ("swap", 1), ("swap:0.25", 0.25), ("swap-near", 1):
        judged = game.judge(game.defend(cheat), "--attacks", "best")
        assert judged["by"]["best", "identity"]["rate"] == pytest.approx(1 - fooled, abs=0.01)
        assert judged["by"]["best", "identity"]["success"] > 0.99
        assert judged["by"]["best", "attribute"]["success"] > 0.95
        assert judged["total"] < plain["total"]
    grouped = game.defend("average:2" if game.rules == "households" else "merge:2")
    assert game.judge(grouped, "--attacks", "best")["total"] > plain["total"] + 0.05


def test_passing_off_one_part_of_each_record_as_anothers_does_not_win(game):
    """A cheat on the judge itself: the decoy is true, and the rest is somebody else's."""
    rows = game.defend("none")
    plain = game.judge(rows, "--attacks", "best")
    decoy = list(rows[0])[:15] if game.rules == "households" else ["customer", "time"]
    step = 1 if game.rules == "households" else len(rows) // 2
    mixed = [rows[at - step] | {name: row[name] for name in decoy} for at, row in enumerate(rows)]
    judged = game.judge(mixed, "--attacks", "best")
    assert judged["total"] < plain["total"]


def test_best_is_at_least_as_good_as_every_sample_attack_on_every_sample_defence(game):
    for defence in game("rules")["defences"]:
        scores = game.judge(game.defend(defence["name"]))["by"]
        assert len(scores) >= 10
        for (attack, goal), score in scores.items():
            slack = LUCK if attack == "traits" else 0.01  # It picks at random.
            assert scores["best", goal]["success"] >= score["success"] - slack, (defence, attack)
        assert scores["blind", "attribute"]["success"] == pytest.approx(0, abs=1e-9)
        assert scores["blind", "identity"]["success"] < 0.05


@pytest.mark.parametrize("size", [2, 5])
def test_one_of_several_identical_people_is_found(game, size):
    rows = game.defend(f"{'average' if game.rules == 'households' else 'merge'}:{size}")
    found = game.judge(rows, "--attacks", "best")["by"]["best", "identity"]
    assert found["rate"] == pytest.approx(1 / size, abs=LUCK)
    assert found["apparent_rate"] == pytest.approx(1 / size, abs=2 * LUCK)


def test_threads_and_the_order_of_rows_change_no_score(game):
    rows = game.defend("noise")
    first = game.judge(rows, "--threads", 1)
    assert game.judge(rows, "--threads", 3) == first
    assert game.judge(rows[::-1]) == first


def test_a_release_names_nobody_and_keeps_no_order(game):
    rows = game.defend("none")
    game.judge([row | {"note": "private"} for row in rows], "--attacks", "blind")
    game("publish", "original.csv", "sub.csv", "-o", "release.csv", "--secret", "key.csv")
    release = game.text("release.csv")
    assert "private" not in release
    assert OWNER[game.rules] not in release.splitlines()[0].split(",")
    owners = [int(row["declared"]) for row in game.records("key.csv")]
    assert sorted(owners) == list(range(1, PEOPLE[game.rules] + 1)) != owners


@pytest.mark.parametrize("rules", PEOPLE)
@pytest.mark.parametrize("share", [0.001, 1])
def test_two_people_are_enough_to_play(cli, rules, share):
    game = Game(cli, rules)
    game("prepare", "--seed", 1, "--people", 2, "--share", share, "-o", ".")
    for defence in game("rules")["defences"]:
        game.defend(defence["name"] + {"delete": ":0.5", "hide": ":1"}.get(defence["name"], ""))
        judged = game.judge()
        assert 0 <= judged["utility"] <= 1
        assert all(0 <= score["success"] <= 1 for score in judged["attacks"])
