"""A model carries its steps, and applies those that the records have not been through."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.preparing import after
from tests.streams import customers, target
from workbench.cli import main
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.models.storage import load_model, save_model
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.reclassify import ReclassifyNode
from workbench.nodes.records import SortKey, SortNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.recipe import steps_of
from workbench.steps.sql import quoted
from workbench.task import Task

CART = MODELING_NODES["cart"](pruning="none")
NODES = (
    TypeNode(
        edits=(FieldEdit(name="age", missing_codes=("-1",)), FieldEdit(name="region", missing_codes=("?",)))
    ),
    FillerNode(),
    FillerNode(fields=("spend",), when="always", method="expression", expression="@FIELD * 1.1"),
    FilterNode(renames=(("age", "spend"), ("spend", "age"))),
    ReclassifyNode(field="region", changes=(("north", "it's"), ("西部", "it's"))),
    DeriveNode(name="ratio", formula="spend / age"),
    BinningNode(fields=("joined",), bins=4),
    NormalizeNode(fields=("age",)),
    BinningNode(fields=("ratio",), method="count"),
    PcaNode(fields=("age", "spend"), variance=100),
)


def raw(seed, shift=0):
    frame, rows = customers(200, seed), np.arange(200)
    return frame.assign(
        age=np.where(rows % 7, frame.age + shift, -1),
        region=np.where(rows % 11, frame.region, "?"),
        spend=frame.spend.where(rows % 13 > 0) + shift,
        joined=pd.to_datetime(np.where(rows % 17, rows * 3 + shift, np.nan), unit="D"),
    )


@pytest.fixture(scope="module")
def built():
    return after(raw(0), target("buys"), *NODES, CART)


def inputs_of(model, table):
    return table.frame[[field.name for field in model.inputs]].sort_index().astype(object)


def test_raw_records_are_scored_as_in_training(built, tmp_path):
    save_model(built.model, tmp_path / "m.model")
    model = load_model(tmp_path / "m.model")
    scored = after(raw(0), NuggetNode(model=model)).table
    pd.testing.assert_frame_equal(inputs_of(model, scored), inputs_of(model, built.table))
    assert scored.frame["$RC-buys"].equals(built.table.frame["$RC-buys"])


@pytest.mark.parametrize("done", range(1, len(NODES) + 1))
def test_new_records_get_the_training_steps_once_however_far_they_were_prepared(built, done):
    nugget, new = NuggetNode(model=built.model), raw(1, shift=9)
    shuffled = SortNode(by=(SortKey(field="buys"),))
    expected = inputs_of(built.model, after(new, nugget).table)
    for nuggets in ((nugget,), (nugget, nugget)):
        found = after(new, *NODES[:done], shuffled, *nuggets).table
        pd.testing.assert_frame_equal(inputs_of(built.model, found), expected)


def test_one_record_is_scored_as_among_many(built):
    new = raw(1)
    together = built.model.score(Table.from_frame(new), Task()).frame
    assert list(together.columns) == [*new.columns, "$R-buys", "$RC-buys"]
    for row in (0, 1, 7):
        alone = built.model.score(Table.from_frame(new.iloc[[row]]), Task()).frame
        assert alone["$RC-buys"][0] == together["$RC-buys"][row]


def test_the_sql_of_every_step_gives_its_values(built):
    table = Table.from_frame(raw(1, shift=9))
    assert len({step.kind for step in steps_of(built.table)}) == 7
    for step in built.model.steps:
        records = table.frame.astype(dict.fromkeys(table.frame.select_dtypes("category"), object))
        found = duckdb.from_df(records).project(f"{step.sql()} AS {quoted(step.name)}").df()[step.name]
        table = step.apply(table, Task())
        assert (
            found.astype(object).fillna("-").tolist()
            == table.frame[step.name].astype(object).fillna("-").tolist()
        )


def test_a_missing_raw_field_is_named():
    model = after(customers(), target("buys"), BinningNode(), CART).model
    with pytest.raises(WorkbenchError, match=r"lacks: (age|spend)"):
        after(customers()[["region"]], NuggetNode(model=model))


def test_records_that_were_prepared_elsewhere_are_taken_as_they_are():
    built = after(customers(), target("buys"), BinningNode(), CART)
    exported = built.table.frame[["age_BIN", "spend_BIN", "region"]].astype(str)
    assert (
        after(exported, NuggetNode(model=built.model))
        .table.frame["$R-buys"]
        .equals(built.table.frame["$R-buys"])
    )


def test_the_score_command_adds_only_the_prediction(built, tmp_path):
    save_model(built.model, tmp_path / "m.model")
    raw(0).to_parquet(tmp_path / "new.parquet")
    main(
        [
            "score",
            str(tmp_path / "m.model"),
            str(tmp_path / "new.parquet"),
            "--out",
            str(tmp_path / "out.parquet"),
        ]
    )
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert list(written.columns) == [*raw(0).columns, "$R-buys", "$RC-buys"]
    assert written.age.tolist() == raw(0).age.tolist()
    assert written["$RC-buys"].tolist() == built.table.frame["$RC-buys"].tolist()
