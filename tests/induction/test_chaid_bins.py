"""CHAID's short cuts for large tables, against sorting and against counting each field."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.induction.tables import mixed
from workbench import CHAIDClassifier, CHAIDRegressor
from workbench.induction.chaid import packs
from workbench.induction.chaid.binned import Binned
from workbench.induction.dataset import CONTINUOUS
from workbench.induction.encoding import Column
from workbench.task import Task

COLUMNS = {
    "normal": lambda x: x,
    "few values": lambda x: x.round(),
    "mostly zero": lambda x: np.where(x < 1, np.copysign(0, x), x),
    "long tails": lambda x: np.sinh(30 * x),
    "far from zero": lambda x: 1e15 + 9 * x,
    "huge": lambda x: np.tanh(x) * 1.7e308,
    "tiny": lambda x: x * 1e-320,
    "two heaps": lambda x: np.sign(x) + x * 1e-9,
    "sorted": np.sort,
    "gaps": lambda x: np.where(x > -0.5, np.nan, x),
    "constant": np.ones_like,
    "all missing": lambda x: x * np.nan,
}


def binned(values, weights, count):
    column = Column(CONTINUOUS, values)
    return Binned.of([column], column, slice(None), weights.astype(float), count, Task())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 3, 99, 30_000])
@pytest.mark.parametrize("name", COLUMNS)
def test_bins_are_those_of_the_mean_ranks(name, rows):
    random = np.random.default_rng(rows)
    values, weights = COLUMNS[name](random.normal(size=rows)), random.integers(1, 4, rows)
    repeated = pd.Series(np.repeat(values, weights)).dropna()
    for count in (2, 10, 64):
        limits = repeated.groupby(count * repeated.rank() // (len(repeated) + 1)).max()
        found = binned(values, weights, count)
        assert_array_equal(found.limits[0, : found.categories[0]], limits)
        assert_array_equal(found.codes[0], np.searchsorted(limits, values))
        assert found.fields["gaps"][0] == np.isnan(values).any()
        assert not len(found.infinite_fields())


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_an_infinite_value_is_noticed(value):
    assert binned(np.append(np.arange(999.0), value), np.ones(1000), 10).infinite_fields().tolist() == [0]


@pytest.mark.parametrize(("kind", "classes"), [(CHAIDClassifier, 3), (CHAIDRegressor, 0)])
def test_packing_fields_changes_no_tree(kind, classes, monkeypatch):
    inputs, target = mixed(3, 20_000, classes, gaps=0.05)
    inputs = inputs.assign(constant=1.0, unknown=np.nan)
    packed = kind(min_parent=50, min_child=20).fit(inputs, target)
    monkeypatch.setattr(packs, "_MOST_CELLS", 0)
    plain = kind(min_parent=50, min_child=20).fit(inputs, target)
    assert packed.size_ > 30
    assert packed.rules() == plain.rules()
    assert_allclose(packed.model_.trees[0].nodes["score"], plain.model_.trees[0].nodes["score"], 1e-7)
