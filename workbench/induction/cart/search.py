"""The best binary split of each field, by Gini, twoing or least squares.

A side is summed up in a row: an amount for each class (or the sum of the target, less the node's mean),
then the side's mass, then its number of records.
"""

import numpy as np

from workbench.induction.cart.method import GINI, TWOING
from workbench.induction.instructions import LANES, fused
from workbench.induction.kernel import helper
from workbench.induction.lists import POSITION
from workbench.induction.tree import Floats, Ints, Longs
from workbench.induction.wide import add_to_lane, repeated, sum_in_lane
from workbench.induction.workspace import Positions

# Rows of `Search.totals`.
WHOLE, KNOWN, LOW, AXIS, NEXT_AXIS, PARTIAL = 0, 1, 2, 3, 4, 5

TIE = 1 + 1e-11


@helper
def imbalance(measure: int, low: Floats, known: Floats, columns: int) -> float:
    """How far the low side is from holding its fair share of each class, squared."""
    share, squares, sizes, running, widest = low[columns] / known[columns], 0.0, 0.0, 0.0, 0.0
    for column in range(columns):
        excess = low[column] - share * known[column]
        squares += excess * excess
        if measure != GINI:
            sizes += abs(excess)
            running += excess
            widest = max(widest, abs(running))
    # Scaled so that all three agree on two classes.
    return squares if measure == GINI else sizes * sizes / 2 if measure == TWOING else 2 * widest * widest


@helper
def most_over_gini(measure: int, classes: int) -> float:
    """How many times Gini's imbalance this measure's can be."""
    return 1.0 if measure == GINI else classes / 2


@helper
def split_score(measure: int, low: Floats, known: Floats, columns: int) -> float:
    """The drop in impurity times mass."""
    sides = low[columns] * (known[columns] - low[columns])
    return imbalance(measure, low, known, columns) * known[columns] / sides if sides > 0 else 0.0


