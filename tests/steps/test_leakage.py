"""On pure noise, no arrangement of nodes may report more than chance."""

import numpy as np
import pandas as pd
import pytest

from tests.preparing import after, joined
from tests.streams import customers, noise, target
from workbench.data.fields import Role
from workbench.evaluation.cross_validation import Folds
from workbench.evaluation.results import Records
from workbench.models.training import Training
from workbench.nodes.aggregate import AggregateNode, Summary
from workbench.nodes.append import AppendNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.documents import parse_stream, stream_text
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.generating import filter_used
from workbench.nodes.merge import MergeNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import SampleNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.recipe import steps_of
from workbench.stream.stream import Stream
from workbench.task import Task

C50, CART = MODELING_NODES["c50"], MODELING_NODES["cart"]
HALF, FIVE_FOLDS = PartitionNode(testing=50), AnalysisNode(folds=5)


def recall(part):
    """The mean over the classes, which is a half by chance however unequal they are."""
    matrix = part.figures.matrix
    return float(np.mean(np.diag(matrix) / matrix.sum(axis=1)))


def headline(frame, *nodes):
    return after(frame, *nodes, C50(), FIVE_FOLDS).output.evaluations[0].headline


def frozen(frame, *nodes):
    """The prepared records as a new file: what a tool that prepares first and divides later works on."""
    table = after(frame, *nodes).table
    return table.frame[[field.name for field in table.schema if field.role != "none"]]


@pytest.mark.parametrize("order", ["before", "after", "never"])
def test_balancing_noise_reports_chance(order):
    frame, balance = noise(600, 6, rare=0.2), BalanceNode()
    nodes = {"before": (HALF, balance), "after": (balance, HALF), "never": (balance,)}[order]
    part = headline(frame, target("y"), *nodes)
    assert part.figures.total == (600 if order == "never" else 300)
    assert recall(part) < 0.57
    assert recall(headline(frozen(frame, target("y"), balance), target("y"))) > 0.63


def test_selecting_features_of_noise_reports_chance():
    select, honest, leaky = FeatureSelectionNode(keep="top", top=3), [], []
    for seed in range(4):
        frame = noise(40, 250, seed=seed)
        arrangements = [(select,), (select, FilterNode(drop_screened=True), HALF), (HALF, select)]
        honest.append([recall(headline(frame, target("y"), *nodes)) for nodes in arrangements])
        leaky.append(recall(headline(frozen(frame, target("y"), select), target("y"))))
    assert np.mean(honest, axis=0).max() < 0.6 < 0.65 < np.mean(leaky)


AS_INPUT = TypeNode(edits=(FieldEdit(name="$C-y", role="input"),))


@pytest.mark.parametrize("frozen_first", [False, True])
@pytest.mark.parametrize(
    "between",
    [
        (AS_INPUT,),
        (AS_INPUT, HALF),
        (DeriveNode(formula="\"$C-y\" = 'a'"), TypeNode(edits=(FieldEdit(name="Derived", role="input"),))),
        (SelectNode(condition="\"$C-y\" = 'a' OR x0 > 0"), FilterNode(renames=(("$C-y", "first"),))),
    ],
)
def test_an_earlier_models_predictions_of_noise_report_chance(frozen_first, between):
    frame = noise(120, 100)
    first = NuggetNode(model=after(frame, target("y"), C50()).model) if frozen_first else C50()
    if isinstance(between[-1], FilterNode):
        between = (*between, TypeNode(edits=(FieldEdit(name="first", role="input"),)))
    last = after(frame, target("y"), first, *between, C50(), FIVE_FOLDS).output.evaluations[-1]
    assert last.headline.records is not Records.TRAINING
    assert recall(last.parts[0]) > 0.9 and recall(last.headline) < 0.68


def test_a_model_whose_scores_go_unused_is_not_built_again():
    assert after(noise(60, 3), target("y"), C50(), CART()).table.making is None


def test_a_nugget_of_other_records_stays_frozen_before_a_partition():
    nugget = NuggetNode(model=after(noise(60, 20, seed=1), target("y"), C50()).model)
    frame = noise(60, 20)
    later = after(frame, target("y"), nugget, AS_INPUT, HALF, CART()).table
    assert later.frame["$C-y"].equals(after(frame, nugget).table.frame["$C-y"])


def fields_used(frame):
    built = after(frame, target("y"), C50())
    return filter_used(built.model, after(frame, target("y")).table.schema)


