import numpy as np
import pandas as pd
import pytest

from tests.preparing import after
from tests.streams import customers, target
from workbench.evaluation.placement import Placement
from workbench.models.leaf_rules import as_rule_set
from workbench.models.storage import load_model, save_model
from workbench.nodes.generating import filter_used, select_branch, select_rule
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.node import Context
from workbench.task import Task

CODES = TypeNode(edits=(FieldEdit(name="age", missing_codes=("-1",)),))
LEARNERS = [
    MODELING_NODES["c50"](),
    MODELING_NODES["c50"](output="rules"),
    MODELING_NODES["cart"](pruning="none", max_depth=3),
    *(MODELING_NODES[key]() for key in ("c45", "chaid", "quest")),
]


def records(seed, gaps):
    frame, random = customers(400, seed), np.random.default_rng(seed)
    frame["spend"] = frame.spend / 3
    frame["day"] = pd.to_datetime(frame.age * 9 + random.integers(0, 200, 400), unit="D")
    frame["region"] = frame.region.replace("north", "it's")
    for name in ("spend", "region", "day") if gaps else ():
        frame[name] = frame[name].where(random.random(400) > 0.15)
    if gaps:
        frame.loc[::6, "age"] = -1
    return frame.rename(columns={"region": 'order "by"'})


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda node: node.key)
def test_a_generated_select_picks_the_records_that_the_view_shows(learner):
    built = after(records(0, gaps=True), CODES, target("buys"), learner)
    model, new = built.model, records(1, gaps=True)
    new.loc[::5, 'order "by"'] = "never seen"
    for table in (built.table, after(new, NuggetNode(model=model)).table):
        rules = model.rules().rules
        placement = Placement(model, 0, rules, table, None, Task())
        cases = [
            (select_branch(model, node, 0, table.schema), placement.rows_of_node(node))
            for node in range(len(model.trees[0]))
        ]
        cases += [
            (select_rule(model, rule, 0, table.schema), placement.rows_of_rule(at))
            for at, rule in enumerate(rules[:4])
        ]
        assert len(cases) > 4
        for select, rows in cases:
            assert (
                select.run([table], Context()).table.row_numbers.tolist() == np.flatnonzero(rows).tolist()
            ), select.condition


def test_without_missing_values_a_generated_select_is_plain():
    built = after(customers(), target("buys"), MODELING_NODES["cart"]())
    condition = select_branch(built.model, 1, 0, built.table.schema).condition
    assert condition == str(built.model.condition(1))


@pytest.mark.parametrize("learner", LEARNERS[:1] + LEARNERS[2:], ids=lambda node: node.key)
def test_a_rule_set_made_from_a_tree_predicts_as_the_tree_does(learner, tmp_path):
    frame = records(0, gaps=False)
    tree = after(frame, target("buys"), learner).model
    assert tree.fingerprint != as_rule_set(tree).fingerprint
    save_model(as_rule_set(tree), tmp_path / "rules.model")
    rules = load_model(tmp_path / "rules.model")
    assert rules.is_rule_set and rules.size == len(tree.rules().rules) > 1
    assert [each.conditions for each in rules.rules().rules] == [
        each.conditions for each in tree.rules().rules
    ]
    assert (rules.predict(frame, Task()).values == tree.predict(frame, Task()).values).all()


def test_a_generated_filter_keeps_what_the_model_needs():
    frame = customers()[["age", "buys", "region"]].assign(unused=1)
    nodes = (target("buys"), PartitionNode())
    model, schema = after(frame, *nodes, MODELING_NODES["c50"]()).model, after(frame, *nodes).table.schema
    assert filter_used(model, schema).drop == ("unused",)
