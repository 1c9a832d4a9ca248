"""Message boxes and file choosers."""

import re
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton, QWidget

from workbench.gui.icons import icon
from workbench.language import _


def ask(parent: QWidget, question: str, detail: str, *answers: str) -> int | None:
    """The position of the answer chosen, or None for Cancel. The first answer is the default."""
    box = _message_box(parent, QMessageBox.Icon.Question, f"{question}\n\n{detail}".strip())
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    return next((position for position, button in enumerate(buttons) if button is clicked), None)


def warn(parent: QWidget, text: str, details: str) -> QMessageBox:
    """Show a problem without waiting for it to be read."""
    box = _message_box(parent, QMessageBox.Icon.Warning, text)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def _message_box(parent: QWidget, sign: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(sign, _("Tree Workbench"), text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def file_filter(title: str, suffixes: Iterable[str]) -> str:
    return f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def dress_file_dialog(_before: QWidget | None, focused: QWidget | None) -> None:
    """The dialog that Qt shows where the system has none has two untranslated labels, and black arrows."""
    if focused and isinstance(dialog := focused.window(), QFileDialog):
        dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
        dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &type:"))
        for name, glyph in ("backButton", "left"), ("forwardButton", "right"), ("toParentButton", "up"):
            if button := dialog.findChild(QToolButton, name):
                button.setIcon(icon(glyph))


def save_dialog(parent: QWidget, title: str, folder: Path, name: str, kinds: dict[str, str]) -> QFileDialog:
    """`kinds` are titles by suffix. The suffix is added before the dialog checks whether the file exists."""
    filters = {file_filter(kind, [suffix]): suffix for suffix, kind in kinds.items()}
    dialog, first = QFileDialog(parent, title, str(folder), ";;".join(filters)), next(iter(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).removesuffix(first) + first)
    return dialog


def ask_where_to_save(
    parent: QWidget, title: str, folder: Path, name: str, kinds: dict[str, str]
) -> Path | None:
    dialog = save_dialog(parent, title, folder, name, kinds)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
