import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests.streams import csv_source, customers, last_result, noise, target, through
from workbench.data.table import TESTING, TRAINING
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import cross_validate
from workbench.evaluation.results import Records
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.task import Task

C50, CART = MODELING_NODES["c50"], MODELING_NODES["cart"]


@pytest.fixture
def analysed(tmp_path):
    def analysed(frame, *nodes, **settings):
        return last_result(csv_source(frame, tmp_path / "a.csv"), *nodes, AnalysisNode(**settings)).output

    return analysed


@pytest.fixture
def nugget(tmp_path):
    source = csv_source(customers(), tmp_path / "old.csv")
    return NuggetNode(model=last_result(source, target("buys"), C50()).model)


def kinds(evaluation):
    return [part.records for part in evaluation.parts]


def test_class_figures_equal_scikit_learns(analysed):
    analysis = analysed(customers(), target("region"), PartitionNode(), C50())
    frame = analysis.table.frame
    for part, name in zip(analysis.evaluations[0].parts, (TRAINING, TESTING), strict=True):
        assert (part.rows == (frame.Partition == name)).all()
        actual, predicted = (frame[column][part.rows].astype(str) for column in ("region", "$C-region"))
        figures, labels = part.figures, list(part.figures.classes)
        assert (figures.matrix == metrics.confusion_matrix(actual, predicted, labels=labels)).all()
        assert figures.accuracy == metrics.accuracy_score(actual, predicted)
        expected = metrics.precision_recall_fscore_support(
            actual, predicted, labels=labels, zero_division=np.nan
        )
        found = np.array([[each.precision, each.recall, each.f1] for each in figures.per_class], float)
        np.testing.assert_allclose(found.T, expected[:3])
        commonest = frame.region[frame.Partition == TRAINING].mode()[0]
        assert figures.baseline_accuracy == (actual == commonest).mean()


def test_number_figures_equal_scikit_learns(analysed):
    analysis = analysed(customers(), target("spend"), PartitionNode(), CART())
    frame, part = analysis.table.frame, analysis.evaluations[0].headline
    actual, predicted = frame.spend[part.rows], frame["$R-spend"][part.rows]
    guess = np.full(len(actual), frame.spend[frame.Partition == TRAINING].mean())
    assert part.records is Records.TESTING
    assert part.figures.mae == pytest.approx(metrics.mean_absolute_error(actual, predicted))
    assert part.figures.rmse == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert part.figures.r2 == pytest.approx(metrics.r2_score(actual, predicted))
    assert part.figures.baseline_rmse == pytest.approx(metrics.root_mean_squared_error(actual, guess))


def test_on_noise_training_flatters_and_cross_validation_does_not(analysed):
    memorising = CART(pruning="none", max_depth=30, min_parent=2, min_child=1)
    (evaluation,) = analysed(noise(400, 8), target("y"), memorising).evaluations
    training, crossed = evaluation.parts
    assert training.figures.accuracy > 0.95
    assert crossed is evaluation.headline
    assert (crossed.folds, crossed.figures.total) == (10, 400)
    assert crossed.figures.accuracy == pytest.approx(0.5, abs=0.08)
    assert "no test records" in evaluation.notes[0]


def test_a_partition_after_the_model_makes_no_test_records(analysed):
    (evaluation,) = analysed(customers(), target("buys"), C50(), PartitionNode()).evaluations
    assert kinds(evaluation) == [Records.TRAINING, Records.CROSS_VALIDATED]
    assert evaluation.parts[0].figures.total == 300


def test_codes_that_a_learner_takes_for_classes_are_judged_as_classes(analysed):
    (evaluation,) = analysed(customers().assign(grade=[1, 2, 5] * 100), target("grade"), C50()).evaluations
    assert [part.figures.classes for part in evaluation.parts] == [(1, 2, 5)] * 2


def test_cross_validation_can_be_switched_off(analysed):
    (evaluation,) = analysed(customers(), target("buys"), C50(), cross_validate=False).evaluations
    assert kinds(evaluation) == [Records.TRAINING]


def test_a_cross_validation_that_cannot_be_done_costs_only_itself(analysed):
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
    (evaluation,) = analysed(frame, target("y"), C50()).evaluations
    assert kinds(evaluation) == [Records.TRAINING]
    assert "Cross-validation was not possible" in evaluation.notes[1]


