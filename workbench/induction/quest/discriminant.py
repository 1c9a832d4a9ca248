"""Where QUEST cuts a field: between two groups of classes, each taken to be normally distributed."""

import math
from typing import NamedTuple

import numpy as np

from workbench.induction.kernel import helper, kernel
from workbench.induction.significance import MEAN, MOMENTS, SQUARES, WEIGHT, pool
from workbench.induction.tree import Floats, Longs
from workbench.induction.workspace import Positions

_MOST_ROUNDS = 1000
_SCORE_STEPS = 1e9  # levels whose scores differ only by rounding must stay together
_DIGITS = 7


class Sample(NamedTuple):
    """The known values of one field at a node. Moments are of value * scale - origin."""

    by_code: Floats  # the number that each code stands for
    values: Floats
    labels: Positions
    weights: Floats
    origin: float
    scale: float  # a power of two that keeps squares from overflowing or vanishing


@helper
def class_moments(sample: Sample, classes: int, rows: Floats, firsts: Floats, members: Longs) -> int:
    """Fill a row for each class, list the classes that are present, and count them."""
    for cell in range(classes * MOMENTS):
        rows[cell] = 0.0
    # Measured from one of its own values, a constant class has exactly no variance.
    for index in range(len(sample.values)):
        label, weight = sample.labels[index], sample.weights[index]
        if not rows[label * MOMENTS + WEIGHT]:
            firsts[label] = sample.values[index]
        gap = sample.values[index] * sample.scale - firsts[label] * sample.scale
        rows[label * MOMENTS + MEAN] += weight * gap
        rows[label * MOMENTS + SQUARES] += weight * gap * gap
        rows[label * MOMENTS + WEIGHT] += weight
    count = 0
    for present in range(classes):
        row = rows[present * MOMENTS :]
        if row[WEIGHT]:
            shift = row[MEAN] / row[WEIGHT]
            row[SQUARES] = max(row[SQUARES] - shift * row[MEAN], 0.0)
            row[MEAN] = firsts[present] * sample.scale - sample.origin + shift
            members[count], count = present, count + 1
    return count


@kernel
def score_levels(table: Floats, levels: int, classes: int, totals: Floats, scores: Floats) -> None:
    """The first discriminant coordinate, by giving levels and classes each other's mean scores in turn."""
    stride, weights, axis, following, whole = classes + 1, totals[0], totals[1], totals[2], 0.0
    for label in range(classes):
        weights[label], axis[label], following[label] = 0.0, 0.0, math.sqrt(label + 1.0)
        for level in range(levels):
            weights[label] += table[level * stride + label]
        whole += weights[label]
    for _round in range(_MOST_ROUNDS):
        mean, length, change = 0.0, 0.0, 0.0
        for label in range(classes):
            mean += following[label] * weights[label] / whole
        for label in range(classes):
            length += (following[label] - mean) ** 2 * weights[label] / whole
        if length < 1e-28:
            break
        for label in range(classes):
            scaled = (following[label] - mean) / math.sqrt(length) if weights[label] else 0.0
            change, axis[label], following[label] = max(change, abs(scaled - axis[label])), scaled, 0.0
        for level in range(levels):
            row, score = table[level * stride :], 0.0
            if row[classes]:
                for label in range(classes):
                    score += row[label] * axis[label]
                score /= row[classes]
                for label in range(classes):
                    following[label] += row[label] * score
            scores[level] = np.rint(score * _SCORE_STEPS) / _SCORE_STEPS
        for label in range(classes):
            following[label] /= weights[label] or 1.0
        if change < 1e-12:
            break


