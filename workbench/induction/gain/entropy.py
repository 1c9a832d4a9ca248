"""Entropy of count tables, and the best cut of an ordered field.

A row of a table holds a weight for each class and then their sum. Its impurity is that sum times its
entropy, in bits. Logarithms are taken a whole table at a time, which lets them use vector instructions.
"""

from typing import NamedTuple

import numpy as np

from workbench.induction.instructions import LANES, x_lg_x
from workbench.induction.kernel import helper
from workbench.induction.lists import POSITION
from workbench.induction.tree import Floats, Longs
from workbench.induction.wide import add_to_lane, load, sum_in_lane
from workbench.induction.workspace import SIDES, Positions

# Rows of `Search.totals`.
WHOLE, KNOWN, LOW, TERMS, PARTIAL = 0, 1, 2, 3, 4

_CHUNK = 128


class Limits(NamedTuple):
    low: float  # the least weight on each side
    high: float
    tie: float  # a later cut must be better by more than this
    by_ratio: bool
    weight: float  # of the node, missing values included


class Cut(NamedTuple):
    position: int  # the last entry or level on the low side; -1 if no cut is admissible
    gain: float  # in bits times weight
    low: float
    choices: int


@helper
def take_logs(source: Floats, target: Floats, count: int) -> None:
    for start in range(0, count, LANES):
        x_lg_x(source, target, start)


@helper
def impurities(table: Floats, rows: int, classes: int, logs: Floats, found: Floats) -> None:
    """Leaves x lg x of each cell in `logs`."""
    stride = classes + 1
    take_logs(table, logs, rows * stride)
    for row in range(rows):
        impurity = logs[(row * stride + classes) & POSITION]
        for label in range(classes):
            impurity -= logs[(row * stride + label) & POSITION]
        found[row] = impurity


@helper
def split_information(weight: float, known: float, low: float) -> float:
    """Of a two-way split, in bits times weight; the missing weight counts as a third part."""
    information = 0.0
    for part in (low, known - low, weight - known):
        if part > 0:
            information -= part * np.log2(part / weight)
    return information


@helper
def _add_sides(sides: Floats, row: int, totals: Floats, classes: int) -> None:
    """Two rows for a cut: what is on its low side, and the rest."""
    for label in range(classes + 1):
        sides[(row * (classes + 1) + label) & POSITION] = totals[LOW, label]
        sides[((row + 1) * (classes + 1) + label) & POSITION] = totals[KNOWN, label] - totals[LOW, label]


