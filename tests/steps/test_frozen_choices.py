"""A choice that was learnt from records, and cannot be made again, is never tested on those records."""

import numpy as np
import pandas as pd
import pytest

from tests.preparing import after
from tests.streams import noise, target
from workbench.data.fields import Role
from workbench.errors import WorkbenchError
from workbench.evaluation.pruning_curve import pruning_curves
from workbench.evaluation.results import Records
from workbench.models.edits import Edit, path_to
from workbench.nodes.auto_model import AutoModelNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.documents import parse_stream, stream_text
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.generating import filter_used, select_branch
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import SampleNode, SortKey, SortNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.scaling import NormalizeNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.node import Context
from workbench.stream.stream import Stream
from workbench.task import Task

C50, CART = MODELING_NODES["c50"], MODELING_NODES["cart"]
BAYES = MODELING_NODES["bayes"](structure="naive")
Y, HALF, SORT = target("y"), PartitionNode(testing=50), SortNode(by=(SortKey(field="x0"),))
NOISE, OTHER = noise(120, 100), noise(120, 100, seed=1)


def judged(frame, *nodes):
    return after(frame, *nodes, AnalysisNode(folds=4)).output.evaluations[-1]


def is_refused(evaluation, reason):
    return [part.records for part in evaluation.parts] == [Records.TRAINING] and reason in evaluation.notes[
        -1
    ]


def as_input(name):
    return TypeNode(edits=(FieldEdit(name=name, role="input"),))


def nugget(frame, *nodes):
    return NuggetNode(model=after(frame, Y, *nodes).model)


def purest_branch(frame, *before):
    built = after(frame, Y, *before, CART(pruning="none", max_depth=3))
    counts = built.model.trees[0].counts
    purity = np.where(
        (counts.sum(axis=1) >= 20) & counts.all(axis=1), counts.max(axis=1) / counts.sum(axis=1), 0
    )
    return select_branch(built.model, int(purity.argmax()), 0, built.table.schema)


def test_a_branch_of_a_tree_is_not_cross_validated_on_the_trees_records():
    branch = purest_branch(NOISE)
    assert judged(NOISE, Y, SelectNode(condition=branch.condition), C50()).headline.figures.accuracy > 0.7
    narrowed = branch.changed(condition=branch.condition + " AND x1 < 9")
    for nodes in ((branch,), (C50(), branch), (SORT, SampleNode(share=90), narrowed)):
        assert is_refused(judged(NOISE, Y, *nodes, CART()), "Select node's condition was learnt")
    with pytest.raises(WorkbenchError, match="generate the Select again"):
        after(NOISE, Y, branch, AutoModelNode(others=False))


def test_a_branch_of_a_tree_is_not_tested_on_the_trees_records():
    branch = purest_branch(NOISE)
    for nodes in ((branch, HALF), (HALF, branch), (PartitionNode(seed=1), purest_branch(NOISE, HALF))):
        with pytest.raises(WorkbenchError, match="generate the Select again"):
            judged(NOISE, Y, *nodes, C50())


def test_a_branch_of_a_partitioned_tree_reports_chance():
    frames = [noise(160, 40, seed=seed) for seed in range(6)]
    parts = [judged(frame, Y, HALF, purest_branch(frame, HALF), BAYES).headline for frame in frames]
    assert {part.records for part in parts} == {Records.TESTING}
    assert np.mean([part.figures.accuracy for part in parts]) < 0.6


def test_a_branch_is_an_ordinary_select_where_it_gives_nothing_away():
    branch = purest_branch(NOISE)
    assert judged(OTHER, Y, branch, C50()).headline.records is Records.CROSS_VALIDATED
    assert (
        judged(NOISE, Y, branch.changed(condition="x0 > 0"), C50()).headline.records
        is Records.CROSS_VALIDATED
    )
    assert after(NOISE, Y, branch, HALF).table.partitions()


def test_a_branch_can_still_be_pruned_without_folds():
    built = after(NOISE, Y, purest_branch(NOISE), C50())
    *_, curve = pruning_curves(built.model, built.scorings[0].learnt_from, Task())
    assert curve.stops and curve.best is None and "generate the Select again" in curve.refusal


