"""The commands, and the two PWS Cups' rules, on small files."""

import collections
import gzip
import itertools
import math
import random
import stat

import pytest
from contest_game import Game, best

PEOPLE = {"pws2017": 40, "pws2019": 100}


@pytest.fixture(params=PEOPLE)
def game(cli, request):
    return Game(cli, request.param, PEOPLE[request.param])


@pytest.fixture
def shop(cli):
    return Game(cli, "pws2017", PEOPLE["pws2017"])


@pytest.fixture
def city(cli):
    return Game(cli, "pws2019", PEOPLE["pws2019"])


def test_the_steps_one_by_one_give_the_judges_scores(game):
    game.defend({"pws2017": "blur", "pws2019": "mrlh"}[game.rules])
    game("publish", game.original, "sub.csv", "-o", "release.csv", "--secret", "secret.csv")
    judged = game.judge("--release", "release.csv", "--secret", "secret.csv", "--attacks", "best")
    for scored in judged["attacks"]:
        common = ("--goal", scored["goal"], "--knowledge", game.knowledge)
        game("attack", "release.csv", *common, "-o", "guess.csv")
        score = game("score", game.original, "guess.csv", *common, "--secret", "secret.csv")
        assert score.items() <= scored.items()
    assert judged["safety"] == 1 - max(scored["success"] for scored in judged["attacks"])
    for name in (game.original, "sub.csv", "release.csv", "secret.csv", "guess.csv"):
        assert stat.S_IMODE((game.cli.folder / name).stat().st_mode) == 0o600


def test_best_leads_on_every_sample_defence_and_the_swap_cheat_does_not_win(game):
    totals = {}
    for defence in game("rules")["defences"]:
        game.defend(defence["name"])
        result = game.judge()
        totals[defence["name"]] = result["total"]
        for goal in ("identity", "attribute"):
            ours = best(result, goal, "success", lambda name: name == "best")
            assert ours >= best(result, goal, "success") - 0.051, (defence["name"], goal)
    assert totals["swap"] <= totals["none"] + 0.02
    assert totals["swap"] < max(totals.values())


def test_secrets_and_noise_are_fresh_unless_seeded(game):
    def made(*seed):
        defence = {"pws2017": "blur", "pws2019": "pl"}[game.rules]
        game("defend", game.original, "--defence", defence, "-o", "noisy.csv", *seed)
        game(
            "publish",
            game.original,
            "sub.csv",
            "-o",
            "release.csv",
            "--secret",
            "secret.csv",
            *seed,
        )
        return game.text("noisy.csv"), game.text("release.csv")

    game.defend("none")
    assert all(a != b for a, b in zip(made(), made(), strict=True))
    assert made("--seed", 3) == made("--seed", 3, "--threads", 1)


def test_threads_change_no_score(game):
    game.defend("swap")
    assert game.judge("--threads", 1) == game.judge("--threads", 3)


def test_a_file_as_people_save_it_scores_the_same(game):
    clean = game.defend({"pws2017": "delete", "pws2019": "mrlh"}[game.rules])["utility"]
    text = game.text("sub.csv")
    quoted = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in game.rows("sub.csv"))
    forms = ["\ufeff" + text, text.replace("\n", "\r\n"), text[:-1], text + "\n\n", quoted]
    forms += [text.replace(",", "\t"), text.replace(",", ";").replace(".", ",")]
    if "," in text:
        forms.append(text.replace("\n", "\n\n", 3) + ",,,,,,\n")
    for form in [*(form.encode() for form in forms), gzip.compress(text.encode())]:
        (game.cli.folder / "saved.csv").write_bytes(form)
        assert game("utility", game.original, "saved.csv")["utility"] == clean


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        (b"\0" * 99, "text"),
        ("reg_id\n1\n".encode("utf-16"), "text"),
        (b"reg_id\n" + b"," * 3_000_000, "columns"),
        (b"reg_id\n" + b"\n" * 3_000_000 + b"1", "(columns|row-count)"),
        (b"", "(header|row-count)"),
    ],
    ids=["binary", "utf-16", "wide", "long", "empty"],
)
def test_junk_gets_a_short_refusal(game, content, rule):
    (game.cli.folder / "junk.csv").write_bytes(content)
    message = game.error("check", game.original, "junk.csv")
    assert any(f"(rule {name})" in message for name in rule.strip("()").split("|"))
    assert len(message) < 3000


