"""A chart as SVG, on white, made without a screen. It keeps to SVG Tiny, which every program draws."""

import re
from collections.abc import Iterator
from html import escape
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.reporting.chart import (
    DASH_PATTERNS,
    Bars,
    Chart,
    Color,
    Guide,
    Labels,
    Line,
    Mark,
    Points,
    Span,
)
from workbench.reporting.colors import class_hex
from workbench.reporting.ticks import ticks

_THEME = {"accent": "#2563d9", "muted": "#626d7c", "good": "#0b7d5b", "warning": "#9a6200"}
_INK, _GRID, _FRAME = "#1c2430", "#e8ebef", "#a9b3c0"
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_EDGE, _LEGEND_LINE, _CATEGORY_HEIGHT, _WIDEST_LABEL = 16, 19, 16, 220
_FAR = 100_000


def chart_svg(
    chart: Chart, width: int = 760, height: int = 460, spans: tuple[Span, Span] | None = None
) -> str:
    """It grows taller where the legend or the categories need it. `spans` zooms in on a part."""
    return "\n".join(_Page(chart, width, height, spans or chart.spans).elements()) + "\n"


class _Page:
    def __init__(self, chart: Chart, width: int, height: int, spans: tuple[Span, Span]) -> None:
        self._chart, self._width, self._spans = chart, width, spans
        self._legend = list(self._legend_places())
        self._top = (self._legend[-1][2] + 18) if self._legend else _EDGE + 26 * bool(chart.title)
        tall = max(height - 110, _CATEGORY_HEIGHT * len(chart.y.categories))
        self._bottom = self._top + tall
        self._y_ticks = ticks(chart.y, spans[1], tall, upright=True)
        labels = min(max((text_width(text) for _at, text in self._y_ticks), default=0), _WIDEST_LABEL)
        self._left, self._right = round(_EDGE + 28 + labels), width - 2 * _EDGE
        self._height = round(self._bottom + 54)

    def elements(self) -> Iterator[str]:
        chart, width, height = self._chart, self._width, self._height
        left, right, top, bottom = self._left, self._right, self._top, self._bottom
        x_ticks = ticks(chart.x, self._spans[0], right - left, upright=False)
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" role="img">'
        )
        yield f'<title>{_escaped(chart.title)}</title><rect width="{width}" height="{height}" fill="#fff"/>'
        grid = [f"M{self._x(at):.1f} {top}V{bottom}" for at, _name in x_ticks if not chart.x.categories]
        grid += [
            f"M{left} {self._y(at):.1f}H{right}" for at, _name in self._y_ticks if not chart.y.categories
        ]
        yield f'<path d="M0 0{"".join(grid)}" stroke="{_GRID}" fill="none"/>'
        yield from map(self._mark, chart.marks)
        # SVG Tiny cannot clip, so white margins cover whatever strays.
        margins = f"M0 0H{width}V{height}H0ZM{left} {top - 1}H{right + 1}V{bottom}H{left}Z"
        yield f'<path d="{margins}" fill="#fff" fill-rule="evenodd"/>'
        yield f'<path d="M{left} {top}V{bottom}H{right}" stroke="{_FRAME}" fill="none"/>'
        room = (right - left) / max(len(x_ticks), 1) - 4 if chart.x.categories else _WIDEST_LABEL
        for at, text in x_ticks:
            yield _text(float(self._x(at)), bottom + 17, fitted(text, room), "middle")
        for at, text in self._y_ticks:
            yield _text(left - 7, float(self._y(at)) + 4, fitted(text, _WIDEST_LABEL), "end")
        yield _text((left + right) / 2, bottom + 39, fitted(chart.x.title, right - left), "middle")
        turned = _text(0, 0, fitted(chart.y.title, bottom - top), "middle")
        yield f'<g transform="translate({_EDGE + 8} {(top + bottom) / 2}) rotate(-90)">{turned}</g>'
        yield _text(_EDGE, _EDGE + 10, fitted(chart.title, (width - 2 * _EDGE) * 0.75), size=15)
        for mark, x, y in self._legend:
            if isinstance(mark, Line | Guide):
                yield f'<path d="M{x:.1f} {y}h20" {_stroke(mark)}/>'
            else:
                shape = f'x="{x + 10:.1f}" y="{y - 5}" width="10" height="10" rx="2"'
                yield f'<rect {shape} fill="{_hex(mark.color)}"/>'
            yield _text(x + 25, y + 4, fitted(mark.name, width - 2 * _EDGE - 25))
        yield "</svg>"

    def _legend_places(self) -> Iterator[tuple[Mark, float, int]]:
        x, y = float(_EDGE), _EDGE + 6 + 26 * bool(self._chart.title)
        for mark in self._chart.legend:
            needed = text_width(mark.name) + 37
            if x > _EDGE and x + needed > self._width:
                x, y = _EDGE, y + _LEGEND_LINE
            yield mark, x, y
            x += needed

    def _x(self, values: ArrayLike) -> NDArray[np.float64]:
        return _placed(values, self._spans[0], self._left, self._right)

    def _y(self, values: ArrayLike) -> NDArray[np.float64]:
        ends = (self._top, self._bottom) if self._chart.y.categories else (self._bottom, self._top)
        return _placed(values, self._spans[1], *ends)

    def _mark(self, mark: Mark) -> str:
        if isinstance(mark, Guide):
            across = f"M{self._left} {self._y(mark.at):.1f}H{self._right}"
            down = f"M{self._x(mark.at):.1f} {self._top}V{self._bottom}"
            return f'<path d="{down if mark.vertical else across}" {_stroke(mark)}/>'
        if isinstance(mark, Bars):
            sides = zip(*self._x(mark.sides[:2]), *self._y(mark.sides[2:]), strict=True)
            boxes = "".join(f"M{a:.1f} {c:.1f}H{b:.1f}V{d:.1f}H{a:.1f}Z" for a, b, c, d in sides)
            return f'<path d="M0 0{boxes}" fill="{_hex(mark.color)}"/>'
        x, y = self._x(mark.x), self._y(mark.y)
        known = np.isfinite(x + y)
        spots = list(zip(x[known].tolist(), y[known].tolist(), strict=True))
        if isinstance(mark, Labels):
            return "".join(
                _text(a + 5, b + 4, text, size=11) for a, b, text in zip(x, y, mark.texts, strict=True)
            )
        if isinstance(mark, Points):
            return _dots(spots, mark.color, *mark.look)
        moves = np.where(np.append(False, known)[:-1], "L", "M")[known]
        steps = "".join(f"{move}{a:.1f} {b:.1f}" for move, (a, b) in zip(moves, spots, strict=True))
        return f'<path d="M0 0{steps}" {_stroke(mark)}/>' + (_dots(spots, mark.color, 6, 1) * mark.dots)


