import csv
import random
import stat

import pytest


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def shoppers(days, name="{}".format, header="user,time,place"):
    """Forty people, each with five favourite products."""
    rows = [header]
    for person in range(40):
        favourites = random.Random(person).sample(range(100), 5)
        for day in days:
            for product in random.Random(f"{person} {day}").sample(favourites, 3):
                rows.append(f"{name(person)},2024-05-{day:02}T10:00,item{product}")
    return "\n".join(rows) + "\n"


def test_links_purchases_and_keeps_the_result_private(cli):
    cli.write("known.csv", shoppers(range(6, 10)))
    cli.write("release.csv", shoppers(range(13, 17), lambda person: f"x{39 - person}"))
    result = cli.json("link", "release.csv", "--reference", "known.csv", "-o", "links.csv")
    links = read(cli.folder / "links.csv")
    assert list(links[0]) == ["pseudonym", "user", "confidence"]
    assert {row["pseudonym"]: row["user"] for row in links} == {
        f"x{39 - person}": str(person) for person in range(40)
    }
    assert result["expected_right"] > 35
    assert stat.S_IMODE((cli.folder / "links.csv").stat().st_mode) == 0o600


def test_row_order_and_threads_change_nothing(cli):
    cli.write("known.csv", shoppers([6, 7]))
    header, *rows = shoppers([13]).splitlines()
    outputs = set()
    for threads in (1, 2):
        random.Random(threads).shuffle(rows)
        cli.write("release.csv", "\n".join([header, *rows]))
        cli.run(
            "link", "release.csv", "--reference", "known.csv", "-o", "l.csv", "--threads", threads
        )
        outputs.add((cli.folder / "l.csv").read_text())
    assert len(outputs) == 1


def test_reads_our_own_release_beside_a_reference_with_odd_columns(cli):
    cli.write("known.csv", shoppers(range(6, 10), header="who,time,what"))
    columns = ("--user", "who", "--place", "what")
    cli.run("protect", "traces", "known.csv", *columns, "-o", "release.csv")
    result = cli.json("link", "release.csv", "--reference", "known.csv", *columns, "-o", "l.csv")
    assert result["findings"]["same_time"]
    assert result["confident"] == 40


def test_takes_sets_and_hidden_points_beside_a_file_of_places(cli):
    cli.write("places.csv", "place,x,y\n12,0,0\n13,500,0\n44,9000,9000\n45,9500,9000\n")
    cli.write("known.csv", "user,time,place\na,2024-05-13T08:00,12\nb,2024-05-13T08:00,44\n")
    cli.write(
        "release.csv",
        "user,time,place\np,2024-05-14T08:00,44 45\n"
        "q,2024-05-14T08:00,12 13\nr,2024-05-14T08:00,*\n",
    )
    cli.run(
        "link", "release.csv", "--reference", "known.csv", "--places", "places.csv", "-o", "l.csv"
    )
    assert [row["user"] for row in read(cli.folder / "l.csv")] == ["b", "a", ""]


@pytest.mark.parametrize("defence", [("--grid", "2km"), ("--noise", "500m", "--grid", "250m")])
def test_sees_through_coarser_and_noisy_cells(cli, defence):
    cli.run("simulate", "city", "--people", 150, "--days", 2, "--slot", "1h", "-o", "city.csv")
    cli.run("protect", "traces", "city.csv", *defence, "-o", "release.csv")
    result = cli.json("link", "release.csv", "--reference", "city.csv", "-o", "links.csv")
    assert result["confident"] > 130


def located(days, name, position):
    """The shoppers, with a name and a position made from each product's number and row."""
    rows = ["user,time,place,x,y"]
    for row in shoppers(days).splitlines()[1:]:
        start, item = row.split(",item")
        rows.append(f"{start},{name(int(item))},{position(int(item), row)},0")
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    ("name", "position"),
    [
        (lambda item: f"district{item // 50}", lambda item, _: 10 * item),
        (lambda item: "*", lambda item, _: 10 * item),
        (lambda item: "" if item > 9 else item, lambda item, _: 10 * item),
        (str, lambda _, row: random.Random(row).randrange(1000)),
    ],
    ids=["districts", "hidden names", "blank names", "blurred coordinates"],
)
def test_goes_by_whichever_of_names_and_coordinates_gives_more_away(cli, name, position):
    cli.write("known.csv", located(range(6, 10), str, lambda item, _: 10 * item))
    cli.write("release.csv", located(range(13, 17), name, position))
    cli.run("link", "release.csv", "--reference", "known.csv", "-o", "l.csv")
    assert [row["user"] == row["pseudonym"] for row in read(cli.folder / "l.csv")] == [True] * 40


def test_a_few_receipts_find_a_shopper_by_their_exact_amounts(cli):
    draw = random.Random(0)
    everything, receipts = [], []
    for person in range(300):
        rows = [
            f"{person},2024-05-{day:02},shop{draw.randrange(2)},{draw.randrange(1000, 2000) / 100}"
            for day in range(1, 21)
        ]
        everything += rows
        receipts += draw.sample(rows, 3)
    for name, rows in [("release.csv", everything), ("known.csv", receipts)]:
        cli.write(name, "\n".join(["user,time,place,paid", *rows]))
    cli.run("link", "release.csv", "--reference", "known.csv", "--amount", "paid", "-o", "l.csv")
    assert sum(row["user"] == row["pseudonym"] for row in read(cli.folder / "l.csv")) > 290


def test_refuses_bad_usage(cli):
    cli.write("a.csv", shoppers([6]))
    cli.write("b.csv", shoppers([7]))
    files = ("link", "a.csv", "--reference", "b.csv", "-o")
    assert "is an input" in cli.error(*files, "a.csv", status=2)
    assert "is an input" in cli.error(*files, "b.csv", status=2)
    assert "--overlap" in cli.error(*files, "l.csv", "--overlap", 2, status=2)


def test_its_own_estimate_is_near_the_truth_on_contest_data(cli, shared):
    cases = shared / "cases/contest/pws2019"
    regions = (
        f"{r['reg_id']},{r['y(center)']},{r['x(center)']}\n"
        for r in read(cases / "info_region.csv")
    )
    cli.write("places.csv", "place,lat,lon\n" + "".join(regions))
    times = {
        row["time_id"]: f"2019-07-{row['day']:0>2}T{row['hour']:0>2}:{row['min']:0>2}"
        for row in read(cases / "info_time.csv")
    }
    for name, source in [("known.csv", "reftraces.csv"), ("release.csv", "krr_8/pubtraces.csv")]:
        rows = (f"{u},{times[t]},{p}\n" for u, t, p in map(dict.values, read(cases / source)))
        cli.write(name, "user,time,place\n" + "".join(rows))
    result = cli.json(
        "link", "release.csv", "--reference", "known.csv", "--places", "places.csv", "-o", "l.csv"
    )
    truth = {row["pse_id"]: row["user_id"] for row in read(cases / "krr_8/ptable.csv")}
    right = sum(truth[row["pseudonym"]] == row["user"] for row in read(cli.folder / "l.csv"))
    assert right > 400
    assert result["expected_right"] == pytest.approx(right, rel=0.3)
