"""Live pruning: a slider under a plot of error against size."""

import math

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSlider, QStyle, QVBoxLayout, QWidget

from workbench.data.table import Table
from workbench.evaluation.pruning_curve import PruningCurve, pruning_curves
from workbench.evaluation.steered import is_steered
from workbench.gui.background import Background
from workbench.gui.views import wording
from workbench.gui.views.charts.view import ChartView
from workbench.gui.views.drawing import font
from workbench.gui.views.inspector.charts import error_title, pruning_chart, validation_title
from workbench.gui.views.strips import plain_label
from workbench.gui.widgets import note
from workbench.language import _
from workbench.models.tree_model import TreeModel
from workbench.task import Task


class PruningPage(QWidget):
    tried = Signal(object, object)
    """A model and its analysis, to be shown in place of the result."""
    returned = Signal()
    kept = Signal(object)
    """The changes to the learner's settings."""

    def __init__(self) -> None:
        super().__init__()
        self.curve: PruningCurve | None = None
        self.trying: int | None = None
        """The stop that stands in for the result."""
        self._model: TreeModel | None = None
        self._may_keep = False
        self._tracer, self._fitter = Background(self), Background(self)
        self.title, self.figures, self.remark = plain_label(), note(muted=False), note()
        self.title.setFont(font(14, bold=True))
        self.figures.setFont(font(13))
        self.remark.setFont(font())
        self.chart, self.slider = ChartView(), QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName(_("Size of the tree"))
        self.best, self.simplest = QPushButton(_("Least Error")), QPushButton(_("Simplest as Good"))
        self.simplest.setToolTip(_("The smallest tree within one standard error of the least error."))
        self.back, self.keep = QPushButton(_("Revert")), QPushButton(_("Keep This Size"))
        self.keep.setToolTip(_("Change the node's settings so that it builds exactly this tree."))
        self._lay_out()
        self.slider.valueChanged.connect(self._move)
        self.chart.clicked.connect(lambda x, _y: self.go_to(round(x)))
        self.best.clicked.connect(lambda: self.go_to(self.curve.best if self.curve else None))
        self.simplest.clicked.connect(lambda: self.go_to(self.curve.simplest if self.curve else None))
        self.back.clicked.connect(self.revert)
        self.keep.clicked.connect(self._keep)
        self.chart.installEventFilter(self)
        self._tracer.progressed.connect(self._show_progress)

    def _lay_out(self) -> None:
        self._track = QHBoxLayout()
        self._track.addWidget(self.slider)
        buttons = QHBoxLayout()
        for button in (self.best, self.simplest, self.back, self.keep):
            buttons.addWidget(button)
        buttons.insertStretch(2)
        self._body = QWidget()
        body = QVBoxLayout(self._body)
        body.setContentsMargins(0, 0, 0, 0)
        body.addWidget(self.chart, 1)
        body.addLayout(self._track)
        body.addWidget(self.remark)
        body.addLayout(buttons)
        self._body.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 7, 10, 8)
        column.setSpacing(3)
        column.addWidget(self.title)
        column.addWidget(self.figures)
        column.addWidget(self._body, 1)
        column.addStretch()

    def trace(self, model: TreeModel, table: Table, may_keep: bool) -> None:
        self._may_keep = may_keep
        if model is self._model:
            self.keep.setEnabled(self.trying is not None and may_keep)
            return
        if self.curve and self.curve.table is table and (curve := self.curve.moved_to(model)):
            self._model, self.trying = model, None
            self._take(curve, anew=True)
            return
        self.say(_("Live pruning"), "")
        self._show_progress(0)
        self._model = model

        def work(task: Task) -> None:
            for curve in pruning_curves(model, table, task):
                self._tracer.post(task, self._take, curve)

        self._tracer.start(work, lambda _none: None, lambda error: self.say(_("Live pruning"), str(error)))

    def say(self, title: str, text: str) -> None:
        self._tracer.cancel()
        self._fitter.cancel()
        self._model = self.curve = self.trying = None
        self.title.setText(title)
        self.figures.setText(text)
        self._body.hide()

    def pause(self) -> None:
        """Out of sight, nothing is tried and no more folds are fitted."""
        if self.trying is not None:
            self.revert()
        if self._tracer.busy:
            self.say("", "")

    def forget_trial(self) -> None:
        """The views have been given something else to show."""
        self.trying = None
        self.revert()

    def go_to(self, index: int | None) -> None:
        if index is not None:
            self._place(index)
            self._move()

    def revert(self) -> None:
        self._fitter.cancel()
        was_trying, self.trying = self.trying is not None, None
        if self.curve:
            self._place(self.curve.nearest)
            self._refresh()
        if was_trying:
            self.returned.emit()

    def _show_progress(self, done: float) -> None:
        if not self.curve:
            self.figures.setText(_("Growing trees of each size… {done:.0%}").format(done=done))

    def _place(self, index: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(self.curve.stops) - 1 if self.curve else 0)
            self.slider.setValue(index)

    def _take(self, curve: PruningCurve, anew: bool = False) -> None:
        is_first = anew or self.curve is None
        self.curve = curve
        if is_first:
            self._place(curve.nearest)
            self._body.show()
        self._refresh()

    def _move(self) -> None:
        curve, index = self.curve, self.slider.value()
        if curve is None:
            return
        self.trying = index
        self._refresh()
        if not self._fitter.busy:  # a drag shows each tree that there is time for, and ends on the last
            self._fitter.start(
                lambda task: curve.trial_run(index, task), lambda run: self._show_trial(index, run)
            )

    def _show_trial(self, index: int, run: tuple[object, object]) -> None:
        self.tried.emit(*run)
        if index != self.trying:
            self._move()

    def _keep(self) -> None:
        if self.curve and self.trying == self.curve.current:
            self.revert()
        elif self.curve and self.trying is not None:
            self.kept.emit(self.curve.stops[self.trying].notch.changes)

    def _refresh(self) -> None:
        if not (curve := self.curve):
            return
        index = self.slider.value()
        stop, is_between = curve.stops[index], self.trying is None and curve.current is None
        size = wording.model_size_text(curve.model.size if is_between else stop.size, curve.model.is_rule_set)
        title = (_("Now: {size}") if self.trying is None else _("Trying: {size}")).format(size=size)
        self.title.setText(title if is_between else f"{title} · {stop.notch.text}")
        moving = _("The slider cuts the grown tree back by cost-complexity instead. Move it to try a size.")
        self.figures.setText(moving if is_between else _figures(curve, index))
        self.remark.setText(_remark(curve, index))
        self.chart.show_chart(pruning_chart(curve, index))
        self.best.setEnabled(curve.best is not None)
        self.simplest.setEnabled(curve.best is not None)
        self.back.setEnabled(self.trying is not None)
        self.keep.setEnabled(self.trying is not None and self._may_keep)
        QTimer.singleShot(0, self, self._align)

    def _align(self) -> None:
        """Put the slider's stops under the plot's."""
        if not (self.curve and (plot := self.chart.plot)):
            return
        plot.box.setMouseEnabled(x=False, y=False)
        area, stops = plot.box.sceneBoundingRect(), len(self.curve.stops)
        inset = (
            area.width() * 0.6 / (stops + 0.2)
            - self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength) / 2
        )
        inset = inset if stops > 1 else 0
        left, right = area.left() + inset, self.chart.width() - area.right() + inset
        self._track.setContentsMargins(max(round(left), 0), 0, max(round(right), 0), 0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            QTimer.singleShot(30, self, self._align)
        return False


def _figures(curve: PruningCurve, index: int) -> str:
    stop, show = curve.stops[index], wording.percent if curve.counts_mistakes else wording.figure
    text = _("{error}: {training} on the training records").format(
        error=error_title(curve), training=show(stop.training)
    )
    if math.isnan(stop.validated):
        return text
    return f"{text} · {validation_title(curve)}: {show(stop.validated)} ± {show(stop.standard_error)}"


def _remark(curve: PruningCurve, index: int) -> str:
    parts = [
        _("Only training records are used, and shown while you try a size; the test partition stays unseen.")
    ]
    if curve.folds_done < curve.folds:
        parts.append(
            _("Cross-validating: {done} of {folds} folds…").format(done=curve.folds_done, folds=curve.folds)
        )
    elif curve.refusal:
        parts.append(curve.refusal)
    elif len(curve.stops) == 1:
        parts.append(_("Every setting gives the same tree."))
    elif is_steered(curve.model.learner):
        parts.append(_("The folds leave your edits out, since you made them with these records in view."))
    return " ".join([*parts, *curve.cautions(index)])
