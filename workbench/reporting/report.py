"""An output made of charts and sheets. The window, the terminal and `--out` can all show any such report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.language import _
from workbench.libraries import pd
from workbench.reporting.chart import Chart, Color
from workbench.reporting.ticks import number

Cell = str | int | float | None
Kind = Literal["text", "count", "number", "percent", "ratio", "probability"]

_LEAST_PROBABILITY = 0.001


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: Sequence[Cell]
    """None or NaN where there is no figure. Text may stand in a column of any kind."""
    kind: Kind = "number"
    meaning: str = ""
    tints: Sequence[float] = ()
    """For each cell, from -1 (amber) through 0 (none) to 1 (blue)."""

    def by_storage(self) -> list[tuple[str, list[Cell]]]:
        """Text among numbers gets a column of its own, so that in a file the numbers stay numbers."""
        texts: list[Cell] = [cell if isinstance(cell, str) else None for cell in self.cells]
        figures: list[Cell] = [None if isinstance(cell, str) else cell for cell in self.cells]
        if any(texts) and any(cell is not None for cell in figures):
            return [(self.title, figures), (_("{title} (as text)").format(title=self.title), texts)]
        return [(self.title, list(self.cells))]

    def text(self, row: int) -> str:
        cell = self.cells[row]
        if cell is None or isinstance(cell, str):
            return cell or ""
        if math.isnan(cell):
            return ""
        if self.kind == "percent":
            return "<0.1%" if 0 < cell < 0.0005 else ">99.9%" if 0.9995 <= cell < 1 else f"{cell:.1%}"
        if self.kind == "probability" and cell < _LEAST_PROBABILITY:
            return f"<{_LEAST_PROBABILITY}"
        if self.kind in ("ratio", "probability"):
            return f"{cell:z.3f}"
        return f"{cell:,.0f}" if self.kind == "count" else number(cell)


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...]
    """The first names the rows."""
    thumbnails: tuple[NDArray[np.int64], ...] = ()
    """For each row, the counts[class, bar] of a small chart."""
    thumbnail_colors: tuple[Color, ...] = ()
    sortable: bool = True

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def __getitem__(self, title: str) -> Sequence[Cell]:
        return next(column.cells for column in self.columns if column.title == title)

    def texts(self) -> list[list[str]]:
        """The headings, then each row."""
        rows = ([column.text(row) for column in self.columns] for row in range(len(self)))
        return [[column.title for column in self.columns], *rows]

    def frame(self) -> pd.DataFrame:
        """Every digit, for a file. A heading that repeats is numbered."""
        named: dict[str, pd.Series] = {}
        for wanted, cells in (part for column in self.columns for part in column.by_storage()):
            title, copies = wanted, 1
            while title in named:
                copies += 1
                title = f"{wanted} ({copies})"
            named[title] = pd.Series(cells)
        return pd.DataFrame(named)


@dataclass(frozen=True, eq=False)
class Section:
    """One page: a chart with the numbers behind it, or either alone."""

    title: str
    chart: Chart | None = None
    sheet: Sheet | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """A setting of the node that can be changed from the view, which runs the node again."""

    setting: str
    title: str
    options: tuple[tuple[object, str], ...]
    """Each value with its title."""
    current: object

    @property
    def position(self) -> int:
        return [value for value, _title in self.options].index(self.current)


@dataclass(frozen=True, eq=False)
class Report:
    sections: tuple[Section, ...]
    notes: tuple[str, ...] = ()
    """True of every section."""
    choices: tuple[Choice, ...] = ()

    def __getitem__(self, title: str) -> Section:
        return next(section for section in self.sections if section.title == title)
