import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from tests.induction import slow_chaid
from tests.induction.tables import mixed, table_of
from tests.models.steered import edited
from tests.reference.answers import FOLDER, load
from workbench import CHAIDClassifier, CHAIDRegressor, WorkbenchError, load_model
from workbench.evaluation.explanation import Way, explain
from workbench.gui.views import wording
from workbench.models.chaid import CHAID
from workbench.models.edits import Split
from workbench.models.inspection.inspector import Inspector
from workbench.task import Task

# From SPSS Statistics 26: parent, condition, class counts, adjusted p of the node's own split.
IRIS = [
    (-1, "None", [50, 50, 50], 4.759674e-51),
    (0, "Petal_Width <= 0.4", [48, 0, 0], 1),
    (0, "0.4 < Petal_Width <= 1.3", [2, 28, 0], 2.592278e-07),
    (0, "1.3 < Petal_Width <= 1.7", [0, 21, 5], 4.651221e-03),
    (0, "Petal_Width > 1.7", [0, 1, 45], 2.712140e-02),
    (2, "Sepal_Width <= 3", [0, 28, 0], 1),
    (2, "Sepal_Width > 3", [2, 0, 0], 1),
    (3, "Petal_Length <= 4.9", [0, 19, 1], 6.195373e-05),
    (3, "Petal_Length > 4.9", [0, 2, 4], 1),
    (4, "Petal_Length <= 4.9", [0, 1, 5], 4.291764e-02),
    (4, "Petal_Length > 4.9", [0, 0, 40], 1),
    (7, "Sepal_Length <= 5", [0, 0, 1], 1),
    (7, "Sepal_Length > 5", [0, 19, 0], 1),
    (9, "Sepal_Width <= 3", [0, 0, 5], 1),
    (9, "Sepal_Width > 3", [0, 1, 0], 1),
]


def iris():
    return [
        pd.concat(parts, ignore_index=True) for parts in zip(load("iris"), load("iris", "test"), strict=True)
    ]


def branches(estimator, node=0):
    return [str(estimator.model_.condition(child)) for child in estimator.model_.trees[0].children(node)]


def root_log_p(estimator):
    return -estimator.model_.trees[0].nodes["score"][0]


def fit_counts(values, counts, **settings):
    """One field; `counts[value][class]` become the weights."""
    counts = np.array(counts, float)
    inputs = pd.DataFrame({"x": pd.Series(values).repeat(counts.shape[1])})
    target = np.tile(np.arange(counts.shape[1]), len(counts))
    return CHAIDClassifier(**{"max_depth": 1} | settings).fit(inputs, target, counts.reshape(-1))


def test_spss_iris_tree():
    model = CHAIDClassifier(4, 2, 1).fit(*iris()).model_
    tree = model.trees[0]
    found = [
        (tree.parents[node], str(model.condition(node)), list(tree.counts[node])) for node in range(len(tree))
    ]
    assert found == [node[:3] for node in IRIS]
    assert np.exp(-tree.nodes["score"]) == pytest.approx([node[3] for node in IRIS], rel=1e-6, abs=0)


def test_the_inspector_gives_spss_figures():
    table = table_of(*iris())
    model = CHAID(max_depth=4, min_parent=2, min_child=1).fit(table, Task())
    inspector = Inspector(model, table, 0, Task())
    expected = {
        0: (258.699666, 6, 84),
        2: (30, 1, 6),
        3: (11.299683, 1, 6),
        4: (6.814815, 1, 3),
        7: (20, 1, 8),
    }
    for node, (statistic, freedom, multiplier) in expected.items():
        finding = inspector.inspect(node, Task())
        best = finding.ranking[0]
        assert best.rival.figures[:2] == pytest.approx((statistic, freedom))
        assert finding.detail(best.field).steps[-1].equations[0].result == str(multiplier)
    assert inspector.inspect(0, Task()).ranking[0].rival.texts == {1: "6", 2: "4.760e−51"}


