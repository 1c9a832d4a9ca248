"""The training table as CHAID sees it: count tables have a row for each bin of a continuous field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.induction.chaid.bins import bin_numbers
from workbench.induction.chaid.packs import Packs, packed
from workbench.induction.dataset import CONTINUOUS, Data, Dataset
from workbench.induction.encoding import Column, encode
from workbench.induction.significance import WEIGHT
from workbench.induction.tree import Floats, Ints, Longs
from workbench.task import Task

_MOST_INTERVALS = 64


@dataclass(frozen=True, eq=False)
class Binned(Dataset):
    """As made, a continuous field's codes are its bins, and its values their limits."""

    categories: Ints
    """By field: its levels or bins."""
    limits: Floats
    """[field, bin]: the largest value in the bin."""
    packs: Packs
    infinite: Longs

    @classmethod
    def of(
        cls,
        columns: Sequence[Column],
        target: Column,
        chosen: Longs | slice,
        weights: Floats,
        bins: int,
        task: Task,
    ) -> "Binned":
        weights = np.require(weights, requirements=["C", "W"])  # another kind of array would be compiled anew
        infinite: list[int] = []

        def to_bins(numbers: Floats, spare: Longs, index: int, *arrays: Any) -> None:
            if not bin_numbers(weights, bins, numbers, spare, index, *arrays):
                infinite.append(index)

        plain = encode(columns, target, chosen, task.part(0, 0.8), to_bins)
        fields, limits = plain.fields, np.zeros((len(columns), bins))
        for index, (kind, start, levels) in enumerate(fields[["kind", "values", "levels"]].tolist()):
            if kind == CONTINUOUS:
                limits[index, :levels] = plain.values[start : start + levels]
        fields["values"] = np.arange(len(columns)) * bins
        categories = fields["levels"].copy()
        starts = _first_rows(categories)
        packs = packed(
            plain.codes,
            categories + fields["gaps"],
            starts[:-1],
            int(starts[-1]),
            plain.classes or WEIGHT,
            task.part(0.8, 1),
        )
        own = fields, plain.codes, limits.ravel(), plain.labels, plain.targets, plain.classes, plain.usable
        return cls(*own, categories, limits, packs, np.array(sorted(infinite), np.int64))

    def with_values_of(self, dataset: Dataset) -> "Binned":
        """The same bins, but every value has its own code, so that a split by hand can fall anywhere."""
        return replace(self, fields=dataset.fields, codes=dataset.codes, values=dataset.values)

    def infinite_fields(self) -> Longs:
        return self.infinite

    @cached_property
    def data(self) -> Data:
        fields, no_cells = self.fields.copy(), np.empty((0, 0), np.uint16)
        fields["list"] = fields["cell"] = -1
        fields["row"] = _first_rows(self.categories)[:-1]
        table_rows = self.packs.field_rows + len(self.packs.targets)
        return Data(fields, self.codes, self.values, no_cells, np.empty(0, np.uint32), table_rows)

    @property
    def most_branches(self) -> int:
        return max(super().most_branches, _MOST_INTERVALS + 1)

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.packs.cells.nbytes


def _first_rows(categories: Ints) -> Longs:
    """Of each field's count table, which has two more rows; and lastly the number of all rows."""
    return np.append(0, np.cumsum(categories + 2, dtype=np.int64))
