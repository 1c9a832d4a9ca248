"""How nodes, links and comments are drawn. They hold no state of the stream's and take no input."""

from enum import Enum, auto

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem

from workbench.gui import theme
from workbench.gui.canvas.shapes import RADIUS, draw_badge, learner_of, outline
from workbench.gui.icons import draw_glyph
from workbench.gui.widgets import tooltip
from workbench.language import _
from workbench.stream.graph import Comment, Link, NodeId, Placed

NODE_BOX = QRectF(-58, -38, 116, 104)
NAME_BOX = QRectF(-56, 30, 112, 18)
PORT = QPointF(RADIUS + 7, 0)
_DETAIL_BOX = QRectF(-58, 47, 116, 16)
_MARK = QPointF(21, -21)
_LEAST_COMMENT_POINTS = 7.5
_GRIP = 16


class Mark(Enum):
    NONE = auto()
    WAITING = auto()
    RUNNING = auto()
    DONE = auto()
    STALE = auto()
    FAILED = auto()


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


class NodeItem(QGraphicsRectItem):
    def __init__(self, item_id: NodeId, placed: Placed) -> None:
        super().__init__(NODE_BOX)
        self.id = item_id
        self.mark, self.progress, self.detail, self.message = Mark.NONE, 0.0, "", ""
        self.hovered = False
        self.welcome: bool | None = None
        """While a link is held over it: whether it would take the link."""
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setZValue(2)
        self.display(placed)

    def display(self, placed: Placed) -> None:
        self.placed = placed
        self.setPos(*placed.position)
        self._refresh()

    def set_state(self, mark: Mark, progress: float, detail: str, message: str) -> None:
        if (mark, progress, detail, message) != (self.mark, self.progress, self.detail, self.message):
            self.mark, self.progress, self.detail, self.message = mark, progress, detail, message
            self._refresh()

    def _refresh(self) -> None:
        about = self.placed.annotation or _(self.placed.node.description)
        self.setToolTip(tooltip(self.placed.name, self.message or about))
        self.update()

    def is_at(self, point: QPointF) -> bool:
        local = point - self.pos()
        return QLineF(QPointF(), local).length() <= RADIUS + 6 or NAME_BOX.adjusted(16, 0, -16, 0).contains(
            local
        )

    def has_port_at(self, point: QPointF) -> bool:
        return self.placed.node.has_output and QLineF(self.pos() + PORT, point).length() <= 10

    def paint(self, painter: QPainter, *_unused: object) -> None:
        colors, kind = theme.colors(), type(self.placed.node)
        failed = self.mark is Mark.FAILED
        if self.welcome is not None or self.isSelected():
            ring = {None: colors.accent, True: colors.good, False: colors.error}[self.welcome]
            painter.strokePath(outline(kind), _pen(ring, 10))
            painter.strokePath(outline(kind), _pen(colors.canvas, 6))
        draw_badge(painter, kind, theme.LIGHT.error if failed else None, learner_of(self.placed.node))
        if self.placed.node.has_output:
            painter.setPen(_pen(colors.accent if self.hovered else colors.line, 1.6))
            painter.setBrush(colors.accent if self.hovered else colors.canvas)
            size = 5 if self.hovered else 3.5
            painter.drawEllipse(PORT, size, size)
        self._paint_mark(painter, colors)
        _write(painter, NAME_BOX, self.placed.name, colors.error if failed else colors.text)
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.87)
        painter.setFont(font)
        _write(painter, _DETAIL_BOX, self.detail, colors.error if failed else colors.muted)

    def _paint_mark(self, painter: QPainter, colors: theme.Colors) -> None:
        if self.mark is Mark.NONE:
            return
        fill, glyph = {
            Mark.DONE: (colors.good, "done"),
            Mark.STALE: (colors.warning, "stale"),
            Mark.FAILED: (colors.error, "close"),
        }.get(self.mark, (colors.surface, ""))
        painter.setPen(_pen(colors.canvas, 2))
        painter.setBrush(fill)
        painter.drawEllipse(_MARK, 8.5, 8.5)
        box = QRectF(_MARK - QPointF(6, 6), _MARK + QPointF(6, 6))
        if glyph:
            draw_glyph(painter, glyph, box, colors.canvas)
            return
        painter.setPen(_pen(colors.border, 2.4))
        painter.drawEllipse(box)
        if self.mark is Mark.RUNNING:
            painter.setPen(_pen(colors.accent, 2.8))
            painter.drawArc(box, 90 * 16, -round(max(self.progress, 0.08) * 360 * 16))


