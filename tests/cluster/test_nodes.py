import numpy as np
import pandas as pd
import pytest

from tests.cluster.tables import both, records, sources
from tests.streams import chain, last_result, last_status, target
from workbench import load_model, read_table
from workbench.cli import main
from workbench.cluster import files
from workbench.data.fields import Level, Role
from workbench.nodes.derive import DeriveNode
from workbench.nodes.exports import export_for
from workbench.nodes.large import large_source
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import SampleNode
from workbench.nodes.registry import MODELING_NODES, NODES
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.runner import Runner
from workbench.task import Task

pytestmark = pytest.mark.usefixtures("cluster")

STUMP = MODELING_NODES["cart"](max_depth=2, pruning="none", surrogates=0)


def assert_same_table(whole, parts):
    for field, expected in zip(parts.large.schema, whole.table.schema, strict=True):
        assert dict(field) | {"reason": bool(field.reason)} == dict(expected) | {
            "reason": bool(expected.reason)
        }
    found = pd.concat(parts.large.each(pd.DataFrame, Task()))
    pd.testing.assert_frame_equal(
        found.astype(object), whole.table.frame.astype(object), check_index_type=False
    )


@pytest.mark.parametrize("suffix", [".parquet", ".csv"])
def test_fields_are_described_as_in_memory(tmp_path, monkeypatch, suffix):
    rows = np.arange(24_000)
    frame = pd.DataFrame(
        {
            "id": rows,
            "name": [f"n{row}" for row in rows],
            "late_fraction": np.where(rows > 23_000, 0.5, rows % 7),
            "late_text": np.where(rows > 20_000, "b", None),
            "rare": np.where(rows == 12_345, "a", "z"),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rows % 900, "D"),
            "wide": np.sin(rows),
        }
    )
    monkeypatch.setattr(files, "PIECE_BYTES", 400_000)
    whole, parts = map(last_result, sources(frame, tmp_path, suffix, 2))
    assert len(parts.large.parts) == (4 if suffix == ".csv" else 2)
    assert_same_table(whole, parts)


def test_type_select_derive_and_partition_give_the_in_memory_records(tmp_path):
    edits = (
        FieldEdit(name="count", missing_codes=(0, 299)),
        FieldEdit(name="town", level=Level.ORDINAL, order=("u", "p")),
        FieldEdit(name="y", role=Role.TARGET),
    )
    whole, parts = both(
        records(classes=0),
        tmp_path,
        DeriveNode(name="leak", formula="y * 2"),
        TypeNode(edits=edits),
        SelectNode(condition="town = 'q' OR like_a < -1", mode="discard"),
        DeriveNode(name="size", mode="flag", condition="a > 1 AND count > 5"),
        PartitionNode(testing=20, validation=10),
    )
    assert parts.large.schema["leak"].role is Role.NONE
    assert_same_table(whole, parts)


def test_a_field_of_the_users_can_be_the_partition(tmp_path):
    frame = records(300).assign(use=np.where(np.arange(300) < 220, "train", "test"))
    assert_same_table(*both(frame, tmp_path, TypeNode(edits=(FieldEdit(name="use", role=Role.PARTITION),))))


@pytest.mark.parametrize("classes", [3, 0])
def test_analysis_gives_the_in_memory_figures(tmp_path, classes):
    results = both(
        records(600, classes=classes), tmp_path, target("y"), PartitionNode(), STUMP, AnalysisNode()
    )
    expected, found = (each.output.evaluations[0] for each in results)
    assert found.notes == expected.notes and len(expected.parts) == 2
    for part, other in zip(found.parts, expected.parts, strict=True):
        assert (part.records, part.left_out) == (other.records, other.left_out)
        for name, value in vars(other.figures).items():
            assert getattr(part.figures, name) == (value if name == "classes" else pytest.approx(value)), name


@pytest.mark.parametrize(
    "settings",
    [
        {"share": 10, "stratify_by": "town"},
        {"method": "every", "every": 7},
        {"method": "first", "records": 250},
    ],
)
def test_sample_brings_the_in_memory_sample(tmp_path, settings):
    whole, parts = both(records(600), tmp_path, SelectNode(condition="count > 30"), SampleNode(**settings))
    assert parts.large is None and parts.table.schema == whole.table.schema
    pd.testing.assert_frame_equal(parts.table.frame, whole.table.frame, check_index_type=False)


