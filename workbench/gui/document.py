"""One open stream: its graph, its undo history, its file and what became of its runs."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from workbench.errors import WorkbenchError
from workbench.models.model import Model
from workbench.stream.graph import Graph, NodeId
from workbench.stream.runner import State, Status, keys
from workbench.stream.stream import Change, Stream, new_id

_UNDO_STEPS = 500


def digested(stream: Stream) -> Stream:
    """For a worker: a nugget's first key takes a digest of its whole model, which is slow."""
    keys(stream.graph)
    return stream


class _Step(QUndoCommand):
    """An edit that has already been made when it is pushed."""

    def __init__(self, text: str, undo: Callable[[], None], redo: Callable[[], None]) -> None:
        super().__init__(text)
        self._undo, self._redo = undo, redo
        self._is_undone = False

    def undo(self) -> None:
        self._is_undone = True
        self._undo()

    def redo(self) -> None:
        if self._is_undone:
            self._redo()


class Document(QObject):
    graph_changed = Signal(Change)
    statuses_changed = Signal()
    """A node's state or progress changed, or a result became stale or fresh."""
    models_changed = Signal()
    title_changed = Signal()
    refused = Signal(str)

    def __init__(self, stream: Stream, name: str, path: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.id = new_id()
        self.stream, self.name, self.path = stream, name, path
        self.is_example = False
        """Running an example does not count as work to be saved."""
        self.statuses: dict[NodeId, Status] = {}
        self.finished: dict[NodeId, Status] = {}
        """The last good run of each node, which may be stale."""
        self.history = QUndoStack(self)
        self.history.setUndoLimit(_UNDO_STEPS)
        self.history.cleanChanged.connect(self.title_changed)
        self._take_keys()
        stream.subscribe(self._follow)

    @property
    def graph(self) -> Graph:
        return self.stream.graph

    @property
    def modified(self) -> bool:
        return not self.history.isClean()

    @property
    def title(self) -> str:
        return f"{self.name} •" if self.modified else self.name

    def mark_modified(self) -> None:
        self.history.resetClean()

    def mark_saved(self, path: Path, written: Stream) -> None:
        """Whatever was done while `written` was on its way to the file is still unsaved."""
        self.path, self.name, self.is_example = path, path.stem, False
        if self.stream.is_unchanged_since(written):
            self.history.setClean()
        else:
            self.mark_modified()
        self.title_changed.emit()

    @contextmanager
    def edit(self, text: str) -> Iterator[Stream]:
        """Edits that make one step of Undo. If the stream refuses one, none is made and the user is told."""
        before = self.graph
        try:
            with self.stream.editing():
                yield self.stream
        except WorkbenchError as error:
            self.refused.emit(str(error))
        after, restore = self.graph, self.stream.restore
        if after is not before:
            self.history.push(_Step(text, lambda: restore(before), lambda: restore(after)))

    def edit_model(self, text: str, model_id: str, model: Model | None) -> None:
        """Put a model into the Models tab, or take it out, as a step of Undo."""
        stream, put = self.stream, partial(self._set_model, model_id)
        undo = partial(put, stream.models.get(model_id), stream.built_from.get(model_id))
        put(model)
        self.history.push(_Step(text, undo, partial(put, model)))

    def keep_built_model(self, node_id: NodeId, model: Model, built_from: str) -> None:
        """Building a saved model again, from the same settings and data, is no work to be saved."""
        is_news = built_from != self.stream.built_from.get(node_id)
        if is_news or self.stream.models.get(node_id) is not model:
            self._set_model(node_id, model, built_from)
        if is_news and not self.is_example:
            self.mark_modified()

    def record(self, status: Status) -> None:
        if status.node_id in self.graph.nodes:
            self.statuses[status.node_id] = status
            if status.state is State.DONE:
                self.finished[status.node_id] = status
            self.statuses_changed.emit()

    def is_current(self, status: Status) -> bool:
        return self._keys.get(status.node_id) == status.key

    def has_stale_model(self, model_id: str) -> bool:
        """Of the Models tab. One that was loaded from a model file never goes stale."""
        return model_id in self.stream.models and (
            self.stream.built_from.get(model_id) != self.portable_keys.get(model_id)
        )

    def check_files(self) -> None:
        """Results go stale when another program changes a source's file."""
        before = self._keys
        self._take_keys()
        if self._keys != before:
            self.statuses_changed.emit()

    def missing_file(self, node_id: NodeId) -> Path | None:
        paths = self.graph.nodes[node_id].node.files_read()
        return next((path for path in paths if not os.path.exists(path)), None)  # noqa: PTH110 (never raises)

    def name_of(self, node_id: NodeId) -> str:
        return self.graph.nodes[node_id].name

    def discard(self) -> None:
        """Let go of the results now: they may be gigabytes, and the collector may never come."""
        self.blockSignals(True)
        self.stream.unsubscribe(self._follow)
        self.statuses.clear()
        self.finished.clear()
        self.history.clear()
        self.deleteLater()

    def _take_keys(self) -> None:
        self._keys, self.portable_keys = keys(self.graph), keys(self.graph, portable=True)

    def _set_model(self, model_id: str, model: Model | None, built_from: str | None = None) -> None:
        if model is None:
            self.stream.models.pop(model_id, None)
        else:
            self.stream.models[model_id] = model
        if built_from is None:
            self.stream.built_from.pop(model_id, None)
        else:
            self.stream.built_from[model_id] = built_from
        self.models_changed.emit()

    def _follow(self, change: Change) -> None:
        for node_id in change.removed:
            self.statuses.pop(node_id, None)
            self.finished.pop(node_id, None)
        self._take_keys()
        self.graph_changed.emit(change)
        self.statuses_changed.emit()
