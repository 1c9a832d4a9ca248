"""The categories of one field at one node, and the groups that they stand in."""

from typing import NamedTuple

from workbench.induction.chaid.method import LIKELIHOOD_RATIO, ROW_EFFECTS, VARIANCE_RATIO, Merging
from workbench.induction.chaid.row_effects import row_effects
from workbench.induction.kernel import helper
from workbench.induction.significance import (
    MEAN,
    SQUARES,
    WEIGHT,
    Outcome,
    chi_square,
    log_p,
    pool,
    variance_ratio,
)
from workbench.induction.tree import Floats, Longs


class Groups(NamedTuple):
    """Only the categories present count. A group goes by its leader, which is its first category."""

    leaders: Longs  # by category
    given: Floats  # a row for each category
    rows: Floats  # the row of each group, at its leader
    members: Longs  # the groups to compare
    spare: Floats
    is_ordered: bool
    fixed: int  # the categories but for the missing one of an ordered field, which comes last and floats


@helper
def compare(merging: Merging, rows: Floats, members: Longs, count: int, spare: Floats) -> Outcome:
    if merging.test == VARIANCE_RATIO:
        return variance_ratio(rows, members, count)
    if merging.test == ROW_EFFECTS:
        return row_effects(rows, members, count, merging.columns, spare)
    return chi_square(rows, members, count, merging.columns, merging.test == LIKELIHOOD_RATIO)


@helper
def likeness(merging: Merging, groups: Groups, first: int, second: int) -> float:
    """The logarithm of p for two rows alone."""
    groups.members[0], groups.members[1] = first, second
    statistic, freedom, residual = compare(merging, groups.rows, groups.members, 2, groups.spare)
    return log_p(statistic, freedom, residual)


@helper
def compare_all(merging: Merging, groups: Groups) -> tuple[Outcome, float]:
    count = 0
    for category in range(len(groups.leaders)):
        groups.members[count] = category
        count += groups.leaders[category] == category
    outcome = compare(merging, groups.rows, groups.members, count, groups.spare)
    return outcome, log_p(outcome[0], outcome[1], outcome[2])


@helper
def add_row(merging: Merging, rows: Floats, target: int, source: Floats, row: int, sign: float) -> None:
    stride = merging.columns + 1
    start, first = target * stride, row * stride
    if merging.test == VARIANCE_RATIO:
        pool(rows, start, source[first + MEAN], sign * source[first + SQUARES], sign * source[first + WEIGHT])
    else:
        for column in range(stride):
            rows[start + column] += sign * source[first + column]


@helper
def join(merging: Merging, groups: Groups, first: int, second: int) -> None:
    leader, other = min(first, second), max(first, second)
    add_row(merging, groups.rows, leader, groups.rows, other, 1.0)
    for category in range(other, len(groups.leaders)):
        if groups.leaders[category] == other:
            groups.leaders[category] = leader


@helper
def sum_rows(merging: Merging, groups: Groups) -> None:
    """Make the rows agree with the leaders."""
    for cell in range(len(groups.leaders) * (merging.columns + 1)):
        groups.rows[cell] = 0.0
    for category in range(len(groups.leaders)):
        add_row(merging, groups.rows, groups.leaders[category], groups.given, category, 1.0)
