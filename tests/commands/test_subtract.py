import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

DISTRICT = {"a": "north", "b": "north", "c": "north", "d": "south", "e": "south"}
NESTING = "place,district\n" + "".join(f"{p},{d}\n" for p, d in DISTRICT.items())


def subtract(cli, *arguments, status):
    return json.loads(cli.run("subtract", *arguments, "--json", status=status).stdout)


def found(findings):
    return [(*each["labels"].values(), each["low"], each["high"]) for each in findings]


def random_truth(rng, flows):
    times = [f"2024-04-0{day}T{hour:02}:00:00" for day in (1, 2) for hour in (0, 8, 16)]
    axes = (
        {"time": times[:3], "origin": list("abde"), "destination": list("abcd")}
        if flows
        else {"time": times, "place": list(DISTRICT), "sex": ["f", "m"]}
    )
    truth = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
    truth["count"] = rng.poisson(rng.choice([2, 6, 14], len(truth)))
    return truth


def random_view(rng, truth):
    """Each row's labels in a table that keeps, coarsens or adds up each column."""
    view = {}
    for name in truth.columns[:-1]:
        choice = rng.choice(["keep", "keep", "coarsen", "drop"])
        if choice == "coarsen" and name == "time":
            view[name] = truth.time.str[:10]
        elif choice == "coarsen" and name != "sex":
            view[name] = truth[name].map(DISTRICT)
        elif choice != "drop":
            view[name] = truth[name]
    return pd.DataFrame(view) if view else random_view(rng, truth)


def oracle(cells, target):
    """The range of a sum over every table of real numbers that agrees with the cells."""
    known = [cell for cell in cells if cell["high"] is not None]
    rows = np.array([cell["terms"] for cell in known], float)
    limits = [cell["high"] for cell in known] + [-cell["low"] for cell in known]
    least, most = (
        linprog(sign * target, A_ub=np.vstack([rows, -rows]), b_ub=limits) for sign in (1.0, -1.0)
    )
    return math.ceil(least.fun - 1e-6), math.floor(-most.fun + 1e-6) if most.success else None


@pytest.mark.parametrize("seed", range(16))
def test_every_hidden_cell_has_the_range_of_a_linear_program(cli, seed):
    rng = np.random.default_rng(seed)
    truth = random_truth(rng, flows=seed % 2)
    views = [truth.iloc[:, :-1]] * (seed % 4 < 3) + [random_view(rng, truth) for _ in range(3)]
    cells = []
    for number, view in enumerate(views):
        lines = [",".join([*view.columns, "count"])]
        for place, (labels, rows) in enumerate(view.groupby(list(view.columns))):
            terms = truth.index.isin(rows.index)
            count = int(truth["count"][terms].sum())
            is_blank = place > 0 and rng.random() < 0.15
            text, low, high = (
                ("", 0, None) if is_blank else ("<7", 0, 6) if count < 7 else (count,) * 3
            )
            lines.append(",".join(map(str, [*labels, text])))
            key = (f"{number}.csv", *(label.removesuffix("T00:00:00") for label in labels))
            cells.append({"key": key, "terms": terms, "low": low, "high": high})
        cli.write(f"{number}.csv", "\n".join(lines) + "\n")
    cli.write("zones.csv", NESTING)

    expected = {}
    for cell in cells:
        if cell["low"] != cell["high"]:
            bounds = oracle(cells, cell["terms"])
            if bounds != (cell["low"], cell["high"]):
                expected[cell["key"]] = bounds
    names = [f"{number}.csv" for number in range(len(views))]
    is_leaky = any(low == high for low, high in expected.values())
    result = subtract(cli, *names, "--nesting", "zones.csv", "--k", 1, status=3 * is_leaky)

    def by_key(findings):
        return {
            (each["table"], *(x.removesuffix("T00:00:00") for x in each["labels"].values())): (
                each["low"],
                each["high"],
            )
            for each in findings
        }

    assert expected
    assert by_key(result["revealed"]) == {k: v for k, v in expected.items() if v[0] == v[1]}
    assert by_key(result["narrowed"]) == {k: v for k, v in expected.items() if v[0] != v[1]}