def test_intervals_by_hand_need_not_follow_the_bins():
    table = table_of(pd.DataFrame({"x": np.arange(1000) - 0.5}), np.arange(1000) > 333)
    model = CHAID().fit(table, Task())
    steered = edited(model, table, 0, "split", Split(field="x", thresholds=(10, 333)))
    assert list(steered.trees[0].nodes["records"]) == [1000, 11, 323, 666]
    too_many = edited(model, table, 0, "split", Split(field="x", thresholds=tuple(range(500))))
    assert "cannot make such a split" in too_many.misfits[0]


def test_spss_boston_tree():
    table = pd.read_csv(FOLDER / "data" / "boston.csv", dtype={"CHAS": "category", "RAD": "category"})
    inputs, target = table.drop(columns="MEDV"), table["MEDV"]
    estimator = CHAIDRegressor(5, 2, 1).fit(inputs, target)
    tree = estimator.model_.trees[0]
    assert list(tree.thresholds(0)) == [4.63, 7.74, 11.34, 15.55, 18.06, 23.09]
    assert math.exp(root_log_p(estimator)) == pytest.approx(4.930917e-116, rel=1e-6, abs=0)
    assert (len(tree), estimator.size_) == (156, 105)
    assert ((estimator.predict(inputs) - target) ** 2).mean() == pytest.approx(4.844083)


def test_titanic_ports_given_as_frequencies():
    estimator = fit_counts(list("CQS"), [[109, 48], [56, 7], [517, 106]])
    assert branches(estimator) == ["x = C", 'x in [ "Q" "S" ]']
    assert math.exp(root_log_p(estimator)) == pytest.approx(1.505357e-04)


@pytest.mark.parametrize(
    ("test", "settings"),
    [
        ("pearson", {}),
        ("pearson", {"method": "exhaustive"}),
        ("pearson", {"resplit": True, "alpha_merge": 0.2, "bonferroni": False, "bins": 6}),
        ("likelihood_ratio", {"chi_square": "likelihood_ratio", "min_child": 25}),
        ("ordinal", {"max_depth": 1, "bins": 5}),
        ("f", {"min_child": 1}),
        ("f", {"method": "exhaustive", "min_child": 25}),
        ("f", {"resplit": True, "alpha_merge": 0.2}),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(2))
def test_the_same_tree_as_the_slow_search(test, settings, seed):
    inputs, target = mixed(seed, 400, 0 if test == "f" else 3 + seed, gaps=0.1 * (seed % 2))
    kind = CHAIDRegressor if test == "f" else CHAIDClassifier
    estimator = kind(**{"max_depth": 2, "min_parent": 20, "min_child": 5} | settings)
    target = target if test in ("f", "ordinal") else target.cat.as_unordered()
    model = estimator.fit(inputs, target).model_
    expected = slow_chaid.grow(inputs, np.array(target if test == "f" else target.cat.codes), test, estimator)
    nodes = model.trees[0].nodes
    fields = [getattr(model.split_field(node), "name", None) for node in range(len(nodes))]
    assert list(zip(nodes["records"], fields, strict=True)) == [node[:2] for node in expected]
    assert -nodes["score"] == pytest.approx([node[2] for node in expected], abs=1e-5)


@pytest.mark.parametrize("test", ["pearson", "f"])
def test_many_small_categories_merge_as_in_the_slow_search(test):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 40, 300)
    target = rng.normal(size=40)[codes] + rng.normal(size=300)
    target = target if test == "f" else np.digitize(target, [-1, 0, 1])
    estimator = (CHAIDRegressor if test == "f" else CHAIDClassifier)(1, 2, 1, bonferroni=False)
    model = estimator.fit(pd.DataFrame({"x": pd.Categorical(codes)}), target).model_
    groups = [model.condition(child).values for child in model.trees[0].children(0)]
    assert groups == slow_chaid.grouping(codes, target, False, test, estimator)[0]