def test_a_contests_own_terms_apply(city):
    utility = city.defend("pl")["utility"]
    city.cli.write("contest.toml", 'rules = "pws2019"\nutility_floor = 0.9\nattacks = ["I3"]\n')
    assert city("check", city.original, "sub.csv")["meets_floor"]
    city.rules = "."
    city.error("check", city.original, "sub.csv", status=3)
    result = city.judge()
    assert (result["utility"], result["total"], len(result["attacks"])) == (utility, 0, 1)


def test_bad_usage_names_the_remedy_and_writes_nothing(city):
    defend = ("defend", city.original, "--defence")
    assert "mrlh" in city.error(*defend, "fog", "-o", "x.csv", status=2)
    assert "share" in city.error(*defend, "swap:2", "-o", "x.csv", status=2)
    assert "1 number" in city.error(*defend, "swap:0.1,0.1", "-o", "x.csv", status=2)
    city.error(*defend, "none", "-o", city.original, status=2)
    city.defend("none")
    city.error("publish", city.original, "sub.csv", "-o", "x.csv", "--secret", "./x.csv", status=2)
    assert "--secret" in city.error("score", city.original, "sub.csv", status=2)
    assert "--knowledge" in city.error(
        "score", city.original, "sub.csv", "--goal", "attribute", status=2
    )
    city.rules = "pws2020"
    assert "pws2019" in city.error("rules", status=2)
    assert not (city.cli.folder / "x.csv").exists()


@pytest.mark.parametrize(
    ("column", "value", "rule"),
    [
        (0, "a b", "pseudonym"),
        (0, "other", "one-pseudonym"),
        (0, None, "real-id"),
        (1, "", "receipt"),
        (2, "2011/2/29", "date"),
        (2, "2010/12/01", "date"),
        (2, "2011/12/1", "month"),
        (3, "24:00", "time"),
        (4, "unheard", "item"),
        (5, "1.234", "price"),
        (5, "123456", "price"),
        (6, "-1", "quantity"),
    ],
)
def test_2017_refusals_name_the_line_and_the_rule(shop, column, value, rule):
    shop.defend("none")
    rows = shop.rows("sub.csv")
    row = next(i for i in range(1, len(rows)) if rows[i][0] == rows[i - 1][0])
    rows[row][column] = shop.rows("T.csv")[0][0] if value is None else value
    shop.write("sub.csv", rows)
    first = shop.error("check", "T.csv", "sub.csv").splitlines()[0]
    assert f"sub.csv, line {row + 1}:" in first
    assert first.endswith(f"(rule {rule})")


def test_2017_half_of_the_rows_must_survive(shop):
    assert shop.defend("delete:0.5")["E6"] == pytest.approx(0.5, abs=0.001)
    rows = shop.rows("sub.csv")
    shop.write("sub.csv", [["DEL", *[""] * 6]] * 20 + rows[20:])
    assert "(rule survivors)" in shop.error("check", "T.csv", "sub.csv")


def similarity_loss(original, altered, weigh):
    def cosines(rows):
        totals = collections.defaultdict(collections.Counter)
        for row in rows:
            totals[row[4]][row[0]] += int(row[6])
        vectors = {i: {u: weigh(q) for u, q in users.items()} for i, users in totals.items()}
        norms = {i: math.hypot(*vector.values()) for i, vector in vectors.items()}
        return {
            (i, j): sum(w * vectors[j].get(u, 0) for u, w in vectors[i].items())
            / norms[i]
            / norms[j]
            for i, j in itertools.permutations(vectors, 2)
            if norms[i] and norms[j]
        }

    before, after = cosines(original), cosines(altered)
    change = sum(abs(c - after.get(pair, 0)) for pair, c in before.items() if c > 0)
    return min(1, change / sum(before.values()))


