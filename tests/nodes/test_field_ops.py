import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from tests.preparing import Given, after, cells
from tests.streams import chain, customers, target
from workbench.errors import WorkbenchError
from workbench.nodes.aggregate import AggregateNode, Summary
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import Case, DeriveNode
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.reclassify import ReclassifyNode
from workbench.nodes.records import DistinctNode, SampleNode, SortKey, SortNode
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.steps.recipe import steps_of
from workbench.stream.references import lost_fields

IRIS = load_iris(as_frame=True).frame.set_axis(["sl", "sw", "pl", "pw", "kind"], axis=1).astype({"kind": str})
GAPS = {
    "n": [1, 2, 9, None, -99],
    "t": ["b", "a", "b", None, "?"],
    "d": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-04", None, None]),
}
CODES = TypeNode(
    edits=(FieldEdit(name="n", missing_codes=("-99",)), FieldEdit(name="t", missing_codes=("?",)))
)


def test_filter_drops_renames_and_reorders():
    result = after(GAPS, FilterNode(drop=("n", "gone"), renames=(("t", "n"),), order=("d",)))
    assert result.table.schema.names == ["d", "n"] and cells(result, "n")[0] == "b"
    with pytest.raises(WorkbenchError, match="Two fields would be named “n”"):
        after(GAPS, FilterNode(renames=(("t", "n"),)))


@pytest.mark.parametrize(
    ("settings", "name", "filled"),
    [
        ({}, "n", 4),
        ({}, "t", "b"),
        ({}, "d", pd.Timestamp("2024-01-02")),
        ({"method": "median"}, "n", 2),
        ({"method": "mode"}, "n", 1),
        ({"fields": ("n",), "method": "constant", "constant": "0.5"}, "n", 0.5),
        ({"fields": ("t",), "method": "constant", "constant": "it's"}, "t", "it's"),
        ({"fields": ("d",), "method": "constant", "constant": "2020-02-02"}, "d", pd.Timestamp("2020-02-02")),
        ({"fields": ("t",), "method": "expression", "expression": "1 + 1 -- two"}, "t", "2"),
    ],
)
def test_filler_fills_gaps_and_missing_codes(settings, name, filled):
    result = after(GAPS, CODES, FillerNode(**settings))
    assert cells(result, name) == [*GAPS[name][:3], filled, filled]
    assert result.table.schema[name].missing_share == 0


def test_the_values_that_a_filler_replaces_do_not_pull_the_mean():
    filler = FillerNode(fields=("n",), when="condition", condition="@FIELD < 0")
    assert cells(after(GAPS, filler), "n") == [1, 2, 9, None, 4]
    with pytest.raises(WorkbenchError, match="does not fit"):
        after(GAPS, FillerNode(method="constant", constant="none"))


def test_derive():
    assert cells(after(GAPS, DeriveNode(mode="flag", condition="n > 1")), "Derived") == [
        "F",
        "T",
        "T",
        None,
        "F",
    ]
    cases = DeriveNode(
        mode="cases", cases=(Case(value="high", condition="n > 5"), Case(value="low", condition="n > 1"))
    )
    assert cells(after(GAPS, cases), "Derived") == [None, "low", "high", None, None]
    several = after({"a": [1], "b": [2]}, DeriveNode(name="sq", fields=("a", "b"), formula="@field * @FIELD"))
    assert several.table.frame.iloc[0].to_dict() == {"a": 1, "b": 2, "a_sq": 1, "b_sq": 4}
    with pytest.raises(WorkbenchError, match="already a field “n”"):
        after(GAPS, DeriveNode(name="n", formula="1"))


def test_reclassify():
    node = ReclassifyNode(field="n", changes=((1, "few"), (2, "few")))
    assert cells(after(GAPS, CODES, node), "n") == ["few", "few", "9", None, None]
    result = after(GAPS, target("n"), node.changed(name="m", others="value"))
    assert cells(result, "m") == ["few", "few", "Other", None, "Other"]
    assert result.table.target.name == "m" and result.table.schema["n"].role == "none"


@pytest.mark.parametrize(
    ("settings", "values", "expected"),
    [
        ({"bins": 2}, [0, 4.9, 5, 10, None], ["< 5", "< 5", ">= 5", ">= 5", None]),
        ({"labels": "numbers"}, [0, 0.3, 0.7, 1], [1, 4, 8, 10]),
        ({"method": "step"}, [18, 20, 39], ["< 20", "[20, 30)", ">= 30"]),
        ({"method": "count", "bins": 3}, [1, 2, 3, 4, 5, 6], ["<= 2"] * 2 + ["(2, 4]"] * 2 + ["> 4"] * 2),
        ({"method": "count", "bins": 2}, [1, 7, 7, 7], ["<= 1", "> 1", "> 1", "> 1"]),
        ({"method": "cuts", "cuts": "75，60"}, [59, 60, 75], ["< 60", "[60, 75)", ">= 75"]),
        ({"method": "cuts", "cuts": "60", "cut_goes_up": False}, [60, 61], ["<= 60", "> 60"]),
        ({"bins": 3}, [1e-9, 2e-9], ["< 1.3333e-09", ">= 1.6667e-09"]),
        ({}, [3, 3], ["all", "all"]),
    ],
)
def test_binning(settings, values, expected):
    assert cells(after({"x": values}, BinningNode(**settings)), "x_BIN") == expected


