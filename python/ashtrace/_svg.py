"""Small charts as SVG, which needs no script and so shows in any viewer of notebooks."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

_COLOURS = ("#3b7dd8", "#e0803c", "#3fa06b", "#b05fc0", "#c9a227", "#d1536b")
_WIDTH = 460
_TOP = 32
_ROW = 26
_LETTER = 7.4


@dataclass
class Bar:
    label: str
    share: float
    """Of the whole width, from 0 to 1."""
    text: str
    interval: tuple[float, float] | None = None


@dataclass
class Point:
    x: float
    y: float
    interval: tuple[float, float] | None = None


def _text(x: float, y: float, text: str, anchor: str = "start", style: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" dy="0.35em" text-anchor="{anchor}" '
        f'style="{style}">{escape(text)}</text>'
    )


def _box(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'fill="{fill}" fill-opacity="{opacity:.2f}"/>'
    )


def _rule(x1: float, y1: float, x2: float, y2: float, stroke: str = "currentColor") -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{stroke}" stroke-width="1.5"/>'


def _margin(labels: Sequence[str]) -> float:
    return 18 + _LETTER * max(map(len, labels), default=0)


def _figure(title: str, height: float, parts: Sequence[str]) -> str:
    # Text takes the notebook's own colour, so that a dark theme suits it too.
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(title)}" '
        f'viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" fill="currentColor" '
        'style="font:12px system-ui,sans-serif;max-width:100%;margin:0 24px 12px 0;'
        f'vertical-align:top">{_text(0, 12, title, style="font-weight:600;font-size:13px")}'
        f"{''.join(parts)}</svg>"
    )


def bars(title: str, rows: Sequence[Bar]) -> str:
    left = _margin([row.label for row in rows])
    width = _WIDTH - left - _margin([row.text for row in rows])
    parts = []
    for number, row in enumerate(rows):
        y = _TOP + _ROW * number + 9
        parts += [
            _text(left - 8, y, row.label, "end"),
            _box(left, y - 9, width, 18, "#888", 0.15),
            _box(left, y - 9, width * min(row.share, 1), 18, _COLOURS[0]),
            _text(left + width + 8, y, row.text),
        ]
        if row.interval and row.interval[0] < row.interval[1]:
            low, high = (left + width * end for end in row.interval)
            parts += [_rule(low, y, high, y), *(_rule(x, y - 4, x, y + 4) for x in (low, high))]
    return _figure(title, _TOP + _ROW * len(rows), parts)


def grid(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[str, str], tuple[float, str]],
) -> str:
    """Each cell has a share, which shades it, and a text."""
    left = _margin(rows)
    width = (_WIDTH - left) / len(columns)
    parts = [
        _text(left + width * (i + 0.5), _TOP + 8, name, "middle") for i, name in enumerate(columns)
    ]
    parts += [_text(left - 8, _TOP + _ROW * (i + 1.2), name, "end") for i, name in enumerate(rows)]
    for (row, column), (share, text) in cells.items():
        x, y = left + width * columns.index(column), _TOP + _ROW * (rows.index(row) + 0.7)
        parts += [
            _box(x + 1, y + 1, width - 2, _ROW - 2, _COLOURS[0], 0.05 + 0.75 * share),
            _text(x + width / 2, y + _ROW / 2, text, "middle"),
        ]
    return _figure(title, _TOP + _ROW * (len(rows) + 1), parts)


def round_top(largest: float) -> float:
    """The top of an axis, whose half is a round number too."""
    power = 10.0 ** math.floor(math.log10(max(largest, 1)))
    return next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= max(largest, 2))


def lines(
    title: str,
    series: Mapping[str, Sequence[Point]],
    ticks: Mapping[float, str],
    top: float,
    spell: Callable[[float], str],
) -> str:
    """The first and the last of `ticks` are the ends of the x axis; y runs from 0 to `top`."""
    levels = {level: spell(level) for level in (0, top / 2, top)}
    left, right, bottom = _margin(list(levels.values())), _WIDTH - 2, _TOP + 140
    first, last = min(ticks), max(ticks)

    def across(x: float) -> float:
        return left + (right - left) * (x - first) / (last - first or 1)

    def down(y: float) -> float:
        return bottom - (bottom - _TOP - 4) * y / top

    def path(points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{across(x):.1f},{down(y):.1f}" for x, y in points)

    parts = []
    for level, text in levels.items():
        y = down(level)
        parts += [_rule(left, y, right, y, "#8884"), _text(left - 8, y, text, "end")]
    for x, text in ticks.items():
        anchor = "start" if x == first else "end" if x == last else "middle"
        parts.append(_text(across(x), bottom + 14, text, anchor))
    key, line = 0.0, bottom + 14
    for (name, points), colour in zip(series.items(), _COLOURS, strict=False):
        band = [(each.x, each.interval) for each in points if each.interval]
        outline = [(x, ends[0]) for x, ends in band] + [(x, ends[1]) for x, ends in band[::-1]]
        parts += [
            f'<polygon points="{path(outline)}" fill="{colour}" fill-opacity="0.2"/>',
            f'<polyline points="{path([(each.x, each.y) for each in points])}" fill="none" '
            f'stroke="{colour}" stroke-width="2" stroke-linejoin="round"/>',
        ]
        if key == 0 or key + _margin([name]) > _WIDTH:
            key, line = left, line + 20
        parts += [_box(key, line - 2, 12, 4, colour), _text(key + 16, line, name)]
        key += 8 + _margin([name])
    return _figure(title, line + 10, parts)
