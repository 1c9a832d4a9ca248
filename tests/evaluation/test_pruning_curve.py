from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.induction.tables import table_of
from tests.models.steered import case, edited
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import cross_validate
from workbench.evaluation.pruning_curve import pruning_curves
from workbench.evaluation.results import Records
from workbench.models.c50 import C50
from workbench.models.edits import Split
from workbench.nodes.partition import PartitionNode
from workbench.stream.node import Context
from workbench.task import Task


def curve_of(model, table):
    return list(pruning_curves(model, table, Task()))[-1]


def errors(curve):
    return [(stop.size, stop.training, stop.validated) for stop in curve.stops]


@pytest.mark.parametrize(
    "name", ["c50", "c45", "c45 mdl", "cart", "cart twoing", "cart costs", "cart numbers"]
)
def test_each_stop_is_the_tree_that_its_settings_give_afresh(name):
    learner, table = case(name, rows=200)
    curve = curve_of(learner.fit(table, Task()), table)
    sizes = [stop.size for stop in curve.stops]
    assert len(sizes) > 2
    assert sizes == sorted(set(sizes))
    assert curve.simplest <= curve.best
    assert curve.current is not None or name == "c45 mdl"
    for index, stop in enumerate(curve.stops):
        model, analysis = curve.trial_run(index, Task())
        afresh = learner.changed(**stop.notch.changes).fit(Table(table.schema, table.frame), Task())
        assert (afresh.size, afresh.fingerprint) == (stop.size, model.fingerprint)
        figures = analysis.evaluations[0].parts[0].figures
        if name != "cart costs":
            assert stop.training == pytest.approx(
                figures.rmse if name == "cart numbers" else 1 - figures.accuracy
            )


def test_the_validated_error_is_that_of_cross_validation():
    learner, table = case("c50", rows=200)
    curve = curve_of(learner.fit(table, Task()), table)
    part = cross_validate(table, table.target, learner.fit, 10, Task())
    assert curve.stops[curve.current].validated == pytest.approx(1 - part.figures.accuracy)


def test_cart_starts_at_the_best_of_its_own_curve():
    learner, table = case("cart numbers")
    curve = curve_of(learner.fit(table, Task()), table)
    assert curve.current == curve.best


@pytest.mark.parametrize("name", ["c50", "cart"])
def test_the_test_partition_stays_out(name):
    learner, table = case(name)
    table = PartitionNode().run([table], Context()).table
    target = table.frame["y"].where(table.training_rows(), np.roll(table.frame["y"], 1))
    spoilt = replace(table, frame=table.frame.assign(y=target))
    curve = curve_of(learner.fit(table, Task()), table)
    assert errors(curve) == errors(curve_of(learner.fit(spoilt, Task()), spoilt))
    analysis = curve.trial_run(0, Task())[1]
    assert [part.records for part in analysis.evaluations[0].parts] == [Records.TRAINING]
    assert len(analysis.table) == table.training_rows().sum()


@pytest.mark.parametrize("name", ["c50", "cart"])
def test_edits_by_hand_hold_at_every_stop(name):
    learner, table = case(name, rows=150)
    model = edited(learner.fit(table, Task()), table, 0, "split", Split(field="noise", thresholds=(0.5,)))
    curve = curve_of(edited(model, table, 0, "rest"), table)
    assert len(curve.stops) > 1
    assert curve.current is not None
    assert {stop.model.split_field(0).name for stop in curve.stops} == {"noise"}


def test_a_fold_that_is_left_with_one_class_is_passed_over():
    table = table_of(pd.DataFrame({"x": [0, 1, 2] * 4}), ["a"] * 11 + ["b"])
    curve = curve_of(C50().fit(table, Task()), table)
    assert (curve.folds_done, curve.stops[0].validated) == (10, 0)


def test_other_records_than_the_models_own_are_refused():
    learner, table = case("c50")
    with pytest.raises(WorkbenchError, match="all the records"):
        curve_of(learner.fit(table, Task()), table.take(np.arange(100)))
