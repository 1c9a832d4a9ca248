import math

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

from tests.induction.tables import mixed, table_of
from tests.models.test_chaid import branches, iris
from workbench import QUESTClassifier, WorkbenchError, load_model
from workbench.models.inspection.inspector import Inspector
from workbench.models.quest import QUEST
from workbench.task import Task


def grown(inputs, target, weights=None, **settings):
    settings = {"max_depth": 1, "min_parent": 2, "min_child": 1, "pruning": "none"} | settings
    return QUESTClassifier(**settings).fit(pd.DataFrame(inputs), target, weights)


def test_the_worked_example_on_iris():
    estimator = grown(*iris(), max_depth=2)
    tree = estimator.model_.trees[0]
    assert branches(estimator) == ["Petal_Length <= 2.095778", "Petal_Length > 2.095778"]
    assert branches(estimator, 2) == ["Petal_Width <= 1.644211", "Petal_Width > 1.644211"]
    assert tree.counts[[1, 3, 4]].tolist() == [[50, 0, 0], [0, 48, 4], [0, 2, 46]]
    expected = stats.f.logsf([1180.161, 213.901], [2, 1], [147, 98])
    assert -tree.nodes["score"][[0, 2]] == pytest.approx(expected, rel=1e-5)


def slow_scores(column, target):
    levels = pd.get_dummies(column).to_numpy(float)[:, 1:]
    levels = levels - levels.mean(axis=0)
    means = pd.DataFrame(levels).groupby(target).transform("mean").to_numpy()
    return levels @ linalg.eigh(means.T @ means, levels.T @ levels)[1][:, -1]


def slow_cut(values, target, factors):
    means = pd.Series(values).groupby(target).mean()
    low, high = means.min(), means.max()
    for _round in range(20):
        upper = means > (low + high) / 2
        low, high = means[~upper].mean(), means[upper].mean()
    is_upper = upper[target].to_numpy()
    (ma, va, pa), (mb, vb, pb) = (
        (values[side].mean(), values[side].var(ddof=1), factors[target[side]].sum())
        for side in (~is_upper, is_upper)
    )
    constant = ma**2 / va - mb**2 / vb - math.log(pa**2 * vb / (pb**2 * va))
    roots = np.roots([1 / va - 1 / vb, 2 * (mb / vb - ma / va), constant])
    root = min(roots, key=lambda root: abs(root - (ma if va < vb else mb)))
    return root if np.isreal(root) and values.min() <= root < values.max() else (ma + mb) / 2


@pytest.mark.parametrize("priors", ["data", "equal"])
@pytest.mark.parametrize("seed", range(14))
def test_the_same_root_as_the_slow_search(seed, priors):
    inputs, score = mixed(seed, 400, 0, gaps=0.05)
    target = np.digitize(score, score.quantile([0.4, 0.65, 0.85][: 1 + seed % 3]))
    tests = {}
    for name, column in inputs.items():
        classes, known = target[column.notna()], column.dropna()
        if name in ("group", "flag"):
            p = stats.chi2_contingency(pd.crosstab(known, classes), correction=False).pvalue
            tests[name] = p, slow_scores(known, classes), classes
        else:
            values = np.array(known.cat.codes if name == "grade" else known, float)
            tests[name] = (
                stats.f_oneway(*(values[classes == each] for each in set(classes))).pvalue,
                values,
                classes,
            )
    name = min(tests, key=lambda name: tests[name][0])
    p, values, classes = tests[name]
    factors = 1 / np.bincount(target) if priors == "equal" else np.ones(4)
    model = grown(inputs, target, priors=priors).model_
    assert model.split_field(0).name == name
    assert -model.trees[0].nodes["score"][0] == pytest.approx(math.log(p))
    is_low = values <= slow_cut(values, classes, factors)
    agrees = model.condition(1).holds(inputs.dropna(subset=name)) == is_low
    assert agrees.all() or (name in ("group", "flag") and not agrees.any())


def test_levenes_test_finds_a_difference_in_spread():
    base = stats.norm.ppf(np.linspace(0.01, 0.99, 100))
    inputs, target = {"same": np.tile(base, 2), "x": np.append(base, 3 * base + 0.01)}, np.repeat([0, 1], 100)
    model = grown(inputs, target).model_
    assert model.split_field(0).name == "x"
    p = stats.levene(base, 3 * base, center="mean").pvalue
    assert -model.trees[0].nodes["score"][0] == pytest.approx(math.log(p))
    assert grown(inputs, target, alpha=4.1 * p).size_ == 2
    assert grown(inputs, target, alpha=3.9 * p).size_ == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([0, 1, 2] * 9, [10, 11, 12] * 9, "x <= 6"),
        ([1] * 9, [5] * 9, "x <= 3"),
        ([0], [9, 10, 11] * 9, "x <= 5"),
        ([1] * 9, [5, 6, 7] * 9, "x <= 1"),
        ([1, 2, 3] * 9, [7] * 9, "x < 7"),
    ],
)
def test_the_special_cases_of_the_cut(first, second, expected):
    assert branches(grown({"x": first + second}, [0] * len(first) + [1] * len(second)))[0] == expected


