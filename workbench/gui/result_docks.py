"""What fills the docks that show results. While the welcome stands in for them, none of this is needed."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.gui.document import Document
from workbench.gui.generator import Generator
from workbench.gui.inspecting import Inspecting
from workbench.gui.outputs import Outputs, report_of
from workbench.gui.presenter import Presenter
from workbench.gui.running import Run
from workbench.gui.safety import shield_overrides
from workbench.gui.steering import Steering
from workbench.gui.views.results import ResultViews
from workbench.language import _
from workbench.nodes.preparation import PreparationNode
from workbench.stream.graph import NodeId
from workbench.stream.node import Node, Palette

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

shield_overrides()


class ResultDocks(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        workspace, running = window.workspace, window.running
        self.views = ResultViews(window, folder=lambda: workspace.folder)
        self.presenter = Presenter(self.views, window)
        self.outputs = Outputs(workspace, running, self._add_in_sight)
        self.generator = Generator(self.views, self.presenter, window.tabs)
        self.steering = Steering(running, self.presenter)
        self.inspecting = Inspecting(self.views, self.presenter, self.steering)
        window.commands.offer_exports(self.views.rules.export_action, self.views.tree.export_action)
        self._fill_docks()
        self._join()
        for document in workspace.documents:
            self._watch(document)
        self._switch_to(workspace.current)

    def show_node(self, document: Document, node_id: NodeId) -> None:
        self.presenter.show_node(document, node_id)
        if report_of(document, node_id):
            self.outputs.show_node(document, node_id)
        elif document.graph.nodes[node_id].node.palette is Palette.MODELING:
            self._window.docks.uncover_tree()

    def _fill_docks(self) -> None:
        docks, views = self._window.docks, self.views
        for dock, content in (
            (docks.tree, views.tree_or_model),
            (docks.rules, views.rules),
            (docks.analysis, views.analysis),
            (docks.table, views.table),
            (docks.output, self.outputs),
            (docks.inspector, self.inspecting.panel),
        ):
            dock.setWidget(content)
        views.tree_or_model.currentChanged.connect(
            lambda page: docks.tree.setWindowTitle(_("Model") if page else _("Tree"))
        )

    def _join(self) -> None:
        window, views, presenter = self._window, self.views, self.presenter
        workspace, docks = window.workspace, window.docks
        workspace.added.connect(self._watch)
        workspace.current_changed.connect(self._switch_to)
        workspace.removed.connect(presenter.forget)
        window.running.ended.connect(self._show_run)
        window.running.ended.connect(self.steering.show_run)
        docks.inspecting_changed.connect(self.inspecting.set_open)
        self.inspecting.warned.connect(window.reporter.refusal)
        self.inspecting.settings_wanted.connect(
            lambda: window.edit_node(workspace.current, presenter.builder or "")
        )
        presenter.records_shown.connect(docks.offer_table)
        presenter.changed.connect(lambda: window.manager.highlight(presenter.model))
        presenter.changed.connect(lambda: window.commands.offer_model(presenter.model))
        views.run_requested.connect(window.commands.run.trigger)
        for part in (views, self.outputs):
            part.message.connect(window.status.say)
            part.failed.connect(window.reporter.error)
        for signal, dock in (
            (self.inspecting.wanted, docks.inspector),
            (views.records_requested, docks.table),
            (presenter.analysis_shown, docks.analysis),
            (presenter.model_shown, docks.tree),
            (self.outputs.wanted, docks.output),
        ):
            signal.connect(partial(docks.bring_forward, dock))

    def _watch(self, document: Document) -> None:
        self.presenter.show_saved(document)
        self.steering.watch(document)

    def _switch_to(self, document: Document) -> None:
        self.presenter.switch_to(document)
        self.outputs.switch_to(document)
        if not self.outputs.node_id:
            self._window.docks.uncover_tree()

    def _add_in_sight(self, node: Node, after: NodeId) -> NodeId | None:
        canvas = self._window.tabs.canvas
        add = canvas.edits.insert_after if isinstance(node, PreparationNode) else canvas.edits.add_after
        if added := add(node, after):
            canvas.show_node(added)
        return added

    def _show_run(self, run: Run) -> None:
        if canvas := self._window.tabs.canvases.get(run.document):
            self.presenter.show_run(run, canvas.stream_scene.selected_nodes())
            if self._report_hides_new_model(run):
                self._window.docks.uncover_tree()
            self.outputs.show_run(run, canvas.stream_scene.selected_nodes())

    def _report_hides_new_model(self, run: Run) -> bool:
        """A report that the run has renewed too, such as the model's gains chart, is as much news."""
        renewed = {each for each, status in run.statuses.items() if status.result and not status.reused}
        return self.presenter.builder in renewed and self.outputs.node_id not in renewed
