"""The stream that the user edits. Each edit makes a new graph and tells the listeners what changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from workbench.errors import WorkbenchError
from workbench.models.model import Model
from workbench.stream.graph import Comment, Graph, Link, NodeId, Placed, Point
from workbench.stream.node import Node


@dataclass(frozen=True)
class Change:
    """Ids are those of nodes and comments alike."""

    before: Graph
    after: Graph

    @property
    def added(self) -> list[NodeId]:
        old = _items(self.before)
        return [each for each in _items(self.after) if each not in old]

    @property
    def removed(self) -> list[NodeId]:
        return Change(self.after, self.before).added

    @property
    def edited(self) -> list[NodeId]:
        """Moved, renamed or given other settings."""
        old = _items(self.before)
        return [each for each, item in _items(self.after).items() if old.get(each, item) is not item]

    @property
    def linked(self) -> list[Link]:
        old = set(self.before.links)
        return [link for link in self.after.links if link not in old]

    @property
    def unlinked(self) -> list[Link]:
        return Change(self.after, self.before).linked


class Stream:
    def __init__(
        self,
        graph: Graph | None = None,
        models: Mapping[str, Model] | None = None,
        built_from: Mapping[str, str] | None = None,
    ) -> None:
        self._graph = graph or Graph()
        self._listeners: list[Callable[[Change], None]] = []
        self._open_edits = 0
        self.models = dict(models or {})
        """The Models tab, by the id of the node that built each, or by any `new_id()`."""
        self.built_from = dict(built_from or {})
        """For each model that a node built, the node's portable key at the time."""

    @property
    def graph(self) -> Graph:
        """A snapshot: later edits leave it as it is."""
        return self._graph

    def copy(self) -> "Stream":
        """For another thread to save while this one is edited."""
        return Stream(self._graph, self.models, self.built_from)

    def is_unchanged_since(self, copy: "Stream") -> bool:
        """By identity, since comparing large models takes long."""
        return (
            self._graph is copy.graph
            and self.built_from == copy.built_from
            and self.models.keys() == copy.models.keys()
            and all(model is copy.models[each] for each, model in self.models.items())
        )

    def subscribe(self, listener: Callable[[Change], None]) -> None:
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[[Change], None]) -> None:
        self._listeners.remove(listener)

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Several edits as one change; if one is refused, none is made."""
        before = self._graph
        self._open_edits += 1
        try:
            yield
        except BaseException:
            self._graph = before
            raise
        finally:
            self._open_edits -= 1
        if not self._open_edits and self._graph is not before:
            change = Change(before, self._graph)
            for listener in list(self._listeners):
                listener(change)

    def restore(self, graph: Graph) -> None:
        """Become this snapshot. That undoes, or redoes, any edit."""
        with self.editing():
            self._graph = graph

    def add(self, node: Node, at: Point = (0.0, 0.0), after: NodeId | None = None, name: str = "") -> NodeId:
        node_id = new_id()
        with self.editing():
            self._set(nodes={**self._graph.nodes, node_id: Placed(node, at, name)})
            if after is not None:
                self.link(after, node_id)
        return node_id

    def add_comment(self, comment: Comment) -> NodeId:
        comment_id = new_id()
        self._set(comments={**self._graph.comments, comment_id: comment})
        return comment_id

    def remove(self, ids: Iterable[NodeId]) -> None:
        """Nodes go with their links."""
        self.restore(self._graph.fragment(_items(self._graph).keys() - set(ids)))

    def configure(self, node_id: NodeId, node: Node) -> None:
        self.update(node_id, node=node)

    def rename(self, node_id: NodeId, name: str) -> None:
        """An empty name goes back to the node's own."""
        self.update(node_id, custom_name=name.strip())

    def update(self, item_id: NodeId, **values: Any) -> None:
        """Change any attributes of a `Placed` node or a `Comment`."""
        nodes, comments = self._graph.nodes, self._graph.comments
        if item_id in nodes:
            self._set(nodes={**nodes, item_id: replace(nodes[item_id], **values)})
        else:
            self._set(comments={**comments, item_id: replace(comments[item_id], **values)})

    def move(self, positions: Mapping[NodeId, Point]) -> None:
        with self.editing():
            for item_id, position in positions.items():
                self.update(item_id, position=position)

    def link(self, source: NodeId, target: NodeId) -> None:
        self._insert_link(Link(source, target), len(self._graph.links))

    def unlink(self, *links: Link) -> None:
        self._set(links=tuple(link for link in self._graph.links if link not in links))

    def splice(self, node_id: NodeId, link: Link) -> None:
        """Put a node into a link, which keeps its place among the inputs at its far end."""
        with self.editing():
            self.relink(link, node_id)
            self.link(link.source, node_id)

    def bypass(self, node_id: NodeId) -> None:
        """Take a node out of its links, and join its first input to whatever it fed."""
        inputs = self._graph.inputs(node_id)
        with self.editing():
            for target in self._graph.outputs(node_id):
                if inputs and inputs[0] not in self._graph.inputs(target):
                    self.relink(Link(node_id, target), inputs[0])
            self.unlink(*(link for link in self._graph.links if node_id in link))

    def paste(self, fragment: Graph, offset: Point = (0.0, 0.0)) -> list[NodeId]:
        """Add a copy under new ids, and return them."""
        ids = {old: new_id() for old in _items(fragment)}

        def copies(items: Mapping[NodeId, Any]) -> dict[NodeId, Any]:
            return {
                ids[old]: replace(item, position=(item.position[0] + offset[0], item.position[1] + offset[1]))
                for old, item in items.items()
            }

        self._set(
            nodes={**self._graph.nodes, **copies(fragment.nodes)},
            links=(
                *self._graph.links,
                *(Link(ids[source], ids[target]) for source, target in fragment.links),
            ),
            comments={**self._graph.comments, **copies(fragment.comments)},
        )
        return list(ids.values())

    def relink(self, link: Link, source: NodeId) -> None:
        place = self._graph.links.index(link)
        self.unlink(link)
        self._insert_link(Link(source, link.target), place)

    def _insert_link(self, link: Link, place: int) -> None:
        if reason := self._graph.refusal(*link):
            raise WorkbenchError(reason)
        links = self._graph.links
        self._set(links=(*links[:place], link, *links[place:]))

    def _set(self, **parts: Any) -> None:
        self.restore(replace(self._graph, **parts))


def new_id() -> NodeId:
    return uuid4().hex[:12]


def _items(graph: Graph) -> dict[NodeId, Placed | Comment]:
    return {**graph.nodes, **graph.comments}
