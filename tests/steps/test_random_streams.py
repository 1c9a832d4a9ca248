"""What must hold of any stream, checked by the labels of its source records."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.random_streams import NUMBERS, Planner, labels, sources
from workbench.data.table import TESTING, TRAINING, Table
from workbench.evaluation.cross_validation import Folds
from workbench.evaluation.results import Records
from workbench.nodes.aggregate import AggregateNode
from workbench.nodes.merge import MergeNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import SortKey, SortNode
from workbench.nodes.registry import MODELING_NODES
from workbench.steps.recipe import steps_of
from workbench.steps.refitting import refitted, unbalanced
from workbench.task import Task

CART = MODELING_NODES["cart"](pruning="none")


def customers_in(table):
    return set(table.frame["#customers"].dropna())


def customers_of(records):
    """Without a customer, groups of an Aggregate have no label to tell them apart."""
    return [record for record in records if record[0]]


def raw_records(table):
    """The source values of each record, found by its labels."""
    parts = [
        frame.set_index(f"#{name}").reindex(table.frame[f"#{name}"].astype(object)).reset_index(drop=True)
        for name, frame in sources(0).items()
        if f"#{name}" in table.schema
    ]
    raw = pd.concat(parts, axis="columns")
    return raw.loc[:, ~raw.columns.duplicated()]


def check_known_values_stay(plan):
    if plan.has(AggregateNode):
        return
    table = plan.result().table
    raw = raw_records(table)
    changed = {step.name for step in steps_of(table) if step.kind == "compute"}
    for name in {"buys"}.union(*NUMBERS.values()).intersection(table.schema.names, raw) - changed:
        known = raw[name].notna().to_numpy()
        assert table.frame[name][known].tolist() == raw[name][known].tolist()


def check_made_again_alike(plan):
    table = plan.result(CART).table
    again = refitted(table, table.row_numbers[:0], Task())
    pd.testing.assert_frame_equal(again.frame.astype(object), table.frame.astype(object))


def check_records_keep_their_row_numbers(plan):
    table = plan.result().table
    again = refitted(table, table.row_numbers[::3], Task())
    before, after = (dict(zip(labels(each), each.row_numbers, strict=True)) for each in (table, again))
    assert all(before[label] == after[label] for label in customers_of(before.keys() & after.keys()))


def check_no_customer_straddles_parts(plan):
    table = plan.result(*[PartitionNode()] * (not plan.has(PartitionNode))).table
    training, testing = (
        table.take(table.frame["Partition"].eq(part).to_numpy()) for part in (TRAINING, TESTING)
    )
    assert not customers_in(training) & customers_in(testing)


def check_folds_hold_out_the_records_that_they_judge(plan):
    table = plan.result().table
    folds = Folds(table, table.target, 3, Task())
    assert len(set(labels(folds.records))) == len(folds.records)
    for number in range(len(folds)):
        fold = folds.fold(number, Task())
        assert not customers_in(fold.training) & customers_in(fold.held_out)
        assert labels(fold.held_out) == labels(folds.records.take(fold.rows))


def check_analysis_counts_each_record_once(plan):
    analysis = plan.result(CART, AnalysisNode(folds=2)).output
    once = analysis.table.frame[~pd.Series(labels(analysis.table)).duplicated().to_numpy()]
    once = once.dropna(subset=[name for name in ("buys", "Partition") if name in once])
    parts = [part for part in analysis.evaluations[0].parts if part.records is not Records.CROSS_VALIDATED]
    assert sum(part.figures.total for part in parts) == len(once)
    hits = once["buys"].astype(object) == once["$R-buys"].astype(object)
    assert sum(part.figures.correct for part in parts) == hits.sum()


def check_a_nugget_prepares_as_from_raw_records(plan):
    if plan.has(AggregateNode):
        return
    model = plan.result(CART, data=sources(1)).model
    scored = plan.result(NuggetNode(model=model)).table
    alone = model.prepared(Table.from_frame(raw_records(scored)), Task())
    whole = np.array([all(label) for label in labels(scored)])
    for field in model.inputs:
        found, expected = (each.frame[field.name][whole].astype(object) for each in (scored, alone))
        pd.testing.assert_series_equal(found, expected, check_index=False)


def check_merges_pair_as_pandas_does(plan):
    for at, (node, inputs) in enumerate(plan.lines):
        if isinstance(node, MergeNode) and node.join != "anti":
            left, right = (plan.result(line=each).table.frame for each in inputs)
            (key,), how = node.by, {"full": "outer"}.get(node.join, node.join)
            expected = left.merge(right.fillna({key: -1} if key == "id" else {}), how, key)
            assert Counter(labels(plan.result(line=at).table)) == Counter(labels(Table.from_frame(expected)))


def check_nothing_learns_from_a_withheld_customer(plan):
    table = plan.result().table
    whole = unbalanced(table, Task())
    withheld = whole.row_numbers[whole.frame["#customers"].notna()][::3]
    out = {label for record in labels(whole.take(np.isin(whole.row_numbers, withheld))) for label in record}
    nudged = dict(sources(0))
    for name in ("customers", "orders", "profiles"):
        nudged[name] = frame = nudged[name].copy()
        frame.loc[frame[f"#{name}"].isin(out), list(NUMBERS[name])] -= 1e-9
    one, other = (refitted(each, withheld, Task()) for each in (table, plan.result(data=nudged).table))
    frames = (each.frame[each.training_rows() & each.frame["#customers"].notna()] for each in (one, other))
    pd.testing.assert_frame_equal(*(frame.astype(object) for frame in frames), check_exact=True)


def check_scores_stay_with_their_records(plan):
    scored = plan.result(CART).table
    later = plan.result(CART, SortNode(by=(SortKey(field="$RC-buys"),)), PartitionNode(seed=1)).table
    before, after = (dict(zip(labels(each), each.frame["$RC-buys"], strict=True)) for each in (scored, later))
    assert all(before[label] == after[label] for label in customers_of(before.keys() & after.keys()))


CHECKS = [check for name, check in list(globals().items()) if name.startswith("check_")]


@pytest.mark.parametrize("seed", range(10))
def test_a_random_stream_keeps_its_records_apart(seed):
    plan = Planner(seed).whole()
    print(plan)
    for check in CHECKS:
        check(plan)