def _placed(values: ArrayLike, span: Span, start: float, end: float) -> NDArray[np.float64]:
    shares = (np.asarray(values, float) - span[0]) / (span[1] - span[0])
    return np.asarray(start + shares * (end - start)).clip(-_FAR, _FAR)


def _hex(color: Color) -> str:
    return _THEME[color] if isinstance(color, str) else class_hex(color)


def _stroke(mark: Line | Guide) -> str:
    pattern = ",".join(f"{length * mark.width:g}" for length in DASH_PATTERNS[mark.dash]) or "none"
    return (
        f'fill="none" stroke="{_hex(mark.color)}" stroke-width="{mark.width}" '
        f'stroke-dasharray="{pattern}" stroke-linejoin="round"'
    )


def _dots(spots: list[tuple[float, float]], color: Color, size: float, opacity: float) -> str:
    circles = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size / 2}"/>' for x, y in spots)
    return f'<g fill="{_hex(color)}" fill-opacity="{opacity}">{circles}</g>'


def _text(x: float, y: float, text: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}" fill="{_INK}">{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))


def text_width(text: str) -> float:
    """A generous guess, since the reader's font is not known."""
    return sum(12 if east_asian_width(each) in "WF" else 8.5 if each.isupper() else 6.8 for each in text)


def fitted(text: str, room: float) -> str:
    if text_width(text) <= room:
        return text
    kept = text[: int(room / 6)]
    while kept and text_width(kept) + 12 > room:
        kept = kept[:-1]
    return kept + "…"
