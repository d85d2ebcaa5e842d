from collections import Counter
from itertools import combinations, combinations_with_replacement
from statistics import correlation, mean, pstdev

import pytest
from contest_game import Game, rank

TABLE = """\
town,age,total,food,rent
York,30,300,100,200
York,40,450,150,300
"Hull, East",30,120,120,0
Leeds,50,900,400,500
"""


@pytest.fixture
def game(cli):
    return Game(cli, "households")


def test_the_designs_worked_example_gives_two_thirds(cli, game):
    cli.write("x.csv", "kind,amount\n0,22\n1,88\n1,55\n0,66\n")
    cli.write("y.csv", "row,kind,amount\n4,1,60\n1,0,20\n2,1,80\n")
    game("publish", "x.csv", "y.csv", "-o", "release.csv", "--secret", "secret.csv")
    guessed = {"60": "3", "20": "1", "80": "2"}
    lines = [guessed[row["amount"]] for row in game.records("release.csv")]
    cli.write("guess.csv", "\n".join(["household", *lines]))
    score = game("score", "x.csv", "guess.csv", "--secret", "secret.csv")
    assert (score["rate"], score["baseline"]) == (pytest.approx(2 / 3), 1 / 4)


def column(rows, name):
    return [float(row[name]) for row in rows]


def records_loss(before, after, traits, amounts):
    differ = {t: mean(a[t] != b[t] for a in before for b in before) for t in traits}
    ranks = {m: [rank(value, column(before, m)) for value in column(before, m)] for m in amounts}
    usual_gap = sum(mean(abs(a - b) for a in ranks[m] for b in ranks[m]) for m in amounts)
    losses = [1.0] * len(before)
    for row in after:
        at = int(row["row"]) - 1
        changes = sum(differ[t] if row[t] == "*" else row[t] != before[at][t] for t in traits)
        gaps = sum(abs(rank(float(row[m]), column(before, m)) - ranks[m][at]) for m in amounts)
        losses[at] = (changes / sum(differ.values()) + gaps / usual_gap) / 2
    return min(1, mean(losses))


def statistics_losses(before, after, traits, amounts):
    def moments(name):
        old, new = column(before, name), column(after, name)
        return min(1, (abs(mean(old) - mean(new)) + abs(pstdev(old) - pstdev(new))) / pstdev(old))

    def cross_means(name):
        error = size = 0
        for trait in traits:
            for value, count in Counter(row[trait] for row in before).items():
                old, new = (
                    mean(column([row for row in rows if row[trait] == value] or rows, name))
                    for rows in (before, after)
                )
                error += count * abs(old - new)
                size += count * abs(old - mean(column(before, name)))
        return min(1, error / size)

    def cross_counts(one, other):
        old, new = (Counter((row[one], row[other]) for row in rows) for rows in (before, after))
        return sum(abs(old[key] / len(before) - new[key] / len(after)) for key in old | new) / 2

    pairs = [
        [correlation(column(rows, one), column(rows, other)) for rows in (before, after)]
        for one, other in combinations(amounts, 2)
    ]
    return {
        "moments": mean(map(moments, amounts)),
        "correlations": min(1, sum(abs(a - b) for a, b in pairs) / sum(abs(a) for a, _ in pairs)),
        "cross_means": mean(map(cross_means, amounts)),
        "cross_counts": mean(cross_counts(*p) for p in combinations_with_replacement(traits, 2)),
        "deleted": 1 - len(after) / len(before),
    }