def test_a_tight_cube_has_the_ranges_of_a_linear_program(cli):
    rng = np.random.default_rng(1)
    axes = ["origin", "destination", "kind"]
    truth = pd.DataFrame(itertools.product("abcde", "abcde", "wxyz"), columns=axes)
    truth["count"] = rng.poisson(rng.lognormal(0, 1.5, len(truth)))
    cells = []
    for name in axes:
        groups = truth.groupby([other for other in axes if other != name])["count"]
        groups.sum().to_csv(cli.folder / f"{name}.csv")
        cells += [
            {"terms": truth.index.isin(rows.index), "low": rows.sum(), "high": rows.sum()}
            for _, rows in groups
        ]
    truth.assign(count="<1000").to_csv(cli.folder / "cube.csv", index=False)
    done = cli.run("subtract", "cube.csv", *(f"{name}.csv" for name in axes), "--json", status=3)
    result = json.loads(done.stdout)
    assert sorted(found(result["revealed"] + result["narrowed"])) == [
        (*truth.loc[row, axes], *oracle(cells, truth.index == row)) for row in truth.index
    ]


def write_grid(cli, counts, hidden):
    """Hours by places with both margins, in one file."""
    lines = ["time,place,count"]
    for hour, row in enumerate(counts):
        time = f"2024-04-01 {hour:02}:00"
        lines += [f"{time},p{p},{'*' if (hour, p) in hidden else n}" for p, n in enumerate(row)]
        lines.append(f"{time},Total,{row.sum()}")
    lines += [f"Total,p{place},{count}" for place, count in enumerate(counts.sum(0))]
    cli.write("grid.csv", "\n".join(lines) + "\n")


