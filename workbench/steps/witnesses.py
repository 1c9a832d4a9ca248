"""Recognising the records that something learnt from, even after they were sorted, sampled or divided."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self
from zlib import crc32

import numpy as np
import pydantic
from numpy.typing import NDArray

from workbench.data.table import Table
from workbench.data.values import label
from workbench.language import N_
from workbench.libraries import pd
from workbench.settings import Frozen

_MOST_RECORDS = 256
_LEAST_ODDS = 100
_LEAST_UNCHANGED = 0.9
_CHANCE_OF_A_CHANGE = 1e-3


class Witnesses(Frozen):
    """A sample of training records: each one's row number, and a mark too short to give its values away."""

    fields: tuple[str, ...]
    rows: tuple[int, ...]
    marks: tuple[int, ...]

    @pydantic.model_validator(mode="after")
    def _has_a_mark_for_each_row(self) -> Self:
        if len(self.rows) != len(self.marks):
            raise ValueError(N_("its parts do not match"))
        return self

    @classmethod
    def of(cls, table: Table, fields: Sequence[str]) -> Self:
        rows = np.flatnonzero(table.learning_rows())
        drawn = np.random.default_rng(0).choice(rows, min(len(rows), _MOST_RECORDS), replace=False)
        marks = dict(sorted(_marked(table.frame, drawn, fields)))
        return cls(fields=tuple(fields), rows=tuple(marks), marks=tuple(marks.values()))

    def among(self, table: Table) -> NDArray[np.bool_]:
        """Which rows are witnesses. None is, unless their row numbers lead to the values of then."""
        found = np.zeros(len(table), bool)
        if self.fields and all(name in table.schema for name in self.fields):
            for shift in table.shifts:
                rows = table.frame.index.isin(np.add(self.rows, shift))
                marked = _marked(table.frame, np.flatnonzero(rows), self.fields)
                if self._is_no_coincidence({(row - shift, mark) for row, mark in marked}):
                    found |= rows
        return found

    def _is_no_coincidence(self, found: set[tuple[int, int]]) -> bool:
        """Another file's records may match by chance, and a few of this one's may have been corrected."""
        marks, present = np.array(self.marks, int), np.isin(self.rows, [row for row, _mark in found])
        matches = np.array([each in found for each in zip(self.rows, self.marks, strict=True)], bool)[present]
        by_chance = (marks[present, None] == marks).sum(axis=1) / (len(marks) + 1)
        odds = np.where(matches, 1 / by_chance, _CHANCE_OF_A_CHANGE / (1 - by_chance))
        return bool(np.log(odds).sum() >= np.log(_LEAST_ODDS) and matches.mean() >= _LEAST_UNCHANGED)

    def are_held_out(self, table: Table) -> bool:
        """Whether any is in the table's test part, or in the fold that it withholds."""
        held_out = ~table.training_rows()
        return bool(held_out.any() and (held_out & self.among(table)).any())


def _marked(frame: pd.DataFrame, rows: NDArray[np.intp], fields: Sequence[str]) -> set[tuple[int, int]]:
    records = frame[list(fields)].iloc[rows].itertuples(name=None)
    return {(int(row), crc32(ascii([*map(label, cells)]).encode()) % 256) for row, *cells in records}
