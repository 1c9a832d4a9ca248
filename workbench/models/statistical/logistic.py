"""Logistic regression, for two classes or more, by Newton's method."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pydantic

from workbench.induction.tree import Flags, Floats
from workbench.language import N_, _, ngettext
from workbench.models.statistical.arrays import against_first, require, sample_rows
from workbench.models.statistical.base import Examples, listed
from workbench.models.statistical.encoding import Coded, Matrix, Term
from workbench.models.statistical.regression import (
    Columns,
    RegressionLearner,
    RegressionModel,
    products,
    totals,
)
from workbench.task import Task

_SETTLED = 1e-8
"""The fall in deviance that the next step promises, below which that step is the last."""
_RUNAWAY = 0.1
"""Once settled, a step that still moves some record's log-odds this far is heading for infinity."""
_RESTRAINT = 1 / 2.5**2
"""As if a restrained weight had a normal prior with a standard deviation of 2.5."""
_BRISK = 20
_REHEARSAL_RECORDS = 20_000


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
        columns = Columns(examples, task.part(0, 0.1))
        kept, weights, equations = columns.kept, examples.relative_weights, len(examples.classes) - 1
        search = _Search(examples, columns, examples.coded, examples.outcomes, weights, self.max_iterations)
        shares = np.bincount(examples.outcomes, weights) / len(examples)
        start = np.zeros((len(kept), equations))
        start[0] = np.log(shares[1:] / shares[0])
        restrained = _lacking_a_class(examples)[kept]
        if search.is_large:
            start = search.rehearsed(start, task.part(0.1, 0.2))
        while True:
            end = search.run(start, restrained, task.part(0.2, 1))
            runaway = search.running_away(end, task.part(1, 1)) & ~restrained
            if not runaway.any():
                break
            restrained |= runaway

        notes, scale = [], float(examples.training.weights.mean())
        if restrained.any():
            text = _(
                "Separation: in the training records, {names} can rule a class in or out with certainty. "
                "The best coefficients would be infinite, so they were restrained, and have no p-values. "
                "Check that no input gives the answer away; merge rare categories, or use more records."
            )
            notes.append(text.format(names=listed(columns.names(kept[restrained]))))
        if not end.is_settled:
            text = _(
                "The fit did not converge: the coefficients were still changing after {count} iterations. "
                "Raise the maximum iterations, or leave out inputs that nearly repeat others."
            )
            notes.append(text.format(count=self.max_iterations))
        covariance = end.solve(np.eye(start.size)).reshape(equations, len(kept), equations, -1) / scale
        parts = columns.parts(end.weights, [covariance[each, :, each] for each in range(equations)])
        parts["errors"][kept[restrained]] = 0
        return parts | {
            "restrained": (kept[restrained] - 1).tolist(),
            "deviance": end.deviance * scale,
            "null_deviance": float(-2 * len(examples) * shares @ np.log(shares)) * scale,
            "total_weight": len(examples) * scale,
            "notes": [*notes, *columns.notes()],
        }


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


@dataclass(frozen=True, eq=False)
class _Point:
    """Some weights, and the way on from them."""

    weights: Floats
    deviance: float
    penalty: float
    slopes: Floats
    factor: Any
    """Of the information matrix, equation by equation."""

    def solve(self, values: Floats) -> Floats:
        from scipy.linalg import cho_solve

        return np.asarray(cho_solve(self.factor, values, check_finite=False))

    @cached_property
    def step(self) -> Floats:
        return self.solve(self.slopes.T.ravel()).reshape(-1, len(self.weights)).T

    @property
    def promise(self) -> float:
        """The fall in deviance that the step should bring."""
        return float((self.step * self.slopes).sum())

    @property
    def is_settled(self) -> bool:
        return self.promise < _SETTLED