@helper
def best_cut_of_numbers(
    entries: Longs, amount: Floats, mass: Floats, total: float, known: float, least: int, to_beat: float
) -> tuple[int, float]:
    """By least squares, or Gini for two classes. Returns the last low entry, or -1, and the score."""
    best, low, excess, mean = -1, 0.0, 0.0, total / known
    bar, first = to_beat * TIE / known, 0
    if len(entries) and entries[0] ^ entries[2 * len(entries) // 3] <= POSITION:
        # Most records share the least value, such as 0: come to the last of them from the other end.
        first, low = len(entries), known
        while first == len(entries) or entries[0] ^ entries[first] > POSITION:
            first -= 1
            position = entries[first] & POSITION
            low -= mass[position]
            excess -= amount[position] - mean * mass[position]
    for rank in range(first & POSITION, len(entries) - least):
        position = entries[rank] & POSITION
        low += mass[position]
        excess += amount[position] - mean * mass[position]
        sides = low * (known - low)
        if (
            excess * excess > bar * sides
            and sides > 0
            and rank + 1 >= least
            and entries[rank] ^ entries[rank + 1] > POSITION
        ):
            best, to_beat = rank, excess * excess * known / sides
            bar = to_beat * TIE / known
    return best, to_beat


@helper
def best_cut_of_classes(
    entries: Longs,
    channel: Positions,
    mass: Floats,
    measure: int,
    classes: int,
    totals: Floats,
    least: int,
    to_beat: float,
) -> tuple[int, float]:
    """Few cuts need scoring. Gini's imbalance follows from three running sums, and limits the other two.

    Also, moving some mass adds at most √2 times as much to the root of any imbalance.
    """
    sums, pulls, known, purity = totals[LOW], totals[AXIS], totals[KNOWN, classes], 0.0
    for label in range(classes):
        sums[label], pulls[label] = 0.0, -2 * totals[KNOWN, label] / known
        purity += (totals[KNOWN, label] / known) ** 2
    # The running sums lose digits to cancellation, so they are given the benefit of the doubt.
    purity, scale = purity + 1e-9, known * most_over_gini(measure, classes)
    best, low, squares, products, scored_low, scored_root = -1, 0.0, 0.0, 0.0, 0.0, 0.0
    slope, offset, lanes = purity + to_beat / scale, to_beat / scale * known, repeated(0)
    for rank in range(len(entries) - least):
        label, added = channel[entries[rank] & POSITION], mass[entries[rank] & POSITION]
        held = sum_in_lane(lanes, label) if classes <= LANES else sums[label]
        lanes = add_to_lane(lanes, label, added)
        sums[label], low = held + added, low + added
        squares, products = fused(added, held + (held + added), squares), fused(added, pulls[label], products)
        # Gini's imbalance, less what it takes to beat the best cut.
        if fused(low, fused(low, slope, products - offset), squares) <= 0:
            continue
        reach, sides = scored_root + 1.4143 * (low - scored_low), low * (known - low)
        if (
            reach * reach * known > to_beat * sides
            and sides > 0
            and rank + 1 >= least
            and entries[rank] ^ entries[rank + 1] > POSITION
        ):
            sums[classes] = low
            squared = imbalance(measure, sums, totals[KNOWN], classes)
            scored_low, scored_root = low, np.sqrt(squared)
            if squared * known > to_beat * TIE * sides:
                best, to_beat = rank, squared * known / sides
                slope, offset = purity + to_beat / scale, to_beat / scale * known
    return best, to_beat


@helper
def best_run(
    table: Floats,
    order: Longs,
    count: int,
    measure: int,
    columns: int,
    totals: Floats,
    least: int,
    to_beat: float,
) -> tuple[int, float]:
    """How many of the levels in `order` to set apart, or 0, and the score."""
    stride, low, known, best = columns + 2, totals[LOW], totals[KNOWN], 0
    for column in range(stride):
        low[column] = 0.0
    for taken in range(1, count):
        for column in range(stride):
            low[column] += table[(order[taken - 1] * stride + column) & POSITION]
        if least <= low[columns + 1] <= known[columns + 1] - least:
            score = split_score(measure, low, known, columns)
            if score > to_beat * TIE:
                best, to_beat = taken, score
    return best, to_beat


@helper
def rank_levels(table: Floats, order: Longs, count: int, columns: int, totals: Floats, keys: Floats) -> None:
    """Sort by the mean, by the share of the first class, or along the main axis of many class shares."""
    stride, known, axis, following = columns + 2, totals[KNOWN], totals[AXIS], totals[NEXT_AXIS]
    for column in range(columns):
        axis[column] = column == 0 if columns <= 2 else np.sqrt(column + 1.0)
    for rounds_left in range(0 if columns <= 2 else 20, -1, -1):
        for column in range(columns):
            following[column] = 0.0
        for level in order[:count]:
            row, key = table[level * stride :], 0.0
            for column in range(columns):
                key += row[column] * axis[column]
            keys[level] = key = key / row[columns] if row[columns] else 0.0
            for column in range(columns if rounds_left else 0):
                following[column] += key * (row[column] - row[columns] * known[column] / known[columns])
        length = 0.0
        for column in range(columns):
            length += abs(following[column])
        for column in range(columns if length else 0):
            axis[column] = following[column] / length
    gap = 1
    while 3 * gap < count:
        gap = 3 * gap + 1
    while gap:  # Shell sort; equal keys stay in level order
        for start in range(gap, count):
            level, hole = order[start], start
            while hole >= gap and (keys[order[hole - gap]], order[hole - gap]) > (keys[level], level):
                order[hole] = order[hole - gap]
                hole -= gap
            order[hole] = level
        gap //= 3


@helper
def route_levels(routes: Ints, levels: int, order: Longs, count: int, taken: int, apart: int) -> None:
    """The first `taken` of `order`, or those marked in `apart`, go first; absent levels go nowhere."""
    for level in range(levels):
        routes[level] = -1
    for place in range(count):
        routes[order[place]] = not (apart >> place & 1) if apart else place >= taken
