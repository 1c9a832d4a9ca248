"""Every field's offer at a node, best first."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter

from workbench.gui import theme
from workbench.gui.icons import draw_glyph
from workbench.gui.views import wording
from workbench.gui.views.drawing import RIGHT, SMALL, draw_box, draw_text, font, text_width
from workbench.gui.views.rows import PaintedRows, picked_fill
from workbench.gui.widgets import tooltip
from workbench.language import _
from workbench.models.inspection.working import decimal

if TYPE_CHECKING:
    from workbench.models.inspection.inspector import Entry, Finding

_ROW, _MOST_ROWS_IN_SIGHT = 21, 6.5


class Ranking(PaintedRows):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__(row_height=_ROW)
        self.entries: list[Entry] = []
        self._finding: Finding | None = None
        self._longest = 1.0
        self._largest: list[float] = []
        self.setAccessibleName(_("Rival fields"))
        self.setMinimumHeight(60)

    @property
    def entry(self) -> "Entry":
        return self.entries[max(self.currentIndex().row(), 0)]

    def sizeHint(self) -> QSize:
        rows = min(len(self.entries), _MOST_ROWS_IN_SIGHT)
        return QSize(500, self.header.sizeHint().height() + round(rows * _ROW) + 2)

    def show_finding(self, finding: "Finding") -> None:
        self._finding, self.entries = finding, finding.ranking
        figures, actual = finding.explainer.figures, finding.scene.actual
        self.rows.reset(len(self.entries), [(_("Field and its best split"), ""), *figures])
        self.header.setSectionResizeMode(self.header.ResizeMode.Stretch)
        columns = zip(*(entry.rival.figures for entry in self.entries if entry.rival.figures), strict=True)
        self._largest = [
            max((abs(each) for each in column if math.isfinite(each)), default=0) for column in columns
        ]
        texts = [self.figure_texts(entry) for entry in self.entries[:50] if entry.rival.figures]
        self.fix_columns(
            [max([each[at] for each in texts] + ["000.0000"], key=len) for at in range(len(figures))]
        )
        self._longest = max((entry.rival.merit for entry in self.entries if entry.rival.merit > 0), default=1)
        row = next(
            (at for at, each in enumerate(self.entries) if actual and each.described.name == actual.field), 0
        )
        self.setCurrentIndex(self.rows.index(row, 0))
        self.updateGeometry()

    def figure_texts(self, entry: "Entry") -> list[str]:
        pairs = enumerate(zip(entry.rival.figures, self._largest, strict=False))
        return [entry.rival.texts.get(column) or decimal(figure, like) for column, (figure, like) in pairs]

    def split_text(self, entry: "Entry") -> str:
        if not entry.split or not self._finding:
            return ""
        if entry.split.branches > 2:
            return _("{count:,} branches").format(count=entry.split.branches)
        sides = entry.split.conditions([entry.described], range(2 if entry.split.groups else 1))
        return " | ".join(wording.branch_text(wording.abridged(side)) for side in sides)

    def row_text(self, row: int) -> str:
        entry = self.entries[row]
        parts = (entry.described.name, self.split_text(entry), *self.figure_texts(entry), entry.rival.remark)
        return "\t".join(parts).strip()

    def row_tip(self, row: int) -> str:
        entry = self.entries[row]
        return tooltip(entry.described.name, self.split_text(entry)[:600], entry.rival.remark)

    def choose(self, row: int) -> None:
        self.viewport().update()
        self.chosen.emit()

    def paint_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        assert self._finding
        entry, colors, scene = self.entries[row], theme.colors(), self._finding.scene
        if row == self.currentIndex().row():
            painter.fillRect(box, picked_fill(0.12))
        is_taken = bool(scene.actual and scene.actual.field == entry.described.name)
        if is_taken:
            is_own = self._finding.outcome != "by_hand"
            mark = QRectF(5, box.center().y() - 7, 14, 14)
            draw_glyph(
                painter, *(("done", mark, colors.good) if is_own else ("pencil", mark, colors.warning))
            )
        ink, face = colors.muted if entry.rival.remark else colors.text, font(bold=is_taken)
        room = self.cell(box, 0).adjusted(21, 0, 6, 0)
        name = min(
            text_width(entry.described.name, face),
            room.width() * (0.5 if entry.rival.remark and entry.rival.figures else 0.72),
        )
        draw_text(
            painter,
            room.adjusted(0, 0, name - room.width(), 0),
            entry.described.name,
            face,
            ink,
        )
        rest = room.adjusted(name + 8, 0, 0, 0)
        if not entry.rival.figures:
            rest.setRight(box.right() - 6)
        if entry.rival.remark:
            draw_text(
                painter, rest, entry.rival.remark, font(SMALL), colors.warning if entry.rival.figures else ink
            )
        else:
            draw_text(painter, rest, self.split_text(entry), font(SMALL), colors.muted)
        texts = self.figure_texts(entry)
        if texts and entry.rival.merit > 0:
            bar = self.cell(box, 1 + self._finding.explainer.deciding).adjusted(2, 3, 5, -3)
            bar.setWidth(bar.width() * min(entry.rival.merit / self._longest, 1))
            tint = colors.warning if entry.rival.remark else colors.accent
            draw_box(painter, bar, 2, theme.blend(colors.surface, tint, 0.3))
        for column, text in enumerate(texts, 1):
            draw_text(painter, self.cell(box, column), text, font(SMALL, is_taken), ink, RIGHT)