def test_resplitting_undoes_an_early_merge():
    counts = [[100 - share, share] for share in (42, 48, 52, 58, 95)]
    for values in [1, 2, 3, 4, 5], list("abcde"):
        for resplit, weights in (False, [500, 400, 100]), (True, [500, 200, 200, 100]):
            assert (
                list(fit_counts(values, counts, resplit=resplit).model_.trees[0].nodes["weight"]) == weights
            )


@pytest.mark.parametrize("classes", [2, 3, 4, 9])
def test_p_values_far_below_the_smallest_float(classes):
    counts = 1e6 + 1e5 * np.eye(2, classes)
    statistic, half = stats.chi2_contingency(counts, correction=False).statistic, (classes - 1) / 2
    tail = (half - 1) * math.log(statistic / 2) - statistic / 2 - special.gammaln(half)
    assert tail < -2000
    assert root_log_p(fit_counts(list("ab"), counts)) == pytest.approx(tail, abs=2e-3)


@pytest.mark.parametrize("kind", [CHAIDClassifier, CHAIDRegressor])
def test_the_stronger_of_two_overwhelming_fields_wins(kind):
    rng = np.random.default_rng(0)
    target = rng.integers(0, 2, 50_000)
    inputs = pd.DataFrame(
        {name: target ^ (rng.random(50_000) < noise) for name, noise in (("a", 0.1), ("b", 0.09))}
    )
    assert kind().fit(inputs, target).model_.split_field(0).name == "b"


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ([10, 50, 90, 50], ["x <= 1", "1 < x <= 2 or missing", "x > 2"]),
        ([10, 50, 90, 10], ["x <= 1 or missing", "1 < x <= 2", "x > 2"]),
        ([10, 10, 50, 90], ["x <= 2", "x > 2", "x is missing"]),
        ([10, 10, 10, 90], ["x is not missing", "x is missing"]),
    ],
)
def test_missing_numbers_join_their_like_or_stand_alone(shares, expected):
    estimator = fit_counts([1, 2, 3, np.nan], [[100 - share, share] for share in shares])
    assert branches(estimator) == expected
    assert estimator.predict_proba(pd.DataFrame({"x": [1, 2, 3, None]}))[:, 1] * 100 == pytest.approx(shares)


def test_the_views_wording():
    model = fit_counts([1, 2, 3, np.nan], [[90, 10], [50, 50], [10, 90], [50, 50]]).model_
    assert wording.branch_text(model.condition(2)) == "(1, 2] or missing"
    assert wording.condition_text(model.condition(2)) == "1 < x ≤ 2 or missing"
    assert wording.phrases(model.conditions(2)) == ["1 < x ≤ 2 or missing"]


def test_a_value_that_fits_no_branch_follows_the_largest():
    for values in [1, 2, 3], list("abc"):
        estimator = fit_counts(values, [[90, 10], [100, 100], [10, 90]])
        assert list(estimator.predict_proba(pd.DataFrame({"x": [None]}))[0]) == [0.5, 0.5]
        assert estimator.rules().endswith("follows the largest branch.\n")


@pytest.mark.parametrize("classes", [0, 3])
def test_rules_explanations_and_saved_models_agree_with_the_predictions(classes, tmp_path):
    inputs, target = mixed(3, 3000, classes, gaps=0.15)
    estimator = (CHAIDClassifier if classes else CHAIDRegressor)(0, 2, 1, alpha_split=0.5).fit(inputs, target)
    estimator.save(tmp_path / "saved.model")
    model, new = load_model(tmp_path / "saved.model"), mixed(4, 3000, gaps=0.3)[0]
    new["group"] = new["group"].cat.rename_categories({"a": "never seen"})
    rules = model.rules().rules
    for frame in inputs, new:
        stops, predicted, covered = model.locate(frame, Task()), estimator.predict(frame), 0
        for rule in rules:
            holds = rule.holds(frame)
            assert (stops[holds] == rule.node).all()
            assert (predicted[holds] == rule.prediction).all()
            assert frame is new or holds.sum() == rule.cover
            covered += holds.sum()
        assert covered > 2000
    explanations = [explain(model, 0, rules, new, row, Task()) for row in range(60)]
    assert [each.ends[0][0] for each in explanations] == list(stops[:60])
    assert Way.AS_MISSING in {step.way for each in explanations for step in each.steps}


