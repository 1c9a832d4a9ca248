"""The example streams that ship with the program."""

import shutil

import pandas as pd
import pytest

from workbench.cli import main
from workbench.nodes.documents import load_stream
from workbench.resources import resource
from workbench.stream.runner import Runner


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(resource("samples"), tmp_path / "samples")


def results(path):
    graph = load_stream(path).graph
    statuses = Runner().run(graph)
    assert not [status.message for status in statuses.values() if status.error]
    return {graph.nodes[each].node.key: statuses[each].result for each in graph.order}


def test_exams_bins_the_target_into_ten_classes(samples):
    found = results(samples / "Exams.stream")
    model, figures = found["c45"].model, found["analysis"].output.evaluations[0].headline.figures
    assert len(model.target.values) == 10 and "Final score" not in [field.name for field in model.inputs]
    assert figures.total == 180 and figures.accuracy > 2 * figures.baseline_accuracy


def test_loans_are_cleaned_and_balanced(samples):
    found = results(samples / "Loans.stream")
    table, model = found["c50"].table, found["c50"].model
    assert table.frame.notna().all(axis=None) and table.schema["Age"].high < 70
    assert table.schema["Home"].values == ("family", "own", "rent")
    assert model.split_field(0).name == "Debt ratio" and model.costs.max() == 2
    training, testing = found["analysis"].output.evaluations[0].parts
    assert (training.figures.total, testing.figures.total) == (840, 360) and model.records > 1400
    assert (testing.figures.matrix.diagonal() / testing.figures.matrix.sum(axis=1)).min() > 0.8


def test_the_shops_sheets_end_in_one_workbook(samples):
    main(["run", str(samples / "Shop.stream")])
    written = pd.read_excel(samples / "Shop scores.xlsx", engine="openpyxl").set_index("Customer ID")
    spent = (
        pd.read_excel(samples / "Shop.xlsx", "Orders", engine="openpyxl").groupby("Customer ID").Amount.sum()
    )
    assert len(written) == 400 and written.Amount_Sum.dropna().to_dict() == pytest.approx(spent.to_dict())
    assert (written["$C-Renewed"] == written.Renewed).mean() > 0.85
