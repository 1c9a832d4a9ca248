"""Flat column headings, the same in every list."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from workbench.gui import theme
from workbench.gui.icons import draw_glyph
from workbench.gui.views.drawing import LEFT, RIGHT, SMALL, draw_text, font, text_width

_ARROW = 12


class Header(QHeaderView):
    def __init__(self, view: QWidget, bold: bool = False) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._bold = bold
        self.setFont(font(SMALL, bold))

    def make_sortable(self) -> None:
        """Clicks go round up, down and unsorted. Call it once the header is in its view."""
        self.sectionPressed.disconnect()  # or a click would select the column too
        self.sectionEntered.disconnect()
        self.setSectionsClickable(True)
        self.setSortIndicatorShown(True)
        self.setSortIndicatorClearable(True)
        self.unsort()

    def unsort(self) -> None:
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(round(text_width(self._title(section), self.font())) + 18 + _ARROW, 22)

    def _title(self, section: int) -> str:
        return str(self.model().headerData(section, self.orientation()))

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colors, title = theme.colors(), self._title(section)
        painter.fillRect(rect, colors.stripe)
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, colors.border)
        if self.sectionResizeMode(section) == QHeaderView.ResizeMode.Interactive:
            painter.fillRect(rect.right(), rect.top() + 4, 1, rect.height() - 8, colors.border)
        right = (
            self.model().headerData(section, self.orientation(), Qt.ItemDataRole.TextAlignmentRole) == RIGHT
        )
        box = rect.toRectF().adjusted(7, 0, -8, -1)
        ink = colors.text if self._bold else colors.muted
        if self.isSortIndicatorShown() and self.sortIndicatorSection() == section:
            ink = colors.accent
            box.adjust(*((_ARROW - 6, 0, 0, 0) if right else (0, 0, 6 - _ARROW, 0)))
            width = min(text_width(title, self.font()), box.width())
            left = box.right() - width - _ARROW if right else box.left() + width
            glyph = "up" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else "down"
            draw_glyph(painter, glyph, QRectF(left, box.center().y() - _ARROW / 2, _ARROW, _ARROW), ink)
        draw_text(painter, box, title, self.font(), ink, RIGHT if right else LEFT)
