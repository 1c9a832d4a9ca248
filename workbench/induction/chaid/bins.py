"""Continuous fields as ordered bins of about equal weight, made once for the whole tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.induction.dataset import CONTINUOUS, Data, Dataset
from workbench.induction.kernel import kernel
from workbench.induction.threads import batches, map_jobs
from workbench.induction.tree import Floats, Ints, Longs, Structs
from workbench.task import Task

_BLOCK_ROWS = 512
_MOST_INTERVALS = 64


@dataclass(frozen=True, eq=False)
class Binned(Dataset):
    """The same codes and values, so a cut means the same; but count tables have a row for each bin."""

    categories: Ints
    limits: Ints
    cells: NDArray[np.uint16]

    @classmethod
    def of(cls, dataset: Dataset, weights: Floats, bins: int, task: Task) -> "Binned":
        fields, rows = dataset.fields, len(dataset)
        categories, limits = fields["levels"].copy(), np.zeros((len(fields), bins), np.int32)
        numeric, usable = np.flatnonzero(fields["kind"] == CONTINUOUS), np.flatnonzero(dataset.usable)
        cells = np.empty((rows, len(usable)), np.uint16)

        def find(batch: range) -> None:
            spare = np.empty(rows + 1)
            for index in numeric[batch.start : batch.stop]:
                task.check()
                by_code = spare[: fields["levels"][index] + 1]
                categories[index] = _find_limits(dataset.codes[index], weights, by_code, limits[index])

        def fill(batch: range) -> None:
            block = np.empty(_BLOCK_ROWS, np.int32)
            _fill_cells(
                fields, dataset.codes, usable, categories, limits, batch.start, batch.stop, block, cells
            )

        map_jobs(find, batches(len(numeric), rows), task.part(0, 0.5))
        map_jobs(fill, batches(rows, len(usable)), task.part(0.5, 1))
        own = fields, dataset.codes, dataset.values, dataset.labels, dataset.targets, dataset.classes
        return cls(*own, dataset.usable, categories, limits, cells)

    @cached_property
    def data(self) -> Data:
        fields, heights = self.fields.copy(), np.where(self.usable, self.categories + 2, 0)
        fields["list"] = fields["cell"] = -1
        fields["row"] = np.where(self.usable, np.cumsum(heights) - heights, -1)
        first_rows = fields["row"][self.usable].astype(np.uint32)
        return Data(fields, self.codes, self.values, self.cells, first_rows, int(heights.sum()))

    @property
    def most_branches(self) -> int:
        return max(super().most_branches, _MOST_INTERVALS + 1)

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes


@kernel
def _find_limits(codes: Ints, weights: Floats, by_code: Floats, limits: Ints) -> int:
    """A value's bin follows from the mean rank of its records. Counts the bins that are not empty."""
    for code in range(len(by_code)):
        by_code[code] = 0.0
    for row in range(len(codes)):
        by_code[np.uint32(codes[row])] += weights[row]
    whole = 0.0
    for code in range(len(by_code) - 1):
        whole += by_code[code]
    count, last, before = 0, -1, 0.0
    for code in range(len(by_code) - 1):
        rank = before + (by_code[code] + 1) / 2
        number = min(int(len(limits) * rank / (whole + 1)), len(limits) - 1)
        count += number > last
        limits[count - 1], last, before = code, max(number, last), before + by_code[code]
    return count


@kernel
def _fill_cells(
    fields: Structs,
    codes: Ints,
    usable: Longs,
    categories: Ints,
    limits: Ints,
    first: int,
    last: int,
    block: Ints,
    cells: NDArray[np.uint16],
) -> None:
    """A bin is the number of limits below the code, so a missing value falls after the last."""
    for start in range(first, last, len(block)):
        size, target = min(len(block), last - start), cells[start:]
        for slot in range(len(usable)):
            index = usable[slot]
            own, is_binned = codes[index][start:], fields[index]["kind"] == CONTINUOUS
            for row in range(size):
                block[row] = 0 if is_binned else own[row]
            for number in range(categories[index] if is_binned else 0):
                limit = limits[index, number]
                for row in range(size):
                    block[row] += own[row] > limit
            for row in range(size):
                target[row, slot] = block[row]
