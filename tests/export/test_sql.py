import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

from tests.export.models import (
    MODELS,
    as_text,
    assert_scores_as,
    bush,
    chain,
    exported,
    made_tree,
    model_of,
    new_records,
)
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.export.sql.dialects import number
from workbench.induction.tree import STAY
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.task import Task


def on_sqlite(model, frame):
    connection = sqlite3.connect(":memory:")
    frame.to_sql("data", connection, index=False)
    return pd.read_sql(exported(model, "sql").decode(), connection)


def on_duckdb(model, frame):
    connection = duckdb.connect()
    connection.register("data", frame)
    return connection.sql(exported(model, "sql", dialect="duckdb").decode()).df()


def check(run, model, frame):
    scored = run(model, frame)
    assert_scores_as(model, frame, *(scored[name] for name in scored.columns[frame.shape[1] :]))
    return scored


@pytest.mark.parametrize("run", [on_sqlite, on_duckdb])
@pytest.mark.parametrize("name", MODELS)
def test_sql_adds_the_models_fields_to_every_row(name, run):
    model, frame = model_of(name), new_records()
    scored = check(run, model, frame)
    assert list(scored.columns) == model.score(Table.from_frame(frame), Task()).schema.names


@pytest.mark.parametrize("run", [on_sqlite, on_duckdb])
@pytest.mark.parametrize("name", ["c45", "cart"])
def test_values_may_be_stored_as_text(name, run):
    check(run, model_of(name), as_text(new_records()))


@pytest.mark.parametrize("shape", [chain(2000), bush(2000)], ids=["2,000 levels", "2,000 leaves"])
def test_huge_trees_run(shape):
    check(on_sqlite, *made_tree(C50(), shape))
    check(on_duckdb, *made_tree(CART(), shape, fallback=1))


def test_a_record_may_stay_at_an_inner_node():
    check(on_sqlite, *made_tree(CART(), chain(30), fallback=STAY))


def test_c50_abandons_the_lightest_paths():
    shape = chain(12)
    check(on_sqlite, *made_tree(C50(), shape, weights=10.0 ** (12 - np.arange(len(shape)) // 2)))


@pytest.mark.parametrize(
    ("dialect", "parser"), [("postgresql", "postgres"), ("mysql", "mysql"), ("sqlserver", "tsql")]
)
@pytest.mark.parametrize("name", ["c50 grouped", "rules", "cart"])
def test_other_dialects_are_one_select(name, dialect, parser):
    (query,) = sqlglot.parse(exported(model_of(name), "sql", dialect=dialect).decode(), parser)
    assert isinstance(query, sqlglot.exp.Select)


def test_sql_server_is_given_at_most_ten_levels_of_case():
    model, _frame = made_tree(CART(), bush(4096), fallback=1)
    steps = [
        {"CASE": 1, "END": -1}.get(word.strip(",()"), 0)
        for word in exported(model, "sql", dialect="sqlserver").decode().replace("(", " ").split()
    ]
    assert 5 < np.cumsum(steps).max() <= 10


def test_a_tables_name_stays_a_name():
    table, model = 'my "2024"; sales', model_of("cart")
    connection = sqlite3.connect(":memory:")
    new_records().to_sql(table, connection, index=False)
    assert len(connection.execute(exported(model, "sql", table=f"main.{table}").decode()).fetchall()) == 300
    with pytest.raises(WorkbenchError, match="not the name of a table"):
        exported(model, "sql", table="")


def test_a_lacking_column_is_an_error_and_not_a_string():
    with pytest.raises(Exception, match="no such column"):
        on_sqlite(model_of("cart"), new_records().drop(columns="winner"))


def test_sqlite_reads_every_threshold_exactly():
    random = np.random.default_rng(0)
    values = [
        *random.normal(0, 100, 10000).round(6).tolist(),
        *(10 ** random.uniform(-20, 20, 10000)).tolist(),
    ]
    connection = sqlite3.connect(":memory:")
    assert [connection.execute(f"SELECT {number(value)}").fetchone()[0] for value in values] == values
