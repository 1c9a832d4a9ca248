"""Which records of two tables belong together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.steps.columns import stacked

Join = Literal["left", "inner", "full", "anti"]
Positions = NDArray[np.intp]

MOST_RECORDS = 200_000_000


def key_codes(tables: Sequence[Table], keys: Sequence[str]) -> list[Positions]:
    """For each table, a code for each record's key: equal for equal keys, and -1 if any part is missing."""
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
    size = int(max(left.max(initial=0), right.max(initial=0))) + 2
    left_counts, right_counts = (np.bincount(side + 1, minlength=size) for side in (left, right))
    starts = np.cumsum(right_counts) - right_counts
    left_counts[0] = right_counts[0] = 0
    left_partners, right_partners = right_counts[left + 1], left_counts[right + 1]
    if join == "anti":
        alone = np.flatnonzero(left_partners == 0)
        return Match(alone, np.full(len(alone), -1), left_partners, right_partners)
    times = left_partners if join == "inner" else np.maximum(left_partners, 1)
    if (total := int(times.sum())) > MOST_RECORDS:
        message = _(
            "The keys repeat in both inputs, so merging would make {count:,} records. "
            "Add a key, or put a Distinct or Aggregate node before one input."
        )
        raise WorkbenchError(message.format(count=total))
    lefts = np.repeat(np.arange(len(left)), times)
    if right_counts.max() <= 1:
        position = np.full(size, -1)
        position[right + 1] = np.arange(len(right))
        position[0] = -1
        rights = position[left[lefts] + 1]
    else:
        within = np.arange(total) - np.repeat(np.cumsum(times) - times, times)
        ranks = np.where(left_partners[lefts] > 0, starts[left[lefts] + 1] + within, -1)
        rights = np.append(np.argsort(right, kind="stable"), -1)[ranks]
    if join == "full":
        alone = np.flatnonzero(right_partners == 0)
        lefts, rights = np.append(lefts, np.full(len(alone), -1)), np.append(rights, alone)
    return Match(lefts, rights, left_partners, right_partners)


def picked(values: NDArray[np.integer], positions: Positions) -> Positions:
    """The values at these positions, with -1 for the position -1."""
    return np.append(values, -1).astype(np.intp, copy=False)[positions]
