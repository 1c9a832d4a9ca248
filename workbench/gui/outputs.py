"""The Output dock: the report of one node of the current stream, in the view for its kind."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from workbench.gui.document import Document
from workbench.gui.running import Run, Running
from workbench.gui.views.output.registry import view_for
from workbench.gui.views.output.report import ReportPanel
from workbench.gui.views.selection import Selection
from workbench.gui.workspace import Workspace
from workbench.language import _
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.modeling import ModelingNode
from workbench.reporting.report import Report
from workbench.stream.graph import Graph, NodeId
from workbench.stream.node import Node
from workbench.stream.runner import State, Status


class Outputs(QStackedWidget):
    wanted = Signal()
    """The dock should come forward."""
    message = Signal(str)
    failed = Signal(str)

    def __init__(
        self, workspace: Workspace, running: Running, add_after: Callable[[Node, NodeId], NodeId | None]
    ) -> None:
        super().__init__()
        self._workspace, self._running, self._add_after = workspace, running, add_after
        self._panels: dict[type[ReportPanel], ReportPanel] = {}
        self._shown: dict[str, NodeId] = {}
        """By the document's id."""
        self._seen: set[NodeId] = set()
        self._followed: Document | None = None
        self._turn_to(ReportPanel)
        self._interim_shown: tuple[float, NodeId] | None = None
        """When the run began, and the node."""
        running.ended.connect(self._settle)
        running.advanced.connect(self._show_interim)

    @property
    def panel(self) -> ReportPanel:
        panel = self.currentWidget()
        assert isinstance(panel, ReportPanel)
        return panel

    @property
    def node_id(self) -> NodeId | None:
        document = self._workspace.current
        node_id = self._shown.get(document.id)
        return node_id if node_id in document.graph.nodes else None

    def show_node(self, document: Document, node_id: NodeId) -> None:
        if report_of(document, node_id):
            self._shown[document.id] = node_id
            self._seen.add(node_id)
            if document is self._workspace.current:
                self._refresh()
                self.wanted.emit()

    def show_run(self, run: Run, selected: list[NodeId]) -> None:
        """The dock comes forward for a node that is selected or new, or if the run made nothing else."""
        document = run.document
        done = {each: status for each, status in run.statuses.items() if status.state is State.DONE}
        reports = [each for each in done if each in document.graph.nodes and report_of(document, each)]
        fresh = [each for each in reports if not done[each].reused]
        asked = [each for each in reports if each in selected] or [
            each for each in reports if each not in self._seen
        ]
        if not any(status.result and status.result.model and not status.reused for status in done.values()):
            asked = asked or [each for each in fresh if each == self.node_id] or fresh
        self._seen.update(reports)
        if asked and not run.is_preview:
            self.show_node(document, asked[-1])

    def _show_interim(self, run: Run, status: Status) -> None:
        """Once in each run, so that the user is free to look elsewhere."""
        if status.interim and not run.is_preview and self._interim_shown != (run.began, status.node_id):
            self._interim_shown = (run.began, status.node_id)
            self.show_node(run.document, status.node_id)

    def switch_to(self, document: Document) -> None:
        if self._followed:
            self._followed.statuses_changed.disconnect(self._refresh)
            self._followed.graph_changed.disconnect(self._refresh)
        self._followed = document
        document.statuses_changed.connect(self._refresh)
        document.graph_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document, node_id = self._workspace.current, self.node_id
        if node_id and (report := report_of(document, node_id)):
            self._turn_to(view_for(type(report)))
            kind, name = _(document.graph.nodes[node_id].node.title), document.name_of(node_id)
            self.panel.show_report(report, name if name == kind else f"{kind}: {name}")
            is_running = self._running.current is not None and node_id in self._running.current.targets
            self.panel.stale_notice.setHidden(is_running or document.is_current(_latest(document, node_id)))
        else:
            self._turn_to(ReportPanel)
            self.panel.show_report(None)

    def _settle(self) -> None:
        """If the node failed or was stopped, its old report stays, and must not seem to be the new one."""
        self._refresh()
        if self.panel.stale_notice.isVisibleTo(self.panel):
            self.panel.reset_choices()

    def _turn_to(self, kind: type[ReportPanel]) -> None:
        if kind not in self._panels:
            panel = self._panels[kind] = kind(Selection(self))
            panel.folder = lambda: self._workspace.folder
            panel.message.connect(self.message)
            panel.failed.connect(self.failed)
            panel.run_requested.connect(self._run)
            panel.setting_chosen.connect(self._change)
            panel.generated.connect(self._generate)
            self.addWidget(panel)
        self.setCurrentWidget(self._panels[kind])

    def _run(self) -> None:
        if self.node_id:
            self._running.run(self._workspace.current, [self.node_id])
            self._refresh()

    def _change(self, setting: str, value: object) -> None:
        document = self._workspace.current
        if node_id := self.node_id:
            with document.edit(_("Change Settings")) as stream:
                stream.configure(node_id, document.graph.nodes[node_id].node.changed(**{setting: value}))
            self._run()

    def _generate(self, node: Node) -> None:
        graph = self._workspace.current.graph
        if self.node_id and (inputs := graph.inputs(self.node_id)):
            # A node that passes its records on, as Feature Selection does, has marked them for the new one.
            after = self.node_id if graph.nodes[self.node_id].node.has_output else inputs[0]
            # A Filter ahead of a Filler could drop the very fields that the Filler names.
            while isinstance(node, FilterNode) and (filler := _lone_filler(graph, after)):
                after = filler
            added = self._add_after(node, after)
            if added and (not node.has_output or isinstance(node, ModelingNode)):  # wanted at once
                self._running.run(self._workspace.current, [added])


def _lone_filler(graph: Graph, after: NodeId) -> NodeId | None:
    onward = graph.onward(after)
    return onward[0] if len(onward) == 1 and isinstance(graph.nodes[onward[0]].node, FillerNode) else None


def report_of(document: Document, node_id: NodeId) -> Report | None:
    if node_id not in document.statuses and node_id not in document.finished:
        return None
    status = _latest(document, node_id)
    output = status.result.output if status.result else status.interim
    return output if isinstance(output, Report) else None


def _latest(document: Document, node_id: NodeId) -> Status:
    """The last run that has anything to show, finished or not."""
    status = document.statuses.get(node_id)
    return (
        status if status and status.interim else document.finished.get(node_id) or document.statuses[node_id]
    )
