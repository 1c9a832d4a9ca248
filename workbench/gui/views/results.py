"""The four views of a result, tied together by one selection."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Analysis
from workbench.gui.background import Background
from workbench.gui.views import wording
from workbench.gui.views.analysis.panel import AnalysisPanel
from workbench.gui.views.models.panel import ModelPanel
from workbench.gui.views.panel import Panel
from workbench.gui.views.rules.panel import RulesPanel
from workbench.gui.views.rules.sheet import RuleSheet
from workbench.gui.views.selection import Selection
from workbench.gui.views.subject import CellPick, RecordPick, Subject
from workbench.gui.views.table.panel import TablePanel
from workbench.gui.views.tree.facts import Facts
from workbench.gui.views.tree.panel import TreePanel
from workbench.models.model import Model
from workbench.reporting.models import describe
from workbench.reporting.report import Report
from workbench.task import Task

_Result = tuple[Model | None, Table | None, Analysis | None]


class _Prepared(NamedTuple):
    subject: Subject | None = None
    facts: Facts | None = None
    sheet: RuleSheet | None = None
    report: Report | None = None
    """Of a model that is not a tree."""


def _prepare(result: _Result, trial: int, task: Task) -> _Prepared:
    subject = Subject(*result, trial, task)
    if subject.model and not subject.tree_model:
        return _Prepared(subject, report=describe(subject.model, subject.table, task))
    facts = Facts(subject, subject.tree_model, task) if subject.tree_model else None
    return _Prepared(subject, facts, RuleSheet(subject, facts, task) if facts else None)


class ResultViews(QObject):
    """Put `tree_or_model`, `rules`, `analysis` and `table` in docks, and call `show`."""

    message = Signal(str)
    failed = Signal(str)
    records_requested = Signal()
    run_requested = Signal()
    menu_opening = Signal(QMenu, object)
    """A context menu and the pick that it is for, or None. Add actions to it here."""
    shown = Signal()
    """The views now hold what `show` was given, or another trial of it."""

    def __init__(self, parent: QObject | None = None, folder: Callable[[], Path] = Path.cwd) -> None:
        """Exports start in whichever folder `folder` gives at the time."""
        super().__init__(parent)
        self.selection = selection = Selection(self)
        self.tree, self.rules = TreePanel(selection), RulesPanel(selection)
        self.analysis, self.table = AnalysisPanel(selection), TablePanel(selection)
        self.model, self.tree_or_model = ModelPanel(selection), QStackedWidget()
        self.tree_or_model.addWidget(self.tree)
        self.tree_or_model.addWidget(self.model)
        self._panels: list[Panel] = []
        self._folder = folder
        self._result: _Result = (None, None, None)
        self._loader = Background(self)
        for panel in (self.tree, self.model, self.rules, self.analysis, self.table):
            self.adopt(panel)
        selection.failed.connect(self.failed)
        selection.records_requested.connect(self.records_requested)
        selection.menu_opening.connect(self.menu_opening)
        selection.trial_requested.connect(self._show_trial)
        selection.focused.connect(self._announce)
        self._take(_Prepared())

    def adopt(self, panel: Panel) -> None:
        panel.folder = self._folder
        panel.message.connect(self.message)
        panel.failed.connect(self.failed)
        panel.run_requested.connect(self.run_requested)
        self._panels.append(panel)

    def show(self, model: Model | None, table: Table | None, analysis: Analysis | None) -> None:
        """Returns at once. An analysis brings its own records, which then stand in for `table`."""
        self.set_stale(False)
        result = (model, analysis.table if analysis and len(analysis.table) else table, analysis)
        if is_new := any(new is not old for new, old in zip(result, self._result, strict=True)):
            self._result = result
            # Picks in what is still on show must not reach the new table.
            self.selection.replace_subject(None, None)
        self.table.set_table(result[1])
        if is_new:  # last, since a busy worker would slow down the filling of the table
            self._show_trial(0)

    def show_table(self, table: Table, title: str = "") -> None:
        if table is not self.table.table:
            self.selection.pick(None)
        self.table.stale_notice.hide()
        self.table.set_table(table, title)

    def set_stale(self, stale: bool) -> None:
        for panel in self._panels:
            panel.stale_notice.setVisible(stale)

    def _show_trial(self, trial: int) -> None:
        result = self._result
        self._loader.start(lambda task: _prepare(result, trial, task), self._take, self._fail)

    def _fail(self, error: WorkbenchError) -> None:
        """Records that the model cannot read are no reason to hide the model."""
        self.failed.emit(str(error))
        model, table, analysis = self._result
        if table is None:
            self._take(_Prepared())
        else:
            self._result = (model, None, analysis)
            self._show_trial(0)

    def _take(self, prepared: _Prepared) -> None:
        subject, facts, sheet, report = prepared
        # Records and cells mean the same in every trial; nodes and rules do not.
        pick = self.selection.current if self.selection.subject else None
        self.selection.replace_subject(subject, pick if isinstance(pick, RecordPick | CellPick) else None)
        self.tree.set_subject(subject, facts)
        self.model.show_model(subject.model if subject and report else None, report)
        self.tree_or_model.setCurrentWidget(self.model if report else self.tree)
        self.rules.set_sheet(sheet, has_model=bool(subject and subject.model))
        self.analysis.set_subject(subject)
        self.table.set_sheet(sheet)
        self.shown.emit()

    def _announce(self) -> None:
        focus = self.selection.focus
        if focus and focus.rows is not None and not isinstance(focus.pick, RecordPick):
            self.message.emit(f"{focus.title} · {wording.records_text(len(focus.rows))}")
