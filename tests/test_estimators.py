import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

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

KINDS = [
    C50Classifier,
    C45Classifier,
    ID3Classifier,
    CARTClassifier,
    CARTRegressor,
    CHAIDClassifier,
    CHAIDRegressor,
    QUESTClassifier,
]


def cannot_apply(estimator):
    if isinstance(estimator, C45Classifier | CHAIDClassifier | CHAIDRegressor):
        return {}
    return {
        "check_sample_weight_equivalence_on_dense_data": "size limits count records, as in C5.0 and rpart"
    }


@parametrize_with_checks(
    [
        C50Classifier(),
        C45Classifier(),
        CARTClassifier(folds=2),
        CARTRegressor(folds=2),
        CHAIDClassifier(),
        CHAIDRegressor(),
        QUESTClassifier(folds=2),
    ],
    expected_failed_checks=cannot_apply,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_are_those_of_the_settings(kind):
    declared = kind._learner.model_fields
    for name, value in kind().get_params().items():
        assert declared[name].default == (() if value is None else value), name


def test_pipeline_and_grid_search():
    inputs, target = mixed(0, 600, classes=2, gaps=0.05)
    scale = ColumnTransformer([("scale", StandardScaler(), ["fine"])], remainder="passthrough").set_output(
        transform="pandas"
    )
    grid = {"c50classifier__min_records": np.array([5, 290])}
    search = GridSearchCV(
        make_pipeline(scale, C50Classifier()), grid, scoring="roc_auc", cv=3, error_score="raise"
    )
    assert search.fit(inputs, target).best_params_ == {"c50classifier__min_records": 5}
    assert search.best_score_ > 0.7


def test_probabilities_follow_the_sorted_classes_whatever_the_categories_order():
    target = pd.Categorical(["high", "low"] * 20, ["low", "unused", "high"])
    estimator = C50Classifier().fit(pd.DataFrame({"x": [1, 0] * 20}), target)
    assert list(estimator.classes_) == ["high", "low"]
    assert estimator.predict_proba(pd.DataFrame({"x": [1]}))[0] == pytest.approx([20.5 / 21, 0.5 / 21])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "estimator",
    [
        C50Classifier(trials=3),
        C50Classifier("rules", True, 3),
        C45Classifier(),
        CARTClassifier(priors="equal"),
        CARTRegressor(),
    ],
    ids=repr,
)
def test_a_saved_model_predicts_the_same(estimator, seed, tmp_path):
    estimator.fit(*mixed(seed, classes=0 if isinstance(estimator, CARTRegressor) else 3, gaps=0.1)).save(
        tmp_path / "a.model"
    )
    new = mixed(seed + 10, gaps=0.2)[0]
    before, after = (
        model.predict(new, Task(), True) for model in (estimator.model_, load_model(tmp_path / "a.model"))
    )
    for name, values in vars(before).items():
        assert np.array_equal(values, getattr(after, name))
    assert (pickle.loads(pickle.dumps(estimator)).predict(new) == estimator.predict(new)).all()


@pytest.mark.parametrize("dtype", [object, "str", "string"])
def test_strings_of_any_dtype_are_sorted_categories_and_are_left_as_they_were(dtype):
    inputs = pd.DataFrame({"word": pd.Series(["z", "", "é", None, "B"] * 20, dtype=dtype)})
    given = inputs.copy()
    estimator = C50Classifier().fit(inputs, [0, 1, 0, 1, 1] * 20)
    (field,) = estimator.model_.inputs
    assert (field.values, field.missing_share) == (("", "B", "z", "é"), 0.2)
    assert estimator.predict(inputs)[[0, 1, 2, 4]].tolist() == [0, 1, 0, 1]
    pd.testing.assert_frame_equal(inputs, given)


def test_a_large_leaf_with_a_few_errors_is_listed_before_a_tiny_pure_one():
    inputs = pd.DataFrame({"kind": ["tiny"] * 3 + ["other"] * 50 + ["large"] * 200})
    tree = C45Classifier().fit(inputs, ["a"] * 3 + ["b"] * 60 + ["a"] * 190)
    assert [rule.cover for rule in tree.model_.rules().rules] == [200, 3, 50]


def test_a_fitted_estimator_prints_its_tree():
    estimator = C50Classifier()
    assert str(estimator) == "C50Classifier()"
    estimator.fit([[1, "a"], [2, "a"]] * 10, ["low", "high"] * 10)
    assert "x0 <= 1 [ Mode: low ] => low (10; 1.0)" in str(estimator)


def test_a_bad_parameter_is_named_at_fit():
    with pytest.raises(WorkbenchError, match="pruning_severity cannot be 120"):
        C50Classifier(pruning_severity=120).fit(*mixed(0))


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, workbench; print(list({'PySide6', 'sklearn', 'numba'} & set(sys.modules)))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "[]\n"
    )
