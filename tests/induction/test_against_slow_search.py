"""At every node, the fast grower makes the split that trying everything would."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.induction.tables import mixed
from workbench import C45Classifier, CARTClassifier, CARTRegressor


def entropy(weights):
    shares = weights[weights > 0] / weights.sum()
    return -(shares * np.log2(shares)).sum()


def c45_offer(column, labels, weights, classes):
    """Net gain, split information and the low side of the cut, straight from the definitions."""
    known, whole = column.notna().to_numpy(), weights.sum()
    values, labels, weights = column[known].to_numpy(), labels[known], weights[known]

    def figures(parts):
        sizes = np.array([weights[part].sum() for part in parts])
        after = sum(
            weights[part].sum() * entropy(np.bincount(labels[part], weights[part]))
            for part in parts
            if part.any()
        )
        gain = (weights.sum() * entropy(np.bincount(labels, weights)) - after) / whole
        return gain, entropy(np.append(sizes, max(whole - sizes.sum(), 0))), sizes

    if not known.any():
        return None
    if isinstance(column.dtype, pd.CategoricalDtype):
        gain, information, sizes = figures([values == level for level in column.cat.categories])
        return (gain, information, None) if (sizes >= 2 - 1e-6).sum() >= 2 else None
    least, best, admissible = min(max(weights.sum() / 10 / classes, 2), 25), None, 0
    for value in np.unique(values)[:-1]:
        gain, information, sizes = figures([values <= value, values > value])
        if sizes.min() >= least - 1e-6:
            admissible += 1
            best = (gain, information, value) if best is None or gain > best[0] + 1e-6 else best
    if best is None or best[0] - np.log2(admissible) / whole <= 1e-6:
        return None
    return best[0] - np.log2(admissible) / whole, *best[1:]


@pytest.mark.parametrize(
    ("seed", "classes", "gaps", "weighted"),
    [(0, 2, 0, 0), (1, 3, 0.1, 0), (2, 2, 0.2, 1), (3, 9, 0, 1), (4, 4, 0.05, 1)],
)
def test_gain_ratio_splits(seed, classes, gaps, weighted):
    inputs, target = mixed(seed, 500, classes, gaps)
    labels = target.cat.codes.to_numpy()
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(target)) if weighted else np.ones(len(target))
    model = C45Classifier(pruning="none", max_depth=3).fit(inputs, target, weights).model_
    tree, reaching = model.trees[0], {0: weights}
    assert len(tree) > 5
    for node in np.flatnonzero(~tree.is_leaf):
        here, own = reaching[node] > 0, reaching[node]
        assert tree.counts[node] == pytest.approx(np.bincount(labels, own, classes))
        offers = {
            name: c45_offer(column[here], labels[here], own[here], classes) for name, column in inputs.items()
        }
        offers = {name: offer for name, offer in offers.items() if offer}
        average = np.mean([offer[0] for offer in offers.values()])
        ratios = {
            name: gain / information
            for name, (gain, information, _cut) in offers.items()
            if gain >= average - 1e-3
        }
        winner = next(name for name, ratio in ratios.items() if ratio > max(ratios.values()) - 1e-6)
        assert model.split_field(node).name == winner
        column = inputs[winner]
        for child in tree.children(node):
            takes = model.condition(child).holds(inputs)
            reaching[child] = own * (
                takes + column.isna().to_numpy() * own[takes].sum() / own[column.notna()].sum()
            )
        if offers[winner][2] is not None:
            assert column[reaching[tree.children(node)[0]] > 0].max() == offers[winner][2]


def impurity_drop(measure, target, weights, side):
    low, high = weights[side].sum(), weights[~side].sum()
    if measure == "squares":
        gap = np.average(target[side], weights=weights[side]) - np.average(
            target[~side], weights=weights[~side]
        )
        return low * high / (low + high) * gap**2
    classes = target.max() + 1
    gaps = (
        np.bincount(target[side], weights[side], classes) / low
        - np.bincount(target[~side], weights[~side], classes) / high
    )
    apart = {
        "gini": (gaps**2).sum(),
        "twoing": np.abs(gaps).sum() ** 2 / 2,
        "ordered": 2 * (np.cumsum(gaps) ** 2).max(),
    }
    return low * high / (low + high) * apart[measure]


def two_way_splits(column):
    if isinstance(column.dtype, pd.CategoricalDtype):
        present = np.unique(codes := column.cat.codes.to_numpy())
        if not column.cat.ordered:
            return [
                np.isin(codes, some)
                for size in range(1, len(present))
                for some in combinations(present, size)
            ]
        return [codes <= code for code in present[:-1]]
    return [column.to_numpy() <= value for value in np.unique(column)[:-1]]


@pytest.mark.parametrize(
    ("seed", "measure", "classes", "gaps"),
    [
        (0, "gini", 2, 0),
        (1, "gini", 5, 0.1),
        (2, "twoing", 4, 0),
        (3, "ordered", 5, 0.1),
        (4, "squares", 0, 0),
        (5, "squares", 0, 0.15),
    ],
)
def test_impurity_splits(seed, measure, classes, gaps):
    inputs, target = mixed(seed, 300, classes, gaps)
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(target)) if seed % 2 else np.ones(len(target))
    settings = {"max_depth": 3, "min_parent": 2, "min_child": 1, "pruning": "none"}
    estimator = CARTClassifier(impurity=measure, **settings) if classes else CARTRegressor(**settings)
    model = estimator.fit(inputs, target, weights).model_
    values = target.cat.codes.to_numpy() if classes else target.to_numpy()
    tree = model.trees[0]
    assert len(tree) > 5
    for node in np.flatnonzero(~tree.is_leaf) if not gaps else [0]:
        here = np.ones(len(inputs), bool)
        for condition in model.conditions(node):
            here &= condition.holds(inputs)
        scores = {}
        for name, column in inputs.items():
            rows = here & column.notna().to_numpy()
            drops = (
                impurity_drop(measure, values[rows], weights[rows], side)
                for side in two_way_splits(column[rows])
            )
            scores[name] = max(drops, default=0)
        assert tree.nodes["score"][node] == pytest.approx(max(scores.values()))
        assert model.split_field(node).name == next(
            name for name in scores if scores[name] > max(scores.values()) * (1 - 1e-9)
        )


def assert_best_root_split(column, values, weights, measure, least):
    settings = {"max_depth": 1, "min_parent": 2, "min_child": least, "pruning": "none"}
    is_number = measure == "squares"
    estimator = CARTRegressor(**settings) if is_number else CARTClassifier(impurity=measure, **settings)
    target = values if is_number else pd.Categorical(values, ordered=True)
    tree = estimator.fit(column.to_frame("x"), target, weights).model_.trees[0]
    admissible = [side for side in two_way_splits(column) if least <= side.sum() <= len(side) - least]
    best = max(impurity_drop(measure, values, weights, side) for side in admissible)
    assert tree.nodes["score"][0] == pytest.approx(best)
    assert tree.nodes["records"][1:].min() >= least


@pytest.mark.parametrize("measure", ["gini", "twoing", "ordered"])
@pytest.mark.parametrize(("levels", "least"), [(2, 1), (7, 1), (8, 55), (11, 1), (11, 55)])
def test_every_division_of_many_levels_is_considered(measure, levels, least):
    rng = np.random.default_rng(levels + least)
    column = pd.Series(pd.Categorical(np.arange(120) * 7 % 120 * levels // 120))
    classes = np.where(rng.random(120) < 0.5, column.cat.codes * 3 % 4, rng.integers(0, 4, 120))
    assert_best_root_split(column, classes, rng.uniform(0.5, 3, 120), measure, least)


@pytest.mark.parametrize("measure", ["gini", "squares"])
@pytest.mark.parametrize(("threshold", "least"), [(0, 1), (1, 1), (9, 1), (0, 120), (1, 120)])
def test_a_field_that_is_mostly_zero_is_cut_at_its_best(measure, threshold, least):
    rng = np.random.default_rng(threshold)
    column = pd.Series(rng.permutation(np.append(np.zeros(380), rng.uniform(0.1, 10, 120))))
    values = ((column.to_numpy() > threshold) ^ (rng.random(500) < 0.05)).astype(int)
    values = values + rng.normal(size=500) / 9 if measure == "squares" else values
    assert_best_root_split(column, values, rng.uniform(0.5, 3, 500), measure, least)
