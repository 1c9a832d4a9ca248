from pathlib import Path

import pytest

from workbench import WorkbenchError, read_table
from workbench.nodes.documents import parse_stream, stream_text
from workbench.nodes.exports import CsvExport, export_for
from workbench.nodes.sources import ExcelSource, PastedSource, source_for
from workbench.stream.node import Context
from workbench.stream.runner import Runner
from workbench.stream.stream import Stream


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Title\na,b\n1,x\n2,y\n")
    return path


def exporting(source, path):
    stream = Stream()
    return stream, stream.add(export_for(path), after=stream.add(source))


@pytest.mark.parametrize(
    ("name", "key"),
    [("a.XLS", "excel"), ("a.ods", "excel"), ("a.sav", "spss"), ("a.parquet", "parquet"), ("a", "delimited")],
)
def test_each_file_gets_its_kind_of_node(name, key):
    assert source_for(Path(name)).key == key


def test_a_source_tells_what_it_left_out_and_takes_overrides(data):
    result = source_for(data, as_text=("a",)).run([], Context())
    assert result.table.schema["a"].values == ("1", "2")
    assert "“Title”" in str(result.notes[0])


@pytest.mark.parametrize("node", [ExcelSource(), PastedSource()])
def test_a_source_without_data_says_what_to_do(node):
    with pytest.raises(WorkbenchError, match=r"(?i)open this node"):
        node.run([], Context())


def test_a_pasted_table_is_kept_in_the_stream():
    stream = Stream()
    node_id = stream.add(PastedSource(text="姓名\t分\n甲\t1\n乙\t2\n"))
    node = parse_stream(stream_text(stream)).graph.nodes[node_id].node
    assert node.run([], Context()).table.frame["分"].tolist() == [1, 2]


def test_a_source_file_is_never_replaced_under_any_name(data):
    alias = data.with_name("alias.csv")
    alias.hardlink_to(data)
    for path in (data, alias):
        stream, export = exporting(source_for(data), path)
        assert "never replaced" in Runner().run(stream.graph, replace_files=[path])[export].message
        assert path.read_text().startswith("Title")


def test_another_file_is_replaced_only_with_leave_and_its_own_without(data):
    path, runner = data.with_name("out.csv"), Runner()
    path.write_text("mine")
    stream, export = exporting(source_for(data), path)
    assert "already exists" in runner.run(stream.graph)[export].message
    assert path.read_text() == "mine"
    assert runner.run(stream.graph, replace_files=[path])[export].error is None
    assert runner.run(stream.graph)[export].error is None
    assert read_table(path)["a"].tolist() == [1, 2]


def test_an_export_adds_its_ending(tmp_path):
    assert CsvExport(path=tmp_path / "v1.2").files_written() == (tmp_path / "v1.2.csv",)
