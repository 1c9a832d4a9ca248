"""How much one field, alone, says about the target."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Level, Role
from workbench.data.partition import lots
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.errors import WorkbenchError
from workbench.libraries import pd
from workbench.steps.binning import equal_counts
from workbench.steps.chi_square import ChiSquare
from workbench.steps.moments import unit_of

Values = NDArray[np.int32] | NDArray[np.float64]

_MOST_BANDS, _RECORDS_A_CELL, _BAND_SAMPLE = 10, 5, 20_000
_GIVEAWAY_SAMPLE, _FEWEST_CHANGES = 3000, 20
_CLASS_DOUBT, _NUMBER_DOUBT = 0.05, 0.02


@dataclass(frozen=True)
class Relevance:
    statistic: float = 0.0
    """Chi-square against classes, F against a number."""
    freedom: int = 0
    p_value: float = 1.0
    strength: float = 0.0
    """Cramér's V, or the correlation ratio: from 0 to 1."""


def relevance(values: Values, field: Field, outcomes: Values, target: Field) -> Relevance:
    """A number is cut into bands first, so that a rise and fall counts too. Missing is a band of its own."""
    from scipy.special import fdtrc

    classes = len(target.values) if target.is_categorical else 2
    coded = values + 1 if field.is_categorical else _bands(values, len(values) // (classes * _RECORDS_A_CELL))
    groups = coded.astype(np.intp)
    if target.is_categorical:
        cells = np.bincount(groups * classes + outcomes, minlength=(groups.max() + 1) * classes)
        counts = cells.reshape(-1, classes)
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        test = ChiSquare.of(counts)
        return (
            Relevance(test.statistic, test.freedom, test.probability, test.cramers_v)
            if test.freedom
            else Relevance()
        )
    offsets, sizes = outcomes / unit_of(outcomes), np.bincount(groups)
    offsets -= offsets.mean()
    freedom, total = int(np.count_nonzero(sizes)) - 1, float(offsets @ offsets)
    left = len(values) - freedom - 1
    if not (freedom and left and total):
        return Relevance()
    share = min(float((np.bincount(groups, offsets) ** 2 / np.maximum(sizes, 1)).sum()) / total, 1 - 1e-15)
    ratio = share / freedom / ((1 - share) / left)
    return Relevance(ratio, freedom, float(fdtrc(freedom, left, ratio)), share**0.5)


def _bands(values: Values, wanted: int) -> NDArray[np.int8]:
    known = ~np.isnan(values)
    sample = values[:: len(values) // _BAND_SAMPLE + 1]
    sample = sample[~np.isnan(sample)]
    bands = known.astype(np.int8)
    for cut in (
        equal_counts(sample.astype(np.float64), min(max(wanted, 2), _MOST_BANDS)) if len(sample) else ()
    ):
        bands += values > cut
    return bands


def giveaways(table: Table) -> list[str]:
    """The inputs that each all but determine the target.

    In the order of such an input, neighbours hardly ever differ in their target. That holds for categories
    and numbers alike, and not for an input that merely has a different value in every record.
    """
    targets = table.schema.with_role(Role.TARGET)
    if len(targets) != 1 or targets[0].level is Level.TYPELESS:
        return []
    sample = _shuffled_sample(table)
    outcomes = _readable(sample, targets[0])
    if outcomes is None:
        return []
    by_class = targets[0].is_categorical
    known = outcomes >= 0 if by_class else np.isfinite(outcomes)
    sample, outcomes = sample[known], outcomes[known]
    if not by_class:
        outcomes = outcomes / unit_of(outcomes)

    def changes(ordered: Values) -> float:
        steps = np.diff(ordered)
        return float(np.count_nonzero(steps) if by_class else np.square(steps).sum())

    if np.count_nonzero(np.diff(outcomes)) < _FEWEST_CHANGES:
        return []
    limit = changes(outcomes) * (_CLASS_DOUBT if by_class else _NUMBER_DOUBT)
    if by_class:  # from each class to the next
        limit += min(len(np.unique(outcomes)) - 1, limit)
    return [
        field.name
        for field in table.schema.with_role(Role.INPUT)
        if field.level is not Level.TYPELESS
        and (values := _readable(sample, field)) is not None
        and changes(outcomes[np.argsort(values, kind="stable")]) <= limit
    ]


def _shuffled_sample(table: Table) -> pd.DataFrame:
    rows = np.flatnonzero(table.learning_rows())
    if len(rows) > _GIVEAWAY_SAMPLE:
        rows = np.random.default_rng(0).choice(rows, _GIVEAWAY_SAMPLE, replace=False)
    return table.frame.iloc[rows[np.argsort(lots(rows, 0))]]


def _readable(frame: pd.DataFrame, field: Field) -> Values | None:
    try:
        return column_values(frame[field.name], field)
    except WorkbenchError:  # a model will say what is wrong with it
        return None
