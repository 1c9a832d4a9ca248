"""A mark's colour and pen, in the theme of the moment."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from workbench.gui import theme
from workbench.reporting.chart import DASH_PATTERNS, Color, Guide, Line


def color_of(color: Color, opacity: float = 1) -> QColor:
    made = QColor(getattr(theme.colors(), color) if isinstance(color, str) else theme.class_color(color))
    made.setAlphaF(opacity)
    return made


def pen_of(mark: Line | Guide, pixel_ratio: float) -> QPen:
    pen = QPen(color_of(mark.color), mark.width * pixel_ratio)
    pen.setCosmetic(True)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if pattern := DASH_PATTERNS[mark.dash]:
        pen.setDashPattern(list(pattern))
    return pen
