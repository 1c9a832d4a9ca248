"""Linear regression by least squares, with scikit-learn."""

from typing import Any, ClassVar

import numpy as np
import pydantic

from workbench.induction.tree import Floats
from workbench.language import N_, _, ngettext
from workbench.models.statistical.arrays import require
from workbench.models.statistical.base import Examples
from workbench.models.statistical.design import Design
from workbench.models.statistical.encoding import Coded
from workbench.models.statistical.library import Problem
from workbench.models.statistical.regression import RegressionLearner, RegressionModel
from workbench.models.statistical.worker import solved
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
        design, weights = Design(examples, task.part(0, 0.3)), examples.relative_weights
        outcomes, mean, spread = examples.standardised()
        # With no penalty this is LinearRegression, but as exact on a sparse matrix as on a dense one.
        options = {"alpha": 0, "solver": "cholesky", "fit_intercept": False, "copy_X": False}
        problem = Problem("Ridge", options, design.matrix(task), {"outcomes": outcomes, "weights": weights})
        solution = solved(problem, design.seconds(1), _("Finding the coefficients"), task.part(0.3, 0.8))[
            "coef_"
        ]
        left = sum(
            weights[rows] @ (outcomes[rows] - block @ solution) ** 2
            for rows, block in design.blocks(task.part(0.8, 1))
        )
        total = weights @ (outcomes - np.average(outcomes, weights=weights)) ** 2
        freedom = len(examples) - design.width
        variance = left / freedom if freedom > 0 else 0.0
        parts = design.parts(solution[:, None] * spread, [design.least_squares_covariance() * variance])
        parts["weights"][0] += mean
        parts["errors"] *= spread
        return parts | {
            "residual_error": float(np.sqrt(variance * examples.training.weights.mean()) * spread),
            "r_squared": float(np.clip(1 - left / total, 0, 1)) if total else 0.0,
            "notes": design.notes(),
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
