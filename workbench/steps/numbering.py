"""The row numbers and identities of merged records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from workbench.data.partition import lots
from workbench.data.table import RowNumbers, Table
from workbench.data.values import Positions
from workbench.libraries import pd
from workbench.steps.joining import is_untouched, picked


@dataclass(frozen=True)
class Numbering:
    """Settled at the first run, so that a record is known again when the table is made again."""

    main: int
    """The input whose row numbers the result keeps."""
    spare: int
    """The first row number for records that it has no part in."""
    multiplying: tuple[int, ...]
    """The other inputs in which a key may repeat."""

    @classmethod
    def of(cls, inputs: Sequence[Table], codes: Sequence[Positions], main: int) -> Self:
        spare = int(inputs[main].row_numbers.max(initial=-1)) + 1
        multiplying = (
            side
            for side, (table, keys) in enumerate(zip(inputs, codes, strict=True))
            if side != main and (table.balanced or np.bincount(keys + 1)[1:].max(initial=0) > 1)
        )
        return cls(main, spare, tuple(multiplying))

    def index(self, inputs: Sequence[Table], positions: Sequence[Positions]) -> pd.Index:
        if is_untouched(positions[self.main], len(inputs[self.main])):
            return inputs[self.main].frame.index
        numbers = picked(inputs[self.main].row_numbers, positions[self.main])
        for table, at in zip(inputs, positions, strict=True):
            if (lacking := numbers < 0).any():
                lacking &= at >= 0
                numbers[lacking] = self.spare + table.row_numbers[at[lacking]]
        return pd.Index(numbers, copy=False)

    def behind(
        self, inputs: Sequence[Table], positions: Sequence[Positions], rows: RowNumbers
    ) -> list[RowNumbers]:
        """For each input, the row numbers that went into these of the result and into no others."""
        chosen = self.index(inputs, positions).isin(rows)
        # A record that many share, such as a region's, belongs to no one fold.
        return [
            rows
            if side == self.main
            else np.setdiff1d(picked(table.row_numbers, at[chosen]), picked(table.row_numbers, at[~chosen]))
            for side, (table, at) in enumerate(zip(inputs, positions, strict=True))
        ]

    def identities(self, inputs: Sequence[Table], positions: Sequence[Positions]) -> NDArray[np.int64] | None:
        """None if row numbers will do. A record that is only looked up is no part of the identity."""
        main, alone = inputs[self.main], positions[self.main] < 0
        if not (self.multiplying or alone.any() or main.own_identities is not None):
            return None
        identities = picked(main.identities, positions[self.main])
        for side, (table, at) in enumerate(zip(inputs, positions, strict=True)):
            if side != self.main:
                rows = slice(None) if side in self.multiplying else alone
                identities[rows] = lots(identities[rows], side).view(np.int64) + picked(
                    table.identities, at[rows]
                )
        return identities