@dataclass(frozen=True, eq=False)
class _Search:
    examples: Examples
    columns: Columns
    coded: Coded
    outcomes: Any
    weights: Floats
    most_iterations: int

    @property
    def is_large(self) -> bool:
        return len(self.coded) > 3 * _REHEARSAL_RECORDS

    def rehearsed(self, start: Floats, task: Task) -> Floats:
        """A start that saves most passes over a large table: the fit to a sample of it."""
        firsts = np.unique(self.outcomes, return_index=True)[1]
        rows = np.union1d(sample_rows(len(self.coded), _REHEARSAL_RECORDS), firsts)
        sample = replace(
            self, coded=self.coded[rows], outcomes=self.outcomes[rows], weights=self.weights[rows]
        )
        return sample.run(start, np.arange(len(start)) > 0, task).weights

    def run(self, start: Floats, restrained: Flags, task: Task) -> _Point:
        # The penalty is on each class's distance from the mean of all, so it favours none.
        equations = start.shape[1]
        pull = 2 * _RESTRAINT * (np.eye(equations) - 1 / (equations + 1))
        point, length, promised = self._at(start, restrained, pull, task.part(0, 0.2)), 1.0, np.inf
        for done in range(1, self.most_iterations + 1):
            part = task.part(1 - 0.8**done, 1 - 0.8 ** (done + 1))
            part.report(0, ngettext("{count} iteration", "{count} iterations", done).format(count=done))
            # The information matrix is most of a pass's cost, and near the answer the last one will do.
            is_last, is_closing = point.is_settled, point.promise < promised / _BRISK
            kept = point.factor if self.is_large and is_closing and not is_last else None
            promised = point.promise
            tried = self._at(point.weights + length * point.step, restrained, pull, part, kept)
            if is_last or tried.deviance + tried.penalty <= (point.deviance + point.penalty) * (1 + 1e-12):
                point, length = tried, 1.0
            else:
                length /= 3
            if is_last and point.is_settled:
                break
        return point

    def running_away(self, end: _Point, task: Task) -> Flags:
        """The columns whose weights the likelihood would raise for ever."""
        encoding, step = self.examples.encoding, end.step
        farthest = max(
            np.abs(self._sums(encoding.matrix(self.coded[rows], True), step)).max()
            for rows in encoding.blocks(len(self.coded), task)
        )
        sizes = np.append(0, np.abs(step[1:]).max(axis=1, initial=0))
        return np.asarray((sizes > 1e-3 * sizes.max()) & (end.is_settled and farthest > _RUNAWAY))

    def _sums(self, matrix: Matrix, weights: Floats) -> Floats:
        spread = np.zeros((matrix.shape[1] + 1, weights.shape[1]))
        spread[self.columns.kept] = weights
        return np.asarray(matrix @ spread[1:] + spread[0])

    def _at(self, weights: Floats, restrained: Flags, pull: Floats, task: Task, factor: Any = None) -> _Point:
        encoding, kept, equations = self.examples.encoding, self.columns.kept, weights.shape[1]
        deviance, slopes = 0.0, np.zeros((encoding.width + 1, equations))
        pairs = np.zeros((equations + 1, equations + 1, len(slopes), len(slopes)))
        for rows in encoding.blocks(len(self.coded), task):
            matrix, counts = encoding.matrix(self.coded[rows], True), self.weights[rows]
            shares = against_first(self._sums(matrix, weights))
            own = np.arange(len(counts)), self.outcomes[rows]
            deviance -= 2 * float(counts @ np.log(shares[own].clip(1e-300)))
            if factor is None:
                _add_pairs(pairs, matrix, shares, counts, task)
            shares[own] -= 1
            slopes -= totals(matrix, shares[:, 1:] * counts[:, None])
        if factor is None:
            factor = _factorised(_information(pairs[:, :, kept[:, None], kept]), restrained, pull)
        tension = restrained[:, None] * weights @ pull
        return _Point(weights, deviance, float((tension * weights).sum()), slopes[kept] - tension, factor)


def _factorised(information: Floats, restrained: Flags, pull: Floats) -> Any:
    from scipy.linalg import cho_factor

    held = np.flatnonzero(restrained)
    information[:, held, :, held] += pull
    square = information.reshape(len(pull) * len(restrained), -1)
    # Under separation some direction loses all its curvature.
    square[np.diag_indices_from(square)] += 1e-13 * square.diagonal().max() + 1e-300
    return cho_factor(square.T, overwrite_a=True, check_finite=False)


def _add_pairs(pairs: Floats, matrix: Matrix, shares: Floats, counts: Floats, task: Task) -> None:
    """For each two classes, the columns' products weighted by both probabilities."""
    for first in range(len(pairs)):
        task.check()
        weighted = counts * shares[:, first]
        for second in range(first + 1, len(pairs)):
            pairs[first, second] += products(matrix, weighted * shares[:, second])


def _information(pairs: Floats) -> Floats:
    """[equation, column, equation, column]. Summing the pairs gives p(1 - p) without cancellation."""
    both = pairs + pairs.transpose(1, 0, 2, 3)
    found = np.ascontiguousarray(-both[1:, 1:].transpose(0, 2, 1, 3))
    for equation in range(len(found)):
        found[equation, :, equation] = both[equation + 1].sum(axis=0)
    return found


def _lacking_a_class(examples: Examples) -> Flags:
    """The intercept and each column: whether it separates because its category lacks some class."""
    encoding, classes = examples.encoding, len(examples.classes)
    lacking: set[Term] = set()
    for field, states in zip(encoding.stated, examples.coded.states.T, strict=True):
        known = encoding.codings[field].states
        counts = np.bincount(states * classes + examples.outcomes, minlength=len(known) * classes)
        lacks = counts.reshape(-1, classes).min(axis=1) == 0
        # Every other category is measured against the first.
        lacking |= {Term(field, known[place]) for place in np.flatnonzero(lacks | lacks[0])}
    return np.array([False, *(term in lacking for term in encoding.terms)])
