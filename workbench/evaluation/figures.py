"""Predictions set against the true values of a target."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.data.values import category_codes, distinct, is_missing, numbers, plain, positions
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Confusion, Errors
from workbench.language import _
from workbench.libraries import pd
from workbench.models.training import infinite
from workbench.steps.moments import mean_and_spread, root_mean_square

_MOST_CLASSES = 2000


@dataclass(frozen=True, eq=False)
class Truth:
    """A target's values: positions in `classes`, or numbers if there are none."""

    values: NDArray[Any]
    known: NDArray[np.bool_]
    classes: tuple[Value, ...] = ()

    @classmethod
    def of(cls, column: pd.Series, target: Field) -> Truth:
        """A class that the model never saw joins the classes, so that its records count as wrong."""
        if not target.is_categorical:
            values = numbers(column, target)
            if np.isinf(values).any():
                raise infinite(target)
            return cls(values, ~np.isnan(values))
        known = ~is_missing(column, target)
        codes = category_codes(column, target)
        classes = target.values
        if (unseen := known & (codes < 0)).any():
            new_codes, found = distinct(column[unseen])
            used, new_codes = np.unique(new_codes, return_inverse=True)
            codes[unseen] = len(classes) + new_codes
            classes += tuple(plain(found[code]) for code in used)
        if len(classes) > _MOST_CLASSES:
            message = _(
                "The field “{name}” has {count:,} classes, too many to compare. Is it the right field?"
            )
            raise WorkbenchError(message.format(name=target.name, count=len(classes)))
        return cls(codes, known, classes)

    def coded(self, predictions: NDArray[Any], classes: tuple[Value, ...]) -> NDArray[Any]:
        """A model's predictions, which count its own classes, in the terms of `values`."""
        return positions(classes, self.classes).take(predictions) if self.classes else predictions

    def baseline(self, rows: NDArray[np.bool_]) -> float:
        """The best guess without a model, from these rows: the commonest class, or the mean."""
        values = self.values[rows]
        return float(np.bincount(values).argmax() if self.classes else values.mean())

    def figures(
        self, predicted: NDArray[Any], rows: NDArray[np.bool_], baseline: float
    ) -> Confusion | Errors:
        actual, predicted = self.values[rows], predicted[rows]
        if count := len(self.classes):
            cells = np.bincount(actual * count + predicted, minlength=count * count)
            return Confusion(self.classes, cells.reshape(count, count), int(baseline))
        return errors_of(actual, predicted, baseline)


def errors_of(actual: NDArray[Any], predicted: NDArray[Any], baseline: float) -> Errors:
    rmse, spread = root_mean_square(actual - predicted), mean_and_spread(actual)[1]
    return Errors(
        total=len(actual),
        mae=float(np.mean(np.abs(actual - predicted))),
        rmse=rmse,
        r2=1 - (rmse / spread) * (rmse / spread) if spread else None,
        baseline_mae=float(np.mean(np.abs(actual - baseline))),
        baseline_rmse=root_mean_square(actual - baseline),
    )
