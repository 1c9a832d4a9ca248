"""Means and spreads, even of numbers whose squares would overflow or vanish."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def unit_of(values: ArrayLike) -> float:
    """A power of two near the largest of these numbers. Dividing by it changes no digit."""
    numbers = np.asarray(values)
    return float(np.ldexp(0.5, np.frexp(max(numbers.max(initial=0), -numbers.min(initial=0)))[1]))


def root_mean_square(values: NDArray[np.float64]) -> float:
    unit = unit_of(values)
    return float(np.sqrt(np.mean((values / unit) ** 2))) * unit


def mean_and_spread(values: NDArray[np.float64]) -> tuple[float, float]:
    """Mean and standard deviation."""
    low, high = float(values.min()), float(values.max())
    middle, reach = low / 2 + high / 2, high / 2 - low / 2
    if not reach:
        return low, 0.0
    scaled = (values - middle) / reach
    return middle + reach * float(scaled.mean()), reach * float(scaled.std())
