"""What linear and logistic regression share: one equation over the encoded inputs, and its coefficients."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.data.fields import Field
from workbench.data.values import label
from workbench.induction.tree import Flags, Floats, Longs
from workbench.language import _
from workbench.models.statistical.arrays import Array, require
from workbench.models.statistical.base import EncodedLearner, EncodedModel, Examples, listed
from workbench.models.statistical.encoding import MISSING, Coded, Encoding, Matrix, Term, weighted_products
from workbench.models.training import Training
from workbench.task import Task

DAY = 86_400

_MOST_COEFFICIENTS = 5000
_MOST_STEPS = 1e12
_LEAST_OWN_SHARE = 1e-11
"""Of a column's sum of squares. With less left over from the columns before it, it repeats them."""
_MOST_INFLATION = 100
_REPEATS_EXPLAINED = 1


class RegressionLearner(EncodedLearner):
    style: ClassVar = "contrasts"

    def check_size(self, training: Training, encoding: Encoding, classes: int) -> None:
        equations = max(classes - 1, 1)
        per_record = 30 * encoding.slots**2 if encoding.is_sparse else encoding.width**2
        steps = len(training.weights) * per_record * equations**2
        if encoding.width * equations > _MOST_COEFFICIENTS or steps > _MOST_STEPS:
            cure = _("Leave some inputs out, put a Sample node first, or use C&RT.")
            raise self.too_wide(training, encoding, cure)


@dataclass(frozen=True)
class Coefficient:
    """In the field's own units; a date counts days."""

    name: str
    value: float
    error: float
    """The standard error; NaN if there is none."""
    is_indicator: bool = False
    state: Literal["", "repeats", "restrained"] = ""


class RegressionModel(EncodedModel):
    weights: Array
    """[intercept and each column, equation], for the encoded columns."""
    errors: Array
    """Each weight's standard error, or 0 for none. The intercept's is for inputs in their own units."""
    repeating: tuple[int, ...] = ()
    """The columns that were left out, because others already say the same."""
    restrained: tuple[int, ...] = ()
    """The columns whose weights would have been infinite."""

    def check(self) -> None:
        shape = (self.encoding.width + 1, max(len(self.classes) - 1, 1))
        require(self.weights.shape == self.errors.shape == shape and (self.errors >= 0).all())
        require(all(0 <= column < self.encoding.width for column in self.repeating + self.restrained))

    @property
    def size(self) -> int:
        return (len(self.weights) - len(self.repeating)) * int(self.weights.shape[1])

    def sums(self, coded: Coded) -> Floats:
        return np.asarray(self.encoding.matrix(coded, True) @ self.weights[1:] + self.weights[0])

    def coefficients(self, equation: int = 0) -> list[Coefficient]:
        """The intercept, then the terms in the order of the fields."""
        encoding, weights = self.encoding, self.weights[:, equation].tolist()
        errors = [error or np.nan for error in self.errors[:, equation].tolist()]
        found = [Coefficient(_("(Intercept)"), float(_origin(encoding) @ weights), errors[0])]
        repeating, restrained = set(self.repeating), set(self.restrained)
        for column in _in_field_order(encoding).tolist():
            term = encoding.terms[column]
            field, is_indicator = self.inputs[term.field], term.state is not None
            unit = 1 if is_indicator else encoding.codings[term.field].spread / (DAY if field.is_date else 1)
            found.append(
                Coefficient(
                    term_name(term, field),
                    weights[column + 1] / unit,
                    errors[column + 1] / unit,
                    is_indicator,
                    "repeats" if column in repeating else "restrained" if column in restrained else "",
                )
            )
        return found


def term_name(term: Term, field: Field) -> str:
    if term.state is None:
        return _("{name} (days)").format(name=field.name) if field.is_date else field.name
    if term.state == MISSING:
        return _("{name} is missing").format(name=field.name)
    return f"{field.name} = {label(field.values[term.state])}"


def products(matrix: Matrix, weights: Floats) -> Floats:
    """The weighted products of each two columns, with a column of ones put first."""
    found = np.empty((matrix.shape[1] + 1,) * 2)
    found[0] = found[:, 0] = totals(matrix, weights[:, None])[:, 0]
    found[1:, 1:] = weighted_products(matrix, weights)
    return found


def totals(matrix: Matrix, values: Floats) -> Floats:
    """The product of each column, a column of ones first, with each column of values."""
    return np.vstack([values.sum(axis=0), matrix.T @ values])


