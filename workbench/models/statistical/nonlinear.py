"""Nonlinear regression: a curve that predicts a number from one input."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import pydantic

from workbench.data.fields import Field
from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats
from workbench.language import N_, _, ngettext
from workbench.libraries import pd
from workbench.models.model import Model, Prediction
from workbench.models.statistical.arrays import require, sample_rows
from workbench.models.statistical.base import StatisticalLearner
from workbench.models.statistical.curves import FORM_TITLES, NEEDS_POSITIVE, Curve, Form, fit_curve
from workbench.models.statistical.encoding import finite_numbers
from workbench.models.statistical.regression import DAY
from workbench.models.training import Training
from workbench.settings import Shown
from workbench.steps.moments import mean_and_spread
from workbench.task import Task

_LEAST_RECORDS = 4
_RECORDS_COMPARED = 20_000


class Nonlinear(StatisticalLearner):
    key: ClassVar = "nonlinear"
    title: ClassVar = N_("Nonlinear")
    description: ClassVar = N_("Nonlinear regression: fits a curve that predicts a number from one input.")
    prefix: ClassVar = "E"
    predicts_numbers: ClassVar = True
    predicts_classes: ClassVar = False

    x_field: Annotated[str | None, Shown(editor="field")] = pydantic.Field(
        None,
        title=N_("Input field (x)"),
        description=N_("If none is chosen, the continuous input that says most about the target."),
    )
    curve: Annotated[
        Literal["best", Form], Shown(choices=(("best", N_("Best of all")), *FORM_TITLES.items()))
    ] = pydantic.Field(
        "best",
        title=N_("Curve"),
        description=N_("The best is that with the least error after a charge for each parameter (BIC)."),
    )
    degree: Annotated[int, Shown(when=("curve", ("polynomial",)))] = pydantic.Field(
        2, ge=1, le=6, title=N_("Degree"), description=N_("The polynomial's highest power.")
    )

    implied: ClassVar = {"degree": ("curve", "polynomial")}

    @classmethod
    def model_type(cls) -> type[NonlinearModel]:
        return NonlinearModel

    def learn(self, training: Training, task: Task) -> NonlinearModel:
        field, notes = self._field(training, task.part(0, 0.2))
        x = _column(training, field, training.rows)
        y, weights = training.outcomes[training.rows].astype(float), training.weights
        fallback = float(np.average(y, weights=weights))
        if not (known := ~np.isnan(x)).all():
            count, x, y, weights = int((~known).sum()), x[known], y[known], weights[known]
            text = ngettext(
                "{count:,} record with no “{name}” was left out. Such records are given the target's mean.",
                "{count:,} records with no “{name}” were left out. Such records are given the target's mean.",
                count,
            )
            notes.append(text.format(count=count, name=field.name))
        if len(x) < _LEAST_RECORDS or x.min() == x.max():
            message = _(
                "A curve needs at least {count} records, with differing values of “{name}”. Add some."
            )
            raise WorkbenchError(message.format(count=_LEAST_RECORDS, name=field.name))
        origin = float(x.min() // DAY * DAY - DAY) if field.is_date else 0.0
        x = _in_units(x, field, origin)
        curve, rivals = self._curves(field, x, y, weights, task.part(0.2, 1))
        if not curve.converged:
            text = _(
                "The fit did not converge: the records do not settle this curve's parameters. "
                "They probably follow another shape, so try another curve."
            )
            notes.append(text)
        common = self.common_parts(training, notes) | {"inputs": (field,), "records": len(x)}
        return NonlinearModel(
            **common,
            importance={field.name: 1.0},
            curve=curve,
            rivals=rivals,
            origin=origin,
            low=x.min(),
            high=x.max(),
            fallback=fallback,
        )

    def _field(self, training: Training, task: Task) -> tuple[Field, list[str]]:
        usable = [field for field in training.inputs if not field.is_categorical]
        if self.x_field is not None:
            if (field := training.table.schema[self.x_field]) not in usable:
                message = _(
                    "“{name}” is not a continuous input. Choose another, or change it in a Type node."
                )
                raise WorkbenchError(message.format(name=field.name))
            return field, []
        if not usable:
            raise WorkbenchError(
                _("A curve needs a continuous input, and there is none. Use Linear or C&RT.")
            )
        rows = np.arange(len(training.table))[training.rows]
        sample = sample_rows(len(rows), _RECORDS_COMPARED)
        y, weights, explained = training.outcomes[rows[sample]].astype(float), training.weights[sample], []
        for done, field in enumerate(usable):
            task.report(done / len(usable))
            explained.append(_explained(_column(training, field, rows[sample]), y, weights))
        field = usable[int(np.argmax(explained))]
        text = _("A curve has one input. “{name}” was chosen, as it says most about the target.")
        return field, [text.format(name=field.name)] if len(training.inputs) > 1 else []

    def _curves(
        self, field: Field, x: Floats, y: Floats, weights: Floats, task: Task
    ) -> tuple[Curve, list[Curve]]:
        """The chosen curve, and all that were compared, best first."""
        if self.curve in NEEDS_POSITIVE and x.min() <= 0:
            message = _(
                "This curve needs values above zero, but “{name}” goes down to {low:g}. "
                "Choose another curve, or leave those records out with a Select node."
            )
            raise WorkbenchError(message.format(name=field.name, low=x.min()))
        tried: list[tuple[Form, int]] = []
        rows = sample_rows(len(x), _RECORDS_COMPARED)
        if self.curve == "best":
            tried += [("polynomial", degree) for degree in (1, 2, 3) if degree + 2 < max(len(x), 5) - 1]
            tried += [
                (form, 0) for form in list(FORM_TITLES)[1:] if form not in NEEDS_POSITIVE or x.min() > 0
            ]
        rivals = []
        for done, (form, degree) in enumerate(tried):
            task.report(0.5 * done / len(tried))
            if rival := fit_curve(form, degree, x[rows], y[rows], weights[rows], task):
                rivals.append(rival)
        rivals.sort(key=lambda each: (not each.converged, each.bic))
        curve = rivals[0] if rivals else None
        if self.curve != "best":
            curve = fit_curve(self.curve, self.degree, x, y, weights, task)
        elif curve and len(rows) < len(x):
            curve = fit_curve(curve.form, len(curve.parameters) - 1, x, y, weights, task)
        if curve is None:
            message = _("The curve's values overflow. Choose another curve, or rescale “{name}”.")
            raise WorkbenchError(message.format(name=field.name))
        return curve, rivals


class NonlinearModel(Model):
    learner: Nonlinear
    curve: Curve
    rivals: tuple[Curve, ...] = ()
    origin: float = 0.0
    """For a date, x is the days since this moment."""
    low: float
    high: float
    """The range of x in training."""
    fallback: float
    """The prediction where x is missing."""

    @pydantic.model_validator(mode="after")
    def _safe_to_score(self) -> Self:
        require(len(self.inputs) == 1 and not (self.inputs[0].is_categorical or self.target.is_categorical))
        require(self.low < self.high and (self.low > 0 or self.curve.form not in NEEDS_POSITIVE))
        return self

    def x_values(self, frame: pd.DataFrame) -> Floats:
        (field,) = self.inputs
        if field.name not in frame.columns:
            raise self.lacking([field.name])
        return _in_units(finite_numbers(frame[field.name], field), field, self.origin)

    def predict(self, frame: pd.DataFrame, task: Task, probabilities: bool = False) -> Prediction:
        x = self.x_values(frame)
        if self.curve.form in NEEDS_POSITIVE:
            x = np.where(x <= 0, self.low, x)
        task.report(0.5)
        return Prediction(np.where(np.isnan(x), self.fallback, self.curve.at(x)))

    @property
    def size(self) -> int:
        return len(self.curve.parameters)

    def summary(self) -> str:
        return _("{curve}, {size} parameters").format(curve=_(FORM_TITLES[self.curve.form]), size=self.size)


def _column(training: Training, field: Field, rows: slice | np.ndarray) -> Floats:
    return finite_numbers(training.table.frame[field.name].iloc[rows], field)


def _in_units(x: Floats, field: Field, origin: float) -> Floats:
    return (x - origin) / DAY if field.is_date else x


def _explained(x: Floats, y: Floats, weights: Floats) -> float:
    """The variation in y that a cubic in x, or in its rank, accounts for."""
    known = ~np.isnan(x)
    if known.sum() < _LEAST_RECORDS or np.ptp(x[known]) == 0:
        return -1.0
    mean, spread = mean_and_spread(y)
    roots = np.sqrt(weights[known] / weights.max())
    wanted, best = (y[known] - mean) / (spread or 1) * roots, 0.0
    for values in (x[known], pd.Series(x[known]).rank().to_numpy()):
        mean, spread = mean_and_spread(np.asarray(values, float))
        powers = np.vander((values - mean) / spread, 4 if known.sum() > 10 else 2) * roots[:, None]
        fitted = powers @ np.linalg.lstsq(powers, wanted)[0]
        best = max(best, float(fitted @ fitted))
    return best
