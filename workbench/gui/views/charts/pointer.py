"""What a chart says about the place under the pointer."""

import numpy as np

from workbench.reporting.chart import Bars, Chart, Line, Points
from workbench.reporting.ticks import value_text

_NEAR = 8
_MOST_LINES = 12


def reading(chart: Chart, x: float, y: float, pixel: tuple[float, float]) -> list[str]:
    """A bar or a point there, or else every line's value. `pixel` is its size in the axes' units."""
    nearest, found = float(_NEAR), []
    for mark in chart.marks:
        if isinstance(mark, Bars) and mark.tips:
            left, right, bottom, top = mark.sides
            for index in np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top)):
                return mark.tips[index].split("\n")
        elif isinstance(mark, Points) and np.size(mark.x):
            across, up = np.asarray(mark.x, float), np.asarray(mark.y, float)
            distances = np.nan_to_num(np.hypot((across - x) / pixel[0], (up - y) / pixel[1]), nan=np.inf)
            if distances[index := distances.argmin()] < nearest:
                nearest = distances[index]
                found = [
                    mark.name,
                    _named(chart.x.title, value_text(chart.x, across[index])),
                    _named(chart.y.title, value_text(chart.y, up[index])),
                ]
    return [text for text in found if text] or _on_lines(chart, x)


def _on_lines(chart: Chart, x: float) -> list[str]:
    lines = [each for each in chart.marks if isinstance(each, Line) and np.size(each.x)]
    found = []
    if stops := next((np.asarray(line.x, float) for line in lines if line.dots), np.empty(0)).tolist():
        x = min(stops, key=lambda stop: abs(stop - x))
    for line in lines[:_MOST_LINES]:
        order = np.argsort(line.x, kind="stable")
        across, up = np.asarray(line.x, float)[order], np.asarray(line.y, float)[order]
        if np.isfinite(value := np.interp(x, across, up, np.nan, np.nan)):
            found.append(_named(line.name or chart.y.title, value_text(chart.y, value)))
    return [_named(chart.x.title, value_text(chart.x, x)), *found] if found else []


def _named(name: str, text: str) -> str:
    return f"{name}: {text}" if name else text
