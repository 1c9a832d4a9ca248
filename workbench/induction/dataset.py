"""The training table as the core sees it: every value is a rank or a level."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.induction.instructions import LANES
from workbench.induction.kernel import kernel
from workbench.induction.memory import filling
from workbench.induction.tree import Flags, Floats, Ints, Longs, Structs
from workbench.task import Task
from workbench.threads import batches, map_jobs

CONTINUOUS, NOMINAL, ORDERED = 0, 1, 2

# A continuous field with no more values than this is counted into a table rather than kept sorted.
_MOST_TABLED_VALUES = 64
_ROWS_AT_ONCE = 128

FIELD = np.dtype(
    [
        ("kind", "i4"),
        ("levels", "i4"),  # how many codes there are; this number is the code of a missing value
        ("list", "i4"),  # its sorted list, or -1
        ("row", "i4"),  # its first row in a count table, or -1: a row for each code, and one for totals
        ("cell", "i8"),  # its column of `cells`, or -1
        ("values", "i8"),  # where a continuous field's distinct values start
        ("gaps", "i4"),  # 1 if any value is missing
        ("single", "i4"),  # 1 if float32 keeps its values distinct
    ],
    align=True,
)

RECORD = np.dtype([("row", "u4"), ("label", "u4"), ("weight", "f8")], align=True)


class Data(NamedTuple):
    """What kernels know of the whole table."""

    fields: Structs
    codes: Ints  # [field, row]
    values: Floats
    cells: NDArray[np.uint16]  # [row, tabled field]: their codes again, each record's side by side
    first_rows: NDArray[np.uint32]  # of each tabled field
    table_rows: int
    flags: int = 0  # so many of the last cells are 0 or 1, and can be counted all at once

    def only(self, lists: range, has_tables: bool) -> "Data":
        """With no other fields on offer than those of these lists, and perhaps the tabled ones."""
        fields = self.fields.copy()
        fields["list"][(fields["list"] < lists.start) | (fields["list"] >= lists.stop)] = -1
        if has_tables:
            return self._replace(fields=fields)
        fields["row"] = -1
        return self._replace(fields=fields, first_rows=self.first_rows[:0], table_rows=0, flags=0)


@dataclass(frozen=True, eq=False)
class Dataset:
    fields: Structs
    codes: Ints
    values: Floats
    labels: Ints
    """Each record's class; all 0 for a continuous target."""
    targets: Floats
    """Each record's number; empty for classes."""
    classes: int
    """0 for a continuous target."""
    usable: Flags

    def __len__(self) -> int:
        return len(self.labels)

    def restricted(self, usable: Flags) -> "Dataset":
        """The same table with no other fields than these on offer."""
        usable = usable & self.usable
        return self if (usable == self.usable).all() else replace(self, usable=usable)

    def records(self, weights: Floats) -> Structs:
        """The records whose weight is not zero."""
        records = filling(RECORD, len(self))
        return records[: _list_records(self.labels, np.require(weights, float, ["C", "W"]), records)]

    @property
    def most_branches(self) -> int:
        """Of any split, including one made by hand on a field that is not on offer."""
        return int(self.fields["levels"][self.fields["kind"] != CONTINUOUS].max(initial=1)) + 1

    def values_of(self, field: int) -> Floats:
        """The distinct values of a continuous field, by code."""
        return self.values[self.fields["values"][field] :][: self.fields["levels"][field]]

    def last_codes(self, field: int, thresholds: Floats) -> Longs:
        """The last code at or below each threshold."""
        return np.searchsorted(self.values_of(field), thresholds, side="right") - 1

    def infinite_fields(self) -> Longs:
        numeric = np.flatnonzero((self.fields["kind"] == CONTINUOUS) & (self.fields["levels"] > 0))
        first, count = self.fields["values"][numeric], self.fields["levels"][numeric]
        return numeric.compress(np.isinf(self.values[first]) | np.isinf(self.values[first + count - 1]))

    @cached_property
    def data(self) -> Data:
        fields = self.fields.copy()
        listed = self.usable & (fields["kind"] == CONTINUOUS) & (fields["levels"] > _MOST_TABLED_VALUES)
        tabled = self.usable & ~listed
        heights = np.where(tabled, fields["levels"] + 2, 0)
        fields["list"] = np.where(listed, np.cumsum(listed) - 1, -1)
        fields["row"] = np.where(tabled, np.cumsum(heights) - heights, -1)
        is_flag = tabled & (fields["levels"] + fields["gaps"] <= 2)
        flags = np.flatnonzero(is_flag)
        order = np.append(np.flatnonzero(tabled & ~is_flag), flags)
        fields["cell"] = -1
        fields["cell"][order] = np.arange(len(order))
        cells = np.empty((len(self), len(order)), np.uint16)
        map_jobs(
            lambda batch: _side_by_side(self.codes, order, batch.start, cells[batch.start : batch.stop]),
            batches(len(self), len(order), 500_000),
            Task(),
        )
        first_rows, rows = fields["row"][order].astype(np.uint32), int(heights.sum())
        return Data(
            fields, self.codes, self.values, cells, first_rows, rows, len(flags) * (len(flags) >= LANES)
        )

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + int(self.fields["levels"].sum()) * 8 + self.labels.nbytes


@kernel
def _list_records(labels: Ints, weights: Floats, records: Structs) -> int:
    count = 0
    for row in range(len(labels)):
        record = records[np.uint32(count)]
        record["row"], record["label"], record["weight"] = row, labels[row], weights[row]
        count += weights[row] != 0
    return count


@kernel
def _side_by_side(codes: Ints, tabled: Longs, first: int, cells: NDArray[np.uint16]) -> None:
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        block = cells[start : start + _ROWS_AT_ONCE]
        for slot in range(len(tabled)):
            own = codes[tabled[slot]][first + start :]
            for row in range(len(block)):
                block[row, slot] = own[row]
