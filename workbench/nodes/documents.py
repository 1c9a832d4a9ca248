"""A stream as a `.stream` file, or as text for the clipboard and autosave."""

import os
from graphlib import CycleError
from pathlib import Path
from typing import Annotated, Any

import pydantic

from workbench.documents import Format, damaged, validating
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.models.storage import AnyModel
from workbench.nodes.registry import NODES
from workbench.settings import Frozen
from workbench.stream.graph import Comment, Graph, Link, Placed
from workbench.stream.node import Node
from workbench.stream.stream import Stream

STREAM_FORMAT = Format("stream", version=3)

_FARTHEST = 1e6
_Length = Annotated[float, pydantic.AfterValidator(lambda length: min(max(length, -_FARTHEST), _FARTHEST))]


class _SavedNode(Frozen):
    id: str
    kind: str
    name: str = ""
    position: tuple[_Length, _Length] = (0.0, 0.0)
    annotation: str = ""
    settings: dict[str, Any] = pydantic.Field(default_factory=dict)


class _SavedComment(Frozen):
    id: str
    text: str
    position: tuple[_Length, _Length]
    size: tuple[_Length, _Length]


class _SavedStream(Frozen):
    nodes: tuple[_SavedNode, ...]
    links: tuple[tuple[str, str], ...] = ()
    comments: tuple[_SavedComment, ...] = ()
    models: dict[str, AnyModel] = pydantic.Field(default_factory=dict)
    built_from: dict[str, str] = pydantic.Field(default_factory=dict)


def save_stream(stream: Stream, path: Path) -> None:
    STREAM_FORMAT.save(_content(stream, path.resolve().parent), path)


def load_stream(path: Path) -> Stream:
    """Reads this one file, and nothing that it names."""
    return _stream(STREAM_FORMAT.load(path), path.resolve().parent, str(path))


def stream_text(stream: Stream, folder: Path | None = None) -> str:
    """Paths are relative to the folder, or absolute if there is none."""
    return STREAM_FORMAT.text(_content(stream, folder))


def parse_stream(text: str, folder: Path | None = None) -> Stream:
    name = _("The text")
    return _stream(STREAM_FORMAT.parse(text, name), folder or Path.cwd(), name)


def _content(stream: Stream, folder: Path | None) -> dict[str, object]:
    graph = stream.graph
    nodes = [
        {
            "id": node_id,
            "kind": placed.node.key,
            "name": placed.custom_name,
            "position": placed.position,
            "annotation": placed.annotation,
            "settings": placed.node.as_json(lambda path: _relative(path, folder).as_posix()),
        }
        for node_id, placed in graph.nodes.items()
    ]
    return {
        "nodes": nodes,
        "links": graph.links,
        "comments": [{"id": each, **vars(comment)} for each, comment in graph.comments.items()],
        **_SavedStream(nodes=(), models=stream.models).model_dump(mode="json", include={"models"}),
        "built_from": stream.built_from,
    }


def _relative(path: Path, folder: Path | None) -> Path:
    if folder is None:
        return path.absolute()
    # A folder inside the stream's own keeps its name, even if it is a link to somewhere else.
    if not path.is_relative_to(folder):
        path = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:  # on another drive
        return path


def _stream(content: dict[str, Any], folder: Path, name: str) -> Stream:
    with validating(name):
        saved = _SavedStream.model_validate(content)
        graph = Graph(
            {
                each.id: Placed(_node(each, folder, name), each.position, each.name, each.annotation)
                for each in saved.nodes
            },
            tuple(Link(*link) for link in saved.links),
            {each.id: Comment(each.text, each.position, each.size) for each in saved.comments},
        )
    if len({*graph.nodes, *graph.comments}) < len(saved.nodes) + len(saved.comments):
        raise damaged(name, _("two nodes have the same id"))
    if not _is_well_linked(graph):
        raise damaged(name, _("it has a link that cannot be"))
    return Stream(graph, saved.models, saved.built_from)


def _node(saved: _SavedNode, folder: Path, name: str) -> Node:
    if saved.kind not in NODES:
        message = _("{name} has a “{kind}” node, which this version lacks. Update Tree Workbench to open it.")
        raise WorkbenchError(message.format(name=name, kind=saved.kind[:50]))
    node = NODES[saved.kind].model_validate(saved.settings)
    if any("\0" in str(path) for path in node.paths().values()):
        raise damaged(name, _("it has a file name that cannot be"))
    absolute = {setting: Path(os.path.normpath(folder / path)) for setting, path in node.paths().items()}
    return node.model_copy(update=absolute)


def _is_well_linked(graph: Graph) -> bool:
    if len(set(graph.links)) < len(graph.links) or not all(
        set(link) <= graph.nodes.keys() for link in graph.links
    ):
        return False
    try:
        nodes = {each: graph.nodes[each].node for each in graph.order}
    except CycleError:
        return False
    return all(
        (node.has_output or not graph.outputs(each))
        and (node.max_inputs is None or len(graph.inputs(each)) <= node.max_inputs)
        for each, node in nodes.items()
    )
