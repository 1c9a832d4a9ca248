"""A regression's design matrix: the columns that can have a coefficient, and what to say of the others."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from workbench.induction.tree import Flags, Floats, Longs
from workbench.language import _
from workbench.models.statistical.base import Examples, listed
from workbench.models.statistical.encoding import Matrix, weighted_products
from workbench.models.statistical.library import Blocks
from workbench.models.statistical.regression import in_field_order, origin_of, term_name
from workbench.task import Task

_LEAST_OWN_SHARE = 1e-11
"""Of a column's sum of squares. With less left over from the columns before it, it repeats them."""
_MOST_INFLATION = 100
_CELLS_PER_SECOND = 2e7
_SOLVING_STEPS_PER_SECOND = 1e10


class Design:
    """As in R, of columns that say the same the earliest stays; scikit-learn would share the weight out.

    The library is given uncorrelated combinations of the kept columns. On those it needs a fraction of the
    iterations, and loses no digits to near collinearity.
    """

    def __init__(self, examples: Examples, task: Task) -> None:
        self.examples, encoding, weights = examples, examples.encoding, examples.relative_weights
        self._products = np.zeros((encoding.width + 1,) * 2)
        for rows in encoding.blocks(len(examples), task):
            self._products += weighted_products(self._with_ones(rows), weights[rows])
        order = np.append(0, in_field_order(encoding) + 1)
        factor, is_kept = _factorised(self._products[np.ix_(order, order)], task)
        self.kept: Longs = order[is_kept]
        """Positions among the intercept and the encoded columns."""
        self._repeating: Longs = order[~is_kept]
        root = _inverted(factor[np.ix_(is_kept, is_kept)])
        self._inverse: Floats = root.T @ root
        """Of the products of the kept columns."""
        self.basis: Matrix = self._basis(root)
        """[intercept and each encoded column, combination]"""

    @property
    def width(self) -> int:
        return len(self.kept)

    def seconds(self, equations: int) -> float:
        """Roughly, what the library needs."""
        reading = len(self.examples) * self.examples.encoding.slots * equations / _CELLS_PER_SECOND
        return reading + (self.width * equations) ** 3 / _SOLVING_STEPS_PER_SECOND

    def blocks(self, task: Task) -> Iterator[tuple[slice, Matrix]]:
        """Stretches of the records, each with its part of the matrix."""
        for rows in self.examples.encoding.blocks(len(self.examples), task):
            yield rows, self._with_ones(rows) @ self.basis

    def matrix(self, task: Task, *further: Matrix) -> Blocks:
        """For the library, with any further rows at the end."""

        def blocks() -> Iterable[Matrix]:
            yield from (block for _rows, block in self.blocks(task.silent()))
            yield from further

        rows = len(self.examples) + sum(each.shape[0] for each in further)
        return Blocks((rows, self.width), blocks(), self.examples.encoding.is_sparse)

    def parts(self, solution: Floats, covariances: list[Floats]) -> dict[str, Any]:
        """Of a model, from the weights of the combinations and their covariance in each equation."""
        repeating = (self._repeating - 1).tolist()
        return {"weights": self.basis @ solution, "errors": self.errors(covariances), "repeating": repeating}

    def errors(self, covariances: list[Floats]) -> Floats:
        """As `RegressionModel.errors`."""
        shown = self.basis.toarray() if self.examples.encoding.is_sparse else self.basis.copy()
        shown[0] = origin_of(self.examples.encoding) @ shown
        variances: Floats = np.array([(shown @ each * shown).sum(axis=1) for each in covariances]).T
        return np.asarray(np.sqrt(variances.clip(0)))

    def least_squares_covariance(self) -> Floats:
        """Of the weights of the combinations, for a residual variance of 1."""
        return np.asarray(np.linalg.inv(self.basis.T @ self._products @ self.basis))

    def names(self, positions: Iterable[int]) -> list[str]:
        terms = [self.examples.encoding.terms[position - 1] for position in positions if position]
        return [term_name(term, self.examples.training.inputs[term.field]) for term in terms]

    def notes(self) -> list[str]:
        if self.width >= len(self.examples):
            text = _(
                "There are no more records than coefficients, so the equation fits them exactly and "
                "says little about new ones. Use fewer inputs, or more records."
            )
            return [text]
        return [*self._repetition_notes(), *self._inflation_notes()]

    def _with_ones(self, rows: slice) -> Matrix:
        from scipy import sparse

        matrix = self.examples.encoding.matrix(self.examples.coded[rows], True)
        ones = np.ones((matrix.shape[0], 1))
        if sparse.issparse(matrix):
            return sparse.hstack([sparse.csr_array(ones), matrix], "csr")
        return np.vstack([ones.T, matrix.T]).T

    def _basis(self, root: Floats) -> Matrix:
        from scipy.sparse import csr_array

        encoding, kept = self.examples.encoding, self.kept
        if encoding.is_sparse:  # indicators are only scaled, so that they stay sparse
            numbers = np.ix_(*[kept <= len(encoding.scaled)] * 2)
            products = self._products[np.ix_(kept, kept)]
            root = np.diag(products.diagonal() ** -0.5)
            root[numbers] = _inverted(np.linalg.cholesky(products[numbers]))
        basis = np.zeros((len(self._products), self.width))
        basis[kept] = root.T * np.sqrt(len(self.examples))
        return csr_array(basis) if encoding.is_sparse else basis

    def _repetition_notes(self) -> list[str]:
        if not len(self._repeating):
            return []
        first, *others = self.names(self._repeating)
        shares = np.abs(self._inverse @ self._products[self.kept, self._repeating[0]])
        shares *= np.sqrt(self._products.diagonal()[self.kept])
        sources = self.names(self.kept[shares > 1e-5 * shares.max()]) or [_("(Intercept)")]
        text = _(
            "“{name}” has no coefficient: it is collinear with (can be worked out exactly from) "
            "{others}, so it adds nothing."
        )
        notes = [text.format(name=first, others=listed(sources))]
        if others:
            notes.append(_("Also collinear, and left out: {names}.").format(names=listed(others)))
        return notes

    def _inflation_notes(self) -> list[str]:
        variation = self._products.diagonal() - self._products[0] ** 2 / self._products[0, 0]
        inflation = self._inverse.diagonal() * variation[self.kept]
        is_number = self.kept <= len(self.examples.encoding.scaled)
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


def _inverted(factor: Matrix) -> Floats:
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(factor, np.eye(len(factor)), lower=True))
