import pytest

from workbench.data.fields import Field, Level, Storage
from workbench.gui.views.wording import abridged, count_text, percent, phrases
from workbench.models.conditions import Condition, merged

AGE = Field(name="Age", storage=Storage.REAL, level=Level.CONTINUOUS)
CITY = Field(name="City", storage=Storage.TEXT, level=Level.NOMINAL, values=("北京", "Paris, Texas", "Rome"))


def test_conditions_on_one_field_become_a_range_or_a_set():
    conditions = [
        Condition(AGE, "<=", (60,)),
        Condition(CITY, "in", CITY.values),
        Condition(AGE, ">", (30.5,)),
        Condition(AGE, "<=", (50,)),
        Condition(CITY, "in", CITY.values[:2]),
    ]
    assert phrases(merged(conditions)) == ["30.5 < Age ≤ 50", "City ∈ {北京, “Paris, Texas”}"]


@pytest.mark.parametrize(
    ("threshold", "extent", "text"),
    [
        (48.0, (0, 90), "48"),
        (0.0, (-1, 1), "0"),
        (1234.5678, (0, 5000), "1234.5678"),
        (0.12345678901234567, (0, 1), "0.123456…"),
        (-0.29999999999999993, (None, None), "-0.299999…"),
        (0.0001234567890123, (0, 1), "0.000123456…"),
        (123456789.12345678, (0, 1e9), "123456789.1…"),
        (1.2345678901234e-07, (0, 1), "1.23456…e-07"),
        (1000.0001234567891, (1000, 1000.002), "1000.00012345…"),
    ],
)
def test_a_long_threshold_is_cut_short_and_never_rounded(threshold, extent, text):
    field = AGE.model_copy(update=dict(zip(("low", "high"), extent, strict=True)))
    condition = Condition(field, "<=", (threshold,))
    assert phrases([abridged(condition)]) == [f"Age ≤ {text}"]
    assert float(phrases([condition])[0].split()[-1]) == threshold


def test_a_range_keeps_which_ends_are_included():
    assert phrases([Condition(AGE, ">=", (1e-8,)), Condition(AGE, "<", (2,))]) == ["1e-08 ≤ Age < 2"]


@pytest.mark.parametrize(
    ("share", "decimals", "text"),
    [
        (1, 0, "100%"),
        (0.999, 0, ">99%"),
        (0.99999, 1, ">99.9%"),
        (0.001, 0, "<1%"),
        (0, 1, "0.0%"),
        (None, 1, "–"),
    ],
)
def test_a_share_is_all_or_none_only_if_it_is(share, decimals, text):
    assert percent(share, decimals) == text


@pytest.mark.parametrize(
    ("weight", "text"), [(0, "0"), (3.0, "3"), (2.46, "2.5"), (12345.6, "12,346"), (0.004, "0.004")]
)
def test_counts(weight, text):
    assert count_text(weight) == text
