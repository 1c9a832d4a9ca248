"""What each of these learners must do, whatever the table."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.models.statistical.fitting import fitted, predicted, table_of
from tests.streams import customers, target, through
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.export.text import model_text, rules_text
from workbench.models.learners import LEARNERS
from workbench.models.storage import load_model, save_model
from workbench.nodes.partition import PartitionNode
from workbench.reporting.models import describe
from workbench.reporting.svg import chart_svg
from workbench.task import Cancelled, Task

pytestmark = pytest.mark.filterwarnings("error")

CASES = {
    "neural": ("neural", "buys", {"max_cycles": 15}),
    "neural_number": ("neural", "spend", {"max_cycles": 15}),
    "svm": ("svm", "buys", {}),
    "svm_number": ("svm", "spend", {}),
    "svm_linear": ("svm", "buys", {"kernel": "linear"}),
    "bayes": ("bayes", "buys", {}),
    "logistic": ("logistic", "buys", {}),
    "linear": ("linear", "spend", {}),
    "nonlinear": ("nonlinear", "spend", {}),
}


@pytest.fixture(params=CASES)
def case(request):
    key, name, settings = CASES[request.param]
    return LEARNERS[key](**settings), name


def awkward():
    frame, rows = customers(120), np.arange(120)
    frame["a, b: “c” {0}"] = np.where(rows % 3, 'x, "y": 中', None)
    frame["one level"], frame["none known"] = "same", np.nan
    frame["flag"], frame["code"] = rows % 2 == 0, pd.Categorical(rows % 4)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows * 7 % 50, "D")
    frame["moment"] = (pd.Timestamp("2024-01-01 08:00") + pd.to_timedelta(rows * 11 % 97, "s")).where(
        rows % 9 > 0
    )
    frame["gappy"] = np.where(rows % 5, np.sin(rows), np.nan)
    frame.loc[:2, ["buys", "spend"]] = None
    return frame


def test_an_awkward_table_is_learnt_saved_and_shown(case, tmp_path):
    learner, name = case
    table = table_of(awkward(), name)
    model = learner.fit(table, Task())
    assert model.notes[0] == "3 records with no target were left out."
    expected = predicted(model, table.frame)
    assert np.isfinite(expected).all()
    assert sum(model.importance.values()) == pytest.approx(1)
    save_model(model, tmp_path / "m.model")
    loaded = load_model(tmp_path / "m.model")
    other = table.frame.iloc[:, ::-1].assign(extra=1, code=table.frame["code"].astype(float).astype(str))
    assert_array_equal(predicted(loaded, other), expected)
    assert loaded.fingerprint == model.fingerprint == learner.fit(table, Task()).fingerprint
    assert loaded == model != model.model_copy(update={"records": 1})
    assert len(predicted(model, table.frame[:0])) == 0
    assert model.score(table, Task()).schema.names[len(table.schema)] == f"${learner.prefix}-{name}"
    assert model_text(model).startswith(model.summary())
    assert len(rules_text(model).splitlines()) > 5
    for section in describe(model, table, Task()).sections:
        assert section.sheet or section.notes or "<svg" in chart_svg(section.chart)


def test_unmet_and_extreme_values_are_scored(case):
    model = fitted(*case[:1], customers(), case[1])
    frame = pd.DataFrame({"age": [None, 1e300, -1e300, 0], "region": ["mars", None, "north", ""]})
    assert np.isfinite(predicted(model, frame.assign(spend=np.nan, buys="maybe"))).all()


@pytest.mark.parametrize("change", [lambda x: x + 2**40, lambda x: x * 1e-12, lambda x: x * 1e40])
def test_an_input_s_units_do_not_matter(case, change):
    learner, name = case
    frame = customers()[["age", "region", name]]
    changed = frame.assign(age=change(frame["age"]))
    usual, found = (predicted(fitted(learner, each, name, ["age"]), each) for each in (frame, changed))
    assert_allclose(found, usual, atol=0.003 * np.ptp(usual))


def test_testing_records_teach_nothing(case):
    learner, name = case
    table = through(customers(), target(name), PartitionNode())
    spoilt = table.frame.copy()
    spoilt.loc[~table.training_rows(), ["age", "spend", "region", "buys"]] = [999, np.nan, "north", "yes"]
    models = [learner.fit(each, Task()) for each in (table, Table(table.schema, spoilt))]
    assert models[0].fingerprint == models[1].fingerprint


def test_a_weight_of_zero_leaves_a_record_out(case):
    learner, name = case
    frame = customers().assign(w=np.arange(300) % 3 * 1.5)
    weighted = learner.changed(weight_field="w")
    assert_array_equal(
        *(predicted(fitted(weighted, each, name), frame) for each in (frame, frame[frame["w"] > 0]))
    )


def test_faults_in_the_data_are_named(case):
    learner, name = case
    frame = customers()
    model, infinite = fitted(learner, frame, name), frame.assign(age=frame["age"].replace(30, np.inf))
    with pytest.raises(WorkbenchError, match="lacks: age"):
        predicted(model, frame.drop(columns="age"))
    with pytest.raises(WorkbenchError, match="“age” has infinite"):
        predicted(model, infinite)
    with pytest.raises(WorkbenchError, match="“age” has infinite"):
        fitted(learner, infinite, name)
    with pytest.raises(WorkbenchError, match="negative"):
        fitted(learner.changed(weight_field="w"), frame.assign(w=-1.0), name)
    with pytest.raises(WorkbenchError, match=r"No input varies|differing values"):
        fitted(learner, frame[[name]].assign(x=1.5), name, ["x"])


@pytest.mark.parametrize("rows", [2, 4, 7])
def test_a_handful_of_records(case, rows):
    learner, name = case
    frame = customers(rows).assign(buys=np.resize(["no", "yes"], rows))
    if (learner.key, rows) == ("nonlinear", 2):
        with pytest.raises(WorkbenchError, match="at least 4"):
            fitted(learner, frame, name, ["age", "spend"])
        return
    model = fitted(learner, frame, name, ["age", "spend"])
    assert np.isfinite(predicted(model, frame)).all()
    assert model_text(model)


@pytest.mark.parametrize("key", ["neural", "svm", "linear", "nonlinear"])
def test_a_constant_target_is_predicted(key, tmp_path):
    frame = customers(60).assign(spend=2.5)
    save_model(fitted(LEARNERS[key](), frame, "spend", ["spend"]), tmp_path / "m.model")
    model = load_model(tmp_path / "m.model")
    assert_allclose(predicted(model, frame), 2.5)
    assert model_text(model)


@pytest.mark.parametrize("key", ["neural", "svm", "bayes", "logistic"])
def test_a_class_that_training_lacks_is_never_predicted(key):
    frame = customers().assign(buys=lambda frame: frame["buys"].mask(frame.index < 5, "other"))
    model = LEARNERS[key]().fit(table_of(frame, "buys").take(np.arange(5, 300)), Task())
    assert model.target.values == ("no", "other", "yes")
    assert not predicted(model, frame)[:, 1].any()
    said = np.array(model.target.values)[model.predict(frame, Task()).values]
    assert (said == frame["buys"]).mean() > 0.7


def test_progress_is_told_and_stop_is_heeded(case):
    learner, name = case
    table, told = table_of(customers(), name), []
    learner.fit(table, Task(lambda done, _message: told.append(done)))
    assert told[-1] == 1
    assert len(set(told)) > 3
    task = Task(lambda done, _message: done > 0.15 and task.cancel())
    with pytest.raises(Cancelled):
        learner.fit(table, task)


def damages(value):
    """The value with one part changed, in every way of a few."""
    yield from (None, -7, 10**6, "x", [], [[1.0]])
    if isinstance(value, dict):
        for key in value.keys() - {"learner", "name", "notes", "importance", "steps", "inputs", "target"}:
            yield from ({**value, key: each} for each in damages(value[key]))
    elif isinstance(value, list) and value:
        yield from (value[1:], value + value[-1:])
        yield from ([*value[:-1], each] for each in damages(value[-1]))


def test_a_damaged_file_is_refused_or_still_works(case, tmp_path):
    frame, path, refused = customers(40), tmp_path / "m.model", 0
    save_model(fitted(case[0], frame, case[1]), path)
    document = json.loads(path.read_text("utf-8"))
    for content in damages(document["model"]):
        path.write_text(json.dumps({**document, "model": content}))
        try:
            model = load_model(path)
        except WorkbenchError:
            refused += 1
        else:
            assert np.isfinite(predicted(model, frame)).all()
            assert model_text(model)
    assert refused > 50
