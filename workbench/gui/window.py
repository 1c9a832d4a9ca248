"""The main window: it makes the parts and joins their signals."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from workbench.gui.actions import Actions
from workbench.gui.background import cancel_jobs
from workbench.gui.canvas.tabs import CanvasTabs
from workbench.gui.canvas.view import Canvas
from workbench.gui.dialogs.cluster import ClusterDialog, use_preferred_cluster
from workbench.gui.docks import Docks
from workbench.gui.document import Document
from workbench.gui.icons import icon
from workbench.gui.manager import Manager
from workbench.gui.messages import MessageList, Notice
from workbench.gui.opener import Opener, local_files
from workbench.gui.palette import NodePalette
from workbench.gui.recovery import Recovery
from workbench.gui.reporter import Reporter
from workbench.gui.running import Running
from workbench.gui.status import StatusBar
from workbench.gui.style import style_sheet
from workbench.gui.welcome import Welcome
from workbench.gui.widgets import flush
from workbench.gui.workspace import Workspace
from workbench.language import _, ngettext
from workbench.models.model import Model
from workbench.nodes.type import TypeNode
from workbench.stream.graph import Link, NodeId

if TYPE_CHECKING:
    from workbench.gui.dialogs.late import NodeDialog
    from workbench.gui.result_docks import ResultDocks


class MainWindow(QMainWindow):
    def __init__(self, home: Path, greet: bool = False) -> None:
        """`home` is the folder for preferences and autosaves. With `greet`, it starts with the welcome."""
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("workbench"))
        self._dress()
        self._preferences = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self._last_export: dict[str, str] = {}
        use_preferred_cluster(self._preferences)
        self.workspace = Workspace(self, self._preferences)
        self.running = Running(self)
        self.tabs = CanvasTabs(self.workspace)
        self.node_palette = NodePalette()
        self.manager = Manager(self.workspace)
        self.messages, self.notice = MessageList(), Notice(self.tabs)
        self.reporter = Reporter(self.workspace, self.running, self.messages, self.notice)
        self.status = StatusBar(self.running)
        self.opener = Opener(self, self.workspace, self.tabs, self.running)
        self.recovery = Recovery(self.workspace, home / "autosave")
        self.welcome = Welcome(self.workspace, self.opener)
        self.docks = Docks(self, self.manager, self.messages, self.welcome)
        self._results: ResultDocks | None = None
        self.commands = Actions(self)
        self._lay_out()
        self._join()
        self.workspace.new()
        if greet:
            self.docks.greet()
        else:
            self.fill_docks()
        self.tabs.canvas.setFocus()

    @property
    def results(self) -> "ResultDocks":
        return self.fill_docks()

    def fill_docks(self) -> "ResultDocks":
        """At the first need: the window comes up sooner without them."""
        if self._results is None:
            from workbench.gui.result_docks import ResultDocks

            self._results = ResultDocks(self)
        return self._results

    def edit_node(self, document: Document, node_id: NodeId) -> None:
        from workbench.gui.dialogs.late import NodeDialog

        if node_id not in document.graph.nodes:
            return
        dialog = next((each for each in self._dialogs(document) if each.node_id == node_id), None)
        if dialog is None:
            dialog = NodeDialog(document, node_id, self.running.runner, self.workspace.folder, self)
            dialog.run_requested.connect(partial(self.run_from, document))
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def export_model(self, model: Model) -> None:
        from workbench.gui.dialogs.late import ExportDialog
        from workbench.gui.presenter import export_request

        request = export_request(self.workspace.current, model)
        dialog = ExportDialog(request, self.workspace.folder, self._last_export, self)
        dialog.said.connect(self.status.say)
        dialog.open()

    def choose_cluster(self) -> None:
        ClusterDialog(self._preferences, self).open()

    def run_from(self, document: Document, *node_ids: NodeId) -> None:
        self.running.run(document, document.graph.downstream(*node_ids))

    def _dialogs(self, document: Document) -> "list[NodeDialog]":
        from workbench.gui.dialogs.late import NodeDialog

        return [
            each for each in self.findChildren(NodeDialog) if each.isVisible() and each.document is document
        ]

    def _lay_out(self) -> None:
        centre = QWidget()
        column = flush(QVBoxLayout(centre))
        column.addWidget(self.tabs, 1)
        column.addWidget(self.node_palette)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.docks.restore(self._preferences)

    def _join(self) -> None:
        docks, manager = self.docks, self.manager
        self.tabs.canvas_added.connect(self._join_canvas)
        self.workspace.current_changed.connect(self._retitle)
        self.workspace.removed.connect(self._forget)
        self.workspace.current_changed.connect(docks.go_back)
        self.running.began.connect(docks.end_greeting)
        docks.greeting_ends.connect(self.fill_docks)
        self.notice.told.connect(docks.uncover_canvas)
        self.node_palette.picked.connect(lambda node: self.tabs.canvas.arm(node))
        self.messages.place_wanted.connect(self._go_to)
        self.reporter.edit_requested.connect(self.edit_node)
        self.reporter.target_wanted.connect(self._choose_target)
        self.reporter.attention_wanted.connect(partial(docks.bring_forward, docks.messages))
        self.opener.refused.connect(self.reporter.refusal)
        manager.open_requested.connect(self.opener.choose_model)
        manager.export_requested.connect(self.export_model)
        manager.output_chosen.connect(self._show_node)
        manager.model_chosen.connect(lambda model_id: self.results.presenter.show_model(model_id))
        for listed in (self.node_palette.strip, manager.models):
            listed.wanted.connect(lambda node: self.tabs.canvas.append(node))
        self.workspace.said.connect(self.status.say)
        self.recovery.failed.connect(self.reporter.error)
        self.recovery.restored.connect(self._tell_restored)

    def _join_canvas(self, canvas: Canvas) -> None:
        document = canvas.document
        canvas.edit_requested.connect(partial(self.edit_node, document))
        canvas.node_chosen.connect(partial(self._show_node, document))
        canvas.menu_requested.connect(self.commands.pop_up_menu)
        canvas.hinted.connect(self.status.say)
        canvas.disarmed.connect(self.node_palette.strip.clearSelection)
        canvas.stream_scene.selectionChanged.connect(self.commands.refresh)
        document.models_changed.connect(self.commands.refresh)
        document.refused.connect(self.reporter.refusal)
        document.graph_changed.connect(self.notice.hide)
        self.notice.covered.connect(canvas.keep_clear)
        document.title_changed.connect(self._retitle)

    def _tell_restored(self, names: list[str]) -> None:
        text = ngettext(
            "Tree Workbench did not close properly. The unsaved stream {names} has been brought back.",
            "Tree Workbench did not close properly. The unsaved streams {names} have been brought back.",
            len(names),
        )
        self.reporter.news(text.format(names=", ".join(f"“{name}”" for name in names)))

    def _retitle(self) -> None:
        self.setWindowTitle(_("{stream} — Tree Workbench").format(stream=self.workspace.current.title))

    def _show_node(self, document: Document, node_id: NodeId) -> None:
        self.results.show_node(document, node_id)

    def _choose_target(self, document: Document, learner: NodeId) -> None:
        """In the nearest Type node before the learner, or in a new one."""
        graph, canvas = document.graph, self.tabs.canvases.get(document)
        if not (canvas and learner in graph.nodes and graph.inputs(learner)):
            return
        types = (each for each in graph.upstream(learner) if isinstance(graph.nodes[each].node, TypeNode))
        link = Link(graph.inputs(learner)[0], learner)
        if typed := next(types, None) or canvas.edits.add(
            TypeNode(), graph.nodes[learner].position, into=link
        ):
            canvas.show_node(typed)
            self.edit_node(document, typed)

    def _go_to(self, document_id: str, node_id: NodeId) -> None:
        for document in self.workspace.documents:
            if document.id == document_id and node_id in document.graph.nodes:
                self.workspace.switch_to(document)
                self.tabs.canvas.show_node(node_id)

    def _forget(self, document: Document) -> None:
        self.running.forget(document)
        for dialog in self._dialogs(document):
            dialog.reject()

    def _dress(self) -> None:
        if (sheet := style_sheet()) != self.styleSheet():
            self.setStyleSheet(sheet)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ApplicationPaletteChange:
            self._dress()
        elif event.type() == QEvent.Type.WindowActivate:
            self.workspace.current.check_files()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        _take_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        _take_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _take_as_copy(event)
        QTimer.singleShot(0, self, partial(self.opener.open, *local_files(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.may_close_all():
            event.ignore()
            return
        self.running.stop()
        for document in self.workspace.documents:
            self._forget(document)
        cancel_jobs(self)
        self.recovery.shut_down()
        self.docks.remember(self._preferences)
        self._preferences.sync()


def _take_as_copy(event: QDropEvent) -> None:
    """At every stage of a drag: told of a move, a file manager may delete the file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(bool(local_files(event.mimeData())) and event.dropAction() == Qt.DropAction.CopyAction)
