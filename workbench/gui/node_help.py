"""The window that F1 opens on a node."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from workbench.language import _
from workbench.nodes.reference import node_reference
from workbench.stream.node import Node


class NodeHelp(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = QTextBrowser()
        self.page.document().setDocumentMargin(14)
        self.page.document().setIndentWidth(20)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.buttons()[0].setIcon(QIcon())  # the style's cross is black in the dark theme too
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.addWidget(self.page)
        column.addWidget(buttons)
        self.resize(640, min(600, self.screen().availableSize().height() - 70))

    def explain(self, kind: type[Node]) -> None:
        self.setWindowTitle(_("Help: {node}").format(node=_(kind.title)))
        self.page.setMarkdown(node_reference(kind))
        block = self.page.document().begin()
        while block.isValid():  # Markdown takes no style sheet, and Qt sets its lines tight
            spacing = block.blockFormat()
            spacing.setTopMargin(14 if spacing.headingLevel() > 1 else 0)
            spacing.setBottomMargin(7)
            QTextCursor(block).setBlockFormat(spacing)
            block = block.next()


def show_node_help(parent: QWidget, kind: type[Node]) -> None:
    """A window has one help window, which turns to the node asked about."""
    children = parent.findChildren(NodeHelp, options=Qt.FindChildOption.FindDirectChildrenOnly)
    dialog = next((each for each in children if each.isVisible()), None) or NodeHelp(parent)
    dialog.explain(kind)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
