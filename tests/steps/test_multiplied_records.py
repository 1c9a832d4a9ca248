"""Records that a Merge multiplied share a row number, but each keeps its own values."""

import numpy as np
import pandas as pd
import pytest

from tests.preparing import joined
from tests.streams import target
from workbench.data.fields import Role
from workbench.data.table import Table
from workbench.nodes.aggregate import AggregateNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.merge import MergeNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import SortKey, SortNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.scaling import NormalizeNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.refitting import refitted
from workbench.stream.node import Context
from workbench.task import Task

LINEAR = MODELING_NODES["linear"]()
NO_KEY = TypeNode(edits=(FieldEdit(name="id", role=Role.NONE),))
PREPARING = FillerNode(fields=("amount",)), NormalizeNode(fields=("amount",))


def with_orders(seed, *nodes):
    """Each customer has the target, and three orders."""
    random = np.random.default_rng(seed)
    worth = random.normal(size=40)
    customers = pd.DataFrame({"id": [f"c{number}" for number in range(40)], "worth": worth})
    orders = pd.DataFrame(
        {"id": customers["id"].repeat(3), "amount": worth.repeat(3) + random.normal(size=120)}
    )
    return joined([(customers, target("worth")), (orders,)], MergeNode(by=("id",)), NO_KEY, *nodes)


def assert_scored_one_by_one(scored, given, model):
    alone = model.score(Table.from_frame(given.frame[["id", "amount"]]), Task())
    assert given.frame.index.has_duplicates
    assert scored.frame["$E-worth"].tolist() == pytest.approx(alone.frame["$E-worth"].tolist())
    known = given.frame["amount"].notna().to_numpy()
    assert scored.frame["amount"][known].tolist() == given.frame["amount"][known].tolist()


def assert_nugget_scores_one_by_one(table):
    model = with_orders(0, *PREPARING, LINEAR).model
    assert_scored_one_by_one(NuggetNode(model=model).run([table], Context()).table, table, model)


@pytest.mark.parametrize(
    "moving",
    [
        SortNode(by=(SortKey(field="amount"),)),
        SortNode(by=(SortKey(field="worth", descending=True), SortKey(field="amount"))),
        SelectNode(condition="amount > 0"),
    ],
)
def test_a_nugget_prepares_each_from_its_own_values(moving):
    assert_nugget_scores_one_by_one(with_orders(1, *PREPARING, moving).table)


@pytest.mark.parametrize("join", ["inner", "left", "full"])
def test_a_further_merge_keeps_them_apart(join):
    notes = Table.from_frame(pd.DataFrame({"id": ["c3", "c1", "c1", "new"], "note": list("abcd")}))
    inputs = [with_orders(1, *PREPARING).table, notes]
    assert_nugget_scores_one_by_one(MergeNode(by=("id",), join=join).run(inputs, Context()).table)


def test_each_keeps_its_score_when_a_partition_makes_the_table_again():
    nodes = BinningNode(fields=("amount",), supersede=False), BalanceNode(field="amount_BIN"), LINEAR
    divided = with_orders(0, *nodes, PartitionNode()).table
    assert_scored_one_by_one(divided, divided, with_orders(0, *nodes).model)


def test_groups_that_cut_across_customers_keep_their_row_numbers_in_a_fold():
    sizes = DeriveNode(name="size", formula="round(amount)")
    grouped = with_orders(0, NormalizeNode(fields=("amount",)), sizes, AggregateNode(by=("size",))).table
    again = refitted(grouped, grouped.row_numbers[:1], Task())
    assert again.frame["size"].to_dict() == grouped.frame["size"].to_dict()


def test_records_that_balancing_dropped_are_scored_when_a_partition_brings_them_back():
    nodes = BinningNode(fields=("amount",), supersede=False), BalanceNode(field="amount_BIN", method="reduce")
    divided = with_orders(0, *nodes, LINEAR, PartitionNode()).table
    assert_scored_one_by_one(divided, divided, with_orders(0, *nodes, LINEAR).model)
