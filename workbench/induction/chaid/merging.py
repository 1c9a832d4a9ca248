"""Merging the categories of one field.

Each group remembers the most similar of the later groups. A merge only marks that as stale, since its p is
still an upper bound. So the work goes with the square of the categories, and the memory with their number.
"""

import math
from typing import NamedTuple

from workbench.induction.chaid.groups import Groups, add_row, compare, compare_all, join, likeness, sum_rows
from workbench.induction.chaid.method import PEARSON, VARIANCE_RATIO, Merging
from workbench.induction.draft import halted
from workbench.induction.instructions import lowest_bit
from workbench.induction.kernel import helper
from workbench.induction.significance import exceeds, log_p, pearson_of_two
from workbench.induction.tree import Floats, Longs

MOST_TO_DIVIDE_EVERY_WAY = 10

_STALE, _NOBODY = -1, -2
# What a group remembers of its partner: log p, and a statistic and degrees of freedom that cannot beat it.
_LIKENESS, _BAR, _BAR_FREEDOM, _NOTED = 0, 1, 2, 3


class Partners(NamedTuple):
    of: Longs
    notes: Floats
    kept: Longs  # a grouping to return to, or the categories of a group


@helper
def merge_categories(merging: Merging, groups: Groups, partners: Partners, shared: Longs) -> int:
    """Fill in the leaders, and count the groups."""
    leaders, count = groups.leaders, len(groups.leaders)
    for category in range(count):
        leaders[category] = partners.kept[category] = category
        _forget(partners, category)
    sum_rows(merging, groups)
    least = compare_all(merging, groups)[1] if merging.is_exhaustive else 0.0
    # Merging and dividing could go round in circles.
    resplits = count if merging.resplits and not merging.is_exhaustive else 0
    left = count
    while left > 2:
        first = _most_alike(merging, groups, partners, shared)
        if first < 0:
            return 0
        if not merging.is_exhaustive and partners.notes[first * _NOTED + _LIKENESS] <= merging.log_alpha:
            break
        second = partners.of[first]
        join(merging, groups, first, second)
        if resplits and _resplit(merging, groups, first, partners.kept):
            resplits -= 1
            for category in range(count):
                _forget(partners, category)
            continue
        left -= 1
        _reconsider(merging, groups, partners, first, second)
        if merging.is_exhaustive:
            reached = compare_all(merging, groups)[1]
            if not exceeds(reached, least):
                least = reached
                for category in range(count):
                    partners.kept[category] = leaders[category]
    if merging.is_exhaustive:
        for category in range(count):
            leaders[category] = partners.kept[category]
        sum_rows(merging, groups)
    return _settle(merging, groups)


@helper
def _forget(partners: Partners, group: int) -> None:
    partners.of[group], partners.notes[group * _NOTED + _LIKENESS] = _STALE, math.inf
    partners.notes[group * _NOTED + _BAR] = partners.notes[group * _NOTED + _BAR_FREEDOM] = math.inf


@helper
def _most_alike(merging: Merging, groups: Groups, partners: Partners, shared: Longs) -> int:
    """The first group of the pair with the largest p; -1 if growing has halted."""
    while not halted(shared):
        top, most = -1, 0.0
        for group in range(groups.fixed):
            if groups.leaders[group] == group and partners.of[group] != _NOBODY:
                alike = partners.notes[group * _NOTED + _LIKENESS]
                if top < 0 or (alike > most and exceeds(alike, most)):
                    top, most = group, alike
        if partners.of[top] != _STALE:
            return top
        _forget(partners, top)
        partners.of[top] = _NOBODY
        _consider(merging, groups, partners, top, top + 1, groups.fixed)
    return -1


@helper
def _consider(merging: Merging, groups: Groups, partners: Partners, group: int, first: int, end: int) -> None:
    """Take a partner from among the groups in this range, if it is a better one."""
    notes, is_f = partners.notes[group * _NOTED :], merging.test == VARIANCE_RATIO
    for other in range(first, end):
        if groups.leaders[other] != other:
            continue
        if merging.test == PEARSON:
            statistic, freedom, residual = pearson_of_two(groups.rows, group, other, merging.columns)
        else:
            groups.members[0], groups.members[1] = group, other
            statistic, freedom, residual = compare(merging, groups.rows, groups.members, 2, groups.spare)
        if statistic <= notes[_BAR] or freedom > notes[_BAR_FREEDOM] or 0 < residual < 1:
            alike, partner = log_p(statistic, freedom, residual), partners.of[group]
            if (
                partner == _NOBODY
                or exceeds(alike, notes[_LIKENESS])
                or (other < partner and not exceeds(notes[_LIKENESS], alike))
            ):
                # No F has a larger p than it has on one residual degree of freedom.
                bar = 1 / math.tan(math.exp(alike) * math.pi / 2) ** 2 if is_f else statistic
                partners.of[group], notes[_LIKENESS] = other, alike
                notes[_BAR], notes[_BAR_FREEDOM] = bar * (1 + 1e-6) + 1e-15, freedom
        if groups.is_ordered or not statistic:  # nothing is more alike than p = 1
            break