def test_a_branch_remembers_its_records_in_a_file():
    stream, branch = Stream(), purest_branch(NOISE)
    node_id = stream.add(branch)
    assert parse_stream(stream_text(stream)).graph.nodes[node_id].node.learnt_from == branch.learnt_from


@pytest.mark.parametrize("learning", [BinningNode(method="count"), NormalizeNode(), FillerNode()])
def test_a_later_model_is_not_tested_on_what_a_nuggets_steps_learnt(learning):
    frame = NOISE.iloc[:, -4:].assign(gappy=NOISE.x0.where(NOISE.x1 > -1))
    frozen = nugget(frame, learning, BAYES)
    assert is_refused(judged(frame, Y, frozen, C50()), "before the nugget")
    for nodes in ((frozen, HALF), (HALF, frozen)):
        with pytest.raises(WorkbenchError, match="before the nugget"):
            judged(frame, Y, *nodes, C50())
    assert judged(frame[::-1], Y, frozen, C50()).headline.records is Records.CROSS_VALIDATED


def test_a_nugget_leaves_each_fold_its_own_bins():
    frame, bins = noise(40, 150), BinningNode(method="entropy")
    plain, frozen = judged(frame, Y, bins, C50()), judged(frame, Y, bins, nugget(frame, bins, BAYES), C50())
    assert frozen.headline.records is Records.CROSS_VALIDATED
    assert frozen.headline.figures.matrix.tolist() == plain.headline.figures.matrix.tolist()


def test_a_nugget_is_not_built_again_on_inputs_that_these_records_chose():
    frozen = nugget(NOISE, FeatureSelectionNode(keep="top", top=3), BAYES)
    assert is_refused(judged(NOISE, frozen, Y, as_input("$B-y"), CART()), "before the nugget")


@pytest.mark.parametrize("before", [(HALF,), (SampleNode(share=80),), (SORT, HALF)])
def test_a_nuggets_scores_of_some_of_its_records_report_chance(before):
    found = judged(NOISE, Y, *before, nugget(NOISE, C50()), as_input("$C-y"), C50())
    assert found.headline.records is not Records.TRAINING and found.headline.figures.accuracy < 0.65


def test_a_nugget_knows_its_records_after_they_were_sorted_or_sampled():
    for before in ((SORT,), (SORT, HALF), (SampleNode(share=30), HALF)):
        found = judged(NOISE, Y, *before, nugget(NOISE, C50()))
        assert found.headline.records is Records.ALL and "learnt from some" in found.notes[0]
    assert judged(NOISE, Y, HALF, SORT, nugget(NOISE, HALF, C50())).headline.records is Records.TESTING
    low, high = (SelectNode(condition=f"x0 {sign} 0") for sign in "<>")
    assert "other data" in judged(NOISE, Y, high, nugget(NOISE, low, C50())).notes[0]


def test_a_filter_from_before_the_partition_chooses_again():
    def used(*before):
        return filter_used(after(NOISE, Y, *before, C50()).model, after(NOISE, Y).table.schema)

    def inputs(*nodes):
        return {field.name for field in after(NOISE, Y, *nodes).table.schema.with_role(Role.INPUT)}

    assert inputs(HALF, used()) == inputs(HALF, used(HALF)) != inputs(used())


def steered(*before):
    model = after(NOISE, Y, *before, C50()).model
    tree = model.trees[0]
    deepest = int(np.flatnonzero(~tree.is_leaf)[-1])
    cut = Edit(action="cut", path=path_to(tree, deepest, model.inputs))
    return C50(edits=(cut,), edited_on=C50().edited_on_too(model))


def test_a_steered_tree_is_not_cross_validated():
    node = steered()
    assert is_refused(judged(NOISE, Y, node), "edited by hand")
    assert is_refused(judged(NOISE, Y, nugget(NOISE, node)), "edited by hand")
    assert is_refused(judged(NOISE, Y, node, as_input("$C-y"), CART()), "edited by hand")
    assert after(NOISE, Y, node.changed(cross_validate=True)).model.estimate is None
    stump = C50(edits=(Edit(action="cut"), Edit(action="level")))
    assert judged(NOISE, Y, stump).headline.records is Records.CROSS_VALIDATED


