"""The one selection that all views share."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.background import Background
from workbench.gui.icons import icon
from workbench.gui.views.subject import Focus, Pick, RecordPick, Subject
from workbench.language import _


class Selection(QObject):
    changed = Signal()
    """`current` is new."""
    focused = Signal()
    """`focus` is new. It follows `current` by the time it takes to go through the records."""
    trial_requested = Signal(int)
    records_requested = Signal()
    menu_opening = Signal(QMenu, object)
    """A view's context menu, and the pick it is for or None. Add actions to it here."""
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.subject: Subject | None = None
        self.current: Pick | None = None
        self.focus: Focus | None = None
        self._background = Background(self)

    def pick(self, pick: Pick | None) -> None:
        if pick == self.current:
            return
        self.current = pick
        self.changed.emit()
        if pick and (subject := self.subject):
            self._background.start(lambda task: subject.focus(pick, task), self._set_focus, self._fail)
        else:
            self._background.cancel()
            self._set_focus(None)

    def replace_subject(self, subject: Subject | None, pick: Pick | None) -> None:
        self.pick(None)
        self.subject = subject
        self.pick(pick)

    def menu(self, view: QWidget, pick: Pick | None, actions: list[QAction]) -> QMenu:
        """A context menu: what every view offers for a pick, then the view's own actions."""
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if pick:
            self.pick(pick)
            if self.subject and self.subject.table is not None and not isinstance(pick, RecordPick):
                menu.addAction(icon("table"), _("Show Records"), self.records_requested.emit)
        self.menu_opening.emit(menu, pick)
        menu.addSeparator()
        menu.addActions(actions)
        return menu

    def _set_focus(self, focus: Focus | None) -> None:
        self.focus = focus
        self.focused.emit()

    def _fail(self, error: WorkbenchError) -> None:
        self._set_focus(None)
        self.failed.emit(str(error))
