"""The unfolded part of a tree as a picture: always light, as paper is, and at full detail."""

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from workbench.gui import theme
from workbench.gui.views.picture import Drawing
from workbench.gui.views.tree.arrangement import MARGIN, Arrangement
from workbench.gui.views.tree.legend import LEGEND_HEIGHT, draw_legend_line, legend_lines
from workbench.gui.views.tree.painter import Marks, TreePainter
from workbench.language import N_
from workbench.task import Task

_NARROWEST = 360


class Picture(Drawing):
    too_large = N_("The tree is too large to be read as one image. Fold some branches, or export it as SVG.")

    def __init__(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        width = max(arrangement.width, _NARROWEST)
        self._legend = legend_lines(arrangement.sizes.facts, width - 2 * MARGIN)
        size = QSizeF(width, arrangement.height + len(self._legend) * LEGEND_HEIGHT + MARGIN)
        super().__init__(size, arrangement.sizes.facts.model.summary())

    def draw(self, painter: QPainter, task: Task) -> None:
        arrangement, width = self._arrangement, self._size.width()
        for index, line in enumerate(self._legend):
            box = QRectF(MARGIN, arrangement.height + index * LEGEND_HEIGHT, width, LEGEND_HEIGHT)
            draw_legend_line(painter, box, line, theme.PAPER)
        painter.translate((width - arrangement.width) / 2, 0)
        whole = QRectF(0, 0, arrangement.width, arrangement.height)
        TreePainter(painter, arrangement, theme.PAPER, Marks()).paint(whole, 1, task)