def test_folds_see_neither_their_own_records_nor_the_test_part():
    table = through(customers(), target("buys"), PartitionNode())
    training, seen = set(table.frame.index[table.training_rows()]), []

    def fit(records, task):
        seen.append(set(records.frame.index))
        return C50().fit(records, task)

    part = cross_validate(table, table.target, fit, 5, Task())
    held_out = [training - rows for rows in seen]
    assert all(rows < training for rows in seen)
    assert [len(rows) for rows in held_out] == [42] * 5
    assert set().union(*held_out) == training
    assert part.figures.total == 210


def test_the_learners_own_cross_validation_is_stored_and_not_repeated(tmp_path):
    nodes = csv_source(customers(), tmp_path / "a.csv"), target("buys"), C50(cross_validate=True, folds=4)
    result = last_result(*nodes, AnalysisNode())
    part, estimate = result.output.evaluations[0].headline, result.scorings[0].model.estimate
    assert (estimate.folds, estimate.mean) == (4, part.figures.accuracy)
    assert 0 < estimate.standard_error == part.standard_error < 0.1


def test_a_nugget_does_not_call_other_data_training_data(analysed, nugget):
    assert kinds(analysed(customers(seed=1), nugget).evaluations[0]) == [Records.ALL]
    (split,) = analysed(customers(seed=1), PartitionNode(), nugget).evaluations
    assert kinds(split) == [Records.FIRST_PART, Records.TESTING]


@pytest.mark.parametrize("between", [(), (target("buys"),), (target("buys"), PartitionNode())])
def test_a_nugget_knows_the_records_that_it_learnt_from(analysed, nugget, between):
    (evaluation,) = analysed(customers(), *between, nugget).evaluations
    assert kinds(evaluation) == [Records.TRAINING, Records.CROSS_VALIDATED]
    assert evaluation.parts[0].figures.total == 300


def test_a_nugget_knows_its_own_partition(analysed, tmp_path):
    nodes = target("buys"), PartitionNode()
    nugget = NuggetNode(model=last_result(csv_source(customers(), tmp_path / "b.csv"), *nodes, C50()).model)
    assert kinds(analysed(customers(), *nodes, nugget).evaluations[0]) == [Records.TRAINING, Records.TESTING]
    (mixed,) = analysed(customers(), target("buys"), PartitionNode(seed=1), nugget).evaluations
    assert kinds(mixed) == [Records.ALL]
    assert "learnt from some of these records" in mixed.notes[0]


def test_a_class_that_the_model_never_saw_counts_as_wrong(analysed, nugget):
    frame = customers(seed=1)
    frame.loc[:9, "buys"] = "maybe"
    figures = analysed(frame, nugget).evaluations[0].headline.figures
    maybe = figures.per_class[-1]
    assert (figures.total, maybe.value, maybe.false_negatives, maybe.precision) == (300, "maybe", 10, None)


def test_records_without_a_target_are_left_out_and_counted(analysed):
    frame = customers()
    frame.loc[:4, "buys"], frame.loc[5:6, "buys"] = None, "refused"
    (evaluation,) = analysed(frame, target("buys", missing_codes=("refused",)), C50()).evaluations
    assert [(part.figures.total, part.left_out) for part in evaluation.parts] == [(293, 7)] * 2
    assert any("7 records have no value" in note for note in evaluation.notes)


def test_models_stand_side_by_side_and_learn_nothing_from_each_other(tmp_path):
    source = csv_source(customers(), tmp_path / "a.csv")
    result = last_result(source, target("buys"), PartitionNode(), C50(), C50(), CART(), AnalysisNode())
    evaluations = result.output.evaluations
    assert [each.predicted.name for each in evaluations] == ["$C-buys", "$C1-buys", "$R-buys"]
    assert len({each.title for each in evaluations}) == 3
    assert {field.name for each in result.scorings for field in each.model.inputs} <= {
        "age",
        "region",
        "spend",
    }


def test_what_is_lacking_for_an_analysis_is_named(analysed, nugget):
    with pytest.raises(WorkbenchError, match="no predictions"):
        analysed(customers())
    with pytest.raises(WorkbenchError, match="no field “buys”"):
        analysed(customers().drop(columns="buys"), nugget)
    with pytest.raises(WorkbenchError, match="No record has a value for “buys”"):
        analysed(customers().assign(buys=None), nugget)