def test_a_steered_tree_is_tested_only_on_records_that_were_out_of_view():
    assert judged(NOISE, Y, HALF, steered(HALF)).headline.records is Records.TESTING
    found = judged(NOISE, Y, HALF, steered())
    assert [part.records for part in found.parts] == [Records.ALL] and "edited by hand" in found.notes[0]
    frozen = judged(NOISE, Y, HALF, nugget(NOISE, HALF, steered()))
    assert [part.records for part in frozen.parts] == [Records.TRAINING]


def test_the_pruning_curve_of_a_steered_tree_reports_chance():
    built = after(NOISE, Y, steered())
    *_, curve = pruning_curves(built.model, built.scorings[0].learnt_from, Task())
    assert min(stop.validated for stop in curve.stops) > 0.4


def test_scoring_and_listing_records_is_never_refused():
    branch, frozen = purest_branch(NOISE), nugget(NOISE, C50())
    picked = len(after(NOISE, SelectNode(condition=branch.condition)).table)
    for nodes in ((HALF, branch), (branch, HALF)):
        assert len(after(NOISE, Y, *nodes, frozen, TableNode()).output) == picked


def test_a_nugget_before_another_keeps_its_own_predictions_unless_a_figure_follows():
    frozen, sure = nugget(NOISE, C50()), SelectNode(condition="\"$C-y\" = 'a'")
    alone = after(NOISE, Y, HALF, frozen, sure).table.row_numbers.tolist()
    assert after(NOISE, Y, HALF, frozen, sure, nugget(NOISE, BAYES)).table.row_numbers.tolist() == alone


def test_a_nugget_says_when_it_was_built_again():
    feeding = nugget(NOISE, C50()).ahead_of([as_input("$C-y"), CART()])
    assert "built again" in feeding.run([after(NOISE, Y, HALF).table], Context()).notes[0]


def test_a_stream_with_a_partition_is_not_told_to_get_one():
    for nodes in ((purest_branch(NOISE, HALF), C50()), (steered(HALF),)):
        built = after(NOISE, Y, HALF, *nodes[:-1], nodes[-1].changed(cross_validate=True))
        assert "Use the Testing figures" in built.notes[-1]


def test_a_nugget_knows_its_training_part_after_a_select():
    found = judged(NOISE, Y, HALF, SelectNode(condition="x0 > 0"), nugget(NOISE, HALF, C50()))
    assert found.headline.records is Records.TESTING and "records of the first partition" in found.notes[0]


def flags(rows, seed):
    random = np.random.default_rng(seed)
    x = random.random(rows) < 0.5
    return pd.DataFrame(
        {"x": np.where(x, "u", "v"), "y": np.where(x ^ (random.random(rows) < 0.05), "a", "b")}
    )


def test_new_records_are_not_taken_for_old_ones_by_chance():
    frozen = nugget(flags(20_000, 0), C50())
    assert not any(after(flags(100, seed), frozen).scorings[0].saw_some for seed in range(1, 20))
    assert after(flags(20_000, 0)[:3000], frozen).scorings[0].saw_some


def test_records_are_recognised_after_a_few_were_corrected():
    corrected = NOISE.assign(y=NOISE.y.mask(NOISE.index < 6, "a"))
    assert not corrected.equals(NOISE)
    assert "learnt from some" in judged(corrected, Y, nugget(NOISE, C50())).notes[0]


def test_the_least_error_of_a_pruning_curve_is_called_lucky():
    built = after(NOISE, Y, CART())
    *_, curve = pruning_curves(built.model, built.scorings[0].learnt_from, Task())
    notes = (curve.trial_run(at, Task())[1].evaluations[0].notes for at in range(len(curve.stops)))
    assert [at for at, each in enumerate(notes) if "partly luck" in each[-1]] == [curve.best]
