import sqlite3

import openpyxl
import pandas as pd
import pytest

from tests.export.models import assert_scores_as, model_of, new_records
from workbench.cli import main
from workbench.models.storage import save_model


@pytest.fixture(autouse=True)
def saved_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(model_of("boosted costs"), "a.model")


def test_sql_on_standard_output_scores_as_the_saved_model(capsysbinary):
    assert main(["export", "a.model", "--format", "sql", "--table", "新 客户"]) == 0
    connection = sqlite3.connect(":memory:")
    new_records().to_sql("新 客户", connection, index=False)
    scored = pd.read_sql(capsysbinary.readouterr().out.decode(), connection)
    assert_scores_as(model_of("boosted costs"), new_records(), scored["$C-y"], scored["$CC-y"])


def test_the_files_ending_chooses_the_format(monkeypatch):
    monkeypatch.setattr("workbench.export.excel._MOST_ROWS", 1)
    assert main(["export", "a.model", "--out", "a.xlsx"]) == 0
    assert openpyxl.load_workbook("a.xlsx").sheetnames[:2] == ["Rules", "Score"]


def test_a_dialect_is_not_silently_ignored(capsys):
    assert main(["export", "a.model", "--format", "python", "--dialect", "mysql"]) == 1
    assert "belong to --format sql" in capsys.readouterr().err
