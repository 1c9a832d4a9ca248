"""Every way of ranking a column gives what NumPy's `unique` does."""

import numpy as np
import pytest

from workbench.induction.dataset import CONTINUOUS, NOMINAL
from workbench.induction.encoding import Column, encode
from workbench.task import Task

_RNG = np.random.default_rng(0)
_SMALL = _RNG.integers(-5, 40, 500).astype(float)
COLUMNS = {
    "small whole numbers": _SMALL,
    "with gaps": np.where(_RNG.random(500) < 0.2, np.nan, _SMALL),
    "a late fraction": np.append(_SMALL[1:], 0.5),
    "a late infinity": np.append(_SMALL[1:], -np.inf),
    "both zeros": _RNG.choice([0.0, -0.0, 1.0], 500),
    "as wide as the rows": np.arange(500.0),
    "one short of the rows": np.arange(500.0) % 499,
    "beyond float32": _SMALL + 2**24,
    "at the edge of float32": np.minimum(_SMALL + 2**24 - 20, 2**24),
    "far below zero": _SMALL - 2**24 + 3,
    "constant": np.full(500, 7.0),
    "all missing": np.full(500, np.nan),
    "fractions": _RNG.normal(size=500),
    "a hair apart": 1 + _RNG.integers(0, 50, 500) * 2.0**-52,
    "a few a hair apart": _RNG.permutation(_SMALL.cumsum() // 40 * (1 + _RNG.integers(0, 3, 500) * 2.0**-50)),
    "the least two a hair apart": np.append([1 + 2.0**-50, 1], 2 + _RNG.random(498)),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_codes_are_ranks(name):
    numbers, target = COLUMNS[name], Column(NOMINAL, np.zeros(500, np.int32), 1)
    dataset = encode([Column(CONTINUOUS, numbers)], target, slice(None), Task())
    distinct, field = np.unique(numbers[~np.isnan(numbers)]), dataset.fields[0]
    assert dataset.values[: field["levels"]].tolist() == distinct.tolist()
    assert dataset.codes[0].tolist() == np.searchsorted(distinct, numbers).tolist()
    assert field["gaps"] == np.isnan(numbers).any()
    if np.isfinite(distinct).all():
        assert field["single"] == (len(np.unique(distinct.astype(np.float32))) == len(distinct))


@pytest.mark.parametrize("chosen", [slice(None), np.arange(0, 12_001, 2)], ids=["all", "some"])
def test_a_table_that_stands_row_by_row_is_encoded_alike(chosen, monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "1")
    fractions, wholes = _RNG.normal(size=(12_001, 45)), _RNG.integers(0, 9, (12_001, 3))
    strided, target = [*fractions.T[:2], *wholes.T, *fractions.T[2:]], Column(CONTINUOUS, fractions[:, 0])
    first, second = (
        encode([Column(CONTINUOUS, each) for each in columns], target, chosen, Task())
        for columns in (strided, map(np.ascontiguousarray, strided))
    )
    assert (first.codes == second.codes).all()
    for start, levels in first.fields[["values", "levels"]].tolist():
        assert (first.values[start : start + levels] == second.values[start : start + levels]).all()
