"""A chart in pyqtgraph. Its labels and legend would read text as HTML, so they are not used."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.gui import theme
from workbench.gui.safety import shielded
from workbench.gui.views.charts.looks import color_of, pen_of
from workbench.gui.views.drawing import CENTER, SMALL, draw_text, font, widest_text
from workbench.reporting.chart import Axis, Bars, Chart, Guide, Labels, Mark, Points, Span
from workbench.reporting.ticks import ticks

_TITLE, _WIDEST_LABEL, _CATEGORY_HEIGHT = 17, 150, 15


@shielded
class _Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self._axis, self._upright = Axis(), side == "left"
        self._texts: dict[float, str] = {}
        self.setStyle(tickFont=font(SMALL), tickTextOffset=4, hideOverlappingLabels=False, tickAlpha=255)
        self.setStyle(textFillLimits=[(0, 2)])

    def describe(self, axis: Axis, span: Span) -> None:
        self._axis, colors = axis, theme.colors()
        self.setZValue(-1000)  # the grid goes behind the marks
        self.setPen(colors.line)
        self.setTickPen(theme.blend(colors.surface, colors.border, 0.45))
        self.setTextPen(colors.text if axis.categories else colors.muted)
        self.setGrid(False if axis.categories else 255)
        self.make_room(span)

    def make_room(self, span: Span) -> None:
        title = _TITLE * bool(self._axis.title)
        if self._upright:
            texts = self._axis.categories or [text for _at, text in ticks(self._axis, span, 500, True)]
            self.setWidth(min(widest_text(texts, font(SMALL)), _WIDEST_LABEL) + 10 + title)
        else:
            self.setHeight(20 + title)

    def tickValues(self, first: float, last: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(ticks(self._axis, (min(first, last), max(first, last)), pixels, self._upright))
        if self._axis.categories:
            room = _WIDEST_LABEL if self._upright else pixels / max(len(self._texts), 1) - 4
            shorten = QFontMetricsF(font(SMALL)).elidedText
            self._texts = {
                at: shorten(" ".join(text.split()), Qt.TextElideMode.ElideRight, room + 1)
                for at, text in self._texts.items()
            }
        return [(1, list(self._texts))]

    def tickStrings(self, values: list[float], _scale: float, _spacing: float) -> list[str]:
        return [self._texts[at] for at in values]

    def boundingRect(self) -> QRectF:
        """With room for the labels at either end."""
        box: QRectF = super().boundingRect()
        return box.adjusted(0, -8, 0, 8) if self._upright else box.adjusted(-30, 0, 30, 0)

    def paint(self, painter: QPainter, *others: Any) -> None:
        super().paint(painter, *others)
        width, height = self.size().toTuple()
        box = QRectF(0, height - _TITLE, width, _TITLE)
        if self._upright:
            painter.rotate(-90)
            box = QRectF(-height, 0, height, _TITLE - 3)
        draw_text(painter, box, self._axis.title, font(SMALL), theme.colors().text, CENTER)


@shielded
class Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        self._axes = _Axis("bottom"), _Axis("left")
        super().__init__(axisItems={each.orientation: each for each in self._axes}, enableMenu=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(4, 9, 20, 3)
        self.box = self.plotItem.vb
        self.box.disableAutoRange()
        self.box.sigYRangeChanged.connect(lambda _box, span: self._axes[1].make_room(span))

    @property
    def spans(self) -> tuple[Span, Span]:
        across, up = self.box.viewRange()
        return (across[0], across[1]), (up[0], up[1])

    def draw(self, chart: Chart) -> None:
        (left, right), (bottom, top) = spans = chart.spans
        self.setBackground(theme.colors().surface)
        self.box.clear()
        for item, axis, span in zip(self._axes, (chart.x, chart.y), spans, strict=True):
            item.describe(axis, span)
        for mark in chart.marks:
            for item in _items(mark, self.devicePixelRatioF()):
                self.box.addItem(item)  # `clear` leaves items that ignore bounds in the scene
        self.box.invertY(bool(chart.y.categories))
        self.box.setMouseEnabled(x=not chart.y.categories, y=not chart.y.categories)
        self.setMinimumHeight(_CATEGORY_HEIGHT * len(chart.y.categories) + 60)
        self.box.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top)
        self.box.setLimits(minXRange=(right - left) / 1e3, minYRange=(top - bottom) / 1e3)
        self.show_part(spans)

    def show_part(self, spans: tuple[Span, Span]) -> None:
        self.box.setRange(xRange=spans[0], yRange=spans[1], padding=0)

    def value_at(self, point: QPointF) -> tuple[float, float] | None:
        place = self.mapToScene(point.toPoint())
        if not self.box.sceneBoundingRect().contains(place):
            return None
        value = self.box.mapSceneToView(place)
        return value.x(), value.y()


def _items(mark: Mark, pixel_ratio: float) -> list[Any]:
    if isinstance(mark, Guide):
        return [pg.InfiniteLine(mark.at, 90 if mark.vertical else 0, pen_of(mark, pixel_ratio))]
    if isinstance(mark, Bars):
        sides = dict(zip(("x0", "x1", "y0", "y1"), mark.sides, strict=True))
        bars = pg.BarGraphItem(**sides, pen=pg.mkPen(None), brush=color_of(mark.color))
        return [bars] if mark.sides.size else []
    x, y = np.asarray(mark.x, float), np.asarray(mark.y, float)
    if isinstance(mark, Labels):
        labels = [
            pg.TextItem(text, color_of(mark.color), anchor=(0, 0.5)) for text in mark.texts
        ]  # plain text
        for item, across, up in zip(labels, x, y, strict=True):
            item.setFont(font(SMALL))
            item.setPos(across, up)
        return labels

    def dots(size: float, opacity: float) -> Any:
        known = np.isfinite(x) & np.isfinite(y)  # a NaN would be drawn in the corner
        return pg.ScatterPlotItem(
            x[known], y[known], size=size, pen=None, brush=color_of(mark.color, opacity)
        )

    if isinstance(mark, Points):
        return [dots(*mark.look)]
    curve = pg.PlotCurveItem(x, y, pen=pen_of(mark, pixel_ratio), antialias=True, connect="finite")
    return [curve, dots(6, 1)] if mark.dots else [curve]