def test_a_filter_of_the_fields_that_a_tree_of_noise_used_reports_chance():
    honest, leaky = [], []
    for seed in range(8):
        frame = noise(40, 250, seed=seed)
        used = fields_used(frame)
        honest.append([recall(headline(frame, target("y"), used, *nodes)) for nodes in ((), (HALF,))])
        leaky.append(recall(headline(frame, target("y"), FilterNode(drop=used.drop))))
    assert np.mean(honest, axis=0).max() < 0.6 < 0.65 < np.mean(leaky)
    table = after(frame, target("y"), used).table
    training = Folds(table, table.target, 4, Task()).fold(0, Task()).training
    alone = after(frame.loc[training.row_numbers], target("y"), C50()).model
    assert [each.name for each in training.schema.with_role(Role.INPUT)] == [
        each.name for each in alone.used_fields
    ]


def test_a_filter_of_the_fields_used_keeps_the_users_changes_in_every_fold():
    frame = noise(60, 30)
    used = fields_used(frame)
    restored, removed, named = used.drop[0], *[each.name for each in used.chosen_by.used_fields[:2]]
    edited = used.changed(drop=(*used.drop[1:], removed))
    table = after(frame, target("y"), edited, DeriveNode(formula=f"{named} * 2")).table
    folds = Folds(table, table.target, 4, Task())
    for number in range(4):
        schema = folds.fold(number, Task()).training.schema
        assert schema[restored].role == "input" and removed not in schema


def test_a_filter_remembers_its_model_in_a_file_only_if_it_has_one():
    stream, used = Stream(), fields_used(noise(60, 30))
    node_id = stream.add(used)
    assert parse_stream(stream_text(stream)).graph.nodes[node_id].node.fingerprint() == used.fingerprint()
    assert "chosen_by" not in FilterNode().as_json(str)


LEARNING = [
    FillerNode(),
    BinningNode(fields=("age",), method="entropy"),
    BinningNode(fields=("age",), method="count", ending="_TILE"),
    NormalizeNode(fields=("spend",), method="z"),
    PcaNode(fields=("age", "spend")),
]


def gappy(rows=200):
    frame = customers(rows)
    return frame.assign(age=frame.age.where(np.arange(rows) % 9 > 0))


def test_a_later_partition_gives_what_an_earlier_one_does():
    nodes = (*LEARNING, FeatureSelectionNode(), BalanceNode())
    early = after(gappy(), target("buys"), HALF, *nodes).table
    late = after(gappy(), target("buys"), *nodes, HALF).table
    assert steps_of(early) == steps_of(late) != steps_of(after(gappy(), target("buys"), *nodes).table)
    pd.testing.assert_frame_equal(late.frame, early.frame, check_like=True)


def test_bins_that_a_later_partition_moved_are_named_by_their_new_cuts():
    bins, typed = BinningNode(fields=("x0",), method="count"), target("x0_BIN")
    late, early = (
        after(noise(60, 2), *nodes).table
        for nodes in (
            (bins, typed, PartitionNode(stratified=False)),
            (PartitionNode(stratified=False), bins, typed),
        )
    )
    assert late.target == early.target


def test_a_partition_field_of_the_users_own_counts_for_earlier_nodes():
    frame = pd.DataFrame({"x": [1, 3, None, 1000], "use": ["train", "train", "train", "test"]})
    own = TypeNode(edits=(FieldEdit(name="use", role="partition"),))
    assert after(frame, FillerNode(), own).table.frame.x[2] == 2


def test_each_fold_learns_from_its_own_training_records():
    frame = gappy()
    table = after(frame, target("buys"), *LEARNING, BalanceNode()).table
    folds = Folds(table, table.target, 4, Task())
    for number in range(4):
        fold = folds.fold(number, Task())
        assert not set(fold.training.row_numbers) & set(fold.held_out.row_numbers)
        assert len(fold.held_out) == 50 and fold.training.frame.buys.value_counts().nunique() == 1
        alone = after(frame.drop(fold.held_out.row_numbers), target("buys"), *LEARNING).table
        learnt = [
            [step.model_dump(exclude={"labels"}) for step in steps_of(each)]
            for each in (fold.training, alone)
        ]
        assert learnt[0] == learnt[1]


def test_records_that_balancing_dropped_are_cross_validated_too():
    part = headline(noise(300, 3, rare=0.2), target("y"), BalanceNode(method="reduce"))
    assert part.figures.matrix.sum(axis=1).tolist() == [60, 240]


def test_no_figure_counts_a_copy():
    parts = (
        after(noise(300, 3, rare=0.2), target("y"), HALF, BalanceNode(), C50(), FIVE_FOLDS)
        .output.evaluations[0]
        .parts
    )
    assert [(part.figures.total, part.left_out) for part in parts] == [(150, 0), (150, 0)]


