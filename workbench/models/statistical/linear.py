"""Linear regression by least squares."""

from typing import Any, ClassVar

import numpy as np
import pydantic

from workbench.induction.tree import Floats
from workbench.language import N_, ngettext
from workbench.models.statistical.arrays import mean_and_spread, require
from workbench.models.statistical.base import Examples
from workbench.models.statistical.encoding import Coded
from workbench.models.statistical.regression import Columns, RegressionLearner, RegressionModel, totals
from workbench.task import Task


class Linear(RegressionLearner):
    key: ClassVar = "linear"
    title: ClassVar = N_("Linear")
    description: ClassVar = N_("Linear regression: an equation that predicts a number from all inputs.")
    prefix: ClassVar = "E"
    predicts_numbers: ClassVar = True
    predicts_classes: ClassVar = False

    @classmethod
    def model_type(cls) -> type["LinearModel"]:
        return LinearModel

    def estimate(self, examples: Examples, task: Task) -> dict[str, Any]:
        columns = Columns(examples, task.part(0, 0.5))
        encoding, weights = examples.encoding, examples.relative_weights
        mean, spread = mean_and_spread(examples.outcomes)
        residuals = (examples.outcomes - mean) / (spread or 1)
        total = weights @ (residuals - np.average(residuals, weights=weights)) ** 2
        solution, step = np.zeros((2, encoding.width + 1))
        # The second pass mends the first's rounding, and the third leaves the final residuals.
        for number in range(3):
            solution += step
            slopes = np.zeros(len(step))
            for rows in encoding.blocks(len(examples), task.part((3 + number) / 6, (4 + number) / 6)):
                matrix = encoding.matrix(examples.coded[rows], True)
                residuals[rows] -= matrix @ step[1:] + step[0]
                slopes += totals(matrix, (weights[rows] * residuals[rows])[:, None])[:, 0]
            step[columns.kept] = columns.inverse @ slopes[columns.kept]
        left, freedom = weights @ residuals**2, len(examples) - len(columns.kept)
        variance = left / freedom if freedom > 0 else 0.0
        parts = columns.parts(solution[columns.kept, None] * spread, [columns.inverse * variance])
        parts["weights"][0] += mean
        parts["errors"] *= spread
        return parts | {
            "residual_error": float(np.sqrt(variance * examples.training.weights.mean()) * spread),
            "r_squared": float(np.clip(1 - left / total, 0, 1)) if total else 0.0,
            "notes": columns.notes(),
        }


class LinearModel(RegressionModel):
    learner: Linear
    residual_error: pydantic.NonNegativeFloat
    r_squared: float = pydantic.Field(ge=0, le=1)

    def check(self) -> None:
        super().check()
        require(not self.classes)

    @property
    def freedom(self) -> int:
        """The residual degrees of freedom."""
        return self.records - self.size

    def outputs(self, coded: Coded) -> Floats:
        return self.sums(coded)

    def summary(self) -> str:
        return ngettext(
            "Linear regression, {size:,} coefficient", "Linear regression, {size:,} coefficients", self.size
        ).format(size=self.size)
