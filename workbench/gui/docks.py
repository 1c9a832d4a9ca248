"""The docks around the canvas, and remembering how the user arranged them."""

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QLabel, QMainWindow, QTabWidget, QToolButton, QWidget

from workbench.gui.icons import icon
from workbench.gui.views.results import ResultViews
from workbench.gui.widgets import close_button
from workbench.language import _

_AREA = Qt.DockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class _TitleBar(QWidget):
    def __init__(self, dock: QDockWidget, glyph: str) -> None:
        super().__init__(dock)
        sign, close = QToolButton(autoRaise=True), close_button(_("Close. The View menu brings it back."))
        sign.setObjectName("flat")
        sign.setIcon(icon(glyph))
        sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        close.clicked.connect(dock.close)
        title = QLabel(dock.windowTitle())
        title.setObjectName("dockTitle")
        row = QHBoxLayout(self)
        row.setContentsMargins(5, 2, 4, 2)
        row.setSpacing(4)
        for button in (sign, close):
            button.setFixedSize(18, 18)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row.addWidget(sign)
        row.addWidget(title, 1)
        row.addWidget(close)


class Docks(QObject):
    def __init__(self, window: QMainWindow, views: ResultViews, manager: QWidget, messages: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.all: list[QDockWidget] = []
        self.tree = self._dock("tree", _("Tree"), "tree", views.tree)
        self.rules = self._dock("rules", _("Rules"), "rules", views.rules)
        self.analysis = self._dock("analysis", _("Analysis"), "matrix", views.analysis)
        self.table = self._dock("table", _("Table"), "table", views.table)
        self.messages = self._dock("messages", _("Messages"), "info", messages)
        self.manager = self._dock("manager", _("Manager"), "nugget", manager)
        window.setDockNestingEnabled(True)
        window.setTabPosition(_AREA.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        window.setCorner(Qt.Corner.BottomRightCorner, _AREA.RightDockWidgetArea)

    def reset(self) -> None:
        window = self._window
        for dock in self.all:
            dock.setFloating(False)
            window.removeDockWidget(dock)
        window.addDockWidget(_AREA.RightDockWidgetArea, self.tree)
        window.splitDockWidget(self.tree, self.rules, _DOWN)
        window.splitDockWidget(self.rules, self.analysis, _ACROSS)
        window.addDockWidget(_AREA.BottomDockWidgetArea, self.table)
        window.splitDockWidget(self.table, self.manager, _ACROSS)
        window.tabifyDockWidget(self.table, self.messages)
        for dock in self.all:
            dock.show()
        self.table.raise_()
        width, height = window.width(), window.height()
        window.resizeDocks([self.tree], [width // 2], _ACROSS)
        window.resizeDocks([self.rules, self.analysis], [width // 4, width // 4], _ACROSS)
        window.resizeDocks([self.table, self.manager], [width // 2 - 230, 230], _ACROSS)
        window.resizeDocks([self.tree, self.rules], [round(height * 0.5), round(height * 0.38)], _DOWN)
        window.resizeDocks([self.table], [round(height * 0.33)], _DOWN)

    def restore(self, preferences: QSettings) -> None:
        geometry, state = preferences.value("geometry"), preferences.value("docks")
        if not (isinstance(geometry, QByteArray) and self._window.restoreGeometry(geometry)):
            room = self._window.screen().availableSize()
            self._window.resize(min(room.width(), 1600), min(room.height(), 950))
            if room.width() <= 1600:
                self._window.setWindowState(Qt.WindowState.WindowMaximized)
        self.reset()
        if isinstance(state, QByteArray):
            self._window.restoreState(state)

    def remember(self, preferences: QSettings) -> None:
        preferences.setValue("geometry", self._window.saveGeometry())
        preferences.setValue("docks", self._window.saveState())

    def _dock(self, name: str, title: str, glyph: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(name)
        dock.setWidget(content)
        dock.setTitleBarWidget(_TitleBar(dock, glyph))
        self.all.append(dock)
        return dock


def bring_forward(dock: QDockWidget) -> None:
    dock.show()
    dock.raise_()
