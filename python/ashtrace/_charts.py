"""The charts of each command's result. None shows a person's row."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ashtrace import _svg
from ashtrace._svg import Bar, Point

Fields = Mapping[str, Any]

_PLACES = 3


def _percent(share: float) -> str:
    """Never rounds some people to nobody, nor nearly all to all."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def _share(label: str, share: float, interval: tuple[float, float] | None = None) -> Bar:
    return Bar(label, share, _percent(share), interval)


def _points(count: int) -> str:
    return f"{count} point" + "s" * (count != 1)


def _unicity(fields: Fields, table: Any) -> Iterator[str]:
    yield _svg.bars(
        "People singled out by known points, with 95% intervals",
        [
            _share(_points(row["points"]), row["estimate"], (row["low"], row["high"]))
            for row in fields["unicity"]
            if row["estimate"] is not None
        ],
    )
    if sweep := fields.get("sweep"):
        rows = {(cell["grid"], cell["slot"]): cell["unicity"][-1] for cell in sweep["cells"]}
        yield _svg.grid(
            f"Singled out by {_points(fields['unicity'][-1]['points'])}, by grid and slot",
            sweep["grids"],
            sweep["slots"],
            {
                cell: (row["estimate"], _percent(row["estimate"]))
                for cell, row in rows.items()
                if row["estimate"] is not None
            },
        )
    curves = fields.get("population") or []
    sizes = {size["people"] for curve in curves for size in curve["sizes"]}
    if len(sizes) > 1:
        series = {
            _points(curve["points"]): [
                Point(math.log(size["people"]), size["estimate"], (size["low"], size["high"]))
                for size in curve["sizes"]
                if size["estimate"] is not None
            ]
            for curve in curves[-6:]
        }
        ticks = {math.log(size): f"{size:,} people" for size in (min(sizes), max(sizes))}
        yield _svg.lines("Singled out as the crowd grows (log scale)", series, ticks, 1, _percent)


def _risk(fields: Fields, table: Any) -> Iterator[str]:
    def label(smallest: int, largest: int | None) -> str:
        if smallest == largest:
            return "alone" if smallest == 1 else f"{smallest:,}"
        return f"{smallest:,} or more" if largest is None else f"{smallest:,} to {largest:,}"

    yield _svg.bars(
        "People by the smallest crowd that they can be narrowed to",
        [
            Bar(
                label(row["smallest"], row["largest"]),
                row["people"] / max(fields["people"], 1),
                f"{row['people']:,}",
            )
            for row in fields["crowds"]
        ],
    )


def _score(fields: Fields, table: Any) -> Iterator[str]:
    labels = {"accuracy": "recovered", "floor": "floor", "away_accuracy": "away from home"}
    yield _svg.bars(
        "Slots in the right place",
        [_share(label, fields[key]) for key, label in labels.items() if fields[key] is not None],
    )


def _link(fields: Fields, table: Any) -> Iterator[str]:
    labels = {
        "linked": "linked",
        "confident": "with confidence",
        "expected_right": "expected right",
    }
    total = max(fields["pseudonyms"], 1)
    yield _svg.bars(
        "Pseudonyms matched to a known history",
        [_share(label, fields[key] / total) for key, label in labels.items()],
    )


def _membership(fields: Fields, table: Any) -> Iterator[str]:
    yield _svg.bars(
        "Each adversary's AUC: 0.5 is a guess, and 1 is certainty",
        [
            Bar(name, row["auc"], f"{row['auc']:.3f}", (row["auc_low"], row["auc_high"]))
            for name, row in fields["adversaries"].items()
            if row
        ],
    )


def _trace_utility(fields: Fields, table: Any) -> Iterator[str]:
    labels = {"loss": "worth lost", "hidden": "points hidden", "count_error": "error of counts"}
    yield _svg.bars(
        "What the defence costs",
        [_share(label, fields["utility"][key]) for key, label in labels.items()],
    )


def _counts(fields: Fields, table: Any) -> Iterator[str]:
    import pyarrow as pa
    import pyarrow.compute as pc

    # Hidden cells make the counts text.
    if table is None or table["count"].type == pa.string() or table["time"].type == pa.string():
        return
    times = pc.unique(table["time"]).sort()
    ticks = times.cast(pa.int64()).to_pylist()
    if len(ticks) < 2:
        return
    key = "place" if "place" in table.column_names else "origin"
    if "mean" in table.column_names:  # Private flows add up only by this column.
        table = table.drop_columns("count").append_column("count", table["mean"])
    series: dict[str, list[Point]] = {}
    while len(series) < _PLACES and (peak := pc.max(table["count"])).is_valid:
        place = table[key][pc.index(table["count"], peak).as_py()]
        is_there = pc.equal(table[key], place)
        rows, table = table.filter(is_there), table.filter(pc.invert(is_there))
        counts = dict.fromkeys(ticks, 0)
        for time, count in zip(rows["time"].cast(pa.int64()), rows["count"], strict=True):
            counts[time.as_py()] += max(count.as_py() or 0, 0)
        series[str(place)] = [Point(*point) for point in counts.items()]
    yield _svg.lines(
        f"Counts at the {key}s with the highest peaks",
        series,
        {ticks[end]: f"{times[end].as_py():%Y-%m-%d %H:%M}" for end in (0, -1)},
        _svg.round_top(max((point.y for points in series.values() for point in points), default=0)),
        lambda count: f"{count:,.0f}",
    )


CHARTS: dict[str, Callable[[Fields, Any], Iterator[str]]] = {
    "unicity": _unicity,
    "risk": _risk,
    "score": _score,
    "link": _link,
    "membership": _membership,
    "aggregate": _counts,
    "protect counts": _counts,
    "protect flows": _counts,
    "protect traces": _trace_utility,
}
