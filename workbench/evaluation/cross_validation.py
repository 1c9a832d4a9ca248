"""Estimating how a learner does on new records, from the training records alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field
from workbench.data.partition import DEFAULT_SEED, deal
from workbench.data.table import Table, carried_over, first_places
from workbench.errors import WorkbenchError
from workbench.evaluation.figures import Truth
from workbench.evaluation.results import Confusion, Errors, Fit, Part, Records
from workbench.language import _
from workbench.models.model import Estimate, Model, Prediction
from workbench.steps.moments import mean_and_spread
from workbench.steps.recipe import needed, steps_of
from workbench.steps.refitting import refitted, unbalanced
from workbench.task import Task

DEFAULT_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Fold:
    training: Table
    held_out: Table
    """Both as prepared by steps that learnt from `training` alone."""
    rows: NDArray[np.intp]
    """Where each held-out record stands among the records of the folds."""


class Folds:
    """The training records that have a target, without balancing, dealt into folds."""

    def __init__(self, table: Table, target: Field, folds: int, task: Task, seed: int = DEFAULT_SEED) -> None:
        self._table, self._target = table, target
        self._whole = whole = unbalanced(table, task)
        training = whole.training_rows()
        usable = training & Truth.of(whole.frame[target.name], target).known
        self.records = whole if usable.all() else whole.take(usable)
        self.truth = Truth.of(self.records.frame[target.name], target)
        self.left_out = int(training.sum() - usable.sum())
        self._fold_of = deal(self.records, [1.0] * max(min(folds, len(self.records)), 1), seed, target.name)
        self._filled = np.flatnonzero(np.bincount(self._fold_of))
        if len(self) < 2:
            raise too_few_records()
        self.guess = self.truth.baseline(self.truth.known)

    def __len__(self) -> int:
        return len(self._filled)

    def fold(self, number: int, task: Task) -> Fold:
        records, rows = self.records, self._fold_of == self._filled[number]
        if self._table.making is None:
            return Fold(records.take(~rows), records.take(rows), np.flatnonzero(rows))
        withheld = records.row_numbers[rows]
        again = refitted(self._table, withheld, task)
        if any(step.learnt for step in needed(steps_of(again), [self._target.name])):
            # Classes made by binning state the problem, so every fold is judged on the same ones.
            classes = carried_over(self._whole.frame[self._target.name], self._whole, again, or_sibling=True)
            again = again.with_column(records.schema[self._target.name], classes.array)
        # A Select node that tests a learnt value may have let other records through this time.
        places = first_places(again.identities, records.identities[rows])
        found = np.append(np.isin(again.row_numbers, withheld), False)[places]
        training = replace(again.take(again.training_rows()), withheld=None)
        return Fold(training, again.take(places[found]), np.flatnonzero(rows)[found])

    def predicted(
        self, fit: Fit, task: Task, probabilities: bool = False
    ) -> Iterator[tuple[Fold, Model, Prediction]]:
        """Each fold that holds records out, with the model of the others and what it says of them."""
        for number in range(len(self)):
            message = _("Cross-validating: fold {number} of {folds}").format(
                number=number + 1, folds=len(self)
            )
            step = _saying(message, task.part(number / len(self), (number + 1) / len(self)))
            if len((fold := self.fold(number, step)).rows):
                model = fit(fold.training, step.part(0.0, 0.95))
                yield fold, model, model.predict(fold.held_out.frame, step.part(0.95, 1.0), probabilities)


class Trial:
    """One learner's predictions of the held-out records, as the folds come in."""

    def __init__(self, folds: Folds) -> None:
        self._folds, self._scores = folds, list[float]()
        self._predicted = np.zeros_like(folds.truth.values)
        self._counted = np.zeros(len(self._predicted), bool)

    def add(self, fold: Fold, model: Model, prediction: Prediction) -> None:
        self._predicted[fold.rows] = self._folds.truth.coded(prediction.values, model.target.values)
        rows = np.zeros_like(self._counted)
        rows[fold.rows] = self._counted[fold.rows] = True
        self._scores.append(fold_score(self._figures(rows)))

    def part(self) -> Part:
        if (count := len(self._scores)) < 2:
            raise too_few_records()
        return Part(
            Records.CROSS_VALIDATED,
            self._figures(self._counted),
            left_out=self._folds.left_out,
            folds=count,
            standard_error=mean_and_spread(np.array(self._scores))[1] / (count - 1) ** 0.5,
        )

    def misses(self) -> NDArray[np.float64]:
        """Whether each record's class was missed, or its error. NaN if it was never held out."""
        truth = self._folds.truth
        misses = self._predicted != truth.values if truth.classes else self._predicted - truth.values
        return np.where(self._counted, misses, np.nan)

    def _figures(self, rows: NDArray[np.bool_]) -> Confusion | Errors:
        return self._folds.truth.figures(self._predicted, rows, self._folds.guess)


def cross_validate(
    table: Table, target: Field, fit: Fit, folds: int, task: Task, seed: int = DEFAULT_SEED
) -> Part:
    """Predict each training record with a model, and steps before it, that were fitted without its fold."""
    dealt = Folds(table, target, folds, task.part(0.0, 0.0), seed)
    trial = Trial(dealt)
    for each in dealt.predicted(fit, task):
        trial.add(*each)
    return trial.part()


def not_possible(reason: object) -> str:
    return _("Cross-validation was not possible: {reason}").format(reason=reason)


def too_few_records() -> WorkbenchError:
    return WorkbenchError(_("There are too few records to cross-validate."))


def as_estimate(part: Part) -> Estimate:
    return Estimate(
        mean=fold_score(part.figures), standard_error=part.standard_error or 0.0, folds=part.folds
    )


def fold_score(figures: Confusion | Errors) -> float:
    return figures.accuracy if isinstance(figures, Confusion) else figures.rmse


def _saying(message: str, task: Task) -> Task:
    """The task, with one message in place of those of its steps."""
    tell = task.on_progress
    return replace(task, on_progress=lambda done, _step: tell(done, message)) if tell else task