@pytest.mark.parametrize("kind", [CHAIDClassifier, CHAIDRegressor])
def test_a_weight_is_so_many_copies(kind):
    inputs, target = mixed(5, 300, 3 * (kind is CHAIDClassifier), gaps=0.05)
    weights = np.random.default_rng(0).integers(0, 5, 300)
    rows = np.repeat(np.arange(300), weights)
    weighted, copied = kind().fit(inputs, target, weights), kind().fit(inputs.iloc[rows], target.iloc[rows])
    assert weighted.size_ > 5
    assert str(weighted) == str(copied)


def test_costs_change_predictions_but_not_splits():
    inputs, target = mixed(6, 1000, 2)
    plain = CHAIDClassifier().fit(inputs, target)
    for cost in 0, 10:
        costed = CHAIDClassifier(costs={("c00", "c01"): cost}).fit(inputs, target)
        assert list(costed.model_.trees[0].nodes["records"]) == list(plain.model_.trees[0].nodes["records"])
        assert ((costed.predict(inputs) == "c00").sum() > (plain.predict(inputs) == "c00").sum()) == (
            cost > 1
        )


def test_an_ordinal_target_ignores_a_difference_that_is_no_shift():
    inputs = pd.DataFrame({"x": list("aaabbb")})
    for is_ordered, leaves in (False, 2), (True, 1):
        target = pd.Categorical(list("pqrpqr"), ordered=is_ordered)
        assert CHAIDClassifier().fit(inputs, target, [40, 10, 40, 10, 70, 10]).size_ == leaves
    with pytest.raises(WorkbenchError, match="101 classes"):
        CHAIDClassifier().fit(pd.DataFrame({"x": range(101)}), pd.Categorical(range(101), ordered=True))


def test_sixty_four_branches_and_thousands_of_categories():
    numbers = np.arange(6400)
    assert CHAIDRegressor(1, bins=64).fit(pd.DataFrame({"x": numbers}), numbers).size_ == 64
    shops = pd.DataFrame({"shop": pd.Categorical(numbers % 1600)})
    assert CHAIDClassifier().fit(shops, numbers % 8).size_ == 8


def test_the_same_tree_on_one_thread_or_two(monkeypatch):
    inputs, target = mixed(7, 30_000, gaps=0.05)
    found = set()
    for threads in "12":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        found.add(CHAIDClassifier(0, 2, 1).fit(inputs, target).model_.fingerprint)
    assert len(found) == 1


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("missing", [4, 0]),
        ("missing", [-1, 0]),
        ("missing", [0, 1]),
        ("threshold", [2, 1]),
        ("flipped", [1, 0]),
    ],
)
def test_a_damaged_split_is_refused(column, values, tmp_path):
    path = tmp_path / "damaged.model"
    fit_counts([1, 2, 3], [[90, 10], [50, 50], [10, 90]]).save(path)
    stored = json.loads(path.read_text())
    stored["model"]["trees"][0]["tests"][column] = values
    path.write_text(json.dumps(stored))
    with pytest.raises(WorkbenchError, match="damaged"):
        load_model(path)


def test_a_split_with_too_few_thresholds_is_refused(tmp_path):
    path = tmp_path / "damaged.model"
    fit_counts([1, 2, 3], [[90, 10], [50, 50], [10, 90]]).save(path)
    stored = json.loads(path.read_text())
    tree = stored["model"]["trees"][0]
    tree["tests"], tree["nodes"]["tests"][0] = {name: values[:1] for name, values in tree["tests"].items()}, 1
    path.write_text(json.dumps(stored))
    with pytest.raises(WorkbenchError, match="thresholds do not fit"):
        load_model(path)
