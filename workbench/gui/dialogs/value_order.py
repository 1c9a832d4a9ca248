"""Putting an ordinal field's values in order."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from workbench.data.fields import Field
from workbench.data.values import label
from workbench.gui.icons import icon
from workbench.gui.widgets import note
from workbench.language import _


class OrderDialog(QDialog):
    ordered = Signal(object)

    def __init__(self, field: Field, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(field.name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._values = field.values
        self.list = QListWidget()
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        for position, value in enumerate(field.values):
            QListWidgetItem(label(value), self.list).setData(Qt.ItemDataRole.UserRole, position)
        self.list.setCurrentRow(0)
        self.up = QPushButton(icon("up"), _("&Up"), autoDefault=False)
        self.down = QPushButton(icon("down"), _("&Down"), autoDefault=False)
        self.up.clicked.connect(partial(self._move, -1))
        self.down.clicked.connect(partial(self._move, 1))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.addWidget(
            note(_("Drag the values into order, lowest first. The field becomes ordinal.")), 0, 0, 1, 2
        )
        grid.addWidget(self.list, 1, 0, 3, 1)
        grid.addWidget(self.up, 1, 1)
        grid.addWidget(self.down, 2, 1)
        grid.addWidget(buttons, 4, 0, 1, 2)

    def _move(self, step: int, *_checked: object) -> None:
        row = self.list.currentRow()
        if 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)

    def accept(self) -> None:
        entries = map(self.list.item, range(self.list.count()))
        self.ordered.emit(tuple(self._values[entry.data(Qt.ItemDataRole.UserRole)] for entry in entries))
        super().accept()