@kernel
def pair_classes(rows: Floats, members: Longs, count: int, sides: Longs) -> None:
    """Give each class a side, by 2-means on the class means; if those are equal, set the largest apart."""
    low, high, largest = math.inf, -math.inf, members[0]
    for label in members[:count]:
        low, high = min(low, rows[label * MOMENTS + MEAN]), max(high, rows[label * MOMENTS + MEAN])
        largest = label if rows[label * MOMENTS + WEIGHT] > rows[largest * MOMENTS + WEIGHT] else largest
    for label in members[:count]:
        sides[label] = label != largest
    for _round in range(_MOST_ROUNDS if high - low > 1e-13 * max(-low, high) else 0):
        halfway, highs, moved = low + (high - low) * (0.5 + 1e-12), 0, _round == 0
        low = high = 0.0
        for label in members[:count]:
            mean = rows[label * MOMENTS + MEAN]
            side = int(mean > halfway)
            moved |= side != sides[label]
            sides[label], highs, low, high = side, highs + side, low + mean * (1 - side), high + mean * side
        low, high = low / (count - highs), high / highs
        if not moved:
            break


@helper
def _crossing(first: Floats, second: Floats, odds: float) -> float:
    """Where the weighted densities meet, nearer the narrower; NaN if nowhere. `odds` is first to second."""
    narrow, wide = first[SQUARES] / (first[WEIGHT] - 1), second[SQUARES] / (second[WEIGHT] - 1)
    start, gap = first[MEAN], second[MEAN] - first[MEAN]
    if narrow > wide:
        narrow, wide, start, gap, odds = wide, narrow, second[MEAN], -gap, 1 / odds
    # (wide / narrow - 1) x² + 2 gap x = constant, with x measured from the narrower mean.
    constant = gap * gap + wide * math.log(odds * odds * wide / narrow)
    square = gap * gap + (wide / narrow - 1) * constant
    if square < 0:
        return math.nan
    return float(start + constant / (gap + math.copysign(math.sqrt(square), gap)))


@helper
def _neighbours(values: Floats, cut: float) -> tuple[float, float]:
    below, above = -math.inf, math.inf
    for value in values:
        if value <= cut:
            below = max(below, value)
        else:
            above = min(above, value)
    return below, above


@helper
def find_cut(
    sample: Sample, rows: Floats, members: Longs, count: int, masses: Floats, firsts: Floats
) -> float:
    """The threshold, given the classes' moments; NaN if it would leave a side empty."""
    classes, sides = len(masses), members[len(masses) :]
    pair_classes(rows, members, count, sides)
    groups, low_mass, high_mass, low_value, high_value = rows[classes * MOMENTS :], 0.0, 0.0, 0.0, 0.0
    for cell in range(2 * MOMENTS):
        groups[cell] = 0.0
    for label in members[:count]:
        row = rows[label * MOMENTS :]
        pool(groups, sides[label] * MOMENTS, row[MEAN], row[SQUARES], row[WEIGHT])
        if sides[label]:
            high_mass, high_value = high_mass + masses[label] * row[WEIGHT], firsts[label]
        else:
            low_mass, low_value = low_mass + masses[label] * row[WEIGHT], firsts[label]
    low, high = groups, groups[MOMENTS:]
    cut = midpoint = (sample.origin + (low[MEAN] + high[MEAN]) / 2) / sample.scale
    is_beside = False
    if min(low[WEIGHT], high[WEIGHT]) > 1 + 1e-9:
        if low[SQUARES] and high[SQUARES]:
            cut = (sample.origin + _crossing(low, high, low_mass / high_mass)) / sample.scale
        elif low[SQUARES] or high[SQUARES]:
            is_beside, cut = True, high_value if low[SQUARES] else low_value
            if (low[MEAN] < high[MEAN]) == (low[SQUARES] > 0):
                cut = np.nextafter(cut, -np.inf)
    for threshold in cut, midpoint, np.nextafter(midpoint, -np.inf):
        below, above = _neighbours(sample.values, threshold)
        if below > -math.inf and above < math.inf:
            if is_beside:
                return float(threshold)
            # A rule prints its threshold exactly, so keep only the digits that matter.
            span = abs(sample.values[-1] / 2 - sample.values[0] / 2) + (above / 2 - below / 2) * 1e-9
            decimals = _DIGITS - 1 - math.floor(math.log10(span) + math.log10(2.0))
            power = 10.0 ** abs(decimals)
            short = np.rint(threshold * power) / power if decimals > 0 else np.rint(threshold / power) * power
            return float(short if below <= short < above else threshold)
        is_beside = False
    return math.nan
