import pandas as pd
import pytest

from tests.streams import csv_source, customers
from workbench.data.profile import profile
from workbench.evaluation.results import Analysis, Records
from workbench.nodes.building import build_stream, suggest_target
from workbench.stream.runner import Runner

NUMBERS = [0.5, 1.5, 2.5] * 4
CLASSES = list("abc") * 4


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": CLASSES, "b": CLASSES}, "b"),
        ({"a": CLASSES, "strength": NUMBERS}, "strength"),
        ({"Survived": [0, 1] * 6, "port": CLASSES}, "Survived"),
        ({"class": [1, 2, 3] * 4, "proline": NUMBERS}, "class"),
        ({"class": CLASSES, "lived": CLASSES}, "lived"),
        ({"a": CLASSES, "id": range(12), "same": "x", "day": pd.date_range("2024", periods=12)}, "a"),
        ({"a": CLASSES, "remark": ["late", "ill"] + [None] * 10}, "a"),
        ({"id": range(12)}, None),
    ],
)
def test_the_suggested_target(columns, expected):
    assert suggest_target(profile(pd.DataFrame(columns))) == expected


@pytest.mark.parametrize(
    ("name", "rows", "learner", "measured_on"),
    [
        ("buys", 300, "c50", Records.TESTING),
        ("grade", 300, "c50", Records.TESTING),
        ("spend", 300, "cart", Records.TESTING),
        ("buys", 20, "c50", Records.CROSS_VALIDATED),
    ],
)
def test_a_built_stream_gives_a_tested_tree(tmp_path, name, rows, learner, measured_on):
    frame = customers(rows).assign(grade=lambda frame: frame.age // 20)
    stream = build_stream(csv_source(frame, tmp_path / "a.csv"), profile(frame), name, rows)
    results = [status.result for status in Runner().run(stream.graph).values()]
    (analysis,) = (result.output for result in results if isinstance(result.output, Analysis))
    assert [result.model.learner.key for result in results if result.model] == [learner]
    assert analysis.evaluations[0].headline.records is measured_on
