import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.data.partition import deal
from workbench.data.table import Table


def only_y(values):
    return Table.from_frame(pd.DataFrame({"y": values}))


@given(st.lists(st.integers(1, 60), min_size=1, max_size=8), st.integers(0, 2**31 - 1), st.integers(2, 10))
def test_folds_share_each_class_to_within_a_record(sizes, seed, folds):
    classes = np.repeat([f"c{number}" for number in range(len(sizes))], sizes)
    parts = deal(only_y(classes), [1] * folds, seed, "y")
    counts = pd.crosstab(classes, parts).reindex(columns=range(folds), fill_value=0)
    assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()
    assert np.ptp(counts.sum()) <= 1


def test_shares_are_exact_for_the_whole_and_for_each_class():
    classes = np.array(["a"] * 900 + ["b"] * 100)
    parts = deal(only_y(classes), (60, 30, 10), 1, "y")
    assert pd.crosstab(classes, parts).to_numpy().tolist() == [[540, 270, 90], [60, 30, 10]]


def test_a_part_with_no_share_gets_no_record():
    assert set(deal(only_y(list("aabbbcd") * 3), (70, 0, 30), 1, "y")) == {0, 2}


@pytest.mark.parametrize("seed", range(5))
def test_the_only_record_of_a_class_is_kept_for_training(seed):
    parts = deal(only_y(["a"] * 21 + ["b", "c", "d"]), (70, 30), seed, "y")
    assert parts[-3:].tolist() == [0, 0, 0]


def test_a_number_is_stratified_in_bands():
    values = np.random.default_rng(0).exponential(size=1000)
    parts = deal(only_y(values), (70, 30), 1, "y")
    assert parts[np.argsort(values)].reshape(10, 100).sum(axis=1).tolist() == [30] * 10


def test_parts_follow_the_source_rows_not_their_order():
    table = only_y(np.random.default_rng(0).choice(["a", "b", None], 203))
    order = np.random.default_rng(1).permutation(203)
    assert (deal(table.take(order), (70, 30), 7, "y") == deal(table, (70, 30), 7, "y")[order]).all()


def test_copies_of_a_record_stay_together():
    copies = only_y(list("ab") * 20).take(np.repeat(np.arange(40), 3))
    parts = deal(copies, [1] * 7, 3, "y").reshape(40, 3)
    assert (parts == parts[:, :1]).all()


def test_seeds_give_unrelated_parts():
    table = only_y(np.zeros(10_000))
    assert (deal(table, (1, 1), 1) == deal(table, (1, 1), 2)).mean() == pytest.approx(0.5, abs=0.02)


def test_a_seed_gives_the_parts_that_saved_streams_rely_on():
    assert deal(only_y(list("ab") * 10), (70, 30), 1234567, "y").nonzero()[0].tolist() == [
        3,
        6,
        7,
        8,
        18,
        19,
    ]


def test_no_records_make_no_parts():
    assert len(deal(only_y(np.zeros(0)), (70, 30), 1, "y")) == 0