def test_2017_losses_agree_with_their_definitions(shop):
    draw = random.Random(5)

    def row(user, month):
        date = f"2011/{month}/{draw.randint(1, 28)}"
        return [
            user,
            0,
            date,
            "9:05",
            draw.randrange(30),
            draw.randint(1, 999) / 100,
            draw.randint(1, 30),
        ]

    keys = [(draw.randrange(25), draw.randint(1, 3)) for _ in range(400)]
    original = [row(user, month) for user, month in keys]
    altered = [
        row(f"p{user}", month) if draw.random() < 0.2 else [f"p{user}", *was[1:]]
        for (user, month), was in zip(keys, original, strict=True)
    ]
    pairs = list(zip(original, altered, strict=True))[40:]
    shop.write("T.csv", original)
    shop.write("sub.csv", [["DEL", *[""] * 6]] * 40 + altered[40:])
    losses = {
        "E1": similarity_loss(original, altered[40:], lambda q: min(6, q // 12)),
        "E2": similarity_loss(original, altered[40:], lambda q: q * (q <= 11)),
        "E3_sim": similarity_loss(original, altered[40:], lambda q: 1),
        "E4": sum(abs(int(a[2][7:]) - int(b[2][7:])) for a, b in pairs) / 31 / 400,
        "E5": sum(1 - min(a[5], b[5]) / max(a[5], b[5]) for a, b in pairs) / 400,
        "E6": 0.1,
    }
    result = shop("utility", "T.csv", "sub.csv")
    assert {key: result[key] for key in losses} == pytest.approx(losses, abs=1e-6)
    assert result["utility"] == pytest.approx(1 - max(losses.values()), abs=1e-6)


def test_2017_three_of_four_pseudonyms_are_one_of_two_customers(shop):
    rows = [[1, "2010/12/1"], [1, "2011/1/1"], [2, "2010/12/2"], [2, "2011/1/2"]]
    shop.write("T.csv", [[user, 0, date, "9:00", "A1", 1, 1] for user, date in rows])
    shop.write("F.csv", [[1, "a", "b", *["DEL"] * 10], [2, "c", "d", *["DEL"] * 10]])
    guess = [[1, "a", "b", *["DEL"] * 10], [2, "c", "b", *["DEL"] * 10]]
    shop.write("Fh.csv", guess)
    score = shop("score", "T.csv", "Fh.csv", "--secret", "F.csv")
    assert (score["pseudonym_rate"], score["rate"]) == (0.75, 0.5)
    shop.write("Fh.csv", guess[::-1])
    assert "(rule order)" in shop.error("score", "T.csv", "Fh.csv", "--secret", "F.csv")


def test_2017_the_top_item_is_by_money_spent(shop):
    sales = [
        (1, "A", 1, 9),
        (1, "B", 5, 1),
        (1, "B", 5, 1),
        (2, "A", 1, 1),
        (3, "A", 1, 1),
        (4, "C", 1, 1),
    ]
    shop.write("T.csv", [[user, 0, "2011/1/1", "9:00", *rest] for user, *rest in sales])
    shop.write("items.csv", [[1, "B"], [2, "A"], [3, "unheard"], [4, "C"]])
    score = shop("score", "T.csv", "items.csv", "--goal", "attribute")
    assert (score["rate"], score["baseline"], score["success"]) == (0.75, 0.5, 0.5)


@pytest.mark.parametrize("groups", [1, 8, 25])
def test_2017_sharing_a_pseudonym_hides_nobody_from_best(shop, groups):
    shop.write("sub.csv", [[f"p{int(row[0]) % groups}", *row[1:]] for row in shop.rows("T.csv")])
    assert best(shop.judge("--attacks", "best"), "identity") >= 0.7


def test_2017_takes_a_shops_table_as_its_source(shop):
    rows = shop.cli.json("simulate", "retail", "--customers", 20, "-o", "shop.csv")["rows"]
    assert shop("prepare", "shop.csv", "--share", 0.25, "-o", ".")["people"] == 20
    original, known = shop.rows("T.csv"), shop.rows("knowledge.csv")
    assert len(original) == rows
    kept = [",".join(row) for row in known if row[0] != "DEL"]
    assert len(kept) == pytest.approx(rows / 4, rel=0.2)
    assert collections.Counter(kept) <= collections.Counter(
        ",".join([*a[:4], a[4][:2], *a[5:]]) for a in original
    )
    assert len({row[0] for row in known} - {"DEL"}) == 20
    # The order tells nothing of the withheld rows, or of the items.
    assert [",".join(row) for row in known] == sorted(kept) + ["DEL,,,,,,"] * (rows - len(kept))


def test_2017_a_shops_own_ids_and_formulas_reach_no_player(shop):
    rows = [[user, "2011-03-04 09:05", "=A1", 2.5, 3] for user in ("7.0", "a@example.org")]
    shop.write(
        "shop.csv", [["CustomerID", "InvoiceDate", "StockCode", "UnitPrice", "Quantity"], *rows]
    )
    shop("prepare", "shop.csv", "-o", ".")
    assert shop.text("T.csv").split() == [f"{n},0,2011/3/4,9:05,'=A1,2.5,3" for n in (10001, 10002)]


def test_2019_scores_by_hand(city):
    header = ["user_id", "time_id", "reg_id"]
    city.write("orgtraces.csv", [header, [1, 2, 1], [2, 2, 2], [3, 2, 500]])
    city.write("reftraces.csv", [header, [1, 1, 1], [2, 1, 1000], [3, 1, 1000]])
    city.cli.write("sub.csv", "reg_id\n1 2 2\n34\n*\n")
    east, north = 0.34125 / 2, 0.346875 / 2
    utility = city("utility", "orgtraces.csv", "sub.csv")["utility"]
    assert utility == pytest.approx(1 - (2 / 3 * east + north + 1) / 3)

    city.cli.write("ptable.csv", "pse_id,user_id\n4,3\n5,1\n6,2\n")
    city.cli.write("etable.csv", "user_id\n1\n1\n2\n")
    assert city("score", "orgtraces.csv", "etable.csv", "--secret", "ptable.csv")["rate"] == 2 / 3

    # Region 2 is a hospital.
    city.cli.write("etraces.csv", "reg_id\n1\n3\n1\n")
    score = city(
        "score",
        "orgtraces.csv",
        "etraces.csv",
        "--goal",
        "attribute",
        "--knowledge",
        "reftraces.csv",
    )
    assert score["privacy"] == pytest.approx((10 * east + 1) / 12)
    assert score["baseline"] == pytest.approx(1 / 12)


@pytest.mark.parametrize("cell", ["0", "1025", "1 *", "1.0", "", "x", "1 " * 1025], ids=range(7))
def test_2019_refusals_name_the_line_and_the_rule(city, cell):
    city.defend("none")
    rows = city.rows("sub.csv")
    rows[6] = [cell]
    city.write("sub.csv", rows)
    message = city.error("check", city.original, "sub.csv")
    assert "sub.csv, line 7:" in message
    assert "(rule region)" in message


def test_swapping_fools_the_official_rate_and_buys_no_safety(game):
    game.defend("none")
    honest = best(game.judge("--attacks", "best"), "identity")
    game.defend({"pws2017": "swap", "pws2019": "swap:1"}[game.rules])
    swapped = game.judge("--attacks", "best")
    assert best(swapped, "identity") < honest / 3
    assert best(swapped, "identity", "success") > 0.75 * honest
    assert swapped["safety"] <= 1 - honest + 0.08


def test_2019_padding_a_set_hides_nobody_from_best(city):
    city.defend("none")
    plain = best(city.judge("--attacks", "best"), "identity")
    rows = city.rows("sub.csv")
    decoys = " ".join(map(str, range(1, 280)))
    city.write("sub.csv", [rows[0], *([f"{row[0]} " * 700 + decoys] for row in rows[1:])])
    assert best(city.judge("--attacks", "best"), "identity") == plain


def test_2019_a_release_that_hides_everything_gives_no_gain(city):
    assert city.defend("mrlh:0,0,1")["utility"] == 0
    result = city.judge()
    assert best(result, "attribute", "success") == pytest.approx(0, abs=0.005)
    assert result["safety"] > 0.85


def test_ranking_leaves_out_invalid_data_and_bars_winners_from_attack_prizes(cli):
    sets = [
        f"pubtraces_team00{t}_{kind}.csv"
        for t in (1, 2, 3)
        for kind in ("data01_IDP", "data02_TRP")
    ]
    utilities = [0.7, 0.7, 0.8, 0.69, 0.9, 0.9]
    scores = ["-,0.9,0.8,1", "-,0.9,0.8,0.7", "0.1,-,0.5,1", "0,-,0,0", "0.2,0.3,-,1", "0.2,-,-,1"]

    def sheet(name, header, cells):
        cli.write(
            name, header + "\n" + "".join(f"{s},{c}\n" for s, c in zip(sets, cells, strict=True))
        )

    sheet("a_utility.csv", "pubtraces,utility", utilities)
    for name in ("a_id.csv", "a_trace.csv"):
        sheet(name, "pubtraces,team001,team002,team003,I1", scores)
    teams = cli.json("contest", "rank", ".", "--rounds", "a:2")["teams"]
    assert [team["name"] for team in teams] == ["team001", "team003", "team002"]
    assert [team["total"] for team in teams] == pytest.approx([3, 0.8, 0.2])
    assert [team["identity_left"] for team in teams] == pytest.approx([1, 4.2, 6.2])
    assert teams[1]["awards"] == ["2nd", "best identity attack", "best trace attack"]
