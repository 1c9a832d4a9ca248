"""Which records of two tables belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.data.table import Table
from workbench.data.values import Positions
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.libraries import pd
from workbench.steps.columns import stacked

Join = Literal["left", "inner", "full", "anti"]

MOST_RECORDS = 200_000_000

_LARGEST_OWN_CODE = 2_000_000


def key_codes(tables: Sequence[Table], keys: Sequence[str]) -> list[Positions]:
    """For each table, a code for each record's key: equal for equal keys, and -1 if any part is missing."""
    wholes = [_as_codes(table, keys) for table in tables]
    if all(each is not None for each in wholes):
        return [each for each in wholes if each is not None]
    codes = None
    for key in keys:
        part, found = pd.factorize(stacked([(table.frame[key], table.schema[key]) for table in tables]))
        if codes is not None:
            known = (codes >= 0) & (part >= 0)
            part[known] = pd.factorize(codes[known] * len(found) + part[known])[0]
            part[~known] = -1
        codes = part
    assert codes is not None, "there is at least one key"
    return np.split(codes, np.cumsum([len(table) for table in tables])[:-1])


def _as_codes(table: Table, keys: Sequence[str]) -> Positions | None:
    """A single key of small whole numbers is its own code."""
    column = table.frame[keys[0]]
    if len(keys) > 1 or column.dtype != np.int64 or table.schema[keys[0]].missing_codes:
        return None
    values = column.to_numpy()
    return values if values.min(initial=0) >= 0 and values.max(initial=0) < _LARGEST_OWN_CODE else None


@dataclass(frozen=True, eq=False)
class Match:
    left: Positions
    right: Positions
    """For each merged record, its position on each side, or -1."""
    left_partners: Positions
    right_partners: Positions
    """For each record of a side, how many of the other side have its key."""


def match(left: Positions, right: Positions, join: Join) -> Match:
    """In the left side's order. A missing key matches nothing."""
    # The last place stays empty, for the code -1.
    size = int(max(left.max(initial=0), right.max(initial=0))) + 2
    left_counts, right_counts = (
        np.bincount(side if side.min(initial=0) >= 0 else side[side >= 0], minlength=size)
        for side in (left, right)
    )
    left_partners, right_partners = right_counts.take(left), left_counts.take(right)
    if join == "anti":
        alone = np.flatnonzero(left_partners == 0)
        return Match(alone, np.full(len(alone), -1), left_partners, right_partners)
    if right_counts.max() <= 1:
        position = np.full(size, -1)
        position[right] = np.arange(len(right))
        position[-1] = -1
        lefts = np.flatnonzero(left_partners) if join == "inner" else np.arange(len(left))
        rights = position.take(left[lefts] if join == "inner" else left)
    else:
        times = left_partners if join == "inner" else np.maximum(left_partners, 1)
        if (total := int(times.sum())) > MOST_RECORDS:
            message = _(
                "The keys repeat in both inputs, so merging would make {count:,} records. "
                "Add a key, or put a Distinct or Aggregate node before one input."
            )
            raise WorkbenchError(message.format(count=total))
        lefts = np.repeat(np.arange(len(left)), times)
        starts = np.cumsum(right_counts) - right_counts + np.count_nonzero(right < 0)
        within = np.arange(total) - np.repeat(np.cumsum(times) - times, times)
        ranks = np.where(left_partners[lefts] > 0, starts[left[lefts]] + within, -1)
        rights = picked(np.argsort(right, kind="stable"), ranks)
    if join == "full":
        alone = np.flatnonzero(right_partners == 0)
        lefts, rights = np.append(lefts, np.full(len(alone), -1)), np.append(rights, alone)
    return Match(lefts, rights, left_partners, right_partners)


def picked(values: NDArray[np.integer], positions: Positions) -> Positions:
    """The values at these positions, with -1 for the position -1."""
    return np.append(values, -1).astype(np.intp, copy=False).take(positions)


def is_untouched(positions: Positions, records: int) -> bool:
    """Whether every record is there once, in its place."""
    return (
        len(positions) == records
        and positions[:1].tolist() in ([], [0])
        and bool((positions[1:] > positions[:-1]).all())
    )
