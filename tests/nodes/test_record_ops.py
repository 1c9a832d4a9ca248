import numpy as np
import pandas as pd
import pytest

from tests.preparing import after, cells, joined
from tests.streams import customers, target
from workbench.errors import WorkbenchError
from workbench.nodes.aggregate import AggregateNode, Summary
from workbench.nodes.append import AppendNode
from workbench.nodes.balance import BalanceNode, Directive
from workbench.nodes.merge import MergeNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.records import DistinctNode, SampleNode, SortKey, SortNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode


def typed(name, **changes):
    return TypeNode(edits=(FieldEdit(name=name, **changes),))


def test_select_leaves_the_fields_true_of_what_remains():
    frame = customers().astype({"region": "category"})
    schema = after(frame, target("buys"), SelectNode(condition="age > 60 AND region <> 'south'")).table.schema
    assert (schema["age"].low, schema["region"].values, schema["buys"].role) == (
        61,
        ("north", "西部"),
        "target",
    )


def test_sample():
    frame = {"n": range(100), "kind": ["a"] * 90 + ["b"] * 10}
    assert cells(after(frame, SampleNode(method="first", records=3)), "n") == [0, 1, 2]
    assert cells(after(frame, SampleNode(method="every", every=40)), "n") == [0, 40, 80]
    assert len(after(frame, SampleNode(method="count", records=500)).table) == 100
    drawn, rest = (
        cells(after(frame, SampleNode(method="count", records=33, discard=each)), "n")
        for each in (False, True)
    )
    assert len(drawn) == 33 and sorted(drawn + rest) == list(range(100))
    assert drawn != cells(after(frame, SampleNode(method="count", records=33, seed=1)), "n")
    assert cells(after(frame, SampleNode(share=20, stratify_by="kind")), "kind").count("b") == 2


def test_sort_follows_the_order_of_categories_and_puts_missing_last():
    frame = {"size": ["low", "high", None, "mid", "low"], "n": [1, 2, 3, 4, -9]}
    order = typed("size", level="ordinal", order=("low", "mid", "high"))
    keys = (SortKey(field="size", descending=True), SortKey(field="n"))
    assert cells(after(frame, order, SortNode(by=keys)), "n") == [2, 4, -9, 1, 3]
    assert cells(after(frame, typed("n", missing_codes=("-9",)), SortNode(by=keys[1:])), "n") == [
        1,
        2,
        3,
        4,
        -9,
    ]


@pytest.mark.parametrize(("keep", "expected"), [("first", [0, 1]), ("last", [2, 3]), ("duplicates", [2, 3])])
def test_distinct(keep, expected):
    frame = {"a": ["x", None, "x", None], "n": range(4)}
    assert cells(after(frame, DistinctNode(fields=("a",), keep=keep)), "n") == expected


def test_balance_touches_only_training_records():
    frame = {"x": range(100), "y": ["a"] * 86 + ["b"] * 14}
    for node, expected in (
        (BalanceNode(), (43, 43)),
        (BalanceNode(method="reduce"), (7, 7)),
        (
            BalanceNode(
                method="factors",
                directives=(Directive(factor=3, condition="y = 'b'"), Directive(factor=0, condition="TRUE")),
            ),
            (0, 21),
        ),
    ):
        counts = after(frame, target("y"), PartitionNode(testing=50), node).table.frame.value_counts(
            ["Partition", "y"]
        )
        assert (counts["1_Training"].get("a", 0), counts["1_Training"]["b"]) == expected
        assert counts["2_Testing"].to_dict() == {"a": 43, "b": 7}


