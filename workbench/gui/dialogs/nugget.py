"""A nugget has no settings; its dialog tells what the model is and what it needs."""

from typing import Any

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.gui.dialogs.editor import Context, Editor
from workbench.gui.icons import icon
from workbench.language import _
from workbench.nodes.nugget import NuggetNode


class NuggetSummary(Editor):
    def __init__(self, node: NuggetNode, context: Context) -> None:
        super().__init__(node, context)
        self._model = node.model
        self.outline = QTreeWidget(columnCount=2)
        self.outline.setHeaderHidden(True)
        self.pages[_("Summary")] = self.outline
        context.input_changed.connect(self._fill)

    def values(self) -> dict[str, Any]:
        return {}

    def load(self, node: NuggetNode) -> None:
        self._model = node.model
        self._fill()

    def _fill(self) -> None:
        model, learner = self._model, self._model.learner
        self.outline.clear()
        QTreeWidgetItem(self.outline, [_("Target"), model.target.name])
        QTreeWidgetItem(self.outline, [_("Records learnt from"), f"{model.records:,}"])
        inputs = QTreeWidgetItem(self.outline, [_("Inputs, with their importance")])
        for field in sorted(model.inputs, key=lambda each: -model.importance.get(each.name, 0)):
            is_absent = self.context.table is not None and field.name not in self.context.schema
            about = (
                _("Not in the incoming data") if is_absent else f"{model.importance.get(field.name, 0):.0%}"
            )
            QTreeWidgetItem(inputs, [field.name, about]).setIcon(
                0, icon("warning" if is_absent else field.level)
            )
        settings = QTreeWidgetItem(self.outline, [_("Settings that differ from the defaults")])
        for title, text, is_default in learner.in_words():
            if not is_default:
                QTreeWidgetItem(settings, [title, text])
        settings.setHidden(not settings.childCount())
        for remark in model.notes:
            QTreeWidgetItem(self.outline, [remark]).setFirstColumnSpanned(True)
        self.outline.expandAll()
        self.outline.resizeColumnToContents(0)
