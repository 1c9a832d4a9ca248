"""A node's count table on the driver, made finer where it matters, and dressed up for the core's kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.cluster.growing import kernels
from workbench.cluster.growing.counting import AMOUNTS, HIGH, LOW, RECORDS, SPAN, Answer, empty_cells
from workbench.cluster.growing.course import Course
from workbench.induction.dataset import CONTINUOUS, Data
from workbench.induction.draft import Draft
from workbench.induction.gain.method import GainMethod
from workbench.induction.gain.tabled import WEIGHTS
from workbench.induction.instructions import LANES
from workbench.induction.tree import Flags, Floats, Ints, Longs, Structs
from workbench.induction.workspace import OFFER, SIDES, Search

MOST_LISTED = 200_000


@dataclass(frozen=True, eq=False)
class Cells:
    """The known values of each field on offer: a cell for each level, or rising stretches of a number."""

    fields: Structs
    owners: Longs
    """The field of each cell."""
    blocks: Longs
    """The coarse block that it lies in."""
    is_loose: Flags
    """Whether its extremes are still those of the block in the whole table, and so only bounds."""
    table: Floats

    @classmethod
    def coarse(cls, course: Course, usable: Flags, answer: Answer) -> "Cells":
        fields, survey = course.dataset.fields, course.survey
        owners = np.repeat(np.arange(len(fields)), np.diff(course.starts))
        kept = usable[owners] & ((fields["kind"][owners] != CONTINUOUS) | (answer.blocks[:, 0] > 0))
        kept[course.starts[1:] - 1] = False
        blocks = np.flatnonzero(kept)
        table = np.column_stack([survey.lows, survey.highs, answer.blocks]).take(blocks, axis=0)
        return cls(fields, owners[blocks], blocks, table[:, LOW] < table[:, HIGH], table)

    @cached_property
    def starts(self) -> Longs:
        return np.searchsorted(self.owners, np.arange(len(self.fields) + 1))

    @cached_property
    def is_open(self) -> Flags:
        """Whether a cut might fall inside the cell."""
        return np.asarray(self.table[:, LOW] < self.table[:, HIGH])

    @property
    def amounts(self) -> Floats:
        return self.table[:, AMOUNTS:]

    def of(self, field: int) -> slice:
        return slice(self.starts[field], self.starts[field + 1])

    def open_fields(self) -> Iterator[tuple[int, slice]]:
        return ((field, self.of(field)) for field in np.unique(self.owners[self.is_open]).tolist())

    def loose_among(self, offers: Structs, fields: Flags | Ints, *names: str) -> Flags:
        """Those that these fields' offers name, and whose own extremes are not yet known."""
        named = np.zeros(len(self.owners), bool)
        for field in np.arange(len(offers))[fields]:
            if self.fields["kind"][field] == CONTINUOUS:
                named[[self.starts[field] + offers[name][field] for name in names]] = True
        return named & self.is_loose

    def branches(self, draft: Draft, cuts: Longs) -> Longs:
        """Of each cell of the field that the node tests. `cuts` has each field's last low cell."""
        field, route = draft.tests[0][["field", "route"]].tolist()
        cells = np.arange(self.starts[field + 1] - self.starts[field])
        return np.asarray(cells > cuts[field] if route < 0 else draft.routes[route + cells], np.int64)

    def spans(self, live: Flags, allowance: int) -> Structs:
        """List the records of the live cells if they are few; otherwise divide each cell evenly."""
        spans = np.zeros(np.count_nonzero(live), SPAN)
        spans["block"], spans["low"], spans["high"] = self.blocks[live], *self.table[live, : HIGH + 1].T
        spans["records"] = self.table[live, RECORDS]
        records = int(spans["records"].sum())
        if records > min(allowance, MOST_LISTED):
            cells = max(int(min(allowance / 4, 16 * records**0.5) / len(spans)), 4)
            spans["cells"] = cells * (spans["records"] > cells)
            spans["first"] = np.cumsum(spans["cells"]) - spans["cells"]
        return spans

    def refined(self, live: Flags, spans: Structs, answer: Answer) -> "Cells":
        filled = answer.cells[:, RECORDS] > 0
        listed = answer.listed[np.lexsort((answer.listed[:, 1], answer.listed[:, 0]))]
        is_new = np.ones(len(listed), bool)
        is_new[1:] = (listed[1:, :2] != listed[:-1, :2]).any(axis=1)
        cell, channels = np.cumsum(is_new) - 1, self.amounts.shape[1]
        singles = empty_cells(int(np.count_nonzero(is_new)), channels)
        singles[:, LOW] = singles[:, HIGH] = listed[is_new, 1]
        singles[:, RECORDS] = np.bincount(cell)
        sums = np.bincount(
            cell * channels + listed[:, 2].astype(np.int64), listed[:, 3], len(singles) * channels
        )
        singles[:, AMOUNTS:] = sums.reshape(-1, channels)
        # The new cells of a span are in order already, and take the place of the one that they came from.
        old = np.flatnonzero(live)
        places = np.concatenate(
            [
                np.flatnonzero(~live),
                np.repeat(old, spans["cells"])[filled],
                old[listed[is_new, 0].astype(np.int64)],
            ]
        )
        order = np.argsort(places, kind="stable")
        table, origins = np.concatenate([self.table[~live], answer.cells[filled], singles]), places[order]
        is_loose = (self.is_loose & ~live)[origins]
        return Cells(
            self.fields, self.owners[origins], self.blocks[origins], is_loose, table.take(order, axis=0)
        )

    @cached_property
    def data(self) -> Data:
        """Each cell is a code of a tabled field, and no record is at hand."""
        fields, levels = self.fields.copy(), np.diff(self.starts)
        heights = np.where(levels > 0, levels + 2, 0)
        fields["levels"], fields["values"], fields["list"], fields["cell"] = levels, self.starts[:-1], -1, -1
        fields["row"] = np.where(levels > 0, np.cumsum(heights) - heights, -1)
        nothing = np.empty((0, 0), np.int32), self.table[:, LOW].copy(), np.empty((0, 0), np.uint16)
        return Data(fields, *nothing, np.empty(0, np.uint32), int(heights.sum()))

    def facing(self, offers: Structs) -> Data:
        """With each cell standing for its value nearest to the field's offered cut."""
        is_low = np.arange(len(self.owners)) - self.starts[self.owners] <= offers["cut"][self.owners]
        return self.data._replace(values=np.where(is_low, self.table[:, HIGH], self.table[:, LOW]))

    def search_by_rows(self, stride: int, *tables: Floats) -> Search:
        """Scratch arrays, with the given columns of each cell in count tables as C&RT keeps them."""
        search = self._scratch(stride)
        for target, columns in zip(search.tables, tables, strict=False):
            table = target[: self.data.table_rows * stride].reshape(-1, stride)
            table[self._rows, : columns.shape[1]] = columns
        return search

    def search_by_columns(self, method: GainMethod, amounts: Floats, totals: Floats) -> Search:
        """Scratch arrays, with each cell's weights in a count table as the gain learners keep it."""
        search = self._scratch(len(totals) + 1, method.pairs_levels)
        height, offered = kernels.table_height(method, self.data), self.data.fields["row"] >= 0
        table = search.tables[WEIGHTS, : len(totals) * height].reshape(len(totals), height)
        table[:, self._rows] = amounts.T
        missing_rows = (self.data.fields["row"] + self.data.fields["levels"])[offered]
        table[:, missing_rows] = (totals - np.add.reduceat(amounts, self.starts[:-1][offered])).T
        return search

    @property
    def _rows(self) -> Longs:
        """Of each cell in a count table."""
        first_rows: Longs = self.data.fields["row"] - self.starts[:-1]
        return np.arange(len(self.owners)) + first_rows[self.owners]

    def _scratch(self, stride: int, pairs_levels: bool = False) -> Search:
        data, wide = self.data, max(stride, 5)
        levels = int(data.fields["levels"].max()) + 66
        paired = int(data.fields["levels"][data.fields["kind"] != CONTINUOUS].max(initial=2)) * pairs_levels
        return Search(
            offers=np.zeros(len(data.fields), OFFER),
            routes=np.zeros(data.table_rows, np.int32),
            channel=np.empty(wide, np.uint32),
            amount=np.empty(wide),
            mass=np.empty(wide),
            tables=np.zeros((3, 2 * data.table_rows * wide + LANES)),
            sides=np.empty((3, SIDES + 4 * levels * wide + LANES)),
            totals=np.zeros((8, wide)),
            marks=np.empty(SIDES + 4 * levels + wide + len(data.fields), np.int64),
            pairs=np.empty((paired + 4) ** 2),
        )
