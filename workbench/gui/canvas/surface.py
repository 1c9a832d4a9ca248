"""The canvas's paper: zooming, scrolling, the dotted ground and the hint on an empty stream."""

from math import ceil

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView

from workbench.gui import theme
from workbench.gui.canvas.scene import StreamScene
from workbench.gui.document import Document
from workbench.gui.icons import draw_glyph
from workbench.language import _

ZOOM_STEP = 1.2
_ZOOMS = (0.15, 3.0)
_DOT_GAP = 20
_MARGIN = 12


class Surface(QGraphicsView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.stream_scene = StreamScene(document, self)
        self.setScene(self.stream_scene)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(_("Canvas"))
        self._corner = self._usual_corner = QPointF()
        """Resizing leaves the usual one alone, so that a passing squeeze does not move the stream."""
        self._is_placed = not document.graph.nodes
        """Whether the user has seen the stream where it is; if so, fitting moves it as little as it can."""
        self._is_fitted = True
        """Until the user zooms or scrolls, the whole stream stays in sight when the canvas is resized."""
        self._covered = 0

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        around = QRectF(self.viewport().rect()).center() if around is None else around
        zoom = min(max(self.zoom * factor, _ZOOMS[0]), _ZOOMS[1])
        self._look(self._corner + around / self.zoom - around / zoom, zoom)
        self._is_fitted = False

    def scroll_by(self, offset: QPointF) -> None:
        self._look(self._corner + offset, self.zoom)
        self._is_fitted = False

    def fit(self) -> None:
        """Show the whole stream, at no more than its natural size."""
        content = self.stream_scene.itemsBoundingRect().adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        room = QRectF(self.viewport().rect())
        room.setHeight(max(room.height() - self._covered, room.height() / 2))
        self._is_fitted = True
        zoom = max(min(room.width() / content.width(), room.height() / content.height(), 1), _ZOOMS[0])
        if not self.stream_scene.items():
            self._look(QPointF(), 1)
        elif zoom == 1 and self._is_placed:
            self._look(self._corner + _way_to(content, QRectF(self._corner, room.size())), 1)
        else:
            self._look(content.center() - room.center() / zoom, zoom)

    def keep_clear(self, pixels: int) -> None:
        """Keep the stream out from under a notice. It stays put when that goes, as the user is at work."""
        grew, self._covered = pixels > self._covered, pixels
        if grew and self._is_fitted and not self._in_sight().contains(self.stream_scene.itemsBoundingRect()):
            self.fit()

    def _in_sight(self) -> QRectF:
        return self.sceneRect().adjusted(0, 0, 0, -self._covered / self.zoom)

    def reveal(self, area: QRectF) -> None:
        seen = self._in_sight()
        if self._is_fitted and self.zoom > 0.7:
            if not seen.contains(self.stream_scene.itemsBoundingRect()):  # others may have made room for it
                self.fit()
        elif not seen.contains(area):
            self.scroll_by(_way_to(area, seen))

    def _look(self, corner: QPointF, zoom: float) -> None:
        # The scene's rectangle is just what is seen, so the paper has no edge to scroll against.
        self._corner = self._usual_corner = corner
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.setSceneRect(QRectF(corner, self.viewport().size().toSizeF() / zoom))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_fitted:
            usual = self._corner = self._usual_corner
            self.fit()
            if self._is_placed:
                self._usual_corner = usual
        else:
            self._look(self._corner, self.zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
            return
        turn = event.pixelDelta() if not event.pixelDelta().isNull() else event.angleDelta() / 2
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not turn.x():
            turn = turn.transposed()
        self.scroll_by(-QPointF(turn) / self.zoom)

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        colors = theme.colors()
        painter.fillRect(rect, colors.canvas)
        if not self.stream_scene.items():
            self._draw_hint(painter, colors)
        elif self.zoom > 0.5:
            dots = QPen(theme.blend(colors.canvas, colors.line, 0.45), 1.5)
            dots.setDashPattern([0.01, _DOT_GAP / 1.5 - 0.01])
            dots.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(dots)
            left, top = (int(edge // _DOT_GAP) * _DOT_GAP for edge in (rect.left(), rect.top()))
            for y in range(top, ceil(rect.bottom()) + 1, _DOT_GAP):
                painter.drawLine(left, y, ceil(rect.right()), y)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._is_placed = True
        super().paintEvent(event)

    def _draw_hint(self, painter: QPainter, colors: theme.Colors) -> None:
        painter.save()
        painter.resetTransform()
        room = QRectF(self.viewport().rect()).adjusted(18, 18, -18, -18)
        painter.setPen(QPen(colors.border, 1.5, Qt.PenStyle.DashLine))
        painter.drawRoundedRect(room, 12, 12)
        middle = room.center()
        draw_glyph(painter, "data", QRectF(middle.x() - 21, middle.y() - 76, 42, 42), colors.accent)
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        painter.setPen(colors.muted)
        advice = _(
            "Excel, CSV, SPSS or Parquet; or paste a table with Ctrl+V.\n"
            "To build a stream yourself, double-click nodes in the palette below."
        )
        painter.drawText(room.adjusted(12, room.height() / 2 + 10, -12, 0), flags, advice)
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 1.4)
        painter.setFont(font)
        painter.setPen(colors.text)
        painter.drawText(room.adjusted(0, room.height() / 2 - 24, 0, 0), flags, _("Drop a data file here"))
        painter.restore()


def _way_to(area: QRectF, seen: QRectF) -> QPointF:
    """The least scrolling that brings an area into sight."""
    across = min(area.left() - seen.left(), 0) or max(area.right() - seen.right(), 0)
    down = min(area.top() - seen.top(), 0) or max(area.bottom() - seen.bottom(), 0)
    return QPointF(across, down)
