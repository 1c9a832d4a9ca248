"""Models that carry preparation steps."""

import runpy
from functools import cache
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.export.models import LABELS, ODD, exported, new_records, records
from tests.export.test_sql import on_duckdb, on_sqlite
from workbench.data.fields import Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.models.c45 import C45
from workbench.steps.kinds import Bin, Component, Compute, Fill, Recode, Rename, Scale
from workbench.steps.step import as_sources
from workbench.task import Task

DAY = 86400 * 19730
RECIPES = {
    "fitted": [
        (Fill, "winner", ["winner"], {"value": 2.123456789012345}),
        (Scale, "winner", ["winner"], {"centre": 0.3, "spread": 1.7}),
        (Fill, "member", ["member"], {"value": True}),
        (Fill, ODD, [ODD], {"value": "高"}),
        (Recode, "group", [ODD], {"changes": tuple((old, "it's\\") for old in LABELS[::2])}),
        (Recode, "kind", ["code"], {"changes": ((1, "one"), (99, None))}),
        (Fill, "day", ["day"], {"value": "2024-01-09"}),
        (Bin, "period", ["day"], {"cuts": (DAY, DAY + 86400 * 5), "labels": (1, 2, 3)}),
        (Component, "mix", ["winner", "class"], {"means": (1.5, 30.25), "weights": (0.7, 0.01)}),
        (Rename, "flag", ["member"], {}),
    ],
    "typed": [
        (Compute, "ratio", ["winner", "code"], {"expression": "winner / code + 0.1"}),
        (Compute, "old", ["class", "member"], {"expression": "class > 30 and member = true"}),
        (
            Compute,
            "late",
            ["day"],
            {"expression": "case when day > date '2024-01-09' then '晚' else 'x' end"},
        ),
    ],
    "duckdb only": [
        (Compute, "rounded", ["winner", "day"], {"expression": "round(winner) + dayofmonth(day)"})
    ],
}


@cache
def prepared_model(recipe):
    table = Table.from_frame(records(400, 1, 0.05).drop(columns=["passed", "grade", "amount"]))
    for kind, name, reads, figures in RECIPES[recipe]:
        table = kind(name=name, sources=as_sources(table.schema[each] for each in reads), **figures).apply(
            table, Task()
        )
    made = {name for _kind, name, _reads, _figures in RECIPES[recipe]} - {ODD, "day", "member"}
    roles = dict.fromkeys(made, Role.INPUT) | {"y": Role.TARGET}
    table = table.with_fields(
        *(each.model_copy(update={"role": roles.get(each.name, Role.NONE)}) for each in table.schema)
    )
    model = C45().fit(table, Task()).with_recipe(table)
    assert len(model.scoring_steps) == len(RECIPES[recipe])
    return model


def check(run, model):
    scored, expected = run(model, new_records()), model.score(Table.from_frame(new_records()), Task()).frame
    assert list(scored.columns) == list(expected.columns)
    assert list(scored["$C-y"]) == list(expected["$C-y"])
    np.testing.assert_allclose(scored["$CC-y"], expected["$CC-y"], rtol=1e-11)


@pytest.mark.parametrize("run", [on_sqlite, on_duckdb])
@pytest.mark.parametrize("recipe", ["fitted", "typed"])
def test_sql_prepares_raw_records(recipe, run):
    check(run, prepared_model(recipe))


def test_python_prepares_raw_records(tmp_path):
    def run(model, frame):
        (tmp_path / "model.py").write_bytes(exported(model, "python"))
        module = runpy.run_path(str(tmp_path / "model.py"))
        assert set(module["FIELDS"]) <= set(frame.columns)
        return pd.DataFrame([record | module["score"](record) for record in frame.to_dict("records")])

    check(run, prepared_model("fitted"))


def test_an_expression_that_databases_differ_on_is_for_duckdb_alone():
    check(on_duckdb, prepared_model("duckdb only"))
    with pytest.raises(WorkbenchError, match=r"“rounded = round.*cannot be written for SQLite"):
        exported(prepared_model("duckdb only"), "sql")


@pytest.mark.parametrize("key", ["python", "pmml"])
def test_other_formats_name_the_step_that_they_lack(key):
    with pytest.raises(WorkbenchError, match="ratio = winner / code"):
        exported(prepared_model("typed"), key)


def test_excel_gives_the_rules_but_does_not_score():
    book = openpyxl.load_workbook(BytesIO(exported(prepared_model("typed"), "excel")))
    assert book.sheetnames == ["Rules"]
    assert "ratio = winner / code" in book["Rules"]["A2"].value
