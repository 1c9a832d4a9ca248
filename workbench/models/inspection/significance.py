"""Significance tests, written out."""

import math

import numpy as np

from workbench.induction.significance import MEAN, SQUARES, WEIGHT, Outcome
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.models.inspection.working import Equation, Figure, Step, amount, decimal, joined

_MOST_MERIT = 1e9


def p_text(log_p: float) -> str:
    """From the logarithm, since p itself can be too small for a float."""
    if log_p == -math.inf:
        return "0"
    if log_p > math.log(1e-4):
        return f"{math.exp(min(log_p, 0)):.4g}"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    return f"{10**fraction:.3f}e−{-exponent:.0f}"


def worth_figure() -> Figure:
    return Figure(_("−log₁₀ p"), _("How small the p beside it is: 2 for 0.01, and 50 for 1e−50."))


def worth(minus_log_p: float) -> float:
    return minus_log_p / math.log(10)


def merit(minus_log_p: float) -> float:
    return min(worth(minus_log_p), _MOST_MERIT)


def pooled(rows: Floats) -> Floats:
    """The moments of all these rows together."""
    mean = np.average(rows[:, MEAN], weights=rows[:, WEIGHT])
    squares = rows[:, SQUARES].sum() + rows[:, WEIGHT] @ (rows[:, MEAN] - mean) ** 2
    return np.array([mean, squares, rows[:, WEIGHT].sum()])


def chi_square_step(counts: Floats, outcome: Outcome, log_p: float, by_likelihood: bool = False) -> Step:
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    # A long sum is shown by its ends.
    cells = list(zip(counts.flat, expected.flat, strict=True))
    cells = cells[:9] + cells[9:][-1:]
    if by_likelihood:
        terms = [
            f"{amount(seen)} × ln({amount(seen)} / {decimal(due)})" if seen else "0" for seen, due in cells
        ]
        title, total = _("Likelihood-ratio chi-square"), f"2 × ({joined(terms)})"
    else:
        terms = [f"({amount(seen)} − {decimal(due)})² / {decimal(due)}" for seen, due in cells]
        title, total = _("Pearson's chi-square"), joined(terms)
    text = _(
        "Each count is set against what independence would give: row total × column total / all records."
    )
    freedom = f"({len(counts)} − 1) × ({counts.shape[1]} − 1)"
    equations = [
        Equation("χ²", total, decimal(outcome[0])),
        Equation(_("Degrees of freedom"), freedom, amount(outcome[1])),
        Equation("p", "", p_text(log_p)),
    ]
    return Step(title, text, equations)


def variance_step(rows: Floats, outcome: Outcome, log_p: float) -> Step:
    statistic, freedom, residual = outcome
    within = float(rows[:, SQUARES].sum())
    between = float(pooled(rows)[SQUARES]) - within
    ratio = f"({decimal(between)} / {amount(freedom)}) / ({decimal(within)} / {amount(residual)})"
    equations = [
        Equation(_("Squares between the groups"), "", decimal(between)),
        Equation(_("Squares within the groups"), "", decimal(within)),
        Equation(
            "F", ratio * (0 < statistic < math.inf), "∞" if statistic == math.inf else decimal(statistic)
        ),
        Equation("p", "", p_text(log_p)),
    ]
    text = _("On {freedom} and {residual} degrees of freedom.")
    return Step(
        _("Analysis of variance"), text.format(freedom=amount(freedom), residual=amount(residual)), equations
    )
