"""CHAID written the slow and obvious way, on data frames and with SciPy's distributions."""

import math
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

MISSING = 10**6
TIE = 1e-9


def row_effects(table, scores):
    rows, columns = table.shape

    def loss(parameters):
        logs = special.log_softmax(parameters[:columns] + parameters[columns:, None] * scores, axis=1)
        excess = table.sum(axis=1, keepdims=True) * np.exp(logs) - table
        return -(table * logs).sum(), np.append(excess.sum(axis=0), excess @ scores)

    start = np.append(np.log(table.sum(axis=0)), np.zeros(rows))
    return 2 * (loss(start)[0] - optimize.minimize(loss, start, jac=True, options={"gtol": 1e-9}).fun)


def log_p(samples, test):
    if test == "f":
        means = [sample.mean() for sample in samples]
        within = sum(((sample - sample.mean()) ** 2).sum() for sample in samples)
        if within < 1e-20:
            return -math.inf if np.ptp(means) > 1e-10 else 0.0
        every = np.concatenate(samples)
        freedom, residual = len(samples) - 1, len(every) - len(samples)
        between = sum(len(sample) * (sample.mean() - every.mean()) ** 2 for sample in samples)
        return math.log(special.fdtrc(freedom, residual, between / freedom / (within / residual)))
    classes = np.unique(np.concatenate(samples))
    table = np.array([(sample[:, None] == classes).sum(axis=0) for sample in samples])
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if np.allclose(table, expected, 1e-12):
        return 0.0
    if test == "ordinal":
        return math.log(special.chdtrc(len(samples) - 1, row_effects(table, classes - classes.mean())))
    terms = (
        (table - expected) ** 2 / expected
        if test == "pearson"
        else 2 * special.xlogy(table, table / expected)
    )
    return math.log(special.chdtrc((len(samples) - 1) * (len(classes) - 1), terms.sum()))


def first_best(options, merit):
    most = max(map(merit, options))
    return next(option for option in options if merit(option) >= most - TIE)


def multiplier(categories, groups, is_ordered, floats, is_exhaustive):
    if is_exhaustive:
        return math.comb(categories, 2) if is_ordered else categories * (categories**2 - 1) // 6
    if floats:
        return math.comb(categories - 2, groups - 2) + groups * math.comb(categories - 2, groups - 1)
    return (
        math.comb(categories - 1, groups - 1)
        if is_ordered
        else special.stirling2(categories, groups, exact=True)
    )


def grouping(codes, target, is_ordered, test, settings):
    """The groups of codes, and the logarithm of their adjusted p."""
    groups = [(code,) for code in np.unique(codes)]
    categories, floating = len(groups), (MISSING,) if is_ordered and MISSING in codes else None
    is_exhaustive, alpha = settings.method == "exhaustive", math.log(settings.alpha_merge)

    @cache
    def likeness(some):
        return log_p([target[np.isin(codes, group)] for group in some], test)

    def joined(pair):
        return sorted([*(group for group in groups if group not in pair), tuple(sorted(pair[0] + pair[1]))])

    def pairs():
        fixed = [group for group in groups if group != floating]
        return list(pairwise(fixed) if is_ordered else combinations(fixed, 2))

    def closest(group):
        loose = [(other, floating) for other in groups[:-1] if floating in groups]
        return first_best([pair for pair in sorted(pairs() + loose) if group in pair], likeness)

    def divisions(group):
        if is_ordered:
            return [(group[:cut], group[cut:]) for cut in range(1, len(group))]
        codes = (number ^ number >> 1 for number in range(1, 2 ** (len(group) - 1)))
        return [
            tuple(
                tuple(each for place, each in enumerate(group) if code >> place & 1 == side)
                for side in (0, 1)
            )
            for code in codes
        ]

    passed, resplits = [groups], categories * settings.resplit
    while len(groups) > 2:
        pair = first_best(pairs(), likeness)
        if not is_exhaustive and likeness(pair) <= alpha:
            break
        groups, group = joined(pair), tuple(sorted(pair[0] + pair[1]))
        passed.append(groups)
        if resplits and len(group) > 2:
            parts = first_best(divisions(group), lambda parts: -likeness(parts))
            if likeness(parts) <= alpha:
                groups, resplits = sorted([*(each for each in groups if each != group), *parts]), resplits - 1
    if is_exhaustive and categories > 1:
        groups = first_best(passed[::-1], lambda some: -likeness(tuple(some)))
    if floating and len(groups) > 2:
        groups = first_best([joined(closest(floating)), groups], lambda some: -likeness(tuple(some)))
    while len(groups) > 1:
        smallest = min(groups, key=lambda group: np.isin(codes, group).sum())
        if np.isin(codes, smallest).sum() >= settings.min_child:
            ways = multiplier(categories, len(groups), is_ordered, floating, is_exhaustive)
            return groups, likeness(tuple(groups)) + settings.bonferroni * math.log(ways)
        groups = joined(closest(smallest))
    return [], math.inf


def coded(column, bins):
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.where(column.isna(), MISSING, column.cat.codes.astype(int)), column.cat.ordered
    ranks = stats.rankdata(column, nan_policy="omit")
    return np.nan_to_num(np.floor(bins * ranks / (column.count() + 1)), nan=MISSING).astype(int), True


def grow(inputs, target, test, settings):
    """Level by level, each node's records, field and logarithm of the adjusted p."""
    columns = {name: coded(column, settings.bins) for name, column in inputs.items()}
    waiting, nodes = [(np.arange(len(inputs)), 0)], []
    for rows, depth in waiting:
        nodes.append((len(rows), None, 0.0))
        if depth == settings.max_depth or len(rows) < settings.min_parent or not np.ptp(target[rows]):
            continue
        offers = {
            name: grouping(codes[rows], target[rows], is_ordered, test, settings)
            for name, (codes, is_ordered) in columns.items()
        }
        name = first_best(list(offers), lambda name, offers=offers: -offers[name][1])
        groups, adjusted = offers[name]
        if adjusted <= math.log(settings.alpha_split):
            nodes[-1] = len(rows), name, adjusted
            waiting += [(rows[np.isin(columns[name][0][rows], group)], depth + 1) for group in groups]
    return nodes
