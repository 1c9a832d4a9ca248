"""Dealing records into parts and folds: a function of their source row numbers, their class and a seed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import MOST_CATEGORIES, Field, Level, Role, Storage
from workbench.data.table import TESTING, TRAINING, VALIDATION, Table
from workbench.data.values import distinct
from workbench.libraries import pd

DEFAULT_SEED = 1234567
PARTS = (TRAINING, TESTING, VALIDATION)

MOST_NUMBERS_AS_CLASSES = 20
_SAMPLE = 10_000


def deal(
    table: Table, shares: Sequence[float], seed: int, stratify_by: str | None = None
) -> NDArray[np.int16]:
    """Each record's part. The parts get their shares of the whole, and of each class, to within a record.

    Copies of one source row stay together, and the order of the rows does not matter.
    """
    index = table.frame.index
    if not index.is_unique:
        firsts = table.take(~index.duplicated())
        return deal(firsts, shares, seed, stratify_by).take(firsts.frame.index.get_indexer(index))
    drawn_lots = lots(table.frame.index.to_numpy(), seed)
    parts = np.zeros(len(table), np.int16)
    if stratify_by is None:
        groups = [np.arange(len(table))]
    else:
        strata = strata_of(table.frame[stratify_by])
        groups = np.split(np.argsort(strata, kind="stable"), np.cumsum(np.bincount(strata))[:-1])
    for rows, starts in zip(groups, part_starts([len(rows) for rows in groups], shares), strict=True):
        drawn = drawn_lots[rows]
        ranked = np.sort(drawn)
        part = np.zeros(len(rows), np.int16)
        for first_lot in ranked[starts]:
            part += drawn >= first_lot
        parts[rows] = part
    return parts


def part_starts(strata_sizes: Sequence[int], shares: Sequence[float]) -> Iterator[NDArray[np.int64]]:
    """For each stratum, the rank by lot at which each part after the first begins, if it does."""
    fractions = np.asarray(shares, float) / sum(shares)
    dealt = np.zeros(len(fractions), np.int64)
    for records in strata_sizes:
        sizes = _sizes(records, fractions, dealt)
        dealt += sizes
        starts = np.cumsum(sizes)[:-1]
        yield starts[starts < records]


def band_starts(known: int) -> NDArray[np.int64]:
    """The ranks at which the strata of a number begin."""
    return np.arange(10) * known // 10


def with_partition(table: Table, parts: NDArray[np.integer]) -> Table:
    """The table with a new partition field, from positions in `PARTS`. It supersedes an earlier one."""
    names = (f"Partition {number}" if number > 1 else "Partition" for number in count(1))
    labels = PARTS[: max(2, int(parts.max(initial=0)) + 1)]
    field = Field(
        name=next(name for name in names if name not in table.schema),
        storage=Storage.TEXT,
        level=Level.NOMINAL,
        role=Role.PARTITION,
        values=labels,
    )
    earlier = [each.model_copy(update={"role": Role.NONE}) for each in table.schema.with_role(Role.PARTITION)]
    column = pd.Categorical.from_codes(parts, pd.Index(labels))
    return table.with_fields(*earlier).with_column(field, column)


def lots(row_numbers: NDArray[np.integer], seed: int) -> NDArray[np.uint64]:
    """SplitMix64, which gives different rows different lots, the same on every machine."""
    start = _mixed(np.array([seed % 2**64], np.uint64))
    return _mixed(row_numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + start)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def _sizes(records: int, fractions: NDArray[np.float64], dealt: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each part's share rounded down; what is left goes to the parts furthest behind overall."""
    exact = records * fractions
    sizes = np.floor(exact + 1e-9).astype(np.int64)
    behind = (dealt.sum() + records) * fractions - dealt - sizes
    behind[exact - sizes < 1e-9] = -np.inf
    if sizes[0] == 0 and fractions[0] > fractions[1:].max(initial=0):
        behind[0] = np.inf  # a rare class is of more use in training
    sizes[np.argsort(-behind, kind="stable")[: records - sizes.sum()]] += 1
    return sizes


def strata_of(column: pd.Series) -> NDArray[np.uint8]:
    """The classes in the order of their text, or ten bands of a number. Missing values make stratum 0."""
    is_number = pd.api.types.is_numeric_dtype(column.dtype)
    if not (is_number and column.iloc[:_SAMPLE].nunique() > MOST_NUMBERS_AS_CLASSES):
        codes, found = distinct(column)
        if len(found) <= (MOST_NUMBERS_AS_CLASSES if is_number else MOST_CATEGORIES):
            ranks = np.argsort(np.argsort([str(value) for value in found])) + 1
            return np.append(ranks, 0).astype(np.uint8).take(codes)
    strata = np.zeros(len(column), np.uint8)
    if is_number:
        values = column.to_numpy(np.float64, na_value=np.nan)
        known = np.sort(values[~np.isnan(values)])
        for least in known[band_starts(len(known))]:
            strata += values >= least
    return strata
