"""A table's records for Qt, read a block at a time as they come into sight."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from workbench.data.fields import LEVEL_TITLES, ROLE_TITLES, Field, Role
from workbench.data.table import Table
from workbench.data.values import category_codes, is_missing
from workbench.gui import theme
from workbench.gui.views.drawing import LEFT, RIGHT
from workbench.gui.views.table.cells import decimals_of, exact_texts, is_number, shown_text
from workbench.gui.views.tables import DISPLAY, ROOT, Index
from workbench.gui.widgets import tooltip
from workbench.induction.tree import Flags, Ints, Longs
from workbench.language import _
from workbench.libraries import pd

_BLOCK = 64
_MOST_BLOCKS = 500
_Role = Qt.ItemDataRole


class Cell(NamedTuple):
    text: str
    exact: str | None
    """None if null."""
    missing: bool
    """Null, or a declared missing code."""
    color: QColor | None
    wrong: bool


class _Block(NamedTuple):
    """Some rows of a column. An object for each cell would keep the garbage collector busy."""

    exact: list[str | None]
    missing: Flags
    classes: Ints
    wrong: Flags


class RecordModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.fields: list[Field] = []
        self.order: Longs | None = None
        """The position in the table of each row shown; None for all, as they stand."""
        self.heading_hint = _("Click to sort.")
        self._count = 0
        self._blocks: dict[tuple[int, int], _Block] = {}
        self._decimals: dict[int, int | None] = {}

    def show(self, table: Table | None, order: Longs | None) -> None:
        self.beginResetModel()
        if table is not self.table:
            self.fields = _predictions_first(table) if table is not None else []
            self._decimals = {}
        self.table, self.order = table, order
        self._count = len(order) if order is not None else len(table) if table is not None else 0
        self._blocks.clear()
        self.endResetModel()

    def position(self, row: int) -> int:
        return row if self.order is None else int(self.order[row])

    def positions(self, rows: range) -> Longs:
        return np.arange(rows.start, rows.stop) if self.order is None else self.order[rows.start : rows.stop]

    def cell(self, row: int, column: int) -> Cell:
        block, at = self._block(row // _BLOCK, column), row % _BLOCK
        exact, position = block.exact[at], int(block.classes[at])
        text = _("missing") if exact is None else shown_text(exact, self._decimals[column])
        color = theme.class_color(position) if position >= 0 else None
        return Cell(text, exact, bool(block.missing[at]), color, bool(block.wrong[at]))

    def _block(self, block: int, column: int) -> _Block:
        """Not `lru_cache`, whose reference to this model would keep the table after its dialog has closed."""
        if (block, column) not in self._blocks:
            if len(self._blocks) == _MOST_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[block, column] = self._read(block, column)
        return self._blocks[block, column]

    def _read(self, block: int, column: int) -> _Block:
        assert self.table is not None, "only a table has cells"
        frame, field = self.table.frame, self.fields[column]
        rows = self.positions(range(block * _BLOCK, min((block + 1) * _BLOCK, self._count)))
        if column not in self._decimals:
            self._decimals[column] = decimals_of(frame[field.name], field)
        values = frame[field.name].iloc[rows]
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = pd.Series(values.to_numpy())  # or every category of the column would be looked at
        classes, wrong = np.full(len(rows), -1, np.int32), np.zeros(len(rows), bool)
        if colored := self._colored_like(field):
            classes = category_codes(values, colored)
        if field.is_categorical and field.scored and field.scored.target in frame:
            actual = frame[field.scored.target].iloc[rows]
            known = ~is_missing(actual, self.table.schema[field.scored.target])
            wrong = known & (category_codes(actual, field) != classes)
        return _Block(exact_texts(values), is_missing(values, field), classes, wrong)

    def _colored_like(self, field: Field) -> Field | None:
        """A target takes its colours from a model's classes, which other data may list differently."""
        if field.scored:
            return field if field.is_categorical else None
        predictions = (each for each in self.fields if each.scored and each.scored.target == field.name)
        own = field if field.role is Role.TARGET and field.is_categorical else None
        return next((each for each in predictions if each.is_categorical), own)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.fields)

    def data(self, index: Index, role: int = DISPLAY) -> str | None:
        if role not in (DISPLAY, _Role.ToolTipRole):
            return None
        cell = self.cell(index.row(), index.column())
        if role == DISPLAY:
            return cell.text
        if cell.exact is None:
            return _("No value")
        if cell.missing:
            return _("Declared to mean missing")
        if cell.wrong:
            return _("A wrong prediction")
        return tooltip(cell.exact[:2000]) if cell.exact != cell.text or len(cell.text) > 25 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation is Qt.Orientation.Vertical:
            if role == DISPLAY and self.table is not None and section < self._count:
                return str(self.table.frame.index[self.position(section)] + 1)
            return None
        if section >= len(self.fields):
            return None
        field = self.fields[section]
        if role == _Role.ToolTipRole:
            about = f"{_(LEVEL_TITLES[field.level])} · {_(ROLE_TITLES[field.role])}"
            return tooltip(field.name, about, self.heading_hint)
        if role == _Role.TextAlignmentRole:
            return RIGHT if is_number(field) else LEFT
        return field.name if role == DISPLAY else None


def _predictions_first(table: Table) -> list[Field]:
    """And then what they predict: at the far end of a wide table nobody would see or compare them."""
    targets = {field.scored.target for field in table.schema if field.scored}
    return sorted(table.schema, key=lambda field: (not field.scored, field.name not in targets))
