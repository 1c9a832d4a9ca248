"""Keeps the Inspector on the picked node of the tree on show, and carries out what is asked of it."""

from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from workbench.data.table import Table
from workbench.evaluation.results import Analysis
from workbench.gui.background import Background
from workbench.gui.presenter import Presenter
from workbench.gui.steering import Steering
from workbench.gui.views import wording
from workbench.gui.views.inspector.panel import InspectorPanel
from workbench.gui.views.inspector.split_dialog import SplitDialog
from workbench.gui.views.results import ResultViews
from workbench.gui.views.strips import tool_button
from workbench.gui.views.subject import NodePick, Pick, node_title
from workbench.gui.widgets import tooltip
from workbench.language import _
from workbench.models.edits import Action, Edit, Path, Split, follow, path_to
from workbench.models.tree_model import TreeModel
from workbench.task import Task

if TYPE_CHECKING:
    from workbench.models.inspection.inspector import Finding, Inspector


# Pruning acts on the lowest levels, which an overview folds away.
_MOST_NODES_UNFOLDED = 300


class _Source:
    """A tree with its training table. Its inspector is made on first use, in a thread."""

    def __init__(self, model: TreeModel, table: Table, trial: int) -> None:
        self.model, self.table, self.trial = model, table, trial
        self._inspector: Inspector | None = None
        self._lock = Lock()

    def inspect(self, node: int, task: Task) -> "Finding":
        from workbench.models.inspection.inspector import Inspector  # loads numba

        with self._lock:
            if not self._inspector:
                self._inspector = Inspector(self.model, self.table, self.trial, task, wording.abridged_text)
        return self._inspector.inspect(node, task)