def test_copies_stay_together_in_the_folds_that_prune():
    table = after(noise(400, 5, rare=0.15), target("y"), BalanceNode()).table
    parts = pd.Series(Training.of(table, CART()).dealt([1] * 10, 1), table.frame.index)
    assert parts.groupby(level=0).nunique().max() == 1
    copied = after(frozen(noise(400, 5, rare=0.15), target("y"), BalanceNode()), target("y")).table
    honest, leaky = (
        min(CART(max_depth=20).fit(each, Task()).sequence.validated_error) for each in (table, copied)
    )
    assert leaky < 0.6 < 0.8 < honest


def test_a_field_made_from_the_target_is_no_input():
    leak = DeriveNode(formula="y = 'a'")
    for nodes in ((target("y"), leak), (leak, target("y"))):
        assert after(noise(50, 2), *nodes).table.schema["Derived"].role == "none"


def test_a_groups_mean_of_the_target_is_no_input():
    frame = noise(40, 2).assign(group=np.arange(40) // 2)
    means = AggregateNode(by=("group",), summaries=(Summary(field="x0"), Summary(field="x1")))
    schema = joined([(frame,), (frame, means)], MergeNode(), target("x0")).table.schema
    assert (schema["x0_Mean"].role, schema["x1_Mean"].role) == ("none", "input")


def test_default_fields_leave_out_a_target_that_is_chosen_later():
    table = after(noise(50, 3), PcaNode(), target("x0")).table
    assert steps_of(table)[0].reads == ["x1", "x2"] and table.schema["PC1"].role == "input"


def test_a_multiplied_target_stays_in_one_fold():
    people = noise(100, 4).assign(key=np.arange(100))
    visits = pd.DataFrame({"key": np.arange(600) % 100, "visit": np.arange(600) // 100})
    result = joined([(visits,), (people,)], MergeNode(), target("y"), C50(), FIVE_FOLDS)
    part = result.output.evaluations[0].headline
    assert part.figures.total == 600 and recall(part) < 0.62


@pytest.mark.parametrize(
    "making", [FilterNode(renames=(("y", "z"), ("visit", "v"))), DeriveNode(name="z", formula="upper(y)")]
)
def test_a_multiplied_target_stays_in_one_fold_even_if_it_is_made_later(making):
    people = noise(100, 4).assign(key=np.arange(100))
    visits = pd.DataFrame({"key": np.arange(600) % 100, "visit": np.arange(600) // 100})
    table = joined([(visits,), (people,)], MergeNode(), making, target("z"), HALF).table
    assert table.frame.groupby("key").Partition.nunique().max() == 1


def test_a_record_that_is_appended_twice_stays_in_one_fold():
    frame, other = noise(160, 30), noise(40, 30, seed=1)
    branches = [(frame, SampleNode(share=90)), (other,), (frame, SampleNode(share=80, seed=1))]
    table = joined(branches, AppendNode(), target("y")).table
    assert table.frame.index.nunique() == table.frame.x0.nunique() < len(table) - 100
    part = joined(branches, AppendNode(), target("y"), C50(), FIVE_FOLDS).output.evaluations[0].headline
    assert part.figures.total == len(table) and recall(part) < 0.6


def test_an_input_that_overlaps_two_others_shares_the_row_numbers_of_both():
    frame = noise(60, 2)
    halves = [(frame, SelectNode(condition=f"x0 {sign} 0")) for sign in "<>"]
    table = joined([*halves, (frame,)], AppendNode()).table
    assert (len(table), table.frame.index.nunique()) == (120, 60)


def test_records_that_share_a_row_number_keep_their_own_classes_in_folds():
    frame = noise(60, 3).assign(x1=lambda whole: whole.x1.mask(whole.index == 3))
    stacked = [(frame, DeriveNode(name="score", formula=name)) for name in ("x1", "x2")]
    table = joined(
        stacked, AppendNode(), BinningNode(fields=("score",), method="count"), target("score_BIN")
    ).table
    training = Folds(table, table.target, 2, Task()).fold(0, Task()).training.frame.dropna()
    classes = dict(zip(table.frame.score, table.frame.score_BIN, strict=True))
    assert training.score_BIN.tolist() == [classes[score] for score in training.score]


def test_records_that_share_a_row_number_are_not_taken_for_balancing_copies():
    frame = noise(60, 3, rare=0.2)
    stacked = [(frame, DeriveNode(name="score", formula=name)) for name in ("x1", "x2")]
    table = joined(stacked, AppendNode(), target("y"), BalanceNode()).table
    assert len(table) == 192
    assert sorted(table.frame.score[table.originals()]) == sorted([*frame.x1, *frame.x2])


def test_what_is_looked_up_by_the_target_is_no_input():
    frame = noise(40, 2).assign(key=np.arange(40))
    means = AggregateNode(by=("y",), summaries=(Summary(field="x0"),))
    assert joined([(frame,), (frame, means)], MergeNode(), target("y")).table.schema["x0_Mean"].role == "none"
    halves = [(frame.drop(columns=name),) for name in ("x0", "x1")]
    assert len(joined(halves, MergeNode(), target("y")).table.schema.with_role(Role.INPUT)) >= 2


def test_a_field_that_is_filled_by_the_target_is_no_input():
    by_class = FillerNode(fields=("age",), method="expression", expression="if(buys = 'yes', 60, 20)")
    for nodes in ((target("buys"), by_class), (by_class, target("buys"))):
        assert after(gappy(), *nodes).table.schema["age"].role == "none"


def test_folds_reach_back_through_merge_append_and_aggregate():
    values = pd.DataFrame({"key": np.arange(41), "x": [*np.arange(40.0) ** 2, None]})
    classes = pd.DataFrame({"key": np.arange(41)[::-1], "y": ["a", "b"] * 20 + ["a"]})
    both, filler = values.merge(classes), FillerNode(fields=("x",))
    summed = AggregateNode(by=("y", "key"), summaries=(Summary(field="x"),))
    for name, result in (
        ("x", joined([(classes,), (values, filler)], MergeNode(), target("y"))),
        ("x", joined([(classes[:6].assign(key=-1),), (both, filler)], AppendNode(), target("y"))),
        ("x_Mean", after(both, filler, summed, target("y"))),
    ):
        folds = Folds(result.table, result.table.target, 2, Task())
        for fold in (folds.fold(0, Task()), folds.fold(1, Task())):
            training = fold.training.frame.query("0 <= key < 40")
            whole = pd.concat([fold.training.frame, fold.held_out.frame]).set_index("key")
            assert whole[name][40] == pytest.approx(training[name].mean())


def test_a_select_on_a_learnt_value_can_be_cross_validated():
    nodes = (NormalizeNode(method="z"), SelectNode(condition="abs(age_Z) < 1.2"))
    assert 120 < headline(customers(200), target("buys"), *nodes).figures.total < 160


@pytest.mark.parametrize("partitioned", [False, True])
def test_a_select_of_a_bin_still_finds_it_when_the_cuts_move(partitioned):
    frame, bins = noise(200, 2), BinningNode(fields=("x0",), method="count", bins=2)
    lower = after(frame, bins).table.schema["x0_BIN"].values[0]
    nodes = (target("y"), bins, SelectNode(condition=f"x0_BIN = '{lower}'"), *[HALF] * partitioned)
    assert headline(frame, *nodes).figures.total > (35 if partitioned else 85)


def test_a_nugget_is_not_cross_validated_without_the_nodes_that_learnt():
    frame, nodes = noise(60, 30), (target("y"), FeatureSelectionNode(keep="top", top=3))
    nugget = NuggetNode(model=after(frame, *nodes, C50()).model)

    def measured_on(*before):
        return after(frame, *before, nugget, FIVE_FOLDS).output.evaluations[0].headline.records

    assert (measured_on(), measured_on(*nodes)) == (Records.TRAINING, Records.CROSS_VALIDATED)


def test_a_nugget_knows_its_training_records_without_their_copies():
    frame = noise(100, 3, rare=0.2)
    nugget = NuggetNode(model=after(frame, target("y"), BalanceNode(), C50()).model)
    assert after(frame, nugget, FIVE_FOLDS).output.evaluations[0].headline.records is Records.TRAINING


@pytest.mark.parametrize("typed_first", [True, False])
def test_a_groups_mean_of_a_field_made_from_the_target_is_no_input(typed_first):
    frame = noise(40, 2).assign(group=np.arange(40) // 2)
    hit = DeriveNode(name="hit", formula="CASE WHEN y = 'a' THEN 1 ELSE 0 END")
    means = AggregateNode(by=("group",), summaries=(Summary(field="hit"), Summary(field="x1")))
    branch = (frame, *[target("y")] * typed_first, hit, means)
    schema = joined([(frame,), branch], MergeNode(), target("y")).table.schema
    assert (schema["hit_Mean"].role, schema["x1_Mean"].role) == ("none", "input")