@helper
def best_list_cut(
    entries: Longs,
    channel: Positions,
    amount: Floats,
    classes: int,
    impurity: float,
    limits: Limits,
    totals: Floats,
    sides: Floats,
    marks: Longs,
) -> Cut:
    """Among a list's known entries, which come to `totals[KNOWN]`: bound each block, then look in few."""
    size, stride, known = len(entries), classes + 1, totals[KNOWN, classes]
    # Admissible cuts follow the entries from `first` up to but not including `end`.
    end, high = size, 0.0
    while end and (high < limits.high or end == size):
        end -= 1
        high += amount[entries[end] & POSITION]
    for label in range(stride):
        totals[LOW, label] = 0.0
    first, low = 0, 0.0
    while first < end and low + amount[entries[first] & POSITION] < limits.low:
        totals[LOW, channel[entries[first] & POSITION]] += amount[entries[first] & POSITION]
        first, low = first + 1, low + amount[entries[first] & POSITION]
    totals[LOW, classes] = low
    choices = 0
    for rank in range(first, end):
        choices += (entries[rank & POSITION] ^ entries[(rank + 1) & POSITION]) > POSITION
    best, merit = Cut(-1, 0.0, 0.0, choices), -np.inf
    if not choices:
        return best
    rows, terms, bounds = sides[0], sides[1], sides[2]
    blocks, reached = 1, -np.inf
    marks[0], marks[1], bounds[0] = first, end, np.inf
    block_size = int(0.5 * np.sqrt(size * stride)) + 2 * classes
    bounded = end - first > 4 * block_size and not limits.by_ratio
    if bounded:
        block_size = max(block_size, size * stride // (SIDES // 8) + 1)
        blocks = _count_blocks(entries, channel, amount, classes, first, end, block_size, totals, rows, marks)
        reached = bound_blocks(entries, marks, blocks, classes, impurity, rows, terms, bounds)
    low_row, term_row = totals[LOW], totals[TERMS]
    for block in range(blocks):
        if bounds[block] < reached - 4 * limits.tie:
            continue
        last = marks[block + 1] - 1
        if bounded and entries[marks[block]] ^ entries[last] <= POSITION:
            # One value: the bound is the gain of the cut that follows it.
            if bounds[block] > merit + limits.tie:
                merit = bounds[block]
                best = Cut(last, merit, rows[(2 * block + 2) * stride + classes], choices)
            continue
        for label in range(stride if bounded else 0):
            low_row[label] = rows[2 * block * stride + label]
        for start in range(marks[block], marks[block + 1], _CHUNK):
            count, low = min(_CHUNK, marks[block + 1] - start), low_row[classes]
            chunk, moved, lanes = entries[start:], terms[2 * classes :], load(low_row, 0)
            for label in range(classes):
                terms[2 * label], terms[2 * label + 1] = low_row[label], totals[KNOWN, label] - low_row[label]
            # One record changes the terms of one class only, however many classes there are.
            for rank in range(count):
                label, weight = channel[chunk[rank] & POSITION], amount[chunk[rank] & POSITION]
                low += weight
                before = sum_in_lane(lanes, label) if classes <= LANES else low_row[label]
                low_row[label] = held = before + weight
                lanes = add_to_lane(lanes, label, weight)
                moved[4 * rank], moved[4 * rank + 1] = held, totals[KNOWN, label] - held
                moved[4 * rank + 2], moved[4 * rank + 3] = low, known - low
            low, low_row[classes] = low_row[classes], low
            take_logs(terms, terms, 2 * classes + 4 * count)
            class_terms = impurity
            for label in range(classes):
                term_row[label] = terms[2 * label] + terms[2 * label + 1]
                class_terms += term_row[label]
            for rank in range(count):
                label, term = channel[chunk[rank] & POSITION], moved[4 * rank] + moved[4 * rank + 1]
                low += amount[chunk[rank] & POSITION]
                class_terms += term - term_row[label]
                term_row[label] = term
                score = gain = class_terms - (moved[4 * rank + 2] + moved[4 * rank + 3])
                if limits.by_ratio:
                    score *= limits.weight / split_information(limits.weight, known, low)
                if score > merit + limits.tie and (chunk[rank] ^ chunk[rank + 1]) > POSITION:
                    best, merit = Cut(start + rank, gain, low, choices), score
    return best


@helper
def _count_blocks(
    entries: Longs,
    channel: Positions,
    amount: Floats,
    classes: int,
    first: int,
    end: int,
    block_size: int,
    totals: Floats,
    rows: Floats,
    marks: Longs,
) -> int:
    """Divide the entries into blocks that end between distinct values, with the sides of each boundary."""
    blocks = 0
    while True:
        marks[blocks] = first
        _add_sides(rows, 2 * blocks, totals, classes)
        if first == end:
            return blocks
        stop = min(first + block_size, end)
        if entries[first] ^ entries[stop] <= POSITION:  # a long run of one value makes a block of its own
            while stop + block_size < end and entries[first] ^ entries[stop + block_size] <= POSITION:
                stop += block_size
            while stop < end and entries[first] ^ entries[stop] <= POSITION:
                stop += 1
        else:
            while entries[stop - 1] ^ entries[stop] <= POSITION:
                stop -= 1
        block = entries[first:stop]
        if classes == 2:
            weight, second = 0.0, 0.0
            for rank in range(len(block)):
                weight += amount[block[rank] & POSITION]
                second += amount[block[rank] & POSITION] * channel[block[rank] & POSITION]
            totals[LOW, 0] += weight - second
            totals[LOW, 1] += second
            totals[LOW, 2] += weight
        else:
            # Four running sums for each class, so that an addition seldom waits for the one before.
            for rank in range(len(block)):
                totals[PARTIAL + (rank & 3), channel[block[rank] & POSITION]] += amount[
                    block[rank] & POSITION
                ]
            weight = 0.0
            for label in range(classes):
                for partial in range(PARTIAL, PARTIAL + 4):
                    totals[LOW, label] += totals[partial, label]
                    totals[partial, label] = 0.0
                weight += totals[LOW, label]
            totals[LOW, classes] = weight
        blocks, first = blocks + 1, stop


@helper
def bound_blocks(
    entries: Longs,
    marks: Longs,
    blocks: int,
    classes: int,
    impurity: float,
    rows: Floats,
    terms: Floats,
    bounds: Floats,
) -> float:
    """The most that a cut in each block can gain. Returns a gain that some admissible cut does reach.

    Start from the two sides without the block. Whichever side a record of the block then joins, it adds
    at least -lg of the largest share that its class can come to have on either side.
    """
    stride, reached = classes + 1, -np.inf
    impurities(rows, 2 * blocks + 2, classes, terms, bounds)
    shares, factors = terms, terms[blocks * classes + LANES :]
    for block in range(blocks):
        before, after = rows[2 * block * stride :], rows[(2 * block + 3) * stride :]
        for label in range(classes):
            added = before[2 * stride + label] - before[label]
            low_share = (before[label] + added) / (before[classes] + added + 1e-300)
            high_share = (after[label] + added) / (after[classes] + added + 1e-300)
            share = max(low_share, high_share, 1e-50)
            shares[block * classes + label], factors[block * classes + label] = share, added / share
    take_logs(shares, shares, blocks * classes)
    for block in range(blocks):
        bound = impurity - bounds[2 * block] - bounds[2 * block + 3]
        for cell in range(block * classes, (block + 1) * classes):
            bound += shares[cell] * factors[cell]
        at_end, last = impurity - bounds[2 * block + 2] - bounds[2 * block + 3], entries[marks[block + 1] - 1]
        if last ^ entries[marks[block + 1]] <= POSITION:
            at_end = -np.inf  # the last block may end inside a run
        reached = max(reached, at_end)
        bounds[block] = at_end if entries[marks[block]] ^ last <= POSITION else bound
    return reached
