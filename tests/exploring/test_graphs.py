import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.streams import customers, target, through
from workbench.errors import WorkbenchError
from workbench.exploring.bins import count_in_bins, even_edges, round_edges
from workbench.exploring.categories import Categories
from workbench.exploring.distribution import Distribution
from workbench.exploring.histogram import Histogram
from workbench.exploring.scatter import Scatter
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.task import Task


def test_a_distribution_is_the_cross_table_coloured_by_the_target():
    frame = customers()
    report = Distribution(field="region").report(through(frame, target("buys")), Task())
    sheet, expected = report["Counts"].sheet, pd.crosstab(frame.region, frame.buys)
    assert (list(sheet["region"]), sheet["yes"]) == (list(expected.index), list(expected.yes))
    assert report["Shares"].sheet["no"] == pytest.approx(list(expected.no / expected.sum(axis=1)))
    no, yes, _labels = report["Counts"].chart.marks
    assert (no.color, yes.color) == (0, 1)
    np.testing.assert_array_equal(yes.sides[:2], [expected.no, expected.sum(axis=1)])


def test_rare_values_share_a_bar_and_missing_codes_count_as_missing():
    frame = pd.DataFrame({"v": [*"bbbaacd", "?", "?", "?", "?", None]})
    table = through(frame, TypeNode(edits=(FieldEdit(name="v", missing_codes=("?",)),)))
    sheet = Distribution(most_bars=3, order="count").report(table, Task())["Counts"].sheet
    assert dict(zip(sheet["v"], sheet["Records"], strict=True)) == {
        "b": 3,
        "a": 2,
        "(2 other values)": 2,
        "(missing)": 5,
    }
    assert sheet["v"][0] == "b"


def test_a_class_keeps_its_colour_when_another_is_absent():
    table = through(customers(), target("region"))
    found = Categories.of(table.take((table.frame.region != "north").to_numpy()), table.target, 20)
    assert (found.names, found.colors) == (("south", "西部"), (1, 2))


@given(
    st.lists(st.floats(-1e300, 1e300) | st.integers(-30, 30).map(lambda n: n / 10), min_size=1, max_size=30),
    st.integers(1, 60),
)
def test_bins_hold_every_value_where_numpy_puts_it(values, most):
    values = np.array(values)
    low, high = float(values.min()), float(values.max())
    for edges in [round_edges(low, high, most, False), *[even_edges(low, high, most)] * (low < high)]:
        (counts,) = count_in_bins(np.append(values, [np.nan, np.inf, -np.inf]), edges, Categories.single(0))
        assert counts.sum() == len(values)
        np.testing.assert_array_equal(counts, np.histogram(values, edges)[0])


def test_a_value_on_an_edge_is_in_the_bin_that_starts_there():
    sheet = Histogram(bins=10).report(through({"v": [n / 10 for n in range(11)]}), Task())["Counts"].sheet
    assert sheet["Records"] == [1] * 9 + [2]
    assert (sheet["v"][3], sheet["v"][-1]) == ("[0.3, 0.4)", "[0.9, 1]")


def test_whole_numbers_and_days_fill_their_bins_evenly():
    table = through(
        {"n": np.arange(200).repeat(3), "day": pd.date_range("2024-01-01", periods=6).repeat(100)}
    )
    assert set(Histogram(field="n").report(table, Task())["Counts"].sheet["Records"]) == {30}
    sheet = Histogram(field="day").report(table, Task())["Counts"].sheet
    assert sheet["Records"] == [100] * 6 and "2024-01-01" in sheet["day"][0]


def test_a_histogram_says_what_it_left_out():
    report = Histogram(high=10).report(through({"v": [1.5, 2, np.nan, np.inf, 500]}), Task())
    assert sum(report["Counts"].sheet["Records"]) == 2 and report.notes[0].startswith("3 records")


def test_a_large_plot_is_thinned_but_keeps_outliers_and_rare_classes():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    x[777], kind = 40, np.where(np.arange(100_000) < 5, "rare", "usual")
    report = Scatter(color="kind").report(through({"x": x, "y": y, "kind": kind}), Task())
    marks = report["Plot"].chart.marks
    assert sum(len(each.x) for each in marks) < 12_000 and "of 100,000 points" in report.notes[0]
    assert any(40 in each.x for each in marks)
    assert sorted(at for each in marks if each.name == "rare" for at in each.x) == sorted(x[:5])
    assert report["Plot"].sheet["Correlation"][1] == pytest.approx(np.corrcoef(x[5:], y[5:])[0, 1])


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (Histogram(field="gone"), "no field named “gone”"),
        (Histogram(field="region"), "should hold numbers"),
        (Histogram(low=1000), "no values to count"),
        (Distribution(color="spend"), "not classes"),
    ],
)
def test_a_bad_choice_is_explained(settings, said):
    with pytest.raises(WorkbenchError, match=said):
        settings.report(through(customers()), Task())
