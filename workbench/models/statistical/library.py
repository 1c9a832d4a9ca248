"""A fit by scikit-learn, described so that this process or a child can carry it out."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from workbench.models.statistical.encoding import Matrix

Arrays = dict[str, np.ndarray]

_RESULTS = ("coef_", "support_", "n_support_", "dual_coef_", "intercept_", "n_iter_")
# libsvm works out a kernel one pair of records at a time. With this many columns BLAS is quicker.
_LEAST_COLUMNS_FOR_BLAS, _MOST_RECORDS_FOR_BLAS = 50, 6000
_silencing = Lock()


class Blocks(NamedTuple):
    """A matrix as stretches of rows. Of a dense one, only the process that fits ever holds the whole."""

    shape: tuple[int, ...]
    blocks: Iterable[Matrix]
    is_sparse: bool = False

    @classmethod
    def of(cls, matrix: Matrix) -> "Blocks":
        return cls(matrix.shape, [matrix], not isinstance(matrix, np.ndarray))

    def whole(self) -> Matrix:
        if not self.is_sparse:
            return np.ascontiguousarray(np.vstack(list(self.blocks)))
        from scipy.sparse import vstack

        matrix = vstack(list(self.blocks), "csr")
        matrix.sum_duplicates()
        return matrix


class Problem(NamedTuple):
    estimator: str
    """A class of `sklearn.svm` or `sklearn.linear_model`."""
    options: dict[str, Any]
    matrix: Blocks
    arrays: Arrays
    """The `outcomes`, the `weights`, and any coefficients to `start` from."""


def fitted(name: str, options: dict[str, Any], matrix: Matrix, arrays: Arrays) -> Arrays:
    """The estimator's fitted attributes; none if it found no finite solution."""
    from sklearn import linear_model, svm
    from sklearn.metrics import pairwise_kernels

    # The learners judge convergence themselves. All threads share the filters of warnings, hence the lock.
    with _silencing, warnings.catch_warnings(action="ignore"), suppress(ValueError):
        records, columns = matrix.shape
        if "kernel" in options and columns >= _LEAST_COLUMNS_FOR_BLAS and records <= _MOST_RECORDS_FOR_BLAS:
            matrix = pairwise_kernels(matrix, metric=options["kernel"], filter_params=True, **options)
            options = options | {"kernel": "precomputed"}
        estimator = getattr(svm if hasattr(svm, name) else linear_model, name)(**options)
        if "start" in arrays:
            estimator.coef_ = arrays["start"]
        estimator.fit(matrix, arrays["outcomes"], arrays["weights"])
        found = {name: getattr(estimator, name, None) for name in _RESULTS}
        return {name: np.atleast_1d(value) for name, value in found.items() if value is not None}
    return {}
