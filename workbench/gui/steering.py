"""Changing the node whose tree is on show, as a step of Undo, and bringing the results up to date."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.document import Document
from workbench.gui.presenter import Presenter
from workbench.gui.running import Run, Running
from workbench.language import _
from workbench.models.edits import Edit
from workbench.models.tree_learner import TreeLearner
from workbench.models.tree_model import TreeModel
from workbench.nodes.modeling import ModelingNode
from workbench.nodes.outputs import AnalysisNode
from workbench.stream.graph import NodeId
from workbench.stream.node import Node
from workbench.stream.runner import State, Status
from workbench.stream.stream import Change
from workbench.task import Task

# An analysis that takes longer than this does not hold back the tree.
_MILLISECONDS_FOR_ANALYSIS = 400


class Steering(QObject):
    refused = Signal(str)

    def __init__(self, running: Running, presenter: Presenter) -> None:
        super().__init__(presenter)
        self._running, self._presenter = running, presenter
        self._steps: list[set[int]] = []
        self._nodes: list[Node] = []
        """The settings before and after each change, held so that their ids in `_steps` stay their own."""
        self._awaited: tuple[Document, NodeId] | None = None
        self._trier = Background(self)
        running.advanced.connect(self._hurry)

    def watch(self, document: Document) -> None:
        document.graph_changed.connect(partial(self._follow, document))

    @property
    def table(self) -> Table | None:
        """The records that the model on show learnt from, if they are at hand."""
        status = self._status
        scorings = status.result.scorings if status and status.result else ()
        return next((each.learnt_from for each in scorings if each.model is self._presenter.model), None)

    @property
    def is_large(self) -> bool:
        """Whether the model on show has scored records that are not in memory."""
        status = self._status
        return bool(status and status.result and status.result.large is not None)

    @property
    def obstacle(self) -> str:
        """Why the node cannot be changed from here; empty if it can."""
        document, builder, status = self._presenter.document, self._presenter.builder, self._status
        if not (document and builder and isinstance(document.graph.nodes[builder].node, TreeLearner)):
            return _("This model is frozen. To change it, show the modeling node that built it.")
        if not (status and document.is_current(status)):  # deleting a node forgets its runs, even after Undo
            return _("The stream has changed since this result. Run it first.")
        if self.is_large:
            return _("This tree is of a large table. To inspect or steer one, put a Sample node first.")
        return ""

    def edit(self, text: str, model: TreeModel, *edits: Edit) -> None:
        """Only if they fit and change something. Trying costs nothing, as the run finds the tree made."""
        wanted, table = model.learner.edits, self.table
        for edit in edits:
            wanted = edit.after(wanted)

        def attempt(task: Task) -> None:
            assert table is not None
            model.lesson(table, task)
            steered = model.learner.changed(edits=wanted).fit(table, task)
            if misfit := next(filter(None, steered.misfits[-len(edits) :]), ""):
                raise WorkbenchError(_("Nothing was changed, because {reason}.").format(reason=misfit))
            if edits[0].action not in ("cut", "split") and len(steered.trees[0]) == len(model.trees[0]):
                raise WorkbenchError(
                    _("Nothing was changed, because the learner adds no split beneath this node.")
                )

        def commit(_none: None) -> None:
            if self._presenter.model is model:
                self.change(text, {"edits": wanted}, edited=model)

        self._trier.start(attempt, commit, lambda error: self.refused.emit(str(error)))

    def change(self, text: str, settings: Mapping[str, object], edited: TreeModel | None = None) -> None:
        document, node_id = self._presenter.document, self._presenter.builder
        if self.obstacle or document is None or node_id is None:
            self.refused.emit(self.obstacle)
            return
        before = document.graph.nodes[node_id].node
        if edited and isinstance(before, ModelingNode):
            settings = {**settings, "edited_on": before.edited_on_too(edited)}
        with document.edit(text) as stream:
            after = before.changed(**settings)
            self._nodes += before, after
            self._steps.append({id(before), id(after)})
            stream.configure(node_id, after)

    def show_run(self, run: Run) -> None:
        """Whatever else ran, the steered tree stays on show."""
        if self._awaited and run.document is self._awaited[0] and self._awaited[1] in run.statuses:
            (document, node_id), self._awaited = self._awaited, None
            if node_id in document.graph.nodes and self._presenter.builder != node_id:
                self._presenter.show_node(document, node_id)

    @property
    def _status(self) -> Status | None:
        document, builder = self._presenter.document, self._presenter.builder
        return document.finished.get(builder) if document and builder else None

    def _follow(self, document: Document, change: Change) -> None:
        """A change made here runs at once, and so do its Undo and Redo."""
        for node_id in change.after.nodes.keys() & change.edited:  # comments are edited too
            if {id(graph.nodes[node_id].node) for graph in (change.before, change.after)} in self._steps:
                QTimer.singleShot(0, document, partial(self._run, document, node_id))

    def _run(self, document: Document, node_id: NodeId) -> None:
        """Only the model and its analyses: no file is written for a click on a tree."""
        graph = document.graph
        if node_id in graph.nodes:
            later = [
                each for each in graph.downstream(node_id) if isinstance(graph.nodes[each].node, AnalysisNode)
            ]
            self._running.run(document, [node_id, *later])
            self._awaited = document, node_id

    def _hurry(self, run: Run, status: Status) -> None:
        def show() -> None:
            if self._running.current is run and status.node_id in run.document.graph.nodes:
                self._presenter.show_node(run.document, status.node_id)

        if status.state is State.DONE and self._awaited == (run.document, status.node_id):
            QTimer.singleShot(_MILLISECONDS_FOR_ANALYSIS, self, show)
