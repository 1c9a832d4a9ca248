"""A canvas for each open stream, with tabs once there are several."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabBar, QTabWidget

from workbench.gui.canvas.view import Canvas
from workbench.gui.document import Document
from workbench.gui.widgets import literal, small_button, tooltip
from workbench.gui.workspace import Workspace
from workbench.language import _


class CanvasTabs(QTabWidget):
    canvas_added = Signal(Canvas)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True, movable=True)
        self._workspace = workspace
        self.canvases: dict[Document, Canvas] = {}
        self.tabBar().setDrawBase(False)
        self.setMinimumSize(300, 130)
        workspace.added.connect(self._add)
        workspace.removed.connect(self._remove)
        workspace.current_changed.connect(self._bring_forward)
        self.currentChanged.connect(self._follow_tab)

    @property
    def canvas(self) -> Canvas:
        return self.canvases[self._workspace.current]

    def _add(self, document: Document) -> None:
        canvas = self.canvases[document] = Canvas(document)
        self.canvas_added.emit(canvas)
        close = small_button("close", _("Close Stream"))
        close.clicked.connect(lambda: self._workspace.close(document))
        self.tabBar().setTabButton(self.addTab(canvas, ""), QTabBar.ButtonPosition.RightSide, close)
        document.title_changed.connect(self._retitle)
        self._retitle()

    def _remove(self, document: Document) -> None:
        canvas = self.canvases.pop(document)
        self.removeTab(self.indexOf(canvas))
        canvas.deleteLater()

    def _retitle(self) -> None:
        for document, canvas in self.canvases.items():
            self.setTabText(self.indexOf(canvas), literal(document.title))
            self.setTabToolTip(self.indexOf(canvas), tooltip(str(document.path or "")))

    def _bring_forward(self, document: Document) -> None:
        self.setCurrentWidget(self.canvases[document])

    def _follow_tab(self) -> None:
        if isinstance(canvas := self.currentWidget(), Canvas):
            self._workspace.switch_to(canvas.document)
