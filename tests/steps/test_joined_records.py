"""Records keep their identity, their part and their steps through Merge and Append."""

import numpy as np
import pandas as pd
import pytest

from tests.preparing import after, cells, joined
from tests.random_streams import Plan
from tests.streams import customers, noise, target
from workbench.data.table import TESTING, TRAINING
from workbench.nodes.aggregate import AggregateNode
from workbench.nodes.append import AppendNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.merge import MergeNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.recipe import steps_of
from workbench.steps.refitting import refitted
from workbench.task import Task

CART, LINEAR = MODELING_NODES["cart"](pruning="none"), MODELING_NODES["linear"]()
BY_ID = MergeNode(by=("id",))
PEOPLE = noise(20, 1, rare=0.25).assign(id=range(20))
ORDERS = pd.DataFrame({"id": np.arange(60) // 3, "amount": np.arange(60) % 3})
DOUBLING = FillerNode(fields=("x0",), when="always", method="expression", expression="@FIELD * 2")


def counted(result):
    return [
        [(part.figures.total, part.figures.correct) for part in each.parts]
        for each in result.output.evaluations
    ]


@pytest.mark.parametrize(
    ("before", "later"),
    [([BalanceNode()], []), ([], [BalanceNode(), FilterNode(drop=("amount",))])],
    ids=["balanced first", "the field that differs is dropped"],
)
def test_multiplied_records_are_not_taken_for_copies(before, later):
    table = joined([(PEOPLE, target("y"), *before), (ORDERS,)], BY_ID, *later).table
    assert (len(table), table.originals().sum()) == (90, 60)


def test_copies_in_the_input_without_the_target_are_not_counted():
    orders = ORDERS.assign(size=np.where(ORDERS.amount > 0, "large", "small"))
    table = joined([(PEOPLE, target("y")), (orders, BalanceNode(field="size"))], BY_ID).table
    assert (len(table), table.originals().sum()) == (80, 60)


def test_a_customer_whose_orders_are_divided_and_stacked_stays_in_one_part():
    plan = Plan()
    merged = plan.add(BY_ID, plan.add(target("buys"), plan.add("customers")), plan.add("orders"))
    halves = (plan.add(SelectNode(condition=f"amount {sign} 0"), merged) for sign in "<>")
    plan.add(AppendNode(), *halves)
    assert plan.result(PartitionNode()).table.frame.groupby("id")["Partition"].nunique().max() == 1


def test_a_test_record_that_balancing_had_dropped_teaches_its_partners_nothing():
    amounts = pd.DataFrame({"id": range(20), "amount": [np.nan, *np.arange(1.0, 20) ** 2]})
    branches = [
        (PEOPLE, target("y"), BalanceNode(method="reduce")),
        (amounts, FillerNode(fields=("amount",))),
    ]
    table = joined(branches, BY_ID, PartitionNode()).table
    tested = table.frame["id"][table.partitions()[TESTING]]
    assert steps_of(table)[0].value == pytest.approx(amounts.amount[~amounts.id.isin(tested)].mean())


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_that_comes_again_in_a_second_append_keeps_one_row_number(order):
    plan, data = (
        Plan(),
        {"old": customers(30, 0).assign(id=range(30)), "new": customers(20, 1).assign(id=range(30, 50))},
    )
    old, new = plan.add("old"), plan.add("new")
    plan.add(AppendNode(), *(plan.add(AppendNode(), old, new), new)[::order])
    table = plan.result(data=data).table
    assert len(table) == 70
    assert table.frame.index.tolist() == table.frame["id"].tolist()


def test_a_nugget_knows_its_records_in_the_second_input_of_an_append():
    nugget = NuggetNode(model=after(customers(100, 0), target("buys"), CART).model)
    branches = [(customers(60, 1),), (customers(100, 0),)]
    assert joined(branches, AppendNode(), nugget).scorings[0].saw_some


def test_groups_by_bins_keep_their_row_numbers_when_the_cuts_move():
    bins = BinningNode(fields=("x0",), method="count")
    groups = after(noise(100, 1), bins, AggregateNode(by=("x0_BIN", "y"))).table
    again = refitted(groups, groups.row_numbers[4::5], Task())
    assert again.frame["Record_Count"].tolist() != groups.frame["Record_Count"].tolist()
    before, now = (set(each.frame[["x0_BIN", "y"]].itertuples()) for each in (groups, again))
    assert now <= before


def scored(rows, seed):
    return customers(rows, seed), target("buys"), PartitionNode(), CART


def test_a_model_is_judged_on_its_own_parts_wherever_an_append_puts_them():
    first, second = (counted(after(*scored(*each), AnalysisNode())) for each in ((100, 0), (60, 1)))
    assert counted(joined([scored(100, 0), scored(60, 1)], AppendNode(), AnalysisNode())) == first + second


def test_groups_of_scored_records_are_judged_by_their_partition_field():
    nodes = *scored(100, 0), AggregateNode(by=("age", "buys", "$R-buys", "Partition"))
    sizes = after(*nodes).table.frame["Partition"].value_counts()
    (parts,) = counted(after(*nodes, AnalysisNode()))
    assert [total for total, _correct in parts] == [sizes[TRAINING], sizes[TESTING]]


@pytest.fixture(scope="module")
def nugget():
    """Fills `x` with 2."""
    frame = {"x": [1.0, 3.0, None, 1.0, 3.0], "y": [1.5, 3.1, 2.0, 0.9, 2.7]}
    return NuggetNode(model=after(frame, target("y"), FillerNode(), LINEAR).model)


def test_a_nugget_fills_with_its_own_figure_after_an_append(nugget):
    branches = [({"x": [10.5, None]}, FillerNode()), ({"x": [None, 20.5]}, FillerNode())]
    assert cells(joined(branches, AppendNode(), nugget), "x") == [10.5, 2, 2, 20.5]


def test_a_nugget_fills_with_its_own_figure_in_the_smaller_input_of_a_merge(nugget):
    branches = [({"id": [2, 1, 3, 2]},), ({"id": [1, 2], "x": [10.5, None]}, FillerNode())]
    assert cells(joined(branches, BY_ID, nugget), "x") == [2, 10.5, None, 2]


def test_a_nugget_fills_a_missing_code_that_a_filler_had_replaced(nugget):
    coded = TypeNode(edits=(FieldEdit(name="x", missing_codes=(-9,)),))
    assert cells(after({"x": [10.5, -9]}, coded, FillerNode(), nugget), "x") == [10.5, 2]


def test_a_record_that_a_full_merge_adds_gets_no_values_of_one_that_was_dropped(nugget):
    own = {"id": [1, 2, 3], "x": [10.5, None, 30.5]}, FillerNode(), SelectNode(condition="id < 3")
    merged = joined([own, ({"id": [9]},)], MergeNode(by=("id",), join="full"), nugget)
    assert cells(merged, "x") == [10.5, 2, None]


def test_a_step_before_a_fork_is_carried_once():
    branches = [(PEOPLE, DOUBLING, FilterNode(drop=(name,))) for name in ("x0", "y")]
    model = joined(branches, BY_ID, target("y"), CART).model
    assert cells(after(PEOPLE, NuggetNode(model=model)), "x0") == list(PEOPLE.x0 * 2)


def test_a_step_on_a_dropped_field_does_not_pass_to_its_namesake():
    other = PEOPLE[["id", "x0"]], DOUBLING, DeriveNode(name="z", formula="x0 + 1"), FilterNode(drop=("x0",))
    built = joined([(PEOPLE,), other], BY_ID, target("y"), CART)
    merged = built.table.frame[["id", "x0", "z"]]
    again = after(merged, NuggetNode(model=built.model)).table.frame
    pd.testing.assert_frame_equal(again[["id", "x0", "z"]], merged)
