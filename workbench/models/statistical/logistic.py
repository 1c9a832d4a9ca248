"""Logistic regression, for two classes or more, with scikit-learn."""

from typing import Any, ClassVar

import numpy as np
import pydantic

from workbench.induction.tree import Floats, Longs
from workbench.language import N_, _
from workbench.models.statistical.arrays import against_first, require, sample_rows
from workbench.models.statistical.base import Examples, listed
from workbench.models.statistical.design import Design
from workbench.models.statistical.encoding import Coded, Term
from workbench.models.statistical.library import Problem
from workbench.models.statistical.likelihood import Likelihood, Restraint
from workbench.models.statistical.regression import RegressionLearner, RegressionModel
from workbench.models.statistical.worker import solved
from workbench.task import Task

_MOST_NEWTON_STEPS = 3e8
"""Of arithmetic in one iteration. Beyond this L-BFGS goes first, whose iterations are far cheaper."""
_RECORDS_GLANCED_AT = 2000
_TOLERANCES = {"lbfgs": 1e-7, "newton-cholesky": 1e-10}


class Logistic(RegressionLearner):
    key: ClassVar = "logistic"
    title: ClassVar = N_("Logistic")
    description: ClassVar = N_("Logistic regression: an equation for the odds of each class.")
    prefix: ClassVar = "L"

    max_iterations: int = pydantic.Field(
        100,
        ge=1,
        le=10_000,
        title=N_("Maximum iterations"),
        description=N_("The search ends here, even if the coefficients are still changing."),
    )

    @classmethod
    def model_type(cls) -> type["LogisticModel"]:
        return LogisticModel

    def estimate(self, examples: Examples, task: Task) -> dict[str, Any]:
        design = Design(examples, task.part(0, 0.1))
        restrained = np.intersect1d(np.append(_dividing(examples), _lacking_a_class(examples)), design.kept)
        while True:
            fit = self._fit(design, Restraint.of(design, restrained), task.part(0.1, 1))
            runaway = fit.running_away(restrained)
            if not len(runaway):
                break
            restrained = np.union1d(restrained, runaway)

        notes, scale = [], float(examples.training.weights.mean())
        if len(restrained):
            text = _(
                "Separation: in the training records, {names} can rule a class in or out with certainty. "
                "The best coefficients would be infinite, so they were restrained, and have no p-values. "
                "Check that no input gives the answer away; merge rare categories, or use more records."
            )
            notes.append(
                text.format(names=listed(design.names(design.kept[np.isin(design.kept, restrained)])))
            )
        if not fit.is_at_peak:
            text = _(
                "The fit did not converge: the coefficients were still changing after {count} iterations. "
                "Raise the maximum iterations, or leave out inputs that nearly repeat others."
            )
            notes.append(text.format(count=self.max_iterations))
        parts = design.parts(fit.solution, [each / scale for each in fit.covariances])
        parts["errors"][restrained] = 0
        shares = np.bincount(examples.outcomes, examples.relative_weights) / len(examples)
        return parts | {
            "restrained": (restrained - 1).tolist(),
            "deviance": fit.deviance * scale,
            "null_deviance": float(-2 * len(examples) * shares @ np.log(shares)) * scale,
            "total_weight": len(examples) * scale,
            "notes": [*notes, *design.notes()],
        }

    def _fit(self, design: Design, restraint: Restraint, task: Task) -> Likelihood:
        examples, classes = design.examples, len(design.examples.classes)
        outcomes = np.append(examples.outcomes, restraint.outcomes)
        weights = np.append(examples.relative_weights, restraint.weights)
        is_large = len(outcomes) * (design.width * (classes - 1)) ** 2 > _MOST_NEWTON_STEPS
        arrays = {"outcomes": outcomes, "weights": weights}
        for solver in ("lbfgs", "newton-cholesky") if is_large else ("newton-cholesky",):
            options = {"solver": solver, "tol": _TOLERANCES[solver], "max_iter": self.max_iterations}
            options |= {"C": np.inf, "fit_intercept": False, "warm_start": True}
            matrix = design.matrix(task, restraint.matrix)
            problem = Problem("LogisticRegression", options, matrix, arrays)
            message, seconds = _("Finding the coefficients"), design.seconds(classes)
            arrays["start"] = start = solved(problem, seconds, message, task.part(0, 0.7))["coef_"]
            # With more than two classes, the library gives the first an equation too.
            solution = (start if classes == 2 else start[1:] - start[0]).T
            fit = Likelihood(design, restraint, solution, task.part(0.7, 1))
            if fit.is_at_peak or fit.has_no_peak:
                break
        return fit


class LogisticModel(RegressionModel):
    """Each class but the first has an equation, for its log-odds against the first."""

    learner: Logistic
    deviance: pydantic.NonNegativeFloat
    null_deviance: pydantic.PositiveFloat
    total_weight: pydantic.PositiveFloat

    def check(self) -> None:
        super().check()
        require(self.classes)

    def outputs(self, coded: Coded) -> Floats:
        return against_first(self.sums(coded))

    def summary(self) -> str:
        return _("Logistic regression, {size:,} coefficients").format(size=self.size)


def _dividing(examples: Examples) -> Longs:
    """The columns of numbers, counting the intercept, that alone set some class apart from all others.

    Left to the search, such a column would take every other with it towards infinity, and share the blame.
    """

    def divides(values: Floats, outcomes: Longs) -> bool:
        sides = ((values[outcomes == each], values[outcomes != each]) for each in np.unique(outcomes))
        return any(own.max() <= others.min() or own.min() >= others.max() for own, others in sides)

    outcomes, sample = examples.outcomes, sample_rows(len(examples), _RECORDS_GLANCED_AT)
    # A class that the sample lacks may be the one.
    sample = np.union1d(sample, np.unique(outcomes, return_index=True)[1])
    found = [
        divides(each[sample], outcomes[sample]) and divides(each, outcomes)
        for each in examples.coded.numbers.T
    ]
    return np.flatnonzero([False, *found])


def _lacking_a_class(examples: Examples) -> Longs:
    """The columns, counting the intercept, that separate because their category lacks some class."""
    encoding, classes = examples.encoding, len(examples.classes)
    lacking: set[Term] = set()
    for field, states in zip(encoding.stated, examples.coded.states.T, strict=True):
        known = encoding.codings[field].states
        counts = np.bincount(states * classes + examples.outcomes, minlength=len(known) * classes)
        lacks = counts.reshape(-1, classes).min(axis=1) == 0
        # Every other category is measured against the first.
        lacking |= {Term(field, known[place]) for place in np.flatnonzero(lacks | lacks[0])}
    return np.flatnonzero([False, *(term in lacking for term in encoding.terms)])
