"""One object for each thing that a drag on the canvas can do. None edits the stream until it finishes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtWidgets import QRubberBand

from workbench.gui.canvas.items import PORT, CommentItem, LinkItem, NodeItem
from workbench.language import _
from workbench.stream.graph import Link, NodeId

if TYPE_CHECKING:
    from workbench.gui.canvas.view import Canvas

GRID = 10
SPLICE_REACH = 20
_SMALLEST_COMMENT = (70.0, 32.0)


def snapped(point: QPointF) -> QPointF:
    return QPointF(round(point.x() / GRID) * GRID, round(point.y() / GRID) * GRID)


class Gesture:
    """Points are in the scene's coordinates."""

    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        self.canvas, self.scene, self.start = canvas, canvas.stream_scene, start

    def move(self, point: QPointF) -> None:
        raise NotImplementedError

    def clean_up(self) -> None:
        """Called when the gesture ends, finished or abandoned."""
        self.scene.put_back()

    def finish(self, point: QPointF) -> None:
        """Called after `clean_up`, unless the gesture was abandoned or the pointer never moved."""


class Pan(Gesture):
    def move(self, point: QPointF) -> None:
        self.canvas.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        self.canvas.scroll_by(self.start - point)


class Band(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        super().__init__(canvas, start)
        self._kept = self.scene.selected_ids()
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, canvas.viewport())

    def move(self, point: QPointF) -> None:
        corners = self.canvas.mapFromScene(self.start), self.canvas.mapFromScene(point)
        self._band.setGeometry(QRect.span(*corners))
        self._band.show()
        area = QRectF(self.start, point).normalized()
        around = area.adjusted(-20, -20, 20, 20)
        nodes = [each for each, item in self.scene.nodes.items() if around.contains(item.pos())]
        comments = [
            each for each, item in self.scene.comments.items() if area.intersects(item.sceneBoundingRect())
        ]
        self.scene.select([*self._kept, *nodes, *comments])

    def clean_up(self) -> None:
        self._band.hide()
        self._band.deleteLater()


class Move(Gesture):
    """Moves the selection. A lone node without links, dropped on a link, is spliced into it."""

    def __init__(self, canvas: "Canvas", start: QPointF) -> None:
        super().__init__(canvas, start)
        self._origins = {each: self.scene.item(each).pos() for each in self.scene.selected_ids()}
        self._link: Link | None = None

    def move(self, point: QPointF) -> None:
        for item_id, origin in self._origins.items():
            self.scene.item(item_id).setPos(origin + snapped(point - self.start))
        self.scene.route_links()
        first, *others = self._origins
        if not others and first in self.scene.nodes and not any(first in link for link in self.scene.links):
            item = self.scene.nodes[first]
            self._link = self.canvas.offer_splice(type(item.placed.node), item.pos())

    def finish(self, point: QPointF) -> None:
        self.canvas.edits.move(list(self._origins), snapped(point - self.start), self._link)


class Resize(Gesture):
    def __init__(self, canvas: "Canvas", start: QPointF, comment: CommentItem) -> None:
        super().__init__(canvas, start)
        self._comment, self._corner = comment, comment.rect().bottomRight()

    def _size(self, point: QPointF) -> tuple[float, float]:
        corner = snapped(self._corner + point - self.start)
        return max(corner.x(), _SMALLEST_COMMENT[0]), max(corner.y(), _SMALLEST_COMMENT[1])

    def move(self, point: QPointF) -> None:
        self._comment.setRect(0, 0, *self._size(point))

    def finish(self, point: QPointF) -> None:
        with self.canvas.document.edit(_("Resize Comment")) as stream:
            stream.update(self._comment.id, size=self._size(point))


class Connect(Gesture):
    """Draws a link from a node. Let go over empty canvas, it asks for a node to put there."""

    def __init__(self, canvas: "Canvas", start: QPointF, source: NodeId) -> None:
        super().__init__(canvas, start)
        self.source = source
        self.target: NodeItem | None = None
        self._line = LinkItem()
        self.scene.addItem(self._line)

    def move(self, point: QPointF) -> None:
        under = self.scene.node_at(point)
        self._aim(None if under is None or under.id == self.source else under)
        tip = self.target.pos() - PORT if self.target else point
        self._line.stretch(self.scene.nodes[self.source].pos() + PORT, tip)

    def _aim(self, target: NodeItem | None) -> None:
        if self.target:
            self.target.welcome = None
            self.target.update()
        self.target = target
        if target:
            refusal = self.canvas.document.graph.refusal(self.source, target.id)
            target.welcome = refusal is None
            target.update()
            self.canvas.hinted.emit(refusal or "")

    def clean_up(self) -> None:
        self._aim(None)
        self.scene.removeItem(self._line)

    def finish(self, point: QPointF) -> None:
        under = self.scene.node_at(point)
        if under is None:
            self.canvas.search_node(point + PORT, after=self.source)
        elif under.id != self.source:
            self.canvas.edits.link(self.source, under.id)


class Reroute(Gesture):
    """Drags the middle of a link onto a node, which is spliced into it."""

    def __init__(self, canvas: "Canvas", start: QPointF, link: Link) -> None:
        super().__init__(canvas, start)
        self._link = link
        self._second_half = LinkItem()
        self.scene.addItem(self._second_half)

    def move(self, point: QPointF) -> None:
        source, target = (self.scene.nodes[end].pos() for end in self._link)
        self.scene.links[self._link].stretch(source + PORT, point)
        self._second_half.stretch(point, target - PORT)

    def clean_up(self) -> None:
        self.scene.removeItem(self._second_half)
        super().clean_up()

    def finish(self, point: QPointF) -> None:
        under = self.scene.node_at(point)
        if under and under.id not in self._link:
            self.canvas.edits.move([under.id], QPointF(), into=self._link)
