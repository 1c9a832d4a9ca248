"""Choosing a split by hand, with its calculation beside it."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from workbench.data.fields import Value
from workbench.data.values import label, number_text, numbers
from workbench.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.background import Background
from workbench.gui.views import wording
from workbench.gui.views.drawing import RIGHT, SMALL, draw_class_bar, draw_text, font
from workbench.gui.views.inspector.steps import StepsView
from workbench.gui.views.rows import PaintedRows, picked_fill
from workbench.gui.views.tables import selected_rows
from workbench.gui.widgets import note, push_button, tooltip
from workbench.induction.tree import NO_LIMIT, Longs
from workbench.language import _
from workbench.libraries import pd
from workbench.models.edits import Split
from workbench.models.inspection.working import Step

if TYPE_CHECKING:
    from workbench.models.inspection.inspector import Entry, Finding, Proposal
    from workbench.models.inspection.scene import Tally


class _Categories(PaintedRows):
    """Those that occur at the node, each with its branch."""

    def __init__(self) -> None:
        super().__init__(row_height=22)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setAccessibleName(_("Categories"))
        self.branches: Longs = np.zeros(0, np.int64)
        """For every category of the field; -1 for none."""
        self.shown: Longs = self.branches
        self._names: list[str] = []
        self._tally: Tally | None = None

    def show_categories(self, names: list[str], tally: "Tally") -> None:
        self._names, self._tally, self.shown = names, tally, np.flatnonzero(tally.weights[:-1])
        self.rows.reset(len(self.shown), [(_("Category"), ""), (_("Records"), ""), (_("Branch"), "")])
        self.fix_columns([wording.count_text(tally.weights.max()), "000"])

    def assign(self, branches: Longs) -> None:
        """Branches are numbered in the order of their first categories."""
        used, firsts, places = np.unique(branches[branches >= 0], return_index=True, return_inverse=True)
        self.branches = np.full(len(branches), -1)
        self.branches[branches >= 0] = np.argsort(np.argsort(firsts))[places] if len(used) else []
        self.viewport().update()

    def selected(self) -> Longs:
        return self.shown[selected_rows(self)]

    def row_text(self, row: int) -> str:
        return self._names[int(self.shown[row])]

    def row_tip(self, row: int) -> str:
        return tooltip(self.row_text(row))

    def choose(self, row: int) -> None:
        self.viewport().update()

    def paint_row(self, painter: QPainter, box: QRectF, row: int) -> None:
        assert self._tally
        colors, level, name = theme.colors(), self.shown[row], self.cell(box, 0).adjusted(4, 0, 0, 0)
        if self.selectionModel().isRowSelected(row):
            painter.fillRect(box, picked_fill(0.25))
        if self._tally.sums.shape[1] > 1:
            name.adjust(0, 0, -52, 0)
            bar = QRectF(name.right() + 6, box.center().y() - 3, 48, 6)
            draw_class_bar(painter, bar, self._tally.sums[level], colors.stripe)
        draw_text(painter, name, self._names[level], font(), colors.text)
        count = wording.count_text(self._tally.weights[level])
        draw_text(painter, self.cell(box, 1), count, font(SMALL), colors.text, RIGHT)
        branch = str(self.branches[level] + 1 or wording.NOTHING)
        draw_text(painter, self.cell(box, 2), branch, font(bold=True), colors.accent, RIGHT)


class SplitDialog(QDialog):
    confirmed = Signal(object, bool)
    """The split, and whether to grow the rest beneath it."""

    def __init__(
        self, finding: "Finding", title: str, field: str, threshold: float | None, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Split {node}").format(node=title))
        self.split: Split | None = None
        """Set while the choice is a valid one."""
        self._finding, self._asked = finding, threshold
        self._proposal: Proposal | None = None
        self._proposer, self._worker = Background(self), Background(self)
        self.field, self.threshold, self._sign = QComboBox(), QLineEdit(), QLabel()
        self.field.setAccessibleName(_("Field"))
        self.threshold.setAccessibleName(_("Threshold"))
        self.field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.field.addItems([entry.described.name for entry in finding.ranking])
        self.field.setCurrentText(field)
        self.categories, self.working, self.hint = _Categories(), StepsView(_("Calculation")), note()
        is_binary = finding.scene.growth.is_binary
        self.group = push_button(
            _("Selected Against the Rest") if is_binary else _("Group Selected"), self._group
        )
        self.each = push_button(_("One Branch Each"), self._separate)
        self.best = push_button(_("Learner's Choice"), self._propose)
        self.only = push_button(_("Split"), lambda: self._confirm(False))
        self.grow = push_button(_("Split and Grow the Rest"), lambda: self._confirm(True))
        self._lay_out()
        self.field.currentIndexChanged.connect(self._propose)
        self.threshold.textEdited.connect(self._check)
        self.finished.connect(self._worker.cancel)
        self._propose()

    @property
    def _entry(self) -> "Entry":
        return self._finding.ranking[self.field.currentIndex()]

    def _lay_out(self) -> None:
        choices = QWidget()
        choices.setFixedWidth(290)
        column, limit, grouping = QVBoxLayout(choices), QHBoxLayout(), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        for row, parts in (limit, (self._sign, self.threshold)), (grouping, (self.group, self.each)):
            for part in parts:
                row.addWidget(part)
        column.addWidget(note(_("Field, best first:"), muted=False))
        column.addWidget(self.field)
        column.addLayout(limit)
        column.addWidget(self.hint)
        column.addWidget(self.categories, 1)
        column.addLayout(grouping)
        column.addWidget(self.best)
        column.addStretch()
        sides, buttons = QHBoxLayout(), QHBoxLayout()
        sides.addWidget(choices)
        sides.addWidget(self.working, 1)
        buttons.addStretch()
        for button in (self.only, self.grow, push_button(_("Cancel"), self.reject)):
            buttons.addWidget(button)
        self.only.setDefault(True)
        whole = QVBoxLayout(self)
        whole.addLayout(sides, 1)
        whole.addLayout(buttons)
        self.resize(880, 500)

    def _propose(self) -> None:
        entry, self._proposal = self._entry, None
        has_categories = entry.described.is_categorical
        for part in (self.categories, self.group):
            part.setVisible(has_categories)
        self.each.setVisible(has_categories and not self._finding.scene.growth.is_binary)
        for control in (self._sign, self.threshold):
            control.setVisible(not has_categories)
        self.best.setEnabled(entry.split is not None)
        self._allow(None)
        self._proposer.start(lambda _task: self._finding.proposal(entry.field), self._take)

    def _take(self, proposal: "Proposal") -> None:
        self._proposal, field, asked, self._asked = proposal, self._entry.described, self._asked, None
        split = proposal.split
        if proposal.categories is not None:
            self.hint.setText(_("Select several with Ctrl or Shift to give them one branch."))
            self.categories.show_categories(list(map(label, field.values)), proposal.categories)
            own = (
                split.stump([field]).routes.astype(np.int64)
                if split
                else np.zeros(len(field.values), np.int64)
            )
            self.categories.assign(own if asked is None else 1 * (np.arange(len(own)) > asked))
        else:
            low, high = (number_text(end, field) for end in proposal.ends)
            self.hint.setText(_("Here its values run from {low} to {high}.").format(low=low, high=high))
            first = split.conditions([field], [0])[0] if split and split.branches == 2 else None
            self._sign.setText("<" if first and first.operator == "<" else "≤")
            limits = first.values if first and first.values else split.thresholds if split else ()
            limits = limits if asked is None else (_rounded(asked, proposal.ends, field.is_date),)
            self.threshold.setText(
                "; ".join(number_text(float(at), field) for at in limits if at != NO_LIMIT)
            )
        self._check()

    def _group(self) -> None:
        branches, chosen = self.categories.branches.copy(), self.categories.selected()
        if self._finding.scene.growth.is_binary:
            branches[:], branches[self.categories.shown] = -1, 0
        branches[chosen] = len(branches)
        self.categories.assign(branches)
        self._check()

    def _separate(self) -> None:
        self.categories.assign(np.arange(len(self.categories.branches)))
        self._check()

    def _chosen_split(self) -> Split:
        field, own = self._entry.described, self._entry.split
        if field.is_categorical:
            groups: list[list[Value]] = [[] for _branch in range(self.categories.branches.max() + 1)]
            for value, branch in zip(field.values, self.categories.branches.tolist(), strict=True):
                if branch >= 0:
                    groups[branch].append(value)
            if own and set(map(tuple, groups)) == set(own.groups) - {()}:
                return own
            if len(groups) < 2:
                raise WorkbenchError(_("A split needs two branches that hold records."))
            return Split(field=field.name, groups=tuple(map(tuple, groups)))
        texts = pd.Series([text.strip() for text in self.threshold.text().split(";")], dtype="str")
        try:
            limits = np.unique(numbers(texts, field.model_copy(update={"missing_codes": ()})))
        except WorkbenchError:
            limits = np.array([math.nan])
        if not np.isfinite(limits).all():
            raise WorkbenchError(_("Type a date.") if field.is_date else _("Type a number."))
        thresholds = tuple((np.nextafter(limits, -np.inf) if self._sign.text() == "<" else limits).tolist())
        if own and thresholds == tuple(at for at in own.thresholds if at != NO_LIMIT):
            return own
        return Split(field=field.name, thresholds=thresholds)

    def _check(self) -> None:
        self._allow(None)
        if not self._proposal:
            return
        try:
            split, field = self._chosen_split(), self._entry.field
        except WorkbenchError as error:
            self._refuse(error)
            return

        def take(steps: list[Step]) -> None:
            self.working.show_steps(steps, numbered=True)
            self._allow(split)

        self._worker.start(lambda _task: self._finding.tried(field, split), take, self._refuse)

    def _refuse(self, error: WorkbenchError) -> None:
        self.working.show_steps([Step(_("No split"), str(error))])

    def _allow(self, split: Split | None) -> None:
        self._worker.cancel()
        self.split = split
        for button in (self.only, self.grow):
            button.setEnabled(split is not None)

    def _confirm(self, grows: bool) -> None:
        self.confirmed.emit(self.split, grows)
        self.accept()


def _rounded(value: float, ends: tuple[float, float], is_date: bool) -> float:
    """To as many digits as a click on the chart can mean."""
    span = ends[1] - ends[0]
    if is_date:
        unit = 86_400 if span > 10 * 86_400 else 1
        return float(round(value / unit) * unit)
    return round(value, 2 - math.floor(math.log10(span))) if 0 < span < math.inf else value
