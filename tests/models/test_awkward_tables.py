"""Tables that break other tree programs, in every learner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.induction.tables import mixed
from workbench import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    CARTRegressor,
    CHAIDClassifier,
    CHAIDRegressor,
    ID3Classifier,
    QUESTClassifier,
    WorkbenchError,
    load_model,
)
from workbench.task import Task

ON_NUMBERS = [
    C50Classifier(),
    C50Classifier(output="rules", group_symbolics=True),
    C50Classifier(trials=3, winnow=True),
    C45Classifier(),
    CARTClassifier(),
    CHAIDClassifier(),
    QUESTClassifier(),
]


@pytest.fixture(params=ON_NUMBERS, ids=repr)
def learner(request):
    return clone(request.param)


@pytest.fixture(params=[*ON_NUMBERS, ID3Classifier()], ids=repr)
def any_learner(request):
    return clone(request.param)


def repeated(values, times=30):
    return pd.concat([pd.Series(values)] * times, ignore_index=True)


def test_punctuation_and_chinese_in_names_and_values(any_learner, tmp_path):
    inputs = pd.DataFrame({'a,b: "c"|年龄': repeated(["x,y", "p:q", 'say "hi"', "是", "", " "])})
    target = repeated(["好,的", "no: never", "好,的", "'", "'", "no: never"])
    any_learner.fit(inputs, target).save(tmp_path / "模型.model")
    assert list(any_learner.predict(inputs)) == list(target)
    assert 'a,b: "c"|年龄' in str(any_learner)
    assert load_model(tmp_path / "模型.model").fingerprint == any_learner.model_.fingerprint


def test_fields_of_one_level_or_none_and_missing_text(any_learner):
    signal = repeated(["a", "b", "a", "b", None])
    inputs = pd.DataFrame(
        {"one": "same", "none": None, "empty": pd.Categorical([None] * 150), "signal": signal}
    )
    target = repeated(["p", "q", "p", "q", "p"])
    predicted = any_learner.fit(inputs, target).predict(inputs)
    assert list(predicted[signal.notna()]) == list(target[signal.notna()])


def test_no_usable_input_gives_the_majority(learner):
    inputs = pd.DataFrame({"constant": 1.0, "blank": np.full(90, np.nan)})
    assert set(learner.fit(inputs, repeated(["p", "q", "q"])).predict(inputs)) == {"q"}


@pytest.mark.parametrize(
    "pair",
    [
        [False, True],
        pd.array([False, True], "boolean"),
        pd.array([3, 4], "Int64"),
        [20240101, 20240102],
        [10**15, 10**15 + 1],
        [1e-8, 2e-8],
        [1e-300, 2e-300],
        [-1e308, 1e308],
        [1.0, np.nextafter(1.0, 2)],
        np.array([0.1, 0.2], np.float32),
        pd.to_datetime(["2024-02-28", "2024-02-29"]),
        pd.to_datetime(["2024-02-28", "2024-02-29"]).date,
        pd.to_datetime(["2024-01-01 00:00:00.001", "2024-01-01 00:00:00.002"]).tz_localize("Asia/Shanghai"),
        pd.to_timedelta([1, 2], "s"),
    ],
    ids=lambda pair: str(pair[0]),
)
def test_values_that_differ_can_be_separated(learner, pair, tmp_path):
    inputs, target = pd.DataFrame({"x": repeated(pair)}), repeated([0, 1])
    assert list(learner.fit(inputs, target).predict(inputs)) == list(target)
    for rule in learner.model_.rules().rules:
        assert list(rule.holds(inputs)) == list(target == rule.prediction)
    learner.save(tmp_path / "saved.model")
    assert list(load_model(tmp_path / "saved.model").predict(inputs, Task()).values) == list(target)


def test_many_large_close_integers(learner):
    order = np.random.default_rng(0).permutation(5000)
    inputs = pd.DataFrame({"x": 10**15 + order})
    target = order > (1499 if isinstance(learner, CHAIDClassifier) else 1234)  # it cuts between bins
    assert (learner.fit(inputs, target).predict(inputs) == target).mean() > 0.999


def test_an_unseen_category_is_a_missing_value(any_learner):
    inputs, target = mixed(1, 600)
    inputs = inputs[["group", "flag"]].astype(str)
    any_learner.fit(inputs, target)
    assert (
        any_learner.predict_proba(inputs.assign(group="new"))
        == any_learner.predict_proba(inputs.assign(group=None))
    ).all()


def test_columns_are_found_by_name_and_categories_by_value(learner):
    inputs, target = mixed(2, gaps=0.1)
    shuffled = inputs.iloc[:, ::-1].assign(
        extra="text", group=inputs["group"].cat.reorder_categories(list("fedcba"))
    )
    assert (learner.fit(inputs, target).predict(shuffled) == learner.predict(inputs)).all()
    with pytest.raises(WorkbenchError, match="missing: noise"):
        learner.predict(inputs.drop(columns="noise"))


@pytest.mark.parametrize("learnt", [[1, 2, 3], [1.0, 2.0, 3.0], ["1", "2", "3"]], ids=repr)
def test_a_code_is_the_same_however_it_was_read(any_learner, learnt):
    any_learner.fit(pd.DataFrame({"code": repeated(learnt).astype("category")}), repeated(list("pqr")))
    for codes in [3, 1, 2], [3.0, 1.0, 2.0], ["3", "1", "2"], ["3.0", "1.0", "2.0"]:
        assert list(any_learner.predict(pd.DataFrame({"code": codes}))) == list("rpq")


def test_numbers_that_arrive_as_text(learner):
    learner.fit(pd.DataFrame({"x": repeated([1, 2])}), repeated(["p", "q"]))
    assert list(learner.predict(pd.DataFrame({"x": ["2", "1.0"]}))) == ["q", "p"]
    with pytest.raises(WorkbenchError, match="“x” should hold numbers, but has “many”"):
        learner.predict(pd.DataFrame({"x": ["2", "many"]}))


def test_records_with_no_target_or_no_weight_are_left_out_and_counted(learner):
    inputs, target = mixed(3)
    without = learner.fit(inputs, target, np.arange(300) >= 10).predict(inputs)
    assert learner.model_.notes[0] == "10 records of zero or missing weight were left out."
    assert learner.model_.trees[0].nodes["weight"][0] == pytest.approx(290)
    assert (learner.fit(inputs, target.mask(target.index < 10)).predict(inputs) == without).all()
    assert (learner.model_.records, learner.model_.notes[0]) == (
        290,
        "10 records with no target were left out.",
    )


def test_weights_with_winnowing_keep_the_useful_fields():
    inputs, _target = mixed(4, 1000)
    target = (inputs["fine"] > 0) | (inputs["group"] == "a")
    estimator = C50Classifier(winnow=True).fit(inputs, target, np.random.default_rng(0).uniform(1, 3, 1000))
    assert estimator.model_.notes == ("Winnowing dropped: noise, tied, few, grade, flag.",)
    assert estimator.score(inputs, target) == 1


def test_the_scale_of_the_weights_does_not_matter(learner):
    inputs, target = mixed(5)
    assert (
        learner.fit(inputs, target, np.full(300, 2.0**-9)).predict(inputs)
        == learner.fit(inputs, target).predict(inputs)
    ).all()


@pytest.mark.parametrize(
    "estimator",
    [C45Classifier(1, pruning="none", threshold_charge=False), CARTClassifier(0, 2, 1, pruning="none")],
    ids=repr,
)
def test_a_tree_two_thousand_levels_deep(estimator, tmp_path):
    inputs, target = pd.DataFrame({"x": np.arange(2101)}), np.arange(2101) % 2
    estimator.fit(inputs, target).save(tmp_path / "deep.model")
    assert estimator.model_.trees[0].depths.max() >= 2000
    assert (load_model(tmp_path / "deep.model").predict(inputs, Task()).values == target).all()
    assert str(estimator).count("=>") == estimator.rules().count("then") == 2101


def test_c50_prunes_a_very_deep_tree():
    inputs, target = pd.DataFrame({"x": np.arange(40 * 2100)}), np.arange(40 * 2100) // 40 % 2
    estimator = C50Classifier(global_pruning=False).fit(inputs, target)
    assert estimator.model_.trees[0].depths.max() >= 2000
    assert estimator.score(inputs, target) > 0.99


def test_bad_values_get_a_clear_error(learner):
    inputs, target = pd.DataFrame({"x": repeated([1.0, 2.0])}), repeated(["p", "q"])
    for infinity in np.inf, -np.inf:
        with pytest.raises(WorkbenchError, match="“x” has infinite values"):
            learner.fit(inputs.replace(2.0, infinity), target)
    with pytest.raises(WorkbenchError, match="“x” has infinite values"):
        learner.fit(inputs, target).predict(pd.DataFrame({"x": [np.inf]}))
    with pytest.raises(WorkbenchError, match="negative"):
        learner.fit(inputs, target, repeated([1, -1]))
    with pytest.raises(WorkbenchError, match="only one class, “p”"):
        learner.fit(inputs, repeated(["p", "p"]))
    with pytest.raises(WorkbenchError, match="no records"):
        learner.fit(inputs[:0], target[:0])
    with pytest.raises(WorkbenchError, match="infinite"):
        CARTRegressor().fit(inputs, repeated([1, np.inf]))


def test_id3_points_elsewhere_for_a_continuous_field():
    with pytest.raises(WorkbenchError, match=r"continuous: noise, fine, tied, few\. Use C4\.5.*bins"):
        ID3Classifier().fit(*mixed(0))


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-9), (1e9, 1), (0, 1e9)])
@pytest.mark.parametrize("kind", [CARTRegressor, CHAIDRegressor])
def test_regression_does_not_depend_on_the_targets_scale(kind, offset, scale):
    inputs, target = mixed(6, classes=0)
    usual = kind().fit(inputs, target).predict(inputs)
    assert (kind().fit(inputs, offset + scale * target).predict(inputs) - offset) / scale == pytest.approx(
        usual, abs=1e-5
    )
