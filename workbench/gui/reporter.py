"""Tells the user what went wrong or was left out, and offers the cure where there is one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.data.fields import Role
from workbench.gui.document import Document
from workbench.gui.messages import MessageList, Notice, Remedy, Severity
from workbench.gui.running import Run, Running
from workbench.gui.workspace import Workspace
from workbench.language import _
from workbench.nodes.nugget import NuggetNode
from workbench.stream.graph import NodeId
from workbench.stream.node import Palette, Result
from workbench.stream.runner import State, Status, located


class Reporter(QObject):
    edit_requested = Signal(Document, str)
    target_wanted = Signal(Document, str)
    """For this modeling node, whose own dialog cannot give it one."""
    attention_wanted = Signal()

    def __init__(self, workspace: Workspace, running: Running, messages: MessageList, notice: Notice) -> None:
        super().__init__(workspace)
        self._workspace, self._messages, self._notice = workspace, messages, notice
        self._told: dict[NodeId, str] = {}
        """The key of each node's result whose notes were last listed."""
        self._doubtful: Status | None = None
        running.began.connect(notice.hide)
        running.advanced.connect(self._note)
        running.deferred.connect(self._explain_wait)
        running.ended.connect(self._sum_up)
        workspace.current_changed.connect(notice.hide)
        workspace.file_opened.connect(self.offer_to_locate)
        workspace.failed.connect(self.error)

    def error(self, text: str) -> None:
        self._messages.add(Severity.ERROR, text)
        self._notice.tell(Severity.ERROR, text)

    def refusal(self, text: str) -> None:
        self._notice.tell(Severity.WARNING, text)

    def news(self, text: str) -> None:
        self._messages.add(Severity.INFO, text)
        self._notice.tell(Severity.INFO, text, (_("OK"), self._notice.hide))

    def offer_to_locate(self, document: Document) -> None:
        for node_id in document.graph.nodes:
            if gone := document.missing_file(node_id):
                text = _("The file {name} is no longer in {folder}.").format(
                    name=gone.name, folder=gone.parent
                )
                self._messages.add(Severity.WARNING, text, document.id, node_id)
                self._notice.tell(Severity.WARNING, text, self._remedy(document, node_id))
                return

    def _explain_wait(self) -> None:
        self._notice.tell(Severity.INFO, _("This will run as soon as the current run has ended."))

    def _note(self, run: Run, status: Status) -> None:
        found = [(Severity.ERROR, status.message)] if status.state is State.FAILED else []
        if status.result and not (status.reused and status.key == self._told.get(status.node_id)):
            self._told[status.node_id] = status.key
            doubts = _doubts(status)
            found = [
                (Severity.WARNING if text in doubts else Severity.INFO, text) for text in status.result.notes
            ]
            self._doubtful = self._doubtful or (status if doubts else None)
        for severity, text in found:
            self._messages.add(
                severity, located(run.graph, status.node_id, text), run.document.id, status.node_id
            )

    def _sum_up(self, run: Run) -> None:
        failures = [status for status in run.statuses.values() if status.state is State.FAILED]
        doubtful, self._doubtful = self._doubtful, None
        if status := failures[0] if failures else doubtful:
            text = located(run.graph, status.node_id, status.message if failures else _doubts(status)[0])
            severity = Severity.ERROR if failures else Severity.WARNING
            self._notice.tell(severity, text, self._remedy(run.document, status.node_id))
        if len(failures) > 1:
            self.attention_wanted.emit()

    def _remedy(self, document: Document, node_id: NodeId) -> Remedy | None:
        if node_id not in document.graph.nodes:
            return None
        if gone := document.missing_file(node_id):
            return _("Locate…"), partial(self._locate, document, gone)
        if _lacks_target(document, node_id):
            return _("Choose Target…"), partial(self.target_wanted.emit, document, node_id)
        return _("Open Node…"), partial(self.edit_requested.emit, document, node_id)

    def _locate(self, document: Document, gone: Path) -> None:
        self._workspace.locate(document, gone)
        self.offer_to_locate(document)


def _lacks_target(document: Document, node_id: NodeId) -> bool:
    node = document.graph.nodes[node_id].node
    if node.palette is not Palette.MODELING or isinstance(node, NuggetNode):
        return False
    inputs = (document.finished.get(each) for each in document.graph.inputs(node_id))
    tables = (status.result.table for status in inputs if status and status.result)
    return any(table is not None and not table.schema.with_role(Role.TARGET) for table in tables)


def _doubts(status: Status) -> list[str]:
    """What a node could not settle, and the user should."""
    result = status.result or Result()
    return [*result.warnings, *(note.text for note in result.reader_notes if note.kind == "warning")]