def test_aggregate():
    frame = {"g": ["b", "a", None, "b", "a"], "x": [1, -9, 5, 3, -9], "t": list("pqrpq")}
    summaries = (
        *(Summary(field="x", statistic=each) for each in ("sum", "mean", "count")),
        Summary(field="t", statistic="nunique"),
    )
    result = after(frame, typed("x", missing_codes=("-9",)), AggregateNode(by=("g",), summaries=summaries))
    assert {name: cells(result, name) for name in result.table.schema.names} == {
        "g": ["a", "b", None],
        "x_Sum": [None, 4, 5],
        "x_Mean": [None, 2, 5],
        "x_Count": [0, 2, 1],
        "t_Distinct": [1, 1, 1],
        "Record_Count": [2, 2, 1],
    }
    assert cells(after(frame, AggregateNode()), "Record_Count") == [5]
    with pytest.raises(WorkbenchError, match="needs numbers"):
        after(frame, AggregateNode(summaries=(Summary(field="t"),)))


@pytest.mark.parametrize(("join", "how"), [("left", "left"), ("inner", "inner"), ("full", "outer")])
@pytest.mark.parametrize("repeats", [False, True])
def test_merge_agrees_with_pandas(join, how, repeats):
    random = np.random.default_rng(0)
    frames = [
        pd.DataFrame({"k": random.integers(0, 9, 30), "t": random.choice(list("abcd"), 30), name: range(30)})
        for name in "xyz"
    ]
    frames = frames if repeats else [frame.drop_duplicates(["k", "t"]) for frame in frames]
    expected = frames[0].merge(frames[1], how).merge(frames[2], how)
    found = joined([(frame,) for frame in frames], MergeNode(join=join)).table.frame

    def rows(frame):
        return sorted(frame.fillna(dict.fromkeys("xyz", -1)).itertuples(index=False, name=None))

    assert rows(found) == rows(expected)


def test_merge_reports_what_did_not_match_and_what_multiplied():
    left, right = (
        {"id": [1, 2, 3, None], "v": list("abcd")},
        {"id": ["2", "2", "9", None, "1"], "v": range(5)},
    )
    result = joined([(left,), (right,)], MergeNode(by=("id",)))
    assert (cells(result, "v"), cells(result, "v_2")) == (list("abbcd"), [4, 0, 1, None, None])
    assert result.notes == (
        "2 records of input 1 have no match in input 2, and are kept. The first has id = 3.",
        "1 record of input 1 matches several of input 2, and becomes 2. The first has id = 2.",
        "2 records of input 2 have no match in input 1, and are left out. The first has id = 9.",
        "“v” of input 2 is now “v_2”, since its name was taken.",
        "The result has 5 records.",
    )
    assert cells(joined([(left,), (right,)], MergeNode(by=("id",), join="anti")), "v") == ["c", "d"]
    assert cells(joined([(left,), (right,)], MergeNode(method="order", join="full")), "v") == [*"abcd", None]


def test_merge_refuses_a_result_that_no_memory_holds():
    with pytest.raises(WorkbenchError, match="400,000,000 records"):
        joined([({"k": [1] * 20_000},), ({"k": [1] * 20_000},)], MergeNode())


def test_append():
    first = {"n": [1, -9], "t": pd.Categorical(["a", "b"]), "d": pd.to_datetime(["2024-01-01"] * 2)}
    second = {"t": [7], "n": [-9], "extra": [True]}
    result = joined([(first, typed("n", missing_codes=("-9",))), (second,)], AppendNode(tag="from"))
    assert {name: cells(result, name) for name in result.table.schema.names} == {
        "n": [1, None, -9],
        "t": ["a", "b", "7"],
        "d": [pd.Timestamp("2024-01-01")] * 2 + [None],
        "extra": [None, None, True],
        "from": [1, 1, 2],
    }
    assert result.table.row_numbers.tolist() == [0, 1, 2]
    assert "“t” holds different sorts of value in the inputs, and has become text." in result.notes
    by_position = joined(
        [({"a": [1]},), ({"b": [2], "c": [3]},)], AppendNode(match="position", first_only=True)
    )
    assert by_position.table.frame.to_dict("list") == {"a": [1, 2]}