@pytest.mark.parametrize("seed", range(5))
def test_planted_leaks_are_all_found_and_protected_tables_raise_none(cli, seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(20, 90, (24, 30))
    hours, places = rng.permutation(24), rng.permutation(30)
    # The four corners of a rectangle protect each other.
    squares = {
        (hours[2 * n + i], places[2 * n + j]) for n in range(8) for i in (0, 1) for j in (0, 1)
    }
    write_grid(cli, counts, squares)
    assert subtract(cli, "grid.csv", status=0)["hidden_cells"] == 32

    # A bridge between two rectangles has other hidden cells in both its row and its column.
    bridges = {(hours[4 * n], places[4 * n + 2]) for n in range(4)}
    chain = {(hours[16 + n // 2], places[16 + (n + 1) // 2]) for n in range(9)}
    write_grid(cli, counts, squares | bridges | chain)
    result = subtract(cli, "grid.csv", status=3)
    assert set(found(result["revealed"])) == {
        (f"2024-04-01T{hour:02}:00:00", f"p{place}", *[counts[hour, place]] * 2)
        for hour, place in bridges | chain
    }
    assert not result["small_groups"]


def test_a_total_in_the_last_row_counts(cli):
    cli.write("t.csv", "place,count\na,<10\nb,40\nc,25\nTotal,68\n")
    assert found(subtract(cli, "t.csv", status=3)["revealed"]) == [("a", 3, 3)]


def test_bounds_alone_pin_cells_down(cli):
    cli.write("t.csv", "place,count\na,<10\nb,<10\nc,25\nTotal,43\n")
    assert found(subtract(cli, "t.csv", status=3)["revealed"]) == [("a", 9, 9), ("b", 9, 9)]
    cli.write("t.csv", "place,count\na,<10\nb,<10\nc,25\nd,0\nTotal,27\n")
    assert found(subtract(cli, "t.csv", status=3)["revealed"]) == [("a", 1, 1), ("b", 1, 1)]


def test_hidden_cells_with_a_small_sum_are_a_small_group(cli):
    cli.write("t.csv", "place,count\na,<10\nb,<10\nc,25\nTotal,29\n")
    assert found(subtract(cli, "t.csv", status=3)["small_groups"]) == [(["a", "b"], 4, 4)]
    cli.write("t.csv", "place,count\na,<10\nb,<10\nc,25\nTotal,41\n")
    assert found(subtract(cli, "t.csv", status=0)["narrowed"]) == [("a", 7, 9), ("b", 7, 9)]
    assert len(subtract(cli, "t.csv", "--width", 3, status=3)["revealed"]) == 2


def test_a_subgroup_gives_away_the_rest(cli):
    cli.write("all.csv", "place,count\na,50\nb,71\n")
    cli.write("adults.csv", "place,age,count\na,adult,48\nb,adult,40\n")
    result = subtract(cli, "all.csv", "adults.csv", status=3)
    assert found(result["small_groups"]) == [(["a"], ["(the rest)"], 2, 2)]

    cli.write("some.csv", "place,count\na,48\nb,40\n")
    assert "--subgroup" in cli.error("subtract", "all.csv", "some.csv")
    result = subtract(cli, "all.csv", "--subgroup", "some.csv", status=3)
    assert found(result["small_groups"]) == [(["a"], ["(the rest)"], 2, 2)]


def test_bands_that_differ_give_away_their_sliver(cli):
    cli.write("one.csv", "age,count\n0-17,200\n18-64,700\n65+,151\n")
    cli.write("two.csv", "age,count\n0-17,200\n18-65,703\n66+,148\n")
    assert found(subtract(cli, "one.csv", "two.csv", status=3)["small_groups"]) == [(["65"], 3, 3)]


def test_zones_that_overlap_give_away_their_sliver(cli):
    cli.write("zones.csv", "tower,old,new\n1,w,W\n2,w,W\n3,w,E\n4,w,E\n5,e,E\n")
    cli.write("old.csv", "zone,count\nw,104\ne,90\n")
    cli.write("new.csv", "zone,count\nW,100\nE,94\n")
    assert "--nesting" in cli.error("subtract", "old.csv", "new.csv")
    result = subtract(cli, "old.csv", "new.csv", "--nesting", "zones.csv", status=3)
    assert found(result["small_groups"]) == [(["3", "4"], 4, 4)]


def test_a_chain_of_tables_and_nestings(cli):
    cli.write("zones.csv", NESTING)
    cli.write("regions.csv", "district,region\nnorth,r\nsouth,r\n")
    cli.write("p.csv", "place,count\na,*\nb,30\nc,41\nd,20\ne,27\n")
    cli.write("d.csv", "district,count\nnorth,*\nsouth,47\n")
    cli.write("r.csv", "region,count\nr,120\n")
    nestings = ["--nesting", "zones.csv,regions.csv"]
    assert not subtract(cli, "p.csv", "d.csv", *nestings, status=0)["revealed"]
    result = subtract(cli, "p.csv", "d.csv", "r.csv", *nestings, status=3)
    assert found(result["revealed"]) == [("a", 2, 2), ("north", 73, 73)]


def test_a_table_shows_its_own_nesting(cli):
    rows = "1,x,n,<5\n2,y,n,30\n3,z,s,<5\n4,w,s,<5\n"
    cli.write("p.csv", "tower,name,quarter,count\n" + rows)
    cli.write("d.csv", "quarter,count\nn,33\ns,6\n")
    assert found(subtract(cli, "p.csv", "d.csv", status=3)["revealed"]) == [("1", 3, 3)]


def test_square_cells_nest_by_position(cli):
    rows = "500m:0:0,250,250,<5\n500m:1:0,750,250,30\n500m:2:0,1250,250,17\n"
    cli.write("fine.csv", "place,x,y,count\n" + rows)
    cli.write("coarse.csv", "place,x,y,count\n1000m:0:0,500,500,32\n1000m:1:0,1500,500,17\n")
    result = subtract(cli, "fine.csv", "coarse.csv", status=3)
    assert found(result["revealed"]) == [("500m:0:0", 2, 2)]


def test_rows_that_are_left_out_are_hidden_cells(cli):
    cli.write("zones.csv", NESTING)
    cli.write("p.csv", "place,count\na,15\nb,30\nd,20\ne,27\n")
    cli.write("d.csv", "district,count\nnorth,52\nsouth,47\n")
    tables = ["p.csv", "d.csv", "--nesting", "zones.csv"]
    result = subtract(cli, *tables, "--hidden-below", 10, status=3)
    assert found(result["revealed"]) == [("c", 7, 7)]
    assert found(subtract(cli, *tables, "--k", 10, status=3)["small_groups"]) == [(["c"], 7, 7)]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("from,a,b,Total\na,12,<5,15\nb,20,31,51\n", ("a", "b")),
        (",a,b,Total\na,12,<5,15\nb,20,31,51\n", ("a", "b")),
        ("place,male,female,total\na,12,<5,15\nb,20,31,51\n", ("a", "female")),
        ("date,Bridge,Mall,Total\n2024-04-01,12,<5,15\n", ("2024-04-01T00:00:00", "Mall")),
        ("place,00:00,12:00,All\na,12,<5,15\nb,20,31,51\n", ("2000-01-03T12:00:00", "a")),
        (
            "date,hour,place,count\n2024-04-01,7,a,12\n2024-04-01,8,a,1-4\n2024-04-01,,a,15\n",
            ("2024-04-01T08:00:00", "a"),
        ),
    ],
)
def test_other_layouts(cli, text, labels):
    cli.write("t.csv", text)
    assert found(subtract(cli, "t.csv", status=3)["revealed"]) == [(*labels, 3, 3)]


def test_a_day_of_23_hours(cli):
    hours = pd.date_range("2024-03-30", "2024-04-01 23:00", freq="h", tz="Europe/Berlin")
    table = pd.DataFrame({"time": hours, "place": "a", "count": range(11, 11 + len(hours))})
    days = table.groupby(table.time.dt.floor("D"))["count"].sum().reset_index()
    days.to_csv(cli.folder / "days.csv", index=False)
    table["count"] = table["count"].astype(str).replace("57", "*")
    table.to_csv(cli.folder / "hours.csv", index=False)
    result = subtract(cli, "hours.csv", "days.csv", status=3)
    assert found(result["revealed"]) == [("2024-03-31T23:00:00+02:00", "a", 57, 57)]


def test_rounding_leaves_room(cli):
    cli.write("t.csv", "place,count\na,*\nb,40\nTotal,60\n")
    result = subtract(cli, "t.csv", "--round-to", 10, status=0)
    assert found(result["narrowed"]) == [("a", 10, 30)]


def test_tables_that_cannot_be_used_are_refused(cli):
    cli.write("t.csv", "place,count\na,30\nb,40\nTotal,60\n")
    assert "can't be squared" in cli.error("subtract", "t.csv")
    cli.write("t.csv", "place,count\na,3.5\nb,-2\n")
    assert "whole counts" in cli.error("subtract", "t.csv")
    cli.write("t.csv", "place,count\na,3\na,4\n")
    assert "two different counts" in cli.error("subtract", "t.csv")


def test_a_name_that_the_nesting_spells_otherwise_is_refused(cli):
    cli.write("zones.csv", NESTING)
    cli.write("p.csv", "place,count\na,*\nb,30\nc,41\nd,20\ne,27\n")
    cli.write("d.csv", "district,count\nNorth,73\nsouth,47\n")
    assert "'North'" in cli.error("subtract", "p.csv", "d.csv", "--nesting", "zones.csv")


def test_the_findings_are_for_their_owner_alone(cli):
    cli.write("t.csv", "place,count\na,<10\nb,40\nTotal,43\n")
    cli.run("subtract", "t.csv", "-o", "leaks.csv", status=3)
    leaks = cli.folder / "leaks.csv"
    assert leaks.read_text() == "finding,table,labels,low,high\nrevealed,t.csv,place a,3,3\n"
    assert leaks.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("places", "days", "spellings"),
    [
        ("Mill,*\nquay,30\n", "mill,3\nquay,30\n", ("'Mill'", "'mill'")),
        ("St. Ann,*\nquay,30\n", "St Ann,*\nquay,30\n", ("'St. Ann'", "'St Ann'")),
        ("007,*\n12,30\n", "7,3\n12,30\n", ("'007'", "'7'")),
        ("harbour,*\nquay,30\n", "harbor,3\nquay,30\n", ("'harbour'", "'harbor'")),
    ],
)
def test_a_place_that_two_tables_spell_otherwise_is_refused(cli, places, days, spellings):
    cli.write("one.csv", "place,count\n" + places)
    cli.write("two.csv", "place,count\n" + days)
    message = cli.error("subtract", "one.csv", "two.csv")
    assert all(word in message for word in (*spellings, "spelled in two ways"))


def test_tables_may_cover_different_places(cli):
    cli.write("one.csv", "place,count\na,*\nb,30\nc,41\n")
    cli.write("part.csv", "place,count\na,3\nb,30\n")
    assert found(subtract(cli, "one.csv", "part.csv", status=3)["revealed"]) == [("a", 3, 3)]
    cli.write("other.csv", "place,count\na,3\nb,30\nd,20\n")
    cli.write("zones.csv", NESTING)
    result = subtract(cli, "one.csv", "other.csv", "--nesting", "zones.csv", status=3)
    assert found(result["revealed"]) == [("a", 3, 3)]


@pytest.mark.parametrize("seed", range(4))
def test_nested_totals_on_two_axes_give_the_ranges_of_a_linear_program(cli, seed):
    rng = np.random.default_rng(seed)
    times = [f"2024-04-0{day}T{hour:02}:00:00" for day in (1, 2) for hour in (0, 6, 12, 18)]
    truth = pd.DataFrame(itertools.product(times, DISTRICT), columns=["time", "place"])
    truth = truth.assign(day=truth.time.str[:10], district=truth.place.map(DISTRICT))
    truth["count"] = rng.poisson(np.outer(rng.lognormal(0, 1, 8), rng.lognormal(0, 1, 5))).ravel()
    views = [["time", "place"], ["time", "district"], ["time"], ["day", "place"], ["place"]]
    cells = []
    for number, view in enumerate(views):
        lines = [",".join([*view, "count"]).replace("day", "time")]
        for labels, rows in truth.groupby(view):
            count = int(rows["count"].sum())
            is_blank = number == 1 and len(lines) > 1 and rng.random() < 0.5
            text, low, high = (
                ("", 0, None) if is_blank else ("<7", 0, 6) if count < 7 else (count,) * 3
            )
            lines.append(",".join(map(str, [*labels, text])))
            terms = truth.index.isin(rows.index)
            cells.append({"table": f"{number}.csv", "terms": terms, "low": low, "high": high})
        cli.write(f"{number}.csv", "\n".join(lines) + "\n")
    cli.write("zones.csv", NESTING)
    expected = [
        (cell["table"], *bounds)
        for cell in cells
        if cell["low"] != cell["high"]
        and (bounds := oracle(cells, cell["terms"])) != (cell["low"], cell["high"])
    ]
    names = [f"{number}.csv" for number in range(len(views))]
    status = 3 * any(low == high for _, low, high in expected)
    result = subtract(cli, *names, "--nesting", "zones.csv", "--k", 1, status=status)
    findings = result["revealed"] + result["narrowed"]
    assert sorted((one["table"], one["low"], one["high"]) for one in findings) == sorted(expected)


def write_large_tangle(cli):
    """Hours 0 and 1 hold just what the small places have, so the large ones are empty then."""
    small = {f"s{n}": ["*", "*", 0, 0] for n in range(3000)}
    large = {f"l{n}": ["*"] * 4 for n in range(3000)}
    lines = ["time,place,count"]
    for place, counts in (small | large).items():
        lines += [f"2024-04-01 0{hour}:00,{place},{count}" for hour, count in enumerate(counts)]
        lines.append(f"Total,{place},20")
    lines += [f"2024-04-01 0{hour}:00,Total,30000" for hour in range(4)]
    cli.write("t.csv", "\n".join(lines) + "\n")
    return list(small), list(large)


def test_one_tangle_of_thousands_of_totals_is_solved_exactly(cli):
    _, large = write_large_tangle(cli)
    result = subtract(cli, "t.csv", status=3)
    assert result["complete"]
    assert set(found(result["revealed"])) == {
        (f"2024-04-01T0{hour}:00:00", place, 0, 0) for hour in (0, 1) for place in large
    }
    assert {(one["low"], one["high"]) for one in result["narrowed"]} == {(0, 20)}


def test_a_tangle_out_of_reach_is_said_to_be_and_fails_the_check(cli):
    small, large = write_large_tangle(cli)
    rows = [f"{place},z{n % 2}\n" for n, place in enumerate(small + large)]
    cli.write("zones.csv", "place,district\n" + "".join(rows))
    rows = [f"2024-04-01 0{hour}:00,z{zone},30000\n" for hour in (0, 2) for zone in (0, 1)]
    cli.write("d.csv", "time,district,count\n" + "".join(rows))
    related = ["--nesting", "zones.csv", "--slots", "1h,2h"]
    cli.write("policy.toml", "[limits]\nsubtraction = 0\n")
    assert not subtract(cli, "t.csv", "d.csv", *related, status=3)["complete"]
    done = cli.run(
        "check", "t.csv", "--with", "d.csv", *related, "--policy", "policy.toml", status=3
    )
    assert "too tangled" in done.stdout


def test_leaks_are_settled_even_if_the_ends_of_the_ranges_are_out_of_reach(cli):
    """Each pair of places holds 17, which only a chain of over 5,000 overlapping zones shows."""
    pairs = np.arange(5200)
    places = pd.DataFrame({"place": [f"p{n}" for n in range(2 * len(pairs))]})
    for shift, level in enumerate(["ward", "district", "borough"]):
        places[level] = [f"{level}{n}" for n in ((pairs + shift) // 3).repeat(2)]
        sums = places.groupby(level).size() // 2 * 17
        sums.rename("count").to_csv(cli.folder / f"{level}.csv")
    places.to_csv(cli.folder / "zones.csv", index=False)
    cells = places[["place"]].assign(count=["1-21", "1-11"] * len(pairs))
    cells.to_csv(cli.folder / "t.csv", index=False)
    tables = ["t.csv", "ward.csv", "district.csv", "borough.csv"]
    result = subtract(cli, *tables, "--nesting", "zones.csv", "--k", 2, status=0)
    assert result["complete"]
    assert "Some hidden cells may be narrowed further than is shown." in result["notes"]
    assert all(one["low"] <= 6 and one["high"] >= 11 for one in result["narrowed"])


@pytest.mark.parametrize("typo", ["harbor", "Harbour", "the port"])
@pytest.mark.parametrize("has_own_totals", [False, True])
def test_a_name_that_only_some_rows_misspell_is_refused(cli, typo, has_own_totals):
    def write(name):
        rows = ["08:00,harbour,*", f"09:00,{name},20", "10:00,harbour,30"]
        rows += [f"{hour}:00,quay,11" for hour in ("08", "09", "10")]
        totals = "harbour,53\nquay,33\n"
        own = "".join(f"Total,{row}\n" for row in totals.split()) * has_own_totals
        cli.write("t.csv", "time,place,count\n" + "".join(f"2024-04-01 {r}\n" for r in rows) + own)
        cli.write("days.csv", "place,count\n" + totals)
        return ["t.csv"] + ["days.csv"] * (not has_own_totals)

    assert found(subtract(cli, *write("harbour"), status=3)["revealed"])[0][-2:] == (3, 3)
    if typo != "the port" or not has_own_totals:
        message = cli.error("subtract", *write(typo))
        assert f"'{typo}'" in message and "spelled in two ways" in message


@pytest.mark.parametrize(
    "units", [",,,-", ",,,", "-,-,-,-", ",zone,zone,trips", "date,,,(persons)"]
)
def test_a_row_of_units_is_no_cell(cli, units):
    rows = "2024-04-01,a,b,17\n2024-04-01,a,c,23\n"
    cli.write("t.csv", f"time,origin,destination,count\n{units}\n{rows}")
    assert subtract(cli, "t.csv", status=0)["hidden_cells"] == 0


@pytest.mark.parametrize("word", ["one", "(1)"])
def test_a_count_that_is_not_read_is_not_taken_for_hidden(cli, word):
    cli.write("t.csv", f"place,count\na,{word}\nb,*\nc,25\nTotal,50\n")
    cli.error("subtract", "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        "place,count\na,*\nb,-\nc,25\nTotal,58\n",
        "place,men,women,others,total\na,*,,25,58\nb,7,8,9,24\n",
    ],
)
def test_a_sign_for_zero_protects_no_hidden_cell(cli, text):
    cli.write("t.csv", text)
    assert [one["low"] for one in subtract(cli, "t.csv", status=3)["revealed"]] == [33]


@pytest.mark.parametrize(
    "text",
    [
        "place,count\na,<5\nb,17\nc,23\nTOTAL LONDON,43\n",
        "place,count\na,*\nb,170\nc,230\nEngland,403\n",
        "area_code,area_name,count\nE1,a,*\nE2,b,170\nE3,c,230\nE9,England,403\n",
        "date,Mill,Quay,Park,Network\n2024-04-01,*,17,23,43\n2024-04-02,11,12,13,36\n",
        "district,place,count\nN,a,*\nN,b,17\nN Total,,20\nS,c,23\nS,d,31\nS Total,,54\n",
    ],
)
def test_a_total_under_another_name_is_known(cli, text):
    cli.write("t.csv", text)
    assert [one["low"] for one in subtract(cli, "t.csv", status=3)["revealed"]] == [3]


@pytest.mark.parametrize("name", ["Centre", "Total Fitness"])
def test_a_large_place_is_no_total(cli, name):
    cli.write("t.csv", f"place,count\na,<5\nb,170\nc,230\n{name},611\n")
    subtract(cli, "t.csv", status=0)


@pytest.mark.parametrize(("north", "top"), [("north total", ""), ("north", "England,1313\n")])
def test_subtotals_among_the_places_need_a_nesting(cli, north, top):
    rows = f"a,*\nb,300\nc,410\n{north},713\nd,200\ne,400\nsouth,600\n"
    cli.write("t.csv", "place,count\n" + top + rows)
    assert "--nesting" in cli.error("subtract", "t.csv")
    zones = "".join(f"{p},{d.replace('north', north)},England\n" for p, d in DISTRICT.items())
    cli.write("zones.csv", "place,district,country\n" + zones)
    result = subtract(cli, "t.csv", "--nesting", "zones.csv", status=3)
    assert found(result["revealed"]) == [("a", 3, 3)]
