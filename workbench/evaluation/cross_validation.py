"""Estimating how a learner does on new records, from the training records alone."""

from dataclasses import replace

import numpy as np

from workbench.data.fields import Field
from workbench.data.partition import DEFAULT_SEED, deal
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Confusion, Errors, Fit, Part, Records
from workbench.language import _
from workbench.models.model import Estimate
from workbench.task import Task

DEFAULT_FOLDS = 10


def cross_validate(
    table: Table, target: Field, fit: Fit, folds: int, task: Task, seed: int = DEFAULT_SEED
) -> Part:
    """Predict each training record with a model that was fitted without its fold."""
    training = table.training_rows()
    usable = training & Truth.of(table.frame[target.name], target).known
    records = table if usable.all() else table.take(usable)
    truth = Truth.of(records.frame[target.name], target)
    fold_of = deal(records, [1.0] * max(min(folds, len(records)), 1), seed, target.name)
    held_out = [fold_of == fold for fold in np.flatnonzero(np.bincount(fold_of))]
    if len(held_out) < 2:
        raise WorkbenchError(_("There are too few records to cross-validate."))

    predicted = np.zeros_like(truth.values)
    baseline = truth.baseline(truth.known)
    scores = []
    for number, rows in enumerate(held_out):
        message = _("Cross-validating: fold {number} of {folds}").format(
            number=number + 1, folds=len(held_out)
        )
        step = _saying(message, task.part(number / len(held_out), (number + 1) / len(held_out)))
        model = fit(records.take(~rows), step.part(0.0, 0.95))
        prediction = model.predict(records.take(rows).frame, step.part(0.95, 1.0))
        predicted[rows] = truth.coded(prediction.values, model.target.values)
        scores.append(_score(truth.figures(predicted, rows, baseline)))
    return Part(
        Records.CROSS_VALIDATED,
        truth.figures(predicted, truth.known, baseline),
        left_out=int(training.sum() - usable.sum()),
        folds=len(scores),
        standard_error=float(np.std(scores, ddof=1) / np.sqrt(len(scores))),
    )


def as_estimate(part: Part) -> Estimate:
    return Estimate(mean=_score(part.figures), standard_error=part.standard_error or 0.0, folds=part.folds)


def _score(figures: Confusion | Errors) -> float:
    return figures.accuracy if isinstance(figures, Confusion) else figures.rmse


def _saying(message: str, task: Task) -> Task:
    """The task, with one message in place of those of its steps."""
    tell = task.on_progress
    return replace(task, on_progress=lambda done, _step: tell(done, message)) if tell else task
