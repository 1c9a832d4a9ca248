import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.streams import customers, target, through
from workbench.exploring.audit import Audit
from workbench.exploring.crosstab import CrossTable
from workbench.exploring.statistics import Statistics
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.task import Task


def gappy():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"a": random.exponential(size=300), "tied": random.integers(0, 5, 300) * 1.0})
    frame = frame.assign(far=1e9 + frame.a + random.normal(size=300), tiny=frame.a**2 * 1e-12)
    return frame.mask(random.random(frame.shape) < 0.15).assign(whole=random.normal(size=300), same=0.1)


def test_statistics_are_those_of_pandas():
    frame = gappy().drop(columns="same")
    sheet = Statistics().report(through(frame), Task())["Statistics"].sheet
    for title, expected in {
        "Count": frame.count(),
        "Mean": frame.mean(),
        "Std. dev.": frame.std(),
        "Lower quartile": frame.quantile(0.25),
        "Median": frame.median(),
        "Sum": frame.sum(),
        "Std. error of the mean": frame.sem(),
        "Skewness": frame.apply(stats.skew, bias=False, nan_policy="omit"),
    }.items():
        np.testing.assert_allclose(sheet[title], expected, rtol=1e-5, err_msg=title)


@pytest.mark.parametrize(("method", "test"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)])
def test_correlations_are_scipys_over_the_records_that_have_both(method, test):
    frame = gappy()
    report = Statistics(correlation=method).report(through(frame), Task())
    pairs = report["Pairs"].sheet.frame()
    assert len(pairs) == 15 and pairs.Correlation[:10].abs().is_monotonic_decreasing
    for first, second, strength, chance, records in pairs[:10].itertuples(index=False):
        both = frame[[first, second]].dropna()
        assert (strength, chance) == pytest.approx(tuple(test(both[first], both[second])), rel=1e-5)
        assert records == len(both)
    assert np.isnan(report["Correlations"].sheet["same"]).all()


def test_a_pair_far_from_its_fields_mean_keeps_its_precision():
    frame = pd.DataFrame({"x": [1e12, 1, 2, 3, 5], "y": [None, 2, 1, 4, 4], "z": [None, 1, 1, None, None]})
    sheet = Statistics().report(through(frame), Task())["Correlations"].sheet
    assert sheet["x"][1] == pytest.approx(np.corrcoef([1, 2, 3, 5], [2, 1, 4, 4])[0, 1])
    assert np.isnan(sheet["x"][2])


@pytest.mark.parametrize("count_missing", [False, True])
def test_the_matrix_has_scipys_chi_square(count_missing):
    frame = customers()
    frame.loc[::7, "region"] = None
    report = CrossTable(count_missing=count_missing).report(through(frame, target("buys")), Task())
    counts = pd.crosstab(frame.region.fillna("\uffff") if count_missing else frame.region, frame.buys)
    expected = stats.chi2_contingency(counts, correction=False)
    assert report["Counts"].sheet["yes"] == [*counts.yes, counts.yes.sum()]
    assert report["Counts"].sheet["Total"][-1] == counts.to_numpy().sum()
    assert report["Row %"].sheet["no"][:-1] == pytest.approx(list(counts.no / counts.sum(axis=1)))
    assert report["Column %"].sheet["no"][:-1] == pytest.approx(list(counts.no / counts.no.sum()))
    assert report["Expected"].sheet["no"] == pytest.approx(expected.expected_freq[:, 0])
    strength = stats.contingency.association(counts.to_numpy())
    assert list(report["Test"].sheet.frame().iloc[0, :4]) == pytest.approx(
        [expected.statistic, expected.dof, expected.pvalue, strength], rel=1e-6, abs=0
    )
    assert any("left out" in note for note in report.notes) != count_missing


def test_in_two_by_two_each_adjusted_residual_is_the_root_of_chi_square():
    frame = pd.DataFrame({"a": [*"xxxxxyyyy"], "b": [*"ppppqqqqp"]})
    report = CrossTable().report(through(frame), Task())
    assert np.square(report["Residuals"].sheet["x"]) == pytest.approx(report["Test"].sheet["Chi-square"] * 2)
    assert "rough" in report.notes[1]


def dirty():
    frame = pd.DataFrame(
        {
            "v": [*[-1.0, 1.0] * 100, 6, 16, np.inf, -99, np.nan],
            "kind": ["a", "a", None, "b", "?"] * 41,
            "sparse": [1.5, 2.5, None, None, None] * 41,
            "same": "x",
            "y": ["p", "q", "p", "q", None] * 41,
        }
    )
    codes = (FieldEdit(name="v", missing_codes=(-99,)), FieldEdit(name="kind", missing_codes=("?",)))
    return through(frame, TypeNode(edits=codes), target("y"))


def test_the_audit_counts_what_is_missing_and_far_out():
    report = Audit().report(dirty(), Task())
    v, kind, *_others = report.findings
    assert (v.valid, v.missing, v.declared, v.outliers, v.extremes) == (203, 2, 1, 1, 2)
    assert (v.low, v.high, v.mean) == (-1, 16, pytest.approx(22 / 202))
    assert (kind.missing, kind.declared, kind.distinct, kind.commonest) == (82, 41, 2, "a")
    assert kind.thumbnail.tolist() == [[41, 0], [41, 41], [0, 0]] and v.thumbnail.sum() == 202
    assert report.notes[0].startswith("82 of 205")
    assert [each.field.name for each in report.poor] == ["sparse", "same"]
    assert [each.field.name for each in report.to_fill] == ["v", "kind", "sparse"]
    (v,) = Audit(fields=("v",), outlier_rule="quartiles").report(dirty(), Task()).findings
    assert (v.outliers, v.extremes) == (1, 2)
