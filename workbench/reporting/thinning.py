"""Which of very many points to draw."""

import numpy as np
from numpy.typing import NDArray

from workbench.language import _

_SAMPLE, _CELLS = 8400, 1600


def thinned(x: NDArray[np.float64], y: NDArray[np.float64], share: float = 1.0) -> NDArray[np.intp]:
    """A random sample shows the density, and a point from each other occupied cell of a grid the outliers.

    The points must be finite. `share` is their share of all that the chart may hold.
    """
    sample, side = max(round(_SAMPLE * share), 30), max(round((_CELLS * share) ** 0.5), 12)
    if len(x) <= sample + side * side:
        return np.arange(len(x))
    cells = _cells(x, side) * side + _cells(y, side)
    drawn = np.random.default_rng(0).choice(len(x), sample, replace=False)
    one_of_each = np.full(side * side, -1)
    one_of_each[cells] = np.arange(len(x))
    one_of_each[cells[drawn]] = -1
    return np.sort(np.append(drawn, one_of_each[one_of_each >= 0]))


def thinning_note(drawn: int, total: int) -> tuple[str, ...]:
    message = _("{drawn:,} of {total:,} points are drawn: a random sample, and those that lie apart from it.")
    return (message.format(drawn=drawn, total=total),) if drawn < total else ()


def _cells(values: NDArray[np.float64], side: int) -> NDArray[np.int32]:
    low, high = values.min(), values.max()
    step = (high / side - low / side) * (1 + 1e-9) or 1.0
    return np.asarray(values / step - low / step).astype(np.int32).clip(0, side - 1)
