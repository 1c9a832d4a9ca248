"""The docks around the canvas, and remembering how the user arranged them."""

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QLabel, QMainWindow, QTabWidget, QWidget

from workbench.gui.widgets import small_button
from workbench.language import _

_AREA = Qt.DockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class _TitleBar(QWidget):
    def __init__(self, dock: QDockWidget, glyph: str) -> None:
        super().__init__(dock)
        sign = small_button(glyph, "")
        sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.enlarge = small_button("enlarge", _("Fill the window, or go back (F11)"))
        self.dismiss = small_button("close", _("Close. The View menu brings it back."))
        title = QLabel(dock.windowTitle())
        dock.windowTitleChanged.connect(title.setText)
        title.setObjectName("dockTitle")
        row = QHBoxLayout(self)
        row.setContentsMargins(5, 2, 4, 2)
        row.setSpacing(4)
        for part in (sign, title, self.enlarge, self.dismiss):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            row.addWidget(part, part is title)


class Docks(QObject):
    inspecting_changed = Signal(bool)
    greeting_ends = Signal()

    def __init__(self, window: QMainWindow, manager: QWidget, messages: QWidget, welcome: QWidget) -> None:
        """The docks of results are left empty."""
        super().__init__(window)
        self._window = window
        self._usual_state: QByteArray | None = None
        """The arrangement to go back to, while one dock stands in for the others."""
        self._state_before_inspector: QByteArray | None = None
        self.all: list[QDockWidget] = []
        self.tree = self._dock("tree", _("Tree"), "tree")
        self.rules = self._dock("rules", _("Rules"), "rules")
        self.analysis = self._dock("analysis", _("Analysis"), "analysis")
        self.table = self._dock("table", _("Table"), "table")
        self.messages = self._dock("messages", _("Messages"), "info", messages)
        self.manager = self._dock("manager", _("Manager"), "nugget", manager)
        self.output = self._dock("output", _("Output"), "histogram")
        self.inspector = self._dock("inspector", _("Inspector"), "why")
        self.inspector.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.welcome = self._dock("welcome", _("Welcome"), "workbench", welcome)
        self.welcome.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.welcome.hide()
        self.all.remove(self.welcome)  # it is no part of any arrangement
        window.setDockNestingEnabled(True)
        window.setTabPosition(_AREA.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        window.setCorner(Qt.Corner.BottomRightCorner, _AREA.RightDockWidgetArea)

    def greet(self) -> None:
        """The welcome stands in for all docks until one of them is wanted. The canvas stays."""
        self.go_back()
        window = self._window
        self._usual_state = window.saveState()
        for dock in self.all:
            dock.hide()
        window.addDockWidget(_AREA.RightDockWidgetArea, self.welcome)
        self.welcome.show()
        window.resizeDocks([self.welcome], [window.width() // 2], _ACROSS)

    def end_greeting(self) -> None:
        if not self.welcome.isHidden():
            self._shrink()

    def bring_forward(self, dock: QDockWidget) -> None:
        if not dock.isVisible():
            self._shrink()
        if dock is self.inspector and not self.is_inspecting:
            self._make_room_for_inspector()
        dock.show()
        dock.raise_()

    def offer_table(self) -> None:
        """Records that a run ends in are no reason to crowd the Inspector."""
        if not self.is_inspecting:
            self.bring_forward(self.table)

    @property
    def is_inspecting(self) -> bool:
        return self._state_before_inspector is not None

    def _make_room_for_inspector(self) -> None:
        """It stands in for the canvas and the docks under it; tree, rules and matrix stay in sight."""
        window = self._window
        self._state_before_inspector, width = window.saveState(), self.tree.width()
        self._show_centre(False)
        for dock in self.all:
            if window.dockWidgetArea(dock) == _AREA.BottomDockWidgetArea and dock is not self.tree:
                dock.setVisible(dock.isFloating() and dock.isVisible())
        self.inspector.show()
        self.bring_forward(self.tree)
        width = max(min(width, window.width() - 640), self.tree.minimumSizeHint().width())
        window.resizeDocks([self.inspector, self.tree], [window.width() - width, width], _ACROSS)
        self.inspecting_changed.emit(True)

    def uncover_canvas(self) -> None:
        if self.welcome.isHidden():  # beside the welcome, the canvas is in sight already
            self.go_back()

    def uncover_tree(self) -> None:
        if self.output in self._window.tabifiedDockWidgets(self.tree) and self.output.geometry().right() > 0:
            self.tree.raise_()

    def toggle_enlarged(self, dock: QDockWidget | None = None) -> None:
        """Let one dock fill the window: by default the one with the focus, or else the tree."""
        if self._shrink():
            return
        focus = self._window.focusWidget()
        dock = dock or next((each for each in self.all if focus and each.isAncestorOf(focus)), self.tree)
        self._usual_state = self._window.saveState()
        dock.setFloating(False)
        self._show_centre(False)
        for each in self.all:
            each.setVisible(each is dock)

    def go_back(self) -> None:
        """To the usual arrangement, with the canvas in sight."""
        self._shrink()
        state, self._state_before_inspector = self._state_before_inspector, None
        if state is not None:
            self._show_centre(True)
            self._window.restoreState(state)
            self.inspecting_changed.emit(False)

    def _shrink(self) -> bool:
        """Whether one dock had stood in for the others."""
        state, self._usual_state = self._usual_state, None
        if not self.welcome.isHidden():
            self.greeting_ends.emit()
            self._window.removeDockWidget(self.welcome)
        if state is not None:
            self._show_centre(not self.is_inspecting)
            self._window.restoreState(state)
        return state is not None

    def reset(self) -> None:
        self.go_back()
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
        window.addDockWidget(_AREA.LeftDockWidgetArea, self.inspector)
        self.inspector.hide()
        window.tabifyDockWidget(self.tree, self.output)
        self.output.hide()  # until there is a report, its tab would only take room from the tree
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
        usual = self._state_before_inspector or self._usual_state
        preferences.setValue("docks", usual or self._window.saveState())

    def _dismiss(self, dock: QDockWidget) -> None:
        if self._shrink():
            return
        if dock is self.inspector:
            self.go_back()
        else:
            dock.close()

    def _show_centre(self, visible: bool) -> None:
        if centre := self._window.centralWidget():
            centre.setVisible(visible)

    def _dock(self, name: str, title: str, glyph: str, content: QWidget | None = None) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(name)
        if content:
            dock.setWidget(content)
        bar = _TitleBar(dock, glyph)
        bar.enlarge.clicked.connect(lambda: self.toggle_enlarged(dock))
        bar.enlarge.setVisible(name != "welcome")
        bar.dismiss.clicked.connect(lambda: self._dismiss(dock))
        dock.setTitleBarWidget(bar)
        self.all.append(dock)
        return dock
