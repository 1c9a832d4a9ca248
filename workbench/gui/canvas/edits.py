"""What the user can do to the stream on a canvas. Each method is one step of Undo."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication

from workbench.gui.background import awaited
from workbench.gui.canvas.layout import COLUMN, ROW, free_spot, tidy
from workbench.gui.canvas.scene import StreamScene
from workbench.language import _
from workbench.nodes.documents import stream_text
from workbench.stream.graph import Comment, Graph, Link, NodeId, Point
from workbench.stream.node import Node
from workbench.stream.stream import Stream

_FIRST_SPOT = (80.0, 70.0)


def can_splice(kind: type[Node]) -> bool:
    return kind.has_output and kind.max_inputs != 0


class Edits:
    def __init__(self, scene: StreamScene) -> None:
        self._scene, self._document = scene, scene.document

    def add(
        self, node: Node, at: Point, after: NodeId | None = None, into: Link | None = None, name: str = ""
    ) -> NodeId | None:
        node_id = None
        with self._document.edit(_("Add Node")) as stream:
            node_id = stream.add(node, at, after, name)
            if into:
                stream.splice(node_id, into)
                self._make_room(node_id, into)
        if node_id not in self._document.graph.nodes:
            return None
        self._scene.select([node_id])
        return node_id

    def append(self, node: Node, name: str = "") -> NodeId | None:
        """Add a node after the selected one, or beside it if that ends its branch."""
        graph, selected = self._document.graph, self._scene.selected_nodes()
        after = selected[0] if len(selected) == 1 and node.max_inputs != 0 else None
        if after and not graph.nodes[after].node.has_output:
            after = next(iter(graph.inputs(after)), None)
        if after:
            return self.add_after(node, after, name)
        return self.add(node, free_spot(graph, self._below_everything()), name=name)

    def add_after(self, node: Node, after: NodeId, name: str = "") -> NodeId | None:
        x, y = self._document.graph.nodes[after].position
        return self.add(node, free_spot(self._document.graph, (x + COLUMN, y)), after, name=name)

    def insert_after(self, node: Node, after: NodeId) -> NodeId | None:
        """Add a node through which the branches of `after` then run. Reports on `after` itself stay there."""
        graph = self._document.graph
        onward = graph.onward(after)
        if not onward:
            return self.add_after(node, after)
        with self._document.edit(_("Add Node")) as stream:
            node_id = stream.add(node, graph.nodes[onward[0]].position, after)
            for each in onward:
                stream.relink(Link(after, each), node_id)
            self._shift(graph.downstream(*onward), COLUMN, 0)
        return node_id

    def add_comment(self, at: Point | None = None) -> NodeId:
        x, y = self._below_everything()
        with self._document.edit(_("Add Comment")) as stream:
            comment_id = stream.add_comment(Comment("", at or (x - 40, y - 20)))
        self._scene.select([comment_id])
        return comment_id

    def link(self, source: NodeId, target: NodeId) -> None:
        with self._document.edit(_("Link")) as stream:
            stream.link(source, target)

    def move(self, ids: list[NodeId], offset: QPointF, into: Link | None = None) -> None:
        with self._document.edit(_("Splice") if into else _("Move")) as stream:
            self._shift(ids, offset.x(), offset.y())
            if into:
                stream.splice(ids[0], into)
                self._make_room(ids[0], into)

    def delete(self) -> None:
        ids, links = self._scene.selected_ids(), self._scene.selected_links()
        if ids or links:
            with self._document.edit(_("Delete")) as stream:
                stream.unlink(*links)
                stream.remove(ids)

    def disconnect(self) -> None:
        selected = set(self._scene.selected_nodes())
        if links := [link for link in self._document.graph.links if selected.intersection(link)]:
            with self._document.edit(_("Disconnect")) as stream:
                stream.unlink(*links)

    def bypass(self) -> None:
        with self._document.edit(_("Bypass")) as stream:
            for node_id in self._scene.selected_nodes():
                if any(node_id in link for link in stream.graph.links):
                    stream.bypass(node_id)
                    x, y = stream.graph.nodes[node_id].position
                    stream.move({node_id: free_spot(stream.graph, (x, y + ROW))})

    def tidy(self) -> None:
        with self._document.edit(_("Tidy Layout")) as stream:
            nodes = stream.graph.nodes
            stream.move({each: at for each, at in tidy(stream.graph).items() if at != nodes[each].position})

    def copy(self) -> None:
        if ids := self._scene.selected_ids():
            fragment = Stream(self._document.graph.fragment(ids))
            QGuiApplication.clipboard().setText(awaited(lambda: stream_text(fragment)))

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self, fragment: Graph) -> None:
        self._insert(_("Paste"), fragment)

    def duplicate(self) -> None:
        if ids := self._scene.selected_ids():
            self._insert(_("Duplicate"), self._document.graph.fragment(ids))

    def _insert(self, title: str, fragment: Graph) -> None:
        """A copy of the fragment, as far down as it takes to cover no node."""
        graph, drop = self._document.graph, 0.0
        spots = [placed.position for placed in fragment.nodes.values()]
        spots = spots or [comment.position for comment in fragment.comments.values()]
        while any(free_spot(graph, (x, y + drop)) != (x, y + drop) for x, y in spots):
            drop += ROW
        added: list[NodeId] = []
        with self._document.edit(title) as stream:
            added = stream.paste(fragment, (0, drop))
        self._scene.select(added)

    def _shift(self, ids: list[NodeId], across: float, down: float) -> None:
        graph = self._document.graph
        for item_id in ids if across or down else ():
            x, y = (graph.nodes.get(item_id) or graph.comments[item_id]).position
            self._document.stream.move({item_id: (x + across, y + down)})

    def _make_room(self, spliced: NodeId, link: Link) -> None:
        """Push what follows a spliced node to the right, if it is crowded."""
        for first, second in ((link.source, spliced), (spliced, link.target)):
            graph = self._document.graph
            (left, top), (right, bottom) = graph.nodes[first].position, graph.nodes[second].position
            if abs(right - left) < COLUMN * 0.8 and abs(bottom - top) < ROW * 0.8:
                self._shift(graph.downstream(second), left + COLUMN - right, 0)

    def _below_everything(self) -> Point:
        spots = [placed.position for placed in self._document.graph.nodes.values()]
        return (min(x for x, _y in spots), max(y for _x, y in spots) + ROW) if spots else _FIRST_SPOT
