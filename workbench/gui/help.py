"""The list of gestures and keys."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.language import N_, _

_GESTURES = (
    (N_("Add a node"), N_("Drag it from the palette, or double-click empty canvas")),
    (N_("Add and link"), N_("Double-click it in the palette: it follows the selected node")),
    (N_("Link"), N_("Drag from a node's dot, or from the node with Alt or the middle button")),
    (N_("Link to a new node"), N_("Let go of a link over empty canvas")),
    (N_("Splice a node in"), N_("Drop the node on a link, or drag the link onto the node")),
    (N_("Take a node out"), N_("Double-click it with the middle button")),
    (N_("Open a node"), N_("Double-click, or Enter")),
    (N_("Select"), N_("Click, Ctrl+click, drag a box, or the arrow keys")),
    (N_("Move"), N_("Drag, or Alt+arrow keys")),
    (N_("Pan"), N_("The wheel, or drag with Space or the middle button")),
    (N_("Zoom"), N_("Ctrl+wheel")),
)


def show_keys(parent: QWidget, menus: Iterable[QMenu]) -> None:
    outline = QTreeWidget(columnCount=2)
    outline.setHeaderHidden(True)
    outline.setAlternatingRowColors(True)
    canvas = QTreeWidgetItem(outline, [_("Canvas")])
    for aim, way in _GESTURES:
        QTreeWidgetItem(canvas, [_(aim), _(way)])
    for menu in menus:
        group = QTreeWidgetItem(outline, [menu.menuAction().iconText()])
        for action in menu.actions():
            if keys := QKeySequence.listToString(action.shortcuts(), QKeySequence.SequenceFormat.NativeText):
                QTreeWidgetItem(group, [action.iconText(), keys])
    outline.expandAll()
    outline.resizeColumnToContents(0)
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("Mouse and Keys"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    QVBoxLayout(dialog).addWidget(outline)
    dialog.resize(700, 520)
    dialog.show()
