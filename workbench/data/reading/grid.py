"""The raw cells of a file, in the one form that all the rules work on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.values import Floats, Mask, Positions
from workbench.language import _
from workbench.task import Task

_SPACES = " \t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202a\u202c\u202d\u202f\u3000\ufeff"
_CELLS_AT_ONCE = 10_000
DAY_ZERO, MAC_DAY_ZERO = "1899-12-30", "1904-01-01"
"""From when a spreadsheet counts days."""


def trimmed(texts: Any) -> Any:
    return pc.utf8_trim(texts, _SPACES)


def mask(flags: Any) -> Mask:
    """Arrow's flags as numpy's; a null is false."""
    return np.array(pc.fill_null(flags, False).cast(pa.uint8())).view(bool)


def matches(texts: Any, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern, ignore_case=True))


@dataclass(frozen=True)
class Cells:
    """One column. A cell has text, a number that a workbook stored as such, or neither."""

    text: Any
    """A chunked array of strings."""
    numbers: Floats | None = None

    def __len__(self) -> int:
        return len(self.text)

    def take(self, rows: Positions) -> "Cells":
        """The rows must be in rising order, each once."""
        numbers = None if self.numbers is None else self.numbers[rows]
        if not len(rows):
            return Cells(pa.chunked_array([], pa.string()), numbers)
        first, last = int(rows[0]), int(rows[-1])
        text = self.text.slice(first, last - first + 1)
        return Cells(text if len(text) == len(rows) else text.take(rows - first), numbers)

    def repeated(self, rows: Positions) -> "Cells":
        """As `take`, for any rows."""
        return Cells(self.text.take(rows), None if self.numbers is None else self.numbers[rows])

    def written(self) -> Any:
        """Every cell as text; a whole number has no decimals."""
        if self.numbers is None or np.isnan(self.numbers).all():
            return self.text
        whole = (np.abs(self.numbers) < 1e18) & (self.numbers == np.rint(self.numbers))
        integers = pa.array(np.where(whole, self.numbers, 0).astype(np.int64), mask=~whole)
        reals = pa.array(self.numbers, mask=whole | np.isnan(self.numbers))
        return pc.coalesce(self.text, integers.cast(pa.string()), reals.cast(pa.string()))

    def filled(self) -> Mask:
        has_text = mask(pc.not_equal(trimmed(self.text), ""))
        return has_text if self.numbers is None else has_text | ~np.isnan(self.numbers)


class Merge(NamedTuple):
    """A range of merged cells, ends included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Grid:
    """Row 0 is the file's first row, even if that is blank."""

    columns: Sequence[Cells]
    merges: Sequence[Merge] = ()
    delimiter: str | None = None
    """None unless the file is delimited text."""
    widths: Sequence[int] = ()
    """How many fields each of the first rows of delimited text has."""
    day_zero: str = DAY_ZERO

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def blank_rows(self, rows: Positions, but: int | None = None) -> Positions:
        """Those of the rows that hold nothing, other than in the column `but`."""
        for column, cells in enumerate(self.columns):
            if len(rows) and column != but:
                rows = rows[~cells.take(rows).filled()]
        return rows

    def filled_rows(self) -> Positions:
        rows = np.arange(len(self))
        return np.delete(rows, blank) if len(blank := self.blank_rows(rows)) else rows

    def line(self, row: int) -> int:
        """The line of a text file on which a row starts, from 1."""
        breaks = (
            pc.sum(pc.count_substring(cells.text.slice(0, row), "\n")).as_py() for cells in self.columns
        )
        return row + 1 + sum(count or 0 for count in breaks)


def columns_of(rows: Iterable[Sequence[Any]], height: int, width: int, task: Task) -> list[Cells]:
    """From rows of Python values, a few at a time so that other threads get their turn."""
    remaining, done = iter(rows), 0
    parts: list[list[tuple[Any, Floats | None]]] = [[] for _column in range(width)]
    while batch := list(islice(remaining, max(_CELLS_AT_ONCE // max(width, 1), 100))):
        task.report(done / height, _("Reading cells"))
        done += len(batch)
        for part, values in zip(parts, zip(*batch, strict=True), strict=True):
            part.append(_split(values))
    return [_joined(part) for part in parts]


def _split(values: Sequence[Any]) -> tuple[Any, Floats | None]:
    kinds = set(map(type, values)) - {NoneType}
    if kinds <= {str}:
        return pa.array(values, pa.string()), None
    if kinds == {float}:
        return pa.nulls(len(values), pa.string()), pa.array(values, pa.float64()).to_numpy(False)
    if kinds == {date}:
        return pa.array(values, pa.date32()).cast(pa.string()), None
    numbers = np.array([value if type(value) in (float, int) else np.nan for value in values], np.float64)
    return pa.array([_text(value) for value in values], pa.string()), numbers


def _text(value: Any) -> str | None:
    if value is None or type(value) in (float, int):
        return None
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return str(getattr(value, "value", value))  # an error cell has its text there


def _joined(parts: list[tuple[Any, Floats | None]]) -> Cells:
    texts = [text for text, _numbers in parts]
    text = pa.chunked_array([pa.concat_arrays(texts[at : at + 100]) for at in range(0, len(texts), 100)])
    if all(numbers is None for _text, numbers in parts):
        return Cells(text)
    filled = [np.full(len(text), np.nan) if numbers is None else numbers for text, numbers in parts]
    return Cells(text, np.concatenate(filled))
