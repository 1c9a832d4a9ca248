"""The canvas: turns the mouse, the keyboard and drops into gestures and edits."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QApplication

from workbench.gui.canvas import gestures
from workbench.gui.canvas.edits import Edits, can_splice
from workbench.gui.canvas.items import NAME_BOX, CommentItem, LinkItem, NodeItem
from workbench.gui.canvas.popups import InPlaceEditor, NodeSearch
from workbench.gui.canvas.surface import Surface
from workbench.gui.document import Document
from workbench.gui.widgets import ENTER_KEYS
from workbench.language import _
from workbench.stream.graph import Graph, Link, NodeId
from workbench.stream.node import Node

_BUTTON, _MODIFIER = Qt.MouseButton, Qt.KeyboardModifier
_FAR_AWAY = QPointF(1e9, 1e9)
_ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


class DraggedNode(QMimeData):
    """A node on its way from the palette or the Models tab."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node
        self.setData("application/x-tree-workbench-node", node.key.encode())


class Canvas(Surface):
    edit_requested = Signal(str)
    menu_requested = Signal(QPoint)
    node_chosen = Signal(str)
    """By a click or an arrow key."""
    hinted = Signal(str)
    disarmed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.edits = Edits(self.stream_scene)
        self.menu_point: QPointF | None = None
        """Where the open context menu was asked for."""
        self._gesture: gestures.Gesture | None = None
        self._has_moved = False
        self._armed: Node | None = None
        self._space_held = False
        self.setMouseTracking(True)
        document.graph_changed.connect(self._abandon)

    def append(self, node: Node) -> None:
        self._introduce(self.edits.append(node))

    def place(self, node: Node, point: QPointF, after: NodeId | None = None) -> None:
        into = None if after else self.offer_splice(type(node), point)
        self.stream_scene.light(None)
        at = gestures.snapped(point)
        self._introduce(self.edits.add(node, (at.x(), at.y()), after, into))

    def paste(self, fragment: Graph) -> None:
        self.edits.paste(fragment)
        self._reveal_selection()

    def duplicate(self) -> None:
        self.edits.duplicate()
        self._reveal_selection()

    def _reveal_selection(self) -> None:
        for item_id in self.stream_scene.selected_ids():
            self.reveal(self.stream_scene.item(item_id).sceneBoundingRect())

    def arm(self, node: Node | None) -> None:
        """The next click on empty canvas puts this node there."""
        if self._armed:
            self.hinted.emit("")
        self._armed = node
        if node:
            self.hinted.emit(
                _("Click the canvas to place it, or double-click it to add it after the selected node.")
            )
        else:
            self.disarmed.emit()

    def offer_splice(self, kind: type[Node], point: QPointF) -> Link | None:
        item = self.stream_scene.link_at(point, gestures.SPLICE_REACH) if can_splice(kind) else None
        link = item.link if item else None
        self.stream_scene.light(link)
        return link

    def show_node(self, node_id: NodeId) -> None:
        self.stream_scene.select([node_id])
        self.reveal(self.stream_scene.item(node_id).sceneBoundingRect())

    def search_node(self, point: QPointF | None = None, after: NodeId | None = None) -> None:
        """Without a point, the node that is found follows the selected one."""

        def add(kind: type[Node]) -> None:
            if point is None:
                self.append(kind())
            else:
                self.place(kind(), point, after)

        search = NodeSearch(self, needs_input=after is not None)
        search.chosen.connect(add)
        spot = self.viewport().rect().center() if point is None else self.mapFromScene(point)
        search.pop_up(self.viewport().mapToGlobal(spot))

    def begin_link(self) -> None:
        """F2: the link follows the pointer, or the arrow keys, until a click or Enter."""
        for node_id in self.stream_scene.selected_nodes()[:1]:
            self._abandon()
            start = self.stream_scene.nodes[node_id].pos()
            self._gesture, self._has_moved = gestures.Connect(self, start, node_id), True
            self._gesture.move(start + QPointF(80, 0))
            self.setFocus()
            self.hinted.emit(
                _("Click the node to link to, or choose it with the arrow keys and press Enter.")
            )

    def rename(self) -> None:
        for item_id in self.stream_scene.selected_ids()[:1]:
            self._type_in_place(item_id)

    def add_comment(self) -> None:
        at = None if self.menu_point is None else (self.menu_point.x(), self.menu_point.y())
        self._type_in_place(self.edits.add_comment(at))

    def _type_in_place(self, item_id: NodeId) -> None:
        graph, item = self.document.graph, self.stream_scene.item(item_id)
        is_comment = item_id in graph.comments
        before = graph.comments[item_id].text if is_comment else graph.nodes[item_id].name

        def keep(text: str) -> None:
            if text != before and item_id in {*self.document.graph.nodes, *self.document.graph.comments}:
                with self.document.edit(_("Edit Comment") if is_comment else _("Rename")) as stream:
                    stream.update(
                        item_id, **({"text": text} if is_comment else {"custom_name": text.strip()})
                    )

        self.show_node(item_id)
        area = item.mapRectToScene(item.rect() if is_comment else NAME_BOX.adjusted(-10, -3, 10, 3))
        box = self.mapFromScene(area).boundingRect()
        box.setHeight(max(box.height(), self.fontMetrics().height() + 6))
        InPlaceEditor(self, box, before, is_comment, keep)

    def _introduce(self, node_id: NodeId | None) -> None:
        self.arm(None)
        self.setFocus()
        if node_id:
            self.show_node(node_id)
            if getattr(self.document.graph.nodes[node_id].node, "path", "") is None:
                self.edit_requested.emit(node_id)  # it can do nothing until it has a file

    def _abandon(self) -> gestures.Gesture | None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.clean_up()
            self.viewport().unsetCursor()
        return gesture

    def _finish(self, point: QPointF) -> None:
        gesture = self._abandon()
        if gesture and self._has_moved:
            gesture.finish(point)
        elif isinstance(gesture, gestures.Move) and (node := self.stream_scene.node_at(point)):
            self.stream_scene.select([node.id])
            self.node_chosen.emit(node.id)

    def _point(self, event: QMouseEvent | QDropEvent) -> QPointF:
        return self.mapToScene(event.position().toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if event.button() == _BUTTON.RightButton:
            self._abandon()
        elif self._gesture is None:
            self._has_moved = False
            self._gesture = self._begin(event)

    def _begin(self, event: QMouseEvent) -> gestures.Gesture | None:
        point = self._point(event)
        item = self.stream_scene.item_at(point)
        is_middle = event.button() == _BUTTON.MiddleButton
        is_linking = is_middle or event.modifiers() & _MODIFIER.AltModifier
        if isinstance(item, NodeItem) and (is_linking or item.has_port_at(point)):
            return gestures.Connect(self, point, item.id)
        if is_middle or self._space_held:
            return gestures.Pan(self, point)
        if self._armed and not isinstance(item, NodeItem):
            self.place(self._armed, point)
            return None
        self.arm(None)
        if event.modifiers() & (_MODIFIER.ControlModifier | _MODIFIER.ShiftModifier):
            if item is None:
                return gestures.Band(self, point)
            item.setSelected(not item.isSelected())
            return None
        self._select_only(item)
        if item is None:
            return gestures.Band(self, point)
        if isinstance(item, LinkItem):
            return item.link and gestures.Reroute(self, point, item.link)
        if isinstance(item, CommentItem) and item.has_grip_at(point):
            return gestures.Resize(self, point, item)
        return gestures.Move(self, point)

    def _select_only(self, item: NodeItem | LinkItem | CommentItem | None) -> None:
        """A press on one of several selected items keeps them all."""
        if item is None or not item.isSelected():
            self.stream_scene.clearSelection()
        if item:
            item.setSelected(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if self._gesture is None:
            self._hover(point)
            return
        distance = (point - self._gesture.start).manhattanLength() * self.zoom
        self._has_moved |= distance >= QApplication.startDragDistance() / 2
        if self._has_moved:
            self._gesture.move(point)

    def _hover(self, point: QPointF) -> None:
        under, comment = self.stream_scene.node_at(point), self.stream_scene.comment_at(point)
        for item in self.stream_scene.nodes.values():
            if item.hovered != (item is under):
                item.hovered = item is under
                item.update()
        if under.has_port_at(point) if under else self._armed:
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        elif comment and comment.has_grip_at(point):
            self.viewport().setCursor(Qt.CursorShape.SizeFDiagCursor)
        else:
            self.viewport().unsetCursor()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(_FAR_AWAY)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._finish(self._point(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self._point(event)
        item = self.stream_scene.item_at(point)
        if isinstance(item, NodeItem) and event.button() == _BUTTON.MiddleButton:
            self.stream_scene.select([item.id])
            self.edits.bypass()
        elif event.button() != _BUTTON.LeftButton:
            return
        elif isinstance(item, NodeItem | CommentItem):
            self._open(item.id)
        else:
            self.search_node(point)

    def _open(self, item_id: NodeId) -> None:
        if item_id in self.stream_scene.nodes:
            self.edit_requested.emit(item_id)
        else:
            self._type_in_place(item_id)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        spot = event.pos()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._select_only(self.stream_scene.item_at(self.mapToScene(spot)))
        elif selected := self.stream_scene.selected_ids():
            spot = self.mapFromScene(self.stream_scene.item(selected[0]).pos())
        self.menu_point = gestures.snapped(self.mapToScene(spot))
        self.menu_requested.emit(self.viewport().mapToGlobal(spot))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, selected = Qt.Key(event.key()), self.stream_scene.selected_ids()
        linking = self._gesture if isinstance(self._gesture, gestures.Connect) else None
        if key == Qt.Key.Key_Escape:
            self.arm(None)
            if not self._abandon():
                self.stream_scene.clearSelection()
        elif key == Qt.Key.Key_Space:
            self._space_held = True
        elif key in ENTER_KEYS and linking:
            self._finish(linking.target.pos() if linking.target else linking.start + QPointF(100, 0))
        elif key in ENTER_KEYS and selected:
            self._open(selected[0])
        elif key in _ARROWS and linking:
            origin = linking.target.id if linking.target else linking.source
            if found := self.stream_scene.node_towards(origin, _ARROWS[key]):
                linking.move(self.stream_scene.nodes[found].pos())
        elif key in _ARROWS and event.modifiers() & _MODIFIER.AltModifier:
            self.edits.move(selected, _ARROWS[key] * gestures.GRID)
        elif key in _ARROWS:
            self._walk(_ARROWS[key])
        else:
            event.ignore()

    def _walk(self, direction: QPointF) -> None:
        selected = self.stream_scene.selected_nodes()
        first = next(iter(self.document.graph.order), None)
        if found := self.stream_scene.node_towards(selected[0], direction) if selected else first:
            self.show_node(found)
            self.node_chosen.emit(found)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False
        super().focusOutEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), DraggedNode))  # files are the window's

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if isinstance(dragged := event.mimeData(), DraggedNode):
            self.offer_splice(type(dragged.node), self._point(event))
            event.acceptProposedAction()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.stream_scene.light(None)

    def dropEvent(self, event: QDropEvent) -> None:
        if isinstance(dragged := event.mimeData(), DraggedNode):
            event.acceptProposedAction()
            self.place(dragged.node, self._point(event))