class Inspecting(QObject):
    wanted = Signal()
    settings_wanted = Signal()
    warned = Signal(str)

    def __init__(self, views: ResultViews, presenter: Presenter, steering: Steering) -> None:
        super().__init__(views)
        self._views, self._presenter, self._steering = views, presenter, steering
        self.panel = panel = InspectorPanel(views.selection)
        self._source: _Source | None = None
        self._asked: tuple[_Source, int] | None = None
        self._node = 0
        self._place: Path | None = None
        """Of the edit under way: it is picked again in each new tree, until the user picks another node."""
        self._is_open = False
        self._told: TreeModel | None = None
        self._finder = Background(self)
        self._make_actions()
        views.adopt(panel)
        views.shown.connect(self._take_tree)
        views.selection.changed.connect(self._follow_pick)
        views.selection.focused.connect(self._follow_pick)
        views.menu_opening.connect(self._extend_menu)
        presenter.changed.connect(panel.pruning.forget_trial)
        presenter.staleness_checked.connect(self._refresh)
        steering.refused.connect(self._warn)
        panel.page_changed.connect(self._refresh)
        panel.why.threshold_clicked.connect(self._choose_split)
        panel.pruning.tried.connect(self._try)
        panel.pruning.returned.connect(presenter.show_again)
        panel.pruning.kept.connect(partial(steering.change, _("Keep Pruning")))
        panel.edits.chosen.connect(self._go_to)
        panel.edits.replaced.connect(lambda edits: steering.change(_("Remove Edit"), {"edits": edits}))

    def _make_actions(self) -> None:
        panel, action = self.panel, self.panel.action
        self.why = action("why", _("Why This Split?"), partial(self._open, 0))
        self.prune = action("prune", _("Live Pruning"), partial(self._open, 1))
        self.split = action("pencil", _("Split On…"), self._choose_split)
        self.edits: dict[Action, QAction] = {}
        made: tuple[tuple[Action, str, str], ...] = (
            ("cut", "cut", _("Cut Branch")),
            ("level", "add", _("Grow One Level")),
            ("rest", "tree", _("Grow the Rest")),
            ("unpruned", "", _("Grow Unpruned")),
        )
        for name, glyph, title in made:
            self.edits[name] = action(glyph, title, partial(self._edit, title, name))
        cut, *growing = self.edits.values()
        self._steering_actions = [cut, self.split, *growing]
        for each in self._steering_actions:
            panel.steering.row.addWidget(tool_button(each, labelled=True))
        panel.steering.row.addStretch()
        for each, short in (self.why, _("Why?")), (self.prune, _("Prune")):
            each.setIconText(short)
            each.setToolTip(each.text())
            self._views.tree.footer.row.addWidget(tool_button(each, labelled=True))
        self.settings = action("settings", _("Open the Node's Settings…"), self.settings_wanted.emit)
        panel.tools.row.addWidget(tool_button(self.settings))

    def _open(self, page: int) -> None:
        self.panel.show_page(page)
        self.wanted.emit()

    def set_open(self, is_open: bool) -> None:
        """Nothing is worked out for a closed dock."""
        self._is_open = is_open
        if is_open:
            self._views.tree.diagram.setFocus()
        self._refresh()

    @property
    def _model(self) -> TreeModel | None:
        subject = self._views.selection.subject
        return subject.tree_model if subject else None

    def _take_tree(self) -> None:
        subject, model, table = self._views.selection.subject, self._model, self._steering.table
        self._node, source = 0, self._source
        if not (subject and model) or table is None:
            self._source = None
        elif (
            not source or source.model is not model or (source.table, source.trial) != (table, subject.trial)
        ):
            self._source = _Source(model, table, subject.trial)
        if model is self._presenter.model and model is not self._told:
            self._told = model
            self.panel.warn("")
            self.panel.count_edits(len(model.learner.edits) if model else 0)
            if model and (skipped := sum(map(bool, model.misfits))):
                self._warn(
                    " ".join(model.notes[-skipped:][:2]) if model.learner.is_steerable else model.notes[-1]
                )
        if model and self.panel.pruning.trying is not None and len(model.trees[0]) <= _MOST_NODES_UNFOLDED:
            self._views.tree.diagram.unfold(~model.trees[0].is_leaf)
        if self._place is not None and model is self._presenter.model:
            self._go_to(self._place, is_edit_under_way=True)
        self._refresh()

    def _go_to(self, path: Path, is_edit_under_way: bool = False) -> None:
        if model := self._model:
            place, node = self._place, follow(path, model.trees[0], model.inputs)[0]
            self._views.selection.pick(NodePick(node))
            self._place = place if is_edit_under_way else None
            self._views.tree.open_up(node)

    def _follow_pick(self) -> None:
        selection = self._views.selection
        pick, focus = selection.current, selection.focus
        node = (
            pick.node if isinstance(pick, NodePick) else focus.node if focus and focus.pick == pick else None
        )
        if node is not None and node != self._node:
            self._node, self._place = node, None
            self.panel.warn("")
        self._refresh()

    def _refresh(self) -> None:
        panel, model, source = self.panel, self._model, self._source
        self._enable(model)
        page = panel.pages.currentWidget() if self._is_open else None
        if page is not panel.pruning:
            panel.pruning.pause()
        if page is not panel.why:
            self._asked = None
            panel.why.stop()
        if not isinstance(self._presenter.model, TreeModel):
            panel.show_hint()
            panel.pruning.say("", "")
            return
        panel.show_content()
        own, may_change = self._presenter.model, not self._steering.obstacle
        if page is panel.edits:
            panel.edits.show_edits(own, may_change)
        elif page and (table := self._steering.table) is None:
            self._asked = None
            run_it = _("Run the node that built this model: its training records are needed.")
            text = self._steering.obstacle if self._steering.is_large else run_it
            panel.why.say(own.summary(), text)
            panel.pruning.say(own.summary(), text)
        elif page is panel.pruning and table is not None:
            panel.pruning.trace(own, table, may_change)
        elif page is panel.why and source and source.model is model and self._asked != (source, self._node):
            self._asked = source, self._node
            panel.why.ask(self._title(source, with_path=True), partial(source.inspect, self._node))

    def _enable(self, model: TreeModel | None) -> None:
        obstacle = self._steering.obstacle
        if model and not model.learner.is_steerable:
            obstacle = _("Only a single tree can be edited, not a rule set or a boosted model.")
        elif model is not self._presenter.model:
            obstacle = _("Keep or revert the size that you are trying first.")
        self.settings.setEnabled(self._presenter.builder is not None)
        for each in self._steering_actions:
            each.setEnabled(bool(model) and not obstacle)
            each.setToolTip(tooltip(obstacle or each.iconText()))
        if model and not obstacle:
            node = model.trees[0].nodes[self._node]
            for each in self._steering_actions:
                each.setEnabled(bool(node["branches"] if each is self.edits["cut"] else node["weight"]))

    def _title(self, source: _Source, with_path: bool = False) -> str:
        tree, node = source.model.trees[source.trial], self._node
        parts = [node_title(int(tree.numbers[node]))]
        if with_path:
            parts.append(wording.records_text(tree.nodes["weight"][node]))
            parts.append(
                ", ".join(wording.phrases(map(wording.abridged, source.model.conditions(node, source.trial))))
            )
        return " · ".join(filter(None, parts))

    def _extend_menu(self, menu: QMenu, pick: Pick | None) -> None:
        if isinstance(pick, NodePick) and (model := self._model) and self._views.selection.subject:
            is_leaf = model.trees[self._views.selection.subject.trial].is_leaf[pick.node]
            menu.addSeparator()
            menu.addAction(
                self.why.icon(), _("Why This Leaf?") if is_leaf else self.why.text(), self.why.trigger
            )
            menu.addActions(self._steering_actions)
            menu.setToolTipsVisible(not self.split.isEnabled())

    def _try(self, model: TreeModel, analysis: Analysis) -> None:
        self._place = None
        self._views.show(model, None, analysis)

    def _edit(self, title: str, *actions: Action, split: Split | None = None) -> None:
        if model := self._model:
            self._place = path = path_to(model.trees[0], self._node, model.inputs)
            edits = (
                Edit(action=each, path=path, split=split if each == "split" else None) for each in actions
            )
            self.panel.warn("")
            self._views.message.emit(_("Changing the tree…"))
            self._steering.edit(title, model, *edits)

    def _choose_split(self, field: str = "", threshold: float | None = None) -> None:
        source, node, why = self._source, self._node, self.panel.why
        if not (source and self.split.isEnabled()):
            return

        def confirm(split: Split, grows: bool) -> None:
            if self._source is source and self._node == node:
                actions: tuple[Action, ...] = ("split", "rest") if grows else ("split",)
                self._edit(_("Split by Hand"), *actions, split=split)

        def ask(finding: "Finding") -> None:
            name = field or (why.ranking.entry.described.name if finding is why.finding else "")
            dialog = SplitDialog(finding, self._title(source), name, threshold, self.panel.window())
            dialog.confirmed.connect(confirm)
            dialog.open()

        if why.finding:
            ask(why.finding)
        else:
            self._finder.start(partial(source.inspect, node), ask, lambda error: self._warn(str(error)))

    def _warn(self, text: str) -> None:
        self._views.message.emit("")
        if self._is_open:
            self.panel.warn(text)
        else:
            self.warned.emit(text)
