"""How a regression misses its training records."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.data.table import Table
from workbench.data.values import column_values, label
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.libraries import pd
from workbench.models.model import Model
from workbench.models.statistical.arrays import sample_rows
from workbench.reporting.chart import Axis, Chart, Guide, Line, Points
from workbench.reporting.report import Section
from workbench.steps.moments import mean_and_spread
from workbench.task import Task

_MOST_POINTS = 5000


@dataclass(frozen=True, eq=False)
class Sample:
    """Of the training rows that have a target, as many as a chart can show."""

    frame: pd.DataFrame
    outcomes: Any
    notes: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, table: Table | None, task: Task) -> Self | None:
        if table is None or model.target.name not in (table := model.prepared(table, task)).schema:
            return None
        outcomes = column_values(table.frame[model.target.name], model.target)
        known = outcomes >= 0 if model.target.is_categorical else np.isfinite(outcomes)
        usable = np.flatnonzero(known & table.training_rows() & table.originals())
        rows = usable[sample_rows(len(usable), _MOST_POINTS)]
        notes = [_("The points are the training partition's records.")] if table.partitions() else []
        if len(rows) < len(usable):
            text = _("A random {drawn:,} of {total:,} records are drawn.")
            notes.append(text.format(drawn=len(rows), total=len(usable)))
        return cls(table.frame.iloc[rows], outcomes[rows], tuple(notes)) if len(rows) else None


def residual_sections(model: Model, sample: Sample | None, task: Task) -> list[Section]:
    if sample is None:
        return []
    prediction = model.predict(sample.frame, task, probabilities=True)
    if prediction.probabilities is not None:
        return [_of_classes(model, sample, prediction.probabilities)]
    residuals, up = sample.outcomes - prediction.values, Axis(_("Actual − predicted"))
    across = Axis(_("Predicted {target}").format(target=model.target.name))
    marks = (Points(prediction.values, residuals), Guide(0, vertical=False))
    advice = _("A sound fit leaves a level band around 0. A bend or a funnel calls for another model.")
    title = _("Residuals")
    return [
        Section(title, Chart(across, up, marks, title), notes=(advice, *sample.notes)),
        _normal_plot(residuals, up),
    ]


def _normal_plot(residuals: Floats, up: Axis) -> Section:
    from scipy.special import ndtri

    expected = ndtri((np.arange(len(residuals)) + 0.5) / len(residuals))
    ends = expected[[0, -1]]
    mean, spread = mean_and_spread(residuals)
    ideal = Line(ends, mean + spread * ends, color="muted", dash="dashed")
    title, marks = _("Q-Q Plot"), (Points(expected, np.sort(residuals)), ideal)
    advice = _("The p-values assume normal residuals, which would lie along the line.")
    return Section(title, Chart(Axis(_("Normal quantile")), up, marks, title), notes=(advice,))


def _of_classes(model: Model, sample: Sample, probabilities: Floats) -> Section:
    actual, values = sample.outcomes, model.target.values
    residuals = np.sqrt(-2 * np.log(probabilities[np.arange(len(actual)), actual].clip(1e-300, 1)))
    if len(values) == 2:
        residuals = np.where(actual == 0, -residuals, residuals)
    numbers = sample.frame.index.to_numpy() + 1
    points = [
        Points(numbers[actual == each], residuals[actual == each], each, label(values[each]))
        for each in np.unique(actual).tolist()
    ]
    title, axes = _("Residuals"), (Axis(_("Record"), "whole"), Axis(_("Deviance residual")))
    advice = _("Beyond 2 or so, the model gave the record's actual class little chance.")
    return Section(
        title, Chart(*axes, (*points, Guide(0, vertical=False)), title), notes=(advice, *sample.notes)
    )