@helper
def _reconsider(merging: Merging, groups: Groups, partners: Partners, first: int, second: int) -> None:
    """After the second group has joined the first."""
    _forget(partners, first)
    if groups.is_ordered:
        _forget(partners, groups.leaders[max(first - 1, 0)])
        return
    for group in range(second):
        if groups.leaders[group] == group:
            if partners.of[group] == first or partners.of[group] == second:
                partners.of[group] = _STALE
            if group < first:
                _consider(merging, groups, partners, group, first, first + 1)


@helper
def _resplit(merging: Merging, groups: Groups, leader: int, own: Longs) -> bool:
    """Carry out the group's most significant division in two, if it is significant.

    An ordered group is cut at each place. A small nominal one is divided every way, in Gray code order;
    from a larger one each category is set apart in turn.
    """
    size = 0
    for category in range(leader, groups.fixed):
        own[size] = category
        size += groups.leaders[category] == leader
    if size < 3:
        return False
    rows, apart, stride = groups.rows, own[1], merging.columns + 1  # a row that no group needs
    for column in range(stride):
        rows[apart * stride + column] = 0.0
    every_way = not groups.is_ordered and size <= MOST_TO_DIVIDE_EVERY_WAY
    best, least = 0, 0.0
    for division in range(1, 1 << (size - 1) if every_way else size + 1 - groups.is_ordered):
        place = lowest_bit(division) if every_way else division - 1
        sign = 1.0 if _is_apart(groups.is_ordered, every_way, division, place) else -1.0
        add_row(merging, rows, apart, groups.given, own[place], sign)
        add_row(merging, rows, leader, groups.given, own[place], -sign)
        if not groups.is_ordered and not every_way and place:
            add_row(merging, rows, apart, groups.given, own[place - 1], -1.0)
            add_row(merging, rows, leader, groups.given, own[place - 1], 1.0)
        alike = likeness(merging, groups, leader, apart)
        if exceeds(least, alike):
            best, least = division, alike
    divides, other = best > 0 and least <= merging.log_alpha, -1
    for place in range(size if divides else 0):
        if _is_apart(groups.is_ordered, every_way, best, place) != _is_apart(
            groups.is_ordered, every_way, best, 0
        ):
            other = own[place] if other < 0 else other
            groups.leaders[own[place]] = other
    sum_rows(merging, groups)
    return divides


@helper
def _is_apart(is_ordered: bool, every_way: bool, division: int, place: int) -> bool:
    if every_way:
        return (division ^ division >> 1) >> place & 1 == 1
    return place < division if is_ordered else place == division - 1


@helper
def _settle(merging: Merging, groups: Groups) -> int:
    """Place the floating category, then join each group that is too small to another. Counts those left."""
    leaders, floating, stride, left = groups.leaders, groups.fixed, merging.columns + 1, 0
    for category in range(len(leaders)):
        left += leaders[category] == category
    if floating < len(leaders) and left > 2:
        alone = compare_all(merging, groups)[1]
        join(merging, groups, _closest(merging, groups, floating), floating)
        if exceeds(compare_all(merging, groups)[1], alone):
            leaders[floating] = floating
            sum_rows(merging, groups)
        else:
            left -= 1
    while left > 1:
        smallest, least = -1, merging.min_child
        for group in range(len(leaders)):
            if leaders[group] == group and groups.rows[group * stride + merging.columns] < least:
                smallest, least = group, groups.rows[group * stride + merging.columns]
        if smallest < 0:
            break
        join(merging, groups, _closest(merging, groups, smallest), smallest)
        left -= 1
    return left


@helper
def _closest(merging: Merging, groups: Groups, group: int) -> int:
    """The most similar of those that the group may join."""
    leaders, best, most = groups.leaders, -1, 0.0
    for other in range(len(leaders)):
        low, high = min(group, other), max(group, other)
        if leaders[other] != other or other == group:
            continue
        if not groups.is_ordered or high == groups.fixed or leaders[high - 1] == low:
            alike = likeness(merging, groups, low, high)
            if best < 0 or exceeds(alike, most):
                best, most = other, alike
    return best


@helper
def log_multiplier(merging: Merging, groups: Groups, count: int) -> float:
    """Bonferroni's: the ways of forming `count` groups, or the pairs that an exhaustive search compares."""
    categories = len(groups.leaders)
    if merging.is_exhaustive:
        pairs = categories * (categories - 1) / 2
        return math.log(pairs if groups.is_ordered else pairs * (categories + 1) / 3)
    if groups.is_ordered:
        floats = categories - groups.fixed
        gaps, cuts = groups.fixed - 1.0, count - 1.0 - floats
        ways = math.lgamma(gaps + 1) - math.lgamma(cuts + 1) - math.lgamma(gaps - cuts + 1)
        return ways + math.log1p(floats * count * (categories - count) / (count - 1))
    # Stirling numbers of the second kind, by their recurrence: S(parts + extra, parts) at [extra].
    stirling = groups.spare
    for extra in range(categories - count + 1):
        stirling[extra] = 0.0
    for parts in range(2, count + 1):
        factor = math.log(parts)
        for extra in range(1, categories - count + 1):
            joined, alone = factor + stirling[extra - 1], stirling[extra]
            stirling[extra] = max(joined, alone) + math.log1p(math.exp(-abs(joined - alone)))
    return float(stirling[categories - count])
