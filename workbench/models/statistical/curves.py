"""The curves of nonlinear regression, and fitting one by least squares with SciPy."""

from typing import Literal, Self

import numpy as np
import pydantic

from workbench.induction.tree import Floats
from workbench.language import N_
from workbench.models.statistical.arrays import require, sample_rows
from workbench.settings import Frozen
from workbench.steps.moments import mean_and_spread
from workbench.task import Task

Form = Literal["polynomial", "exponential", "logarithmic", "power", "logistic"]

FORM_TITLES: dict[Form, str] = {
    "polynomial": N_("Polynomial"),
    "exponential": N_("Exponential"),
    "logarithmic": N_("Logarithmic"),
    "power": N_("Power"),
    "logistic": N_("Logistic curve"),
}
NEEDS_POSITIVE = ("logarithmic", "power")

_FAR_FROM_ZERO = 20
"""In standard deviations. Further out, the coefficients of plain x would be unreadable, or overflow."""
_REHEARSAL_RECORDS = 2000
_MOST_EVALUATIONS = 200
_MOST_CONDITION = 1e10


class Curve(Frozen):
    form: Form
    anchor: float = 0.0
    """If not 0, x stands for x - anchor, or in a power for x / anchor."""
    parameters: tuple[float, ...]
    errors: tuple[float, ...] = ()
    """The parameters' standard errors; empty if the records do not determine them."""
    residual_error: pydantic.NonNegativeFloat = 0.0
    r_squared: float = 0.0
    bic: float = 0.0
    converged: bool = True

    @pydantic.model_validator(mode="after")
    def _complete(self) -> Self:
        count = len(self.parameters)
        require(count > 1 if self.form == "polynomial" else count == (3 if self.form == "logistic" else 2))
        require(len(self.errors) in (0, count) and (self.form != "power" or self.anchor >= 0))
        return self

    def at(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = _values(self.form, np.array(self.parameters), _argument(self.form, x, self.anchor))
        return np.nan_to_num(values).clip(-1e150, 1e150)


def fit_curve(form: Form, degree: int, x: Floats, y: Floats, weights: Floats, task: Task) -> Curve | None:
    """None if no finite curve of this form was found."""
    middle, spread = mean_and_spread(x)
    anchor = float(x.min()) if abs(middle) > _FAR_FROM_ZERO * spread and form != "logarithmic" else 0.0
    u, size = _argument(form, x, anchor), float(np.abs(y).max()) or 1.0
    roots = np.sqrt(weights) / size
    with np.errstate(all="ignore"):
        try:
            if form in ("polynomial", "logarithmic"):
                start = np.zeros(degree + 1 if form == "polynomial" else 2)
                parameters, converged = _solved(_slopes(form, start, u) * roots[:, None], y * roots), True
            else:
                parameters, converged = _searched(form, u, y, roots, task)
            left = float((((_values(form, parameters, u) - y) * roots) ** 2).sum())
            deviations = _deviations(_slopes(form, parameters, u) * roots[:, None])
        except ValueError:  # an overflow, by way of LAPACK or MINPACK
            return None
    if not np.isfinite([left, *parameters]).all():
        return None
    total = float((((y - np.average(y, weights=weights)) * roots) ** 2).sum())
    freedom = len(x) - len(parameters)
    error = float(np.sqrt(left / freedom)) if freedom > 0 else 0.0
    is_determined = freedom > 0 and np.isfinite(deviations).all()
    return Curve(
        form=form,
        anchor=anchor,
        parameters=parameters.tolist(),
        errors=(deviations * error).tolist() if is_determined else (),
        residual_error=error * size,
        r_squared=1 - left / total if total else 0.0,
        # Among fits that are exact but for rounding, the fewest parameters win.
        bic=len(x) * (np.log(max(left, 1e-20 * total, 1e-300) / len(x)) + 2 * np.log(size))
        + len(parameters) * np.log(len(x)),
        converged=converged and bool(np.isfinite(deviations).all()),
    )


def _argument(form: Form, x: Floats, anchor: float) -> Floats:
    return np.log(x / (anchor or 1)) if form in NEEDS_POSITIVE else x - anchor


def _values(form: Form, p: Floats, u: Floats) -> Floats:
    if form in ("polynomial", "logarithmic"):
        return np.asarray(np.polyval(p[::-1], u), float)
    if form == "logistic":
        return np.asarray(p[0] / (1 + np.exp((p[1] - u) / p[2])))
    return np.asarray(p[0] * np.exp(p[1] * u))


def _slopes(form: Form, p: Floats, u: Floats) -> Floats:
    """Of the curve at each record, along each parameter."""
    if form in ("polynomial", "logarithmic"):
        return np.vander(u, len(p), increasing=True)
    shape = _values(form, np.append(1, p[1:]), u)
    if form != "logistic":
        return np.array([shape, p[0] * u * shape]).T
    fall = -p[0] * shape * (1 - shape) / p[2]
    return np.array([shape, fall, fall * (u - p[1]) / p[2]]).T


def _balanced(matrix: Floats) -> tuple[Floats, Floats]:
    sizes = np.array([np.abs(column).max() or 1 for column in matrix.T])
    if not np.isfinite(sizes).all():
        raise ValueError("overflow")
    return matrix / sizes, sizes


def _solved(matrix: Floats, wanted: Floats) -> Floats:
    balanced, sizes = _balanced(matrix)
    return np.asarray(np.linalg.lstsq(balanced, wanted, 1e-14)[0] / sizes)


def _deviations(slopes: Floats) -> Floats:
    """The standard errors, for a residual error of 1; NaN if the parameters can stand in for each other."""
    balanced, sizes = _balanced(slopes)
    _left, strengths, directions = np.linalg.svd(np.linalg.qr(balanced, "r"))
    if len(strengths) < len(sizes) or strengths[-1] * _MOST_CONDITION <= strengths[0]:
        return np.full(len(sizes), np.nan)
    return np.asarray(np.linalg.norm(directions / strengths[:, None], axis=0) / sizes)


def _searched(form: Form, u: Floats, y: Floats, roots: Floats, task: Task) -> tuple[Floats, bool]:
    from scipy.optimize import least_squares

    def search(start: Floats, rows: slice | np.ndarray) -> tuple[Floats, bool]:
        def misses(p: Floats) -> Floats:
            task.check()
            return np.nan_to_num((_values(form, p, u[rows]) - y[rows]) * roots[rows]).clip(-1e100, 1e100)

        found = least_squares(
            misses,
            start,
            lambda p: _slopes(form, p, u[rows]) * roots[rows, None],
            method="lm",
            x_scale="jac",
            ftol=1e-13,
            xtol=1e-11,
            max_nfev=_MOST_EVALUATIONS,
        )
        return found.x, bool(found.success)

    sample = sample_rows(len(u), _REHEARSAL_RECORDS)
    found = search(_start(form, u[sample], y[sample], roots[sample]), sample)
    return found if len(sample) == len(u) else search(found[0], slice(None))


def _start(form: Form, u: Floats, y: Floats, roots: Floats) -> Floats:
    """The best of a grid of shapes, each at its best height."""
    middle, spread = mean_and_spread(u)
    rates = np.outer([1, -1], np.geomspace(0.02, 8, 12)).ravel() / (spread or 1)
    shapes = [[rate] for rate in rates]
    if form == "logistic":
        shapes = [[middle + shift * spread, 1 / rate] for rate in rates for shift in np.linspace(-3, 3, 9)]
    best, start = -1.0, np.array([1, *shapes[0]])
    for shape in shapes:
        curve = _values(form, np.array([1, *shape]), u) * roots
        peak = np.abs(curve).max()
        overlap, length = (curve / peak) @ (y * roots), (curve / peak) @ (curve / peak)
        if overlap**2 / length > best and np.isfinite(height := overlap / length / peak):
            best, start = overlap**2 / length, np.array([height, *shape])
    return start