def test_supervised_bins_are_those_known_for_iris():
    steps = steps_of(after(IRIS, target("kind"), BinningNode(method="entropy")).table)
    assert [step.cuts for step in steps] == [(5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)]


def test_normalize_and_pca_agree_with_scikit_learn():
    numbers = IRIS.iloc[:, :4]
    assert np.allclose(after(IRIS, NormalizeNode(method="z")).table.frame.sl_Z, stats.zscore(IRIS.sl, ddof=1))
    assert cells(after({"x": [2, 4, 3]}, NormalizeNode()), "x_NORM") == [0, 1, 0.5]
    table = after(IRIS, PcaNode()).table
    assert [field.name for field in table.schema if field.role == "input"] == ["kind", "PC1", "PC2"]
    assert np.allclose(table.frame[["PC1", "PC2"]], PCA(2).fit_transform(scale(numbers)) * (149 / 150) ** 0.5)


def test_feature_selection_screens_and_ranks():
    random, frame = np.random.default_rng(0), customers(400)
    frame = frame.assign(
        noise=random.normal(size=400),
        same=1,
        sparse=np.where(np.arange(400) < 50, 1.5, np.nan),
        lopsided=np.where(np.arange(400) < 9, "a", "b"),
    )
    result = after(frame, target("buys"), FeatureSelectionNode())
    ranking = result.output["Ranking"].sheet
    assert [field.name for field in result.table.schema if field.role == "input"] == [
        "age",
        "region",
        "spend",
    ]
    assert list(result.output["Screened out"].sheet["Field"]) == ["same", "sparse", "lopsided"]
    expected = stats.chi2_contingency(pd.crosstab(frame.region, frame.buys)).statistic
    assert ranking["Chi-square"][ranking["Field"].index("region")] == pytest.approx(expected)
    ranking = after(frame, target("spend"), FeatureSelectionNode()).output["Ranking"].sheet
    expected = stats.f_oneway(*(group for _name, group in frame.spend.groupby(frame.region)))
    assert ranking["Importance"][ranking["Field"].index("region")] == pytest.approx(1 - expected.pvalue)


def test_type_points_out_an_input_that_gives_the_target_away():
    frame = customers(500).sort_values("buys")
    yes = (frame.buys == "yes").to_numpy()
    frame = frame.assign(
        refund=np.where(yes, 5.0, np.nan),
        status=np.where(yes ^ (np.arange(500) == 3), "paid", "open"),
        code=np.random.default_rng(0).permutation(500) % 240,
        doubled=frame.spend * 2,
    )
    (warning,) = after(frame, target("buys")).warnings
    assert warning.startswith("“refund”, “status” each all but determine “buys”")
    assert after(frame, target("spend")).warnings[0].count("“doubled”") == 1
    assert not after(IRIS, target("kind")).warnings


def test_nodes_that_relied_on_a_renamed_or_dropped_field_are_marked():
    nodes = (
        Given(frame=customers()),
        FilterNode(drop=("spend",), renames=(("age", "years"),)),
        SelectNode(condition="age > 3 AND region <> 'spend'"),
        SortNode(by=(SortKey(field="spend"),)),
        DeriveNode(name="spend", formula="years"),
        FillerNode(fields=("spend",)),
    )
    stream, ids = chain(*nodes)
    assert {ids.index(each): lost.name for each, lost in lost_fields(stream.graph).items()} == {
        2: "age",
        3: "spend",
    }
    assert "“age” is renamed “years” by “Filter”" in lost_fields(stream.graph)[ids[2]].text


@pytest.mark.parametrize(
    "node",
    [
        SelectNode(condition="age > 1"),
        SampleNode(stratify_by="buys"),
        SortNode(by=(SortKey(field="region"),)),
        DistinctNode(),
        BalanceNode(),
        AggregateNode(by=("region",), summaries=(Summary(field="age"),)),
        FillerNode(fields=("age", "region")),
        DeriveNode(formula="region || age"),
        ReclassifyNode(field="region"),
        BinningNode(method="entropy"),
        BinningNode(method="count"),
        NormalizeNode(),
        PartitionNode(),
    ],
    ids=lambda node: node.key,
)
def test_no_records_are_no_fault(node):
    assert len(after(customers(), target("buys"), SelectNode(condition="FALSE"), node).table) == 0