@pytest.mark.parametrize(
    ("first", "words"), [([0.1] * 9, "right beside it"), ([0, 1, 2] * 3, "curves cross")]
)
def test_the_inspector_says_which_case_placed_the_cut(first, words):
    table = table_of(pd.DataFrame({"x": first + [5.5, 6, 7] * 9}), ["a"] * 9 + ["b"] * 27)
    finding = Inspector(QUEST().fit(table, Task()), table, 0, Task()).inspect(0, Task())
    assert words in next(step.text for step in finding.detail(0).steps if step.title == "Find the cut")


def test_an_ordinal_of_numbers_keeps_their_distances():
    target = np.repeat([0, 1, 0, 1, 1], [30, 2, 2, 30, 10])
    values = np.repeat([1, 1, 2, 2, 3], [30, 2, 2, 30, 10])
    as_ordinal = grown({"x": pd.Categorical(values**3, ordered=True)}, target).model_.trees[0]
    assert as_ordinal.nodes["score"][0] == pytest.approx(
        -math.log(stats.f_oneway(values[target == 0] ** 3, values[target == 1] ** 3).pvalue)
    )


def test_a_cut_that_leaves_too_small_a_child_makes_a_leaf():
    inputs, target = {"x": [0, 1, 2] * 9 + [10, 11, 12]}, [0] * 27 + [1] * 3
    assert [grown(inputs, target, min_child=least).size_ for least in (3, 4)] == [2, 1]


def test_surrogates_stand_in_and_pruning_cuts_back(tmp_path):
    inputs, target = iris()
    blind = inputs.assign(**{"Petal_Length": np.nan, "Petal_Width": np.nan})
    assert QUESTClassifier().fit(inputs, target).score(blind, target) > 0.6
    assert QUESTClassifier(surrogates=0).fit(inputs, target).score(blind, target) < 0.4
    inputs, target = mixed(1, 2000, gaps=0.1)
    estimator = QUESTClassifier(0, 2, 1, alpha=1, standard_errors=1).fit(inputs, target)
    sequence = estimator.model_.sequence
    assert 2 < estimator.size_ == sequence.leaves[sequence.chosen] < sequence.leaves[-1] / 2
    estimator.save(tmp_path / "saved.model")
    stops = load_model(tmp_path / "saved.model").locate(inputs, Task())
    assert (stops == estimator.model_.locate(inputs, Task())).all()
    for rule in estimator.model_.rules().rules:
        assert (stops[rule.holds(inputs)] == rule.node).all()


def test_the_defaults_leave_room_to_cut_off_one_class_at_a_time():
    target = np.repeat(np.arange(13), [2, *[30] * 12])
    signs = pd.get_dummies(target).add_prefix("sign ").astype("category")
    assert QUESTClassifier().fit(signs, target).score(signs, target) == 1
    assert QUESTClassifier(max_depth=5).fit(signs, target).score(signs, target) < 0.6


def test_a_tree_of_one_leaf_says_so_and_its_advice_works():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame({"x": rng.normal(size=1000)})
    target = rng.random(1000) < np.where(inputs["x"] > 0, 0.4, 0.05)
    plain, even = (QUESTClassifier(priors=each).fit(inputs, target).model_ for each in ("data", "equal"))
    assert (plain.size, plain.notes[0][:25]) == (1, "The tree is a single leaf")
    assert even.size > 1
    assert not even.notes


def test_a_field_of_many_values_is_not_favoured():
    rng, chosen = np.random.default_rng(0), []
    for _trial in range(60):
        inputs = {
            "many": pd.Categorical(rng.integers(0, 15, 300)),
            "two": pd.Categorical(rng.integers(0, 2, 300)),
        }
        field = grown(inputs, np.arange(300) % 2, alpha=1).model_.split_field(0)
        chosen += [field.name] if field else []
    assert 0.3 < chosen.count("many") / len(chosen) < 0.7


def test_a_continuous_target_is_refused():
    with pytest.raises((WorkbenchError, ValueError), match="continuous"):
        QUESTClassifier().fit(*mixed(0, classes=0))