@pytest.mark.parametrize("defence", ["redraw", "hide:0.2", "delete", "average"])
def test_utility_is_as_the_manual_defines_it(cli, game, defence):
    cli.run("simulate", "households", "--households", 40, "-o", "x.csv")
    result = game("defend", "x.csv", "--defence", defence, "--seed", 1, "-o", "y.csv")
    before, after = game.records("x.csv"), game.records("y.csv")
    traits, amounts = list(before[0])[:14], list(before[0])[15:]
    records = records_loss(before, after, traits, amounts)
    losses = statistics_losses(before, after, traits, amounts)
    expected = losses | {"records": records, "utility": 1 - (records + max(losses.values())) / 2}
    assert {name: result[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_an_estimate_is_scored_by_its_gap_in_rank(cli, game):
    game("prepare", "--people", 60, "--seed", 1, "-o", ".")
    original = game.records("original.csv")
    asked = [
        next(name.removeprefix("amount:") for name, cell in row.items() if cell == "?")
        for row in game.records("knowledge.csv")
    ]
    truths = [float(row[name]) for row, name in zip(original, asked, strict=True)]
    cli.write("guess.csv", "amount\n" + "".join(f"{1.1 * truth}\n" for truth in truths))
    goal = ("--goal", "attribute", "--knowledge", "knowledge.csv")
    score = game("score", "original.csv", "guess.csv", *goal)
    error = mean(
        abs(rank(1.1 * truth, column(original, name)) - rank(truth, column(original, name)))
        for truth, name in zip(truths, asked, strict=True)
    )
    assert score["rate"] == pytest.approx(1 - error)
    assert score["success"] == pytest.approx(1 - error / (1 - score["baseline"]))


@pytest.mark.parametrize("share", [0.3, 1])
def test_knowledge_shows_its_share_and_never_the_total_or_the_amount_asked_for(game, share):
    game("prepare", "--people", 300, "--share", share, "--seed", 1, "-o", ".")
    shown = []
    for known, row in zip(game.records("knowledge.csv"), game.records("original.csv"), strict=True):
        assert not any("total" in name for name in known)
        amounts = {name[7:]: cell for name, cell in known.items() if name.startswith("amount:")}
        assert list(amounts.values()).count("?") == 1
        assert all(cell in ("", "?", row[name]) for name, cell in amounts.items())
        shown += [cell != "" for cell in amounts.values() if cell != "?"]
    assert mean(shown) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize(
    ("old", "new", "line", "rule"),
    [
        ("York,40", "Paris,40", 3, "value"),
        ("450,150", "450,many", 3, "amount"),
        ("450,150", "450,1e99", 3, "amount"),
        ("120,120,0", "120,130,-10", 4, "amount"),
        ("900,", "950,", 5, "total"),
        (",rent", ",lease", 1, "header"),
        ("Leeds,50,", "Leeds,", 5, "columns"),
    ],
)
def test_a_refusal_names_the_line_and_the_rule(game, old, new, line, rule):
    message = game.refusal(TABLE, TABLE.replace(old, new))
    assert f"line {line}:" in message
    assert f"(rule {rule})" in message
    assert "Paris" not in message


@pytest.mark.parametrize(
    ("rows", "fault"),
    [(["1", "1"], "line 3:"), (["1", "5"], "line 3:"), (["0", "2"], "line 2:"), (["1"], "count")],
)
def test_half_the_rows_must_stay_each_from_a_household_of_its_own(game, rows, fault):
    lines = "".join(f"{row},*,*,3,1,2\n" for row in rows)
    assert fault in game.refusal(TABLE, "row,town,age,total,food,rent\n" + lines)


def test_a_table_as_a_data_frame_saves_it_is_the_same_table(cli, game):
    cli.write("x.csv", TABLE)
    cli.write(
        "y.csv",
        ",Rent,food,total,age,town\r\n0,200.0,100,3e2,30.0,York\r\n1,300,150,450,40.0,York\r\n"
        '2,0,120,120,30.0,"Hull, East"\r\n3,500,400,900,50.0,Leeds\r\n',
    )
    assert game("utility", "x.csv", "y.csv")["utility"] == 1
    header, *lines = TABLE.splitlines()
    cli.write("y.csv", f"row,{header}\n" + "".join(f"{n + 1}.0,{lines[n]}\n" for n in range(4)))
    assert game("utility", "x.csv", "y.csv")["utility"] == 1


def test_an_organisers_table_loses_its_ids_and_has_its_amounts_found(cli, game):
    lines = [
        f"h{n},{n % 2 + 1},{n % 3},{n % 2 + 1 + n % 3},={n % 4},"
        f"{n * 7},{n * n},{n * 7 + n * n},{n}.5"
        for n in range(1, 21)
    ]
    header = "survey_id,adults,children,members,area,food,rent,sum,savings amount"
    cli.write("own.csv", "\n".join([header, *lines]))
    game("prepare", "own.csv", "-o", ".")
    original, knowledge = game.records("original.csv"), game.records("knowledge.csv")
    assert list(original[0]) == header.split(",")[1:]
    assert list(knowledge[0]) == [
        *["household", "adults", "children", "members", "area"],
        *["amount:food", "amount:rent", "amount:savings amount"],
    ]
    assert {row["area"] for row in original} == {"'=0", "'=1", "'=2", "'=3"}
    assert sorted(column(original, "food")) == list(range(7, 141, 7)) != column(original, "food")


def test_a_table_with_semicolons_and_decimal_commas_is_the_same_table(cli, game):
    cli.write(
        "own.csv", 'town;amount\r\nBath, Avon;-1,5\r\n;\r\n"Ely; Fens";"2,125"\r\nRye;0.125\r\n'
    )
    game("prepare", "own.csv", "-o", ".")
    amounts = {row["town"]: row["amount"] for row in game.records("original.csv")}
    assert amounts == {"Bath, Avon": "-1.5", "Ely; Fens": "2.125", "Rye": "0.125"}


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ("age,food\n30,100\n40,150\n", '"amount" in their names'),
        (TABLE.split("\n", 1)[1], "must name the columns"),
        (TABLE.replace(",150,", ",n/a,"), "line 3: column 4"),
        ("age;amount\n30;100\n40;1.500\n", "line 3: between semicolons"),
        ("Survey of 2030\nage,amount\n30,100\n40,150\n", "nothing above it"),
        ("age,amount\n\n30,100\n,\n \n40,x\n", "line 6"),
        ("age,amount\n30,100\n40,\n", "line 3"),
    ],
)
def test_a_table_that_cannot_be_played_says_why(cli, game, table, remedy):
    cli.write("own.csv", table)
    assert remedy in game.error("prepare", "own.csv", "-o", ".")


def test_best_sees_through_renamed_values_and_scaled_amounts(cli, game):
    game("prepare", "--people", 400, "--seed", 1, "-o", ".")
    rows = game.records("original.csv")
    names = list(rows[0])
    for name in names[:14]:
        values = sorted({row[name] for row in rows})
        for row in rows:
            row[name] = values[values.index(row[name]) - 1]
    lines = [
        [row[name] for name in names[:14]] + [str(1.2 * int(row[name])) for name in names[14:]]
        for row in rows
    ]
    cli.write("y.csv", "\n".join(map(",".join, [names, *lines])))
    judged = game("judge", "original.csv", "y.csv", "--knowledge", "knowledge.csv")
    rates = {one["attack"]: one["rate"] for one in judged["attacks"] if one["goal"] == "identity"}
    assert rates.pop("best") > 0.95 > 1.5 * max(rates.values())