class Columns:
    """Which columns can have a coefficient. As in R, of those that say the same the earliest stays."""

    def __init__(self, examples: Examples, task: Task) -> None:
        from scipy.linalg import solve_triangular

        self._examples, encoding, weights = examples, examples.encoding, examples.relative_weights
        self.products = np.zeros((encoding.width + 1,) * 2)
        for rows in encoding.blocks(len(examples), task):
            self.products += products(encoding.matrix(examples.coded[rows], True), weights[rows])
        order = np.append(0, _in_field_order(encoding) + 1)
        factor, is_kept = _factorised(self.products[np.ix_(order, order)], task)
        self.kept: Longs = order[is_kept]
        """Positions in `products`."""
        self._repeating: Longs = order[~is_kept]
        root = solve_triangular(factor[np.ix_(is_kept, is_kept)], np.eye(len(self.kept)), lower=True)
        self.inverse: Floats = root.T @ root
        """Of the products of the kept columns."""

    def parts(self, weights: Floats, covariances: list[Floats]) -> dict[str, Any]:
        """Of a model, from the kept columns' weights and their covariance in each equation."""
        origin = _origin(self._examples.encoding)[self.kept]
        all_weights, errors = np.zeros((2, len(self.products), len(covariances)))
        all_weights[self.kept] = weights
        for equation, covariance in enumerate(covariances):
            variances = np.append(origin @ covariance @ origin, covariance.diagonal()[1:])
            errors[self.kept, equation] = np.sqrt(variances.clip(0))
        return {"weights": all_weights, "errors": errors, "repeating": (self._repeating - 1).tolist()}

    def names(self, positions: Longs) -> list[str]:
        terms = [self._examples.encoding.terms[position - 1] for position in positions if position]
        return [term_name(term, self._examples.training.inputs[term.field]) for term in terms]

    def notes(self) -> list[str]:
        if len(self.kept) >= len(self._examples):
            text = _(
                "There are no more records than coefficients, so the equation fits them exactly and "
                "says little about new ones. Use fewer inputs, or more records."
            )
            return [text]
        return [*self._repetition_notes(), *self._inflation_notes()]

    def _repetition_notes(self) -> list[str]:
        notes, sizes = [], np.sqrt(self.products.diagonal())
        for position in self._repeating[:_REPEATS_EXPLAINED]:
            shares = np.abs(self.inverse @ self.products[self.kept, position]) * sizes[self.kept]
            text = _(
                "“{name}” has no coefficient: it is collinear with (can be worked out exactly from) "
                "{others}, so it adds nothing."
            )
            others = self.names(self.kept[shares > 1e-5 * shares.max()]) or [_("(Intercept)")]
            notes.append(text.format(name=self.names(np.array([position]))[0], others=listed(others)))
        if others := self.names(self._repeating[_REPEATS_EXPLAINED:]):
            notes.append(_("Also collinear, and left out: {names}.").format(names=listed(others)))
        return notes

    def _inflation_notes(self) -> list[str]:
        variation = self.products.diagonal() - self.products[0] ** 2 / self.products[0, 0]
        inflation = self.inverse.diagonal() * variation[self.kept]
        is_number = self.kept <= len(self._examples.encoding.scaled)
        if not (names := self.names(self.kept[is_number & (inflation > _MOST_INFLATION)])):
            return []
        text = _(
            "Nearly collinear: other inputs explain over 99% of {names}. The predictions are sound, "
            "but those coefficients are unsteady. To read them, leave some of these fields out."
        )
        return [text.format(names=listed(names))]


def _factorised(square: Floats, task: Task) -> tuple[Floats, Flags]:
    """Cholesky's factor, passing over each column that those before it determine. LAPACK's would reorder."""
    factor, is_kept = np.zeros_like(square), np.zeros(len(square), bool)
    for column in range(len(square)):
        task.check()
        rest = square[column:, column] - factor[column:, :column] @ factor[column, :column]
        if rest[0] > _LEAST_OWN_SHARE * square[column, column]:
            factor[column:, column], is_kept[column] = rest / np.sqrt(rest[0]), True
    return factor, is_kept


def _in_field_order(encoding: Encoding) -> Longs:
    return np.argsort([term.field for term in encoding.terms], kind="stable")


def _origin(encoding: Encoding) -> Floats:
    """The encoded record, after a 1, whose inputs are all zero in their own units."""
    found = np.zeros(encoding.width + 1)
    codings = [encoding.codings[index] for index in encoding.scaled]
    found[: len(codings) + 1] = [1, *(-coding.mean / coding.spread for coding in codings)]
    return found
