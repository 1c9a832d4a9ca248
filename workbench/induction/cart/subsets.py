"""The best of all the ways to divide a nominal field's levels in two, for three or more classes."""

import numpy as np

from workbench.induction.cart.search import KNOWN, LOW, PARTIAL, TIE, most_over_gini, split_score
from workbench.induction.instructions import lowest_bit
from workbench.induction.kernel import helper
from workbench.induction.lists import POSITION
from workbench.induction.tree import Floats, Longs

MOST_LEVELS_TO_ENUMERATE = 16
_MOST_LEVELS_IN_A_BLOCK = 6


@helper
def best_subset(
    table: Floats,
    order: Longs,
    count: int,
    measure: int,
    classes: int,
    totals: Floats,
    sides: Floats,
    least: int,
    to_beat: float,
) -> tuple[int, float]:
    """Returns a bit for each level set apart, and the score. Of equals, the first in Gray code order wins.

    Divisions that differ only in the first few levels form a block, and are screened all at once.
    """
    stride, low, known, fixed = classes + 2, totals[LOW], totals[KNOWN], totals[PARTIAL]
    free = min(count - 1, _MOST_LEVELS_IN_A_BLOCK)
    size, subsets, margins, best = 1 << free, sides[0], sides[1], 0
    for column in range(stride):
        sums, fixed[column] = subsets[column * size :], 0.0
        sums[0] = 0.0
        for level in range(free):
            added, with_level = table[(order[level] * stride + column) & POSITION], sums[1 << level :]
            for subset in range(1 << level):
                with_level[subset] = sums[subset] + added
    for block in range(1 << (count - 1 - free)):
        if block:
            moved = lowest_bit(block)
            sign = 1.0 if (block ^ block >> 1) >> moved & 1 else -1.0
            for column in range(stride):
                fixed[column] += sign * table[(order[free + moved] * stride + column) & POSITION]
        bar = to_beat / (known[classes] * most_over_gini(measure, classes))
        if not _screen(subsets, size, fixed, known, classes, least, bar, margins):
            continue
        for division in range(block * size, (block + 1) * size):
            apart = division ^ division >> 1
            subset = apart & (size - 1) & POSITION
            if margins[subset] > 0:
                for column in range(stride):
                    low[column] = fixed[column] + subsets[(column * size + subset) & POSITION]
                score = split_score(measure, low, known, classes)
                if score > to_beat * TIE:
                    best, to_beat = apart, score
    return best, to_beat


@helper
def _screen(
    subsets: Floats,
    size: int,
    fixed: Floats,
    known: Floats,
    classes: int,
    least: int,
    bar: float,
    margins: Floats,
) -> int:
    """Give a positive margin to each admissible division whose Gini clears the bar, and count them."""
    masses, records = subsets[classes * size :], subsets[(classes + 1) * size :]
    mass, whole = fixed[classes], known[classes]
    fewest, most = least - fixed[classes + 1], known[classes + 1] - least - fixed[classes + 1]
    for subset in range(size):
        low, is_admissible = mass + masses[subset], (fewest <= records[subset]) & (records[subset] <= most)
        margins[subset] = -bar * low * (whole - low) if is_admissible else -np.inf
    for label in range(classes):
        amounts, share = subsets[label * size :], known[label] / whole
        fixed_excess = fixed[label] - share * mass
        for subset in range(size):
            excess = fixed_excess + amounts[subset] - share * masses[subset]
            margins[subset] += excess * excess
    found = 0
    for subset in range(size):
        found += margins[subset] > 0
    return found
