from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from tests.streams import chain, csv_source, customers, target, through
from workbench.cli import main
from workbench.data.writing import write_table
from workbench.errors import WorkbenchError
from workbench.export.sheets import report_text
from workbench.nodes import exploring
from workbench.nodes.documents import load_stream, save_stream
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.reporting.svg import chart_svg
from workbench.stream.node import Context
from workbench.task import Task

AWKWARD = pd.DataFrame(
    {
        "<b>&text": ["</svg>", "a\nb", "=1+1", "\x00", None, "西部"],
        "empty": np.nan,
        "same": 7.25,
        "huge": [-1e308, 1e308, 0, np.inf, 1, 2],
        "tiny": [1e-300, 2e-300, 3e-300, 1e-300, 0, 0],
        "close": [1e15 + n for n in range(6)],
        "day": pd.to_datetime(["1901-01-01", "2024-02-29", None, "2200-01-01", "1970-01-01", "1970-01-02"]),
        "flag": pd.array([True, False, None, True, True, False]),
        "count": pd.array([1, None, 3, 3, -2, 0], "Int64"),
        "grade": pd.Categorical(["low", "high", "low", None, "low", "low"], ["low", "mid", "high"], True),
    }
)


def awkward_nodes():
    for name in AWKWARD:
        yield exploring.DistributionNode(field=name, color="flag")
        yield exploring.HistogramNode(field=name, color="<b>&text")
        yield exploring.HistogramNode(field=name, bins=7)
        yield exploring.PlotNode(x=name, y="count", color="grade")
        yield exploring.MatrixNode(rows=name, columns="grade")
    yield exploring.AuditNode(color="grade")
    yield from (exploring.StatisticsNode(correlation=each) for each in ("pearson", "spearman"))


@pytest.mark.filterwarnings("error")
def test_awkward_fields_give_a_report_or_a_reason(tmp_path):
    table, made = through(AWKWARD), 0
    for node, rows in product(awkward_nodes(), (6, 1, 0)):
        try:
            report = node.run([table.take(np.arange(rows))], Context()).output
        except WorkbenchError:
            continue
        made += 1
        assert "\x00" not in report_text(report)
        for section in report.sections:
            if section.chart:
                drawing = chart_svg(section.chart)
                assert ElementTree.fromstring(drawing).tag.endswith("svg") and "nan" not in drawing
        write_table(report.sections[0].sheet.frame(), tmp_path / "sheet.csv", Task())
    assert made >= 85


@pytest.fixture
def saved(tmp_path):
    start = (csv_source(customers(), tmp_path / "data.csv"), target("buys"), PartitionNode(), NODES["cart"]())
    stream, ids = chain(*start)
    for kind in exploring.EXPLORING:
        stream.add(kind(hit="no") if kind is exploring.EvaluationNode else kind(), after=ids[-1])
    save_stream(stream, tmp_path / "all.stream")
    assert [each.node for each in load_stream(tmp_path / "all.stream").graph.nodes.values()][4:] == [
        each.node for each in stream.graph.nodes.values()
    ][4:]
    return str(tmp_path / "all.stream")


def test_run_prints_every_report(saved, capsys):
    assert main(["run", saved]) == 0
    printed = capsys.readouterr().out
    assert all(f"== {kind.title} ==" in printed for kind in exploring.EXPLORING)
    assert "Hit: no" in printed and "Chi-square = " in printed


def test_run_writes_numbers_and_pictures_and_replaces_nothing_unasked(saved, tmp_path):
    out = tmp_path / "out"
    assert main(["run", saved, "--out", str(out)]) == 0
    counts = pd.read_csv(out / "Distribution" / "Counts.csv").set_index("buys").Records
    assert counts.to_dict() == customers().buys.value_counts().to_dict()
    assert "AUC 0." in (out / "Evaluation" / "ROC.svg").read_text("utf-8")
    for each in out.glob("*.*"):
        each.unlink()
    (out / "Plot" / "Plot.csv").write_text("mine")
    assert main(["run", saved, "--out", str(out)]) == 1
    assert (out / "Plot" / "Plot.csv").read_text() == "mine"
