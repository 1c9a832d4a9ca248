import duckdb
import pandas as pd
import pytest

from tests.preparing import after, cells
from workbench.errors import WorkbenchError
from workbench.nodes.derive import DeriveNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps import engine
from workbench.steps.expressions import fields_named
from workbench.steps.functions import FUNCTIONS

FRAME = {
    "age": [10, 20, 30],
    "Age": [1.5, None, 0.1],
    'a "b".c': ["it's", "西部", None],
    "day": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
    "收入": [0, 5, -99],
}


def derived(formula, *before):
    return cells(after(FRAME, *before, DeriveNode(formula=formula)), "Derived")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("age + Age", [11.5, None, 30.1]),
        ('"Age" = 0.1', [False, None, True]),
        ("age / 收入", [None, 4, 30 / -99]),
        ("age // 0", [None, None, None]),
        ('upper("a ""b"".c") || \'@FIELD\'', ["IT'S@FIELD", "西部@FIELD", None]),
        ("month(DAY + 1) -- tomorrow", [2, None, 3]),
        ("day + INTERVAL 1 DAY", [pd.Timestamp("2024-02-01"), None, pd.Timestamp("2024-03-02")]),
        ("day < current_date", [True, None, True]),
        ("0.1 + 0.2", [0.1 + 0.2] * 3),
        ("try(ln(收入))", [None, pytest.approx(1.6094379), None]),
        ("NULL", [None] * 3),
    ],
)
def test_an_expression_gives(formula, expected):
    assert derived(formula) == expected


def test_a_declared_missing_code_is_null():
    declared = TypeNode(edits=(FieldEdit(name="收入", missing_codes=("-99",)),))
    assert derived("收入 + 1", declared) == [1, 6, None]


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("avg(age) OVER ()", "one record at a time"),
        ("lag(age) OVER ()", "one record at a time"),
        ("age - avg(age)", "one record at a time"),
        ("sum(age)", "one record at a time"),
        ("geomean(age)", "one record at a time"),
        ("unnest([1, 2])", "one record at a time"),
        ("(SELECT max(age) FROM records)", "one record at a time"),
        ("COLUMNS(*)", "one record at a time"),
        ("1; SELECT 2", "one expression"),
        ("age FROM records", "one expression"),
        ("age, Age", "one expression"),
        ("1 UNION SELECT 2", "one expression"),
        ("random()", "Sample or Partition"),
        ("AGE", "Did you mean “age”"),
        ("north", "single quotes"),
        ("age +* )", "cannot be read"),
        ("flor(age)", 'Did you mean "floor"'),
        ("ln(收入)", "try"),
        ("[age]", "must give a number"),
        ("@FIELD + 1", "none is chosen"),
        (" ", "empty"),
        ("(" * 3000 + "1" + ")" * 3000 + "+1" * 3000, "expression"),
    ],
    ids=lambda text: text[:25],
)
def test_an_expression_is_refused(formula, complaint):
    with pytest.raises(WorkbenchError, match=complaint):
        derived(formula)


def test_the_database_reaches_no_file_and_stays_locked(tmp_path):
    (path := tmp_path / "own.csv").write_text("a\n1\n")
    with pytest.raises(WorkbenchError):
        derived(f"(SELECT a FROM read_csv('{path}'))")
    with pytest.raises(duckdb.PermissionException):
        engine.answer(f"SELECT * FROM read_csv('{path}')")
    with pytest.raises(duckdb.Error, match="locked"):
        engine.answer("SET autoload_known_extensions = true")


def test_an_unknown_condition_does_not_match():
    assert cells(after(FRAME, SelectNode(condition="Age > 1")), "age") == [10]
    assert cells(after(FRAME, SelectNode(condition="Age > 1", mode="discard")), "age") == [20, 30]
    with pytest.raises(WorkbenchError, match="true or false"):
        after(FRAME, SelectNode(condition="age"))


def test_every_listed_function_works():
    samples = {"Text": "a-1", "Dates": pd.Timestamp("2024-05-06"), "Conversion": "7"}
    for group, functions in FUNCTIONS.items():
        for pattern, _about in functions:
            value = "a" if "'a'" in pattern else samples.get(group, 2.0)
            assert len(after({"x": [value]}, DeriveNode(formula=pattern)).table.schema) == 2


def test_names_are_found_without_texts_and_functions():
    assert fields_named('ln(a) > 1e3 || \'b\' || "c ""d" -- e', "@FIELD") == ["a", 'c "d']
