"""What an evaluation finds."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.data.table import Table
from workbench.language import N_, _
from workbench.models.model import Model
from workbench.task import Task


@dataclass(frozen=True)
class ClassFigures:
    """One class against the rest. A ratio is None where nothing stands under its line."""

    value: Value
    true_positives: int
    false_negatives: int
    false_positives: int

    @property
    def precision(self) -> float | None:
        return _ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float | None:
        return _ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def f1(self) -> float | None:
        twice = 2 * self.true_positives
        return _ratio(twice, twice + self.false_negatives + self.false_positives)


@dataclass(frozen=True, eq=False)
class Confusion:
    """Of at least one record."""

    classes: tuple[Value, ...]
    matrix: NDArray[np.int64]
    """matrix[actual, predicted]"""
    majority: int
    """The position of the class that the baseline always guesses."""

    @property
    def total(self) -> int:
        return int(self.matrix.sum())

    @property
    def correct(self) -> int:
        return int(self.matrix.trace())

    @property
    def wrong(self) -> int:
        return self.total - self.correct

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def baseline_accuracy(self) -> float:
        return int(self.matrix[self.majority].sum()) / self.total

    @property
    def per_class(self) -> list[ClassFigures]:
        hits = self.matrix.diagonal()
        missed, mistaken = self.matrix.sum(axis=1) - hits, self.matrix.sum(axis=0) - hits
        rows = zip(self.classes, hits.tolist(), missed.tolist(), mistaken.tolist(), strict=True)
        return [ClassFigures(*row) for row in rows]


@dataclass(frozen=True)
class Errors:
    """Of a continuous target. The baseline always guesses the mean."""

    total: int
    mae: float
    rmse: float
    r2: float | None
    """None if the target does not vary."""
    baseline_mae: float
    baseline_rmse: float


class Records(StrEnum):
    """Which records a figure was measured on. Each value is its title."""

    TRAINING = N_("Training")
    TESTING = N_("Testing")
    VALIDATION = N_("Validation")
    CROSS_VALIDATED = N_("Cross-validated")
    ALL = N_("All records")
    """Scored by a model that was built elsewhere."""
    FIRST_PART = N_("First partition")
    """Marked for training, but scored by a model that was built elsewhere."""


@dataclass(frozen=True, eq=False)
class Part:
    records: Records
    figures: Confusion | Errors
    left_out: int = 0
    """Records that have no target value."""
    rows: NDArray[np.bool_] | None = None
    """Which records of the analysed table were counted; None if cross-validated, or of another branch."""
    folds: int = 0
    standard_error: float | None = None
    """Over the folds: of the accuracy, or of the root mean squared error."""

    @property
    def title(self) -> str:
        if self.folds:
            return _("Cross-validated ({folds} folds)").format(folds=self.folds)
        return _(self.records.value)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's predictions against its target."""

    title: str
    """Tells the model from the others in the analysis."""
    predicted: Field
    target: Field
    parts: tuple[Part, ...]
    notes: tuple[str, ...] = ()

    @property
    def headline(self) -> Part:
        """The part that says most about new records."""
        telling = [Records.TESTING, Records.VALIDATION, Records.CROSS_VALIDATED]
        by_records = {part.records: part for part in self.parts}
        return next((by_records[each] for each in telling if each in by_records), self.parts[0])


@dataclass(frozen=True, eq=False)
class Analysis:
    evaluations: tuple[Evaluation, ...]
    table: Table
    """The scored records, of the first branch if several are compared."""
    others: tuple[tuple[Model, "Analysis"], ...] = ()

    def beside(self, model: Model | None) -> "Analysis":
        """The same figures, with the records of the branch that this model is in."""
        return next((analysis for each, analysis in self.others if each is model), self)


Fit = Callable[[Table, Task], Model]
"""Fit on these records."""


@dataclass(frozen=True, eq=False)
class Scoring:
    """Where a field of predictions came from."""

    field: str
    model: Model
    learnt_from: Table | None = None
    """The table on whose training rows the model was built; None if it was built on other data."""
    fit: Fit | None = None
    cross_validated: Part | None = None
    """Already measured, because the learner's settings asked for it."""
    saw_some: bool = False
    """The model was built, or edited by hand, on some of these records, but nothing says which."""
    saw_first_part: bool = False
    """Records that the model learnt from were found in the first partition, and in no other."""


def _ratio(above: int, below: int) -> float | None:
    return above / below if below else None