def _write(painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
    painter.setPen(colour)
    fitted = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, fitted)


class LinkItem(QGraphicsPathItem):
    """A link of the stream, or, with no `link`, one that is still being drawn."""

    def __init__(self, link: Link | None = None) -> None:
        super().__init__()
        self.link = link
        self.lit = link is None
        self._tip = QPointF()
        self.setPen(_pen(QColor(), 14))  # the width that answers to a click
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable, link is not None)
        self.setZValue(1)

    def stretch(self, start: QPointF, tip: QPointF) -> None:
        end = tip - QPointF(7, 0)
        across = end.x() - start.x()
        pull = QPointF(max(across / 2, 22) if across > 0 else min(50 - across / 3, 140), 0)
        path = QPainterPath(start)
        path.cubicTo(start + pull, end - pull, end)
        self._tip = tip
        self.setPath(path)

    def is_near(self, point: QPointF, reach: float) -> bool:
        path = self.path()
        if not path.boundingRect().adjusted(-reach, -reach, reach, reach).contains(point):
            return False
        steps = int(path.length() / 4) + 1
        return any(
            QLineF(path.pointAtPercent(step / steps), point).length() <= reach for step in range(steps + 1)
        )

    def paint(self, painter: QPainter, *_unused: object) -> None:
        lit = self.lit or self.isSelected()
        colour = theme.colors().accent if lit else theme.colors().line
        painter.strokePath(self.path(), _pen(colour, 2.6 if lit else 1.8))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(
            QPolygonF([self._tip, self._tip + QPointF(-9, -4.5), self._tip + QPointF(-9, 4.5)])
        )


class CommentItem(QGraphicsRectItem):
    def __init__(self, item_id: NodeId, comment: Comment) -> None:
        super().__init__()
        self.id = item_id
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setPen(_pen(QColor(), 2))
        self.display(comment)

    def display(self, comment: Comment) -> None:
        self._text = comment.text
        self.setPos(*comment.position)
        self.setRect(0, 0, *comment.size)
        self.update()

    def has_grip_at(self, point: QPointF) -> bool:
        return (self.pos() + self.rect().bottomRight() - point).manhattanLength() <= _GRIP * 1.4

    def paint(self, painter: QPainter, *_unused: object) -> None:
        colors, yellow = theme.colors(), QColor("#f2c230")
        edge = colors.accent if self.isSelected() else theme.blend(colors.canvas, yellow, 0.55)
        painter.setPen(_pen(edge, 1.8 if self.isSelected() else 1))
        painter.setBrush(theme.blend(colors.canvas, yellow, 0.15))
        painter.drawRoundedRect(self.rect(), 6, 6)
        corner = self.rect().bottomRight() - QPointF(4, 4)
        for length in (4, 8):
            painter.drawLine(corner - QPointF(length, 0), corner - QPointF(0, length))
        painter.setPen(colors.text if self._text else colors.muted)
        text = self._text or _("Double-click to write a comment.")
        room, font = self.rect().adjusted(9, 6, -9, -4), painter.font()
        # A comment that fitted where it was written may not in this system's font, or in translation.
        while font.pointSizeF() > _LEAST_COMMENT_POINTS and (
            painter.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() > room.height()
        ):
            font.setPointSizeF(font.pointSizeF() - 0.5)
            painter.setFont(font)
        painter.drawText(room, Qt.TextFlag.TextWordWrap, text)
