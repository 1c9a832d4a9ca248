"""Tests of whether groups of records differ. A p-value is kept as its logarithm, which cannot underflow.

A group is summed up in a row: the weight of each class, or a mean and the squares about it; then its weight.
A test gives its statistic, its degrees of freedom, and for F those of the residual (0 for chi-square).
"""

import math

from workbench.induction.kernel import helper
from workbench.induction.lists import POSITION
from workbench.induction.tree import Floats, Longs

# The row of a group of numbers.
MEAN, SQUARES, WEIGHT = 0, 1, 2
MOMENTS = 3

# Logarithms of p this close are tied.
TIE = 1e-9
# Stands for minus the logarithm of p = 0 where a number must be finite.
CERTAIN = 1e300

_ROUNDING = 1e-26  # of a sum of squares, relative to the squared means
_MOST_RESIDUAL = 1e8  # more changes nothing but the rounding
_MOST_TERMS = 100_000
_PRECISION = 1e-15
_TINY = 1e-300

Outcome = tuple[float, float, float]


@helper
def exceeds(first: float, second: float) -> bool:
    """Whether one logarithm is greater than another by more than rounding."""
    return first - second > TIE + 1e-13 * min(abs(first), abs(second), CERTAIN)


@helper
def pool(rows: Floats, start: int, mean: float, squares: float, weight: float) -> None:
    """Add numbers to the row at `start`, or with negative squares and weight take them out."""
    before, gap = rows[start + WEIGHT], mean - rows[start + MEAN]
    share = weight / (before + weight)
    rows[start + MEAN] += gap * share
    rows[start + SQUARES] += squares + gap * gap * before * share
    rows[start + WEIGHT] = before + weight


@helper
def chi_square(rows: Floats, members: Longs, count: int, classes: int, by_likelihood: bool) -> Outcome:
    """Pearson's or the likelihood ratio, over the first `count` members. Absent classes are dropped."""
    stride, whole, statistic, present = classes + 1, 0.0, 0.0, 0
    for member in range(count):
        whole += rows[(members[member] * stride + classes) & POSITION]
    for label in range(classes):
        of_class = 0.0
        for member in range(count):
            of_class += rows[(members[member] * stride + label) & POSITION]
        present += of_class > 0
        for member in range(count if of_class > 0 else 0):
            start = members[member] * stride
            # Both times the whole, so that groups in the same proportions give exactly 0.
            observed = rows[(start + label) & POSITION] * whole
            expected = rows[(start + classes) & POSITION] * of_class
            if not by_likelihood:
                statistic += (observed - expected) * ((observed - expected) / expected)
            elif observed > 0:
                statistic += 2 * observed * math.log(observed / expected)
    if count < 2 or present < 2:
        return 0.0, 0.0, 0.0
    return max(statistic / whole, 0.0), (count - 1.0) * (present - 1.0), 0.0


@helper
def pearson_of_two(rows: Floats, first: int, second: int, classes: int) -> Outcome:
    """The same for two groups, several times faster: merging many categories does little else."""
    one, other = first * (classes + 1), second * (classes + 1)
    weight, other_weight = rows[(one + classes) & POSITION], rows[(other + classes) & POSITION]
    statistic, present = 0.0, 0
    for label in range(classes):
        own, others = rows[(one + label) & POSITION], rows[(other + label) & POSITION]
        if own + others > 0:
            statistic += (own * other_weight - others * weight) ** 2 / (own + others)
            present += 1
    return statistic / (weight * other_weight) if present > 1 else 0.0, present - 1.0, 0.0


@helper
def variance_ratio(rows: Floats, members: Longs, count: int) -> Outcome:
    """The F of a one-way analysis of variance; infinite if the groups differ and nothing else does."""
    whole, mean, between, within, size = 0.0, 0.0, 0.0, 0.0, 0.0
    for member in range(count):
        start = (members[member] * MOMENTS) & POSITION
        weight, gap = rows[start + WEIGHT], rows[start + MEAN] - mean
        share = weight / (whole + weight)
        mean, between, whole = mean + gap * share, between + gap * gap * whole * share, whole + weight
        within += rows[start + SQUARES]
        size += weight * rows[start + MEAN] ** 2
    freedom, residual = max(count - 1.0, 0.0), max(whole - count, 0.0)
    if between <= _ROUNDING * size:
        return 0.0, freedom, residual
    if within <= _ROUNDING * size:
        return math.inf, freedom, residual
    return between / freedom * residual / within, freedom, residual


@helper
def log_p(statistic: float, freedom: float, residual: float) -> float:
    if not statistic > 0:
        return 0.0
    if statistic == math.inf:
        return -math.inf
    if residual:
        residual = min(residual, _MOST_RESIDUAL)
        return _log_beta_tail(residual / 2, freedom / 2, statistic * freedom / residual)
    if freedom == 1 and statistic < 1000:
        return math.log(math.erfc(math.sqrt(statistic / 2)))
    return -statistic / 2 if freedom == 2 else _log_gamma_tail(freedom / 2, statistic / 2)


@helper
def _log_gamma_tail(a: float, x: float) -> float:
    """The regularised upper incomplete gamma function, by its series or its continued fraction."""
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        while term > total * _PRECISION:
            a += 1
            term *= x / a
            total += term
        return math.log1p(-math.exp(front) * total)
    base = x + 1 - a
    above, below = 1 / _TINY, 1 / base
    fraction = below
    for step in range(1, _MOST_TERMS):
        term, base = step * (a - step), base + 2
        above, below = base + term / above, 1 / (base + term * below)
        fraction *= above * below
        if abs(above * below - 1) < _PRECISION:
            break
    return front + math.log(fraction)


@helper
def _log_beta_tail(a: float, b: float, odds: float) -> float:
    """The regularised incomplete beta function at 1 / (1 + odds), by its continued fraction."""
    front = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    front -= a * math.log1p(odds) + b * math.log1p(1 / odds)
    x = 1 / (1 + odds)
    is_mirrored = x > (a + 1) / (a + b + 2)
    if is_mirrored:
        a, b, x = b, a, odds / (1 + odds)
    above, below = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction = below
    for step in range(1, _MOST_TERMS):
        even = step * (b - step) * x / ((a + 2 * step - 1) * (a + 2 * step))
        odd = -(a + step) * (a + b + step) * x / ((a + 2 * step) * (a + 2 * step + 1))
        for term in even, odd:
            above, below = (1 + term / above) or _TINY, 1 / ((1 + term * below) or _TINY)
            fraction *= above * below
        if abs(above * below - 1) < _PRECISION:
            break
    tail = front + math.log(fraction / a)
    return math.log1p(-math.exp(tail)) if is_mirrored else tail
