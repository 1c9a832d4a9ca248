import re
import shutil
import subprocess
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.export.models import assert_scores_as, bush, chain, exported, made_tree, model_of, new_records
from workbench.models.c50 import C50
from workbench.models.cart import CART


def workbook(model):
    return openpyxl.load_workbook(BytesIO(exported(model, "excel")))


def recalculated(cases, folder):
    """Paste each model's records into its sheet, and check what LibreOffice makes of them."""
    counts = []
    for number, (model, frame) in enumerate(cases):
        book = workbook(model)
        sheet = book["Score"]
        counts.append(min(sheet.max_row - 1, len(frame)))
        for row, record in enumerate(frame[: counts[-1]].to_dict("records"), 2):
            sheet.cell(row, 1, row)
            for column, field in enumerate(model.used_fields, 2):
                if not pd.isna(value := record[field.name]):
                    # Or openpyxl would drop a float's last digit, and take some text for a formula.
                    cell = sheet.cell(row, column, repr(value) if isinstance(value, float) else value)
                    cell.data_type = {str: "s", float: "n"}.get(type(value), cell.data_type)
        book.save(folder / f"{number}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *folder.glob("*.xlsx")], cwd=folder, check=True, capture_output=True)
    for number, (model, frame) in enumerate(cases):
        scored = pd.read_excel(folder / "done" / f"{number}.xlsx", "Score", engine="calamine")[
            : counts[number]
        ]
        names = [name for name in scored.columns if name.startswith("$")]
        assert_scores_as(model, frame[: counts[number]], *(scored[name] for name in names))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_formulas_score_as_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.export.excel._MOST_ROWS", 50)
    cases = [(model_of(name), new_records()[::6]) for name in ("c50 costs", "rules", "regression")]
    on_and_beside = new_records()[:3].assign(winner=[np.nextafter(2, 0), 2.0, np.nextafter(2, 3)])
    recalculated([*cases, (model_of("multiway"), on_and_beside)], tmp_path)


def test_the_rule_table_keeps_labels_as_text(monkeypatch):
    monkeypatch.setattr("workbench.export.excel._MOST_ROWS", 1)
    model = model_of("rules")
    sheet, listed = workbook(model)["Rules"], model.rules()
    assert [cell.value for cell in sheet[4]] == ["Rule", "If", "Then", "Records", "Confidence", "Lift"]
    outcomes = [row[2] for row in sheet.iter_rows(min_row=5)]
    assert [cell.value for cell in outcomes] == [*(rule.prediction for rule in listed.rules), listed.default]
    assert {cell.data_type for cell in outcomes} == {"s"}


def test_a_deep_tree_stays_within_excels_limits(monkeypatch):
    monkeypatch.setattr("workbench.export.excel._MOST_ROWS", 1)
    sheet = workbook(made_tree(CART(), chain(2000), fallback=1)[0])["Score"]
    formulas = [cell.value for cell in sheet[2] if cell.value]
    assert max(map(len, formulas)) < 8192
    assert (
        max(
            np.cumsum([1 if mark == "(" else -1 for mark in re.findall("[()]", text)]).max()
            for text in formulas
        )
        <= 64
    )


def test_a_model_too_large_for_a_sheet_says_so(monkeypatch):
    monkeypatch.setattr("workbench.export.excel.SHEET_COLUMNS", 50)
    book = workbook(made_tree(C50(), bush(60))[0])
    assert book.sheetnames == ["Rules"]
    assert "too large for Excel" in book["Rules"]["A2"].value
