"""The line under a tree that names the model and its colours."""

from html import escape

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.data.values import label
from workbench.gui import theme
from workbench.gui.views import wording
from workbench.gui.views.drawing import RIGHT, SMALL, draw_chip, draw_text, font, text_width
from workbench.gui.views.tree.facts import Facts

LEGEND_HEIGHT = 21
_WIDEST_ENTRY = 190


def entries(facts: Facts) -> list[tuple[QColor, str]]:
    if facts.target.is_categorical:
        return [
            (theme.class_color(position), label(value)) for position, value in enumerate(facts.target.values)
        ]
    ends = ((0.0, facts.low), (0.5, (facts.low + facts.high) / 2), (1.0, facts.high))
    return [(theme.number_color(share), wording.prediction_text(mean, facts.target)) for share, mean in ends]


def legend_lines(facts: Facts, width: float) -> list[list[tuple[float, QColor | None, str]]]:
    """The target's name and its colours, each at its distance from the left, wrapped to this width."""
    lines: list[list[tuple[float, QColor | None, str]]] = [[]]
    left = 0.0
    for color, text in [(None, facts.target.name), *entries(facts)]:
        needed = min(text_width(text, font(SMALL, not color)), _WIDEST_ENTRY) + (13 if color else 0)
        if left and left + needed > width:
            lines.append([])
            left = 0
        lines[-1].append((left, color, text))
        left += needed + 11
    return lines


def draw_legend_line(
    painter: QPainter, box: QRectF, line: list[tuple[float, QColor | None, str]], colors: theme.Colors
) -> None:
    for left, color, text in line:
        if color:
            draw_chip(painter, box.left() + left, box.center().y(), color)
        place = QRectF(box.left() + left + (13 if color else 0), box.top(), _WIDEST_ENTRY, box.height())
        draw_text(painter, place, text, font(SMALL, not color), colors.text)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._facts: Facts | None = None
        self._note = ""
        self.setMinimumHeight(15)

    def set_tree(self, facts: Facts | None, note: str = "") -> None:
        self._facts, self._note = facts, note
        if facts:
            shown = entries(facts)
            chips = [f"{wording.chip(color.name())} {escape(text)}" for color, text in shown[:40]]
            lines = [*map(escape, (note, *facts.model.notes)), *chips, *(["…"] if shown[40:] else [])]
            self.setToolTip(f"<qt>{'<br>'.join(lines)}</qt>")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._facts:
            return
        colors, box = theme.colors(), self.rect().toRectF().adjusted(0, 0, -5, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            room = box.width() - min(text_width(self._note, font(SMALL)), box.width() * 0.55)
            draw_text(painter, box.adjusted(room, 0, 0, 0), self._note, font(SMALL), colors.muted, RIGHT)
            first, *others = legend_lines(self._facts, room - 30)
            if others:
                first.append((room - 28, None, "…"))
            draw_legend_line(painter, box, first, colors)