def test_table_shows_the_first_rows_and_every_other_node_asks_for_a_sample(tmp_path):
    able = {"type", "partition", "select", "derive", "cart", "c50", "analysis", "table", "sample", "nugget"}
    stream, (source, table) = chain(sources(records(2400), tmp_path)[1], TableNode())
    others = [
        stream.add(kind(), after=source)
        for key, kind in NODES.items()
        if kind.min_inputs == 1 and key not in able and not key.endswith("_export")
    ]
    statuses = Runner().run(stream.graph)
    assert statuses[table].result.output.frame["like_a"].tolist() == records(2400)["like_a"][:1000].tolist()
    assert statuses[table].result.notes == ("These are the first 1,000 of 2,400 records.",)
    assert len(others) > 15 and all(
        "Put a Sample node before it" in statuses[each].message for each in others
    )


def test_exports_hold_every_record(tmp_path):
    frame = records(300).assign(day=pd.Timestamp("2024-02-29"), note="=1+1")
    for number, source in enumerate(sources(frame, tmp_path)):
        stream, ids = chain(source, DeriveNode(name="half", formula="count / 2"), target("y"), STUMP)
        for suffix in "csv", "parquet", "xlsx":
            stream.add(export_for(tmp_path / f"out{number}.{suffix}"), after=ids[-1])
        assert not any(status.error for status in Runner().run(stream.graph).values())
    assert (tmp_path / "out1.csv").read_bytes() == (tmp_path / "out0.csv").read_bytes()
    for suffix in "parquet", "xlsx":
        pd.testing.assert_frame_equal(*(read_table(tmp_path / f"out{number}.{suffix}") for number in (0, 1)))


def test_train_and_score_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sources(records(600), tmp_path)
    training = [
        "--target",
        "y",
        "--learner",
        "cart",
        "--folds",
        "2",
        "--max-depth",
        "2",
        "--test-share",
        "0.3",
    ]
    assert main(["train", "whole.parquet", *training]) == 0
    expected = capsys.readouterr().out
    assert main(["train", "part*.parquet", *training, "--cluster", "local", "--save", "tree.model"]) == 0
    assert capsys.readouterr().out == expected
    assert main(["score", "tree.model", "part*.parquet", "--cluster", "local", "--out", "scored.csv"]) == 0
    model = load_model(tmp_path / "tree.model")
    assert read_table("scored.csv")["$R-y"].tolist() == [
        model.target.values[at] for at in model.predict(records(600), Task()).values
    ]
    for words, reason in [
        (
            [
                "score",
                "tree.model",
                "part*.parquet",
                "--cluster",
                "local",
                "--force",
                "--out",
                "part1.parquet",
            ],
            "being read",
        ),
        (["train", "part*.parquet", *training, "--cluster", "local", "--last-row", "9"], "(last_row)"),
        (["train", "part*.parquet", *training], "--cluster"),
    ]:
        assert main(words) == 1 and reason in capsys.readouterr().err


def test_files_that_do_not_belong_together_are_named(tmp_path, monkeypatch):
    source = sources(records(90), tmp_path)[1]
    for odd, named in (
        (records(30).drop(columns="price"), "“price”"),
        (records(30).assign(count="x"), "“count”"),
    ):
        odd.to_parquet(tmp_path / "part2.parquet")
        message = last_status(source).message
        assert "different columns" in message and named in message and "part2.parquet" in message
    (tmp_path / "part2.parquet").write_bytes(b"PAR1\0 cut short")
    assert "part2.parquet" in last_status(source).message
    assert "no Parquet or CSV files" in last_status(large_source(tmp_path / "none*.csv")).message
    monkeypatch.setattr(files, "PIECE_BYTES", 100)
    (tmp_path / "quoted.csv").write_text("a,b\n" + '1,"one\n2,two"\n' * 50)
    assert "line break" in last_status(large_source(tmp_path / "quoted.csv")).message


def test_what_the_reader_leaves_out_is_told(tmp_path):
    records(30).assign(tags=[[1]] * 30).to_parquet(tmp_path / "lists.parquet")
    (warning,) = last_result(large_source(tmp_path)).warnings
    assert warning.startswith("lists.parquet: Left out") and "“tags”" in warning
