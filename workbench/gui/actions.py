"""Every command, with its menu, its keys and when it is available."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QDockWidget, QMenu, QMessageBox

from workbench.gui import theme
from workbench.gui.canvas.shapes import node_icon
from workbench.gui.canvas.surface import ZOOM_STEP
from workbench.gui.canvas.view import Canvas
from workbench.gui.document import Document
from workbench.gui.examples import EXAMPLES
from workbench.gui.help import show_keys
from workbench.gui.icons import icon
from workbench.gui.languages import LanguageMenu
from workbench.gui.node_help import show_node_help
from workbench.gui.widgets import literal
from workbench.language import _
from workbench.models.model import Model
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.registry import palette_nodes
from workbench.stream.graph import NodeId
from workbench.stream.node import Node, Palette

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_DOWNSTREAM_KEYS = "Meta+Q" if sys.platform == "darwin" else "Ctrl+Q"  # Qt's Ctrl is the Mac's Command

Condition = Callable[[], object]


class Actions(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._conditions: dict[QAction, Condition] = {}
        self._histories = QUndoGroup(self)
        self._shown_model: Model | None = None
        self.menus: dict[str, QMenu] = {}
        self._file_menu()
        self._edit_menu()
        self._insert_menu()
        self._node_menu()
        self._run_menu()
        self._view_menu()
        window.menuBar().addMenu(LanguageMenu(window))
        self._help_menu()
        self._tool_bar()
        window.workspace.current_changed.connect(self._follow)
        window.running.began.connect(self.refresh)
        window.running.ended.connect(self.refresh)

    def refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def offer_model(self, shown: Model | None) -> None:
        self._shown_model = shown
        self.refresh()

    def offer_exports(self, *actions: QAction) -> None:
        self.menus["file"].insertActions(self._save_model, actions)

    def pop_up_menu(self, at: QPoint) -> None:
        """The context menu for whatever is selected on the canvas."""
        canvas, scene = self._canvas, self._canvas.stream_scene
        if self._nodes():
            groups = [
                [self.edit_node, self.run_from_here, self.preview, self.locate, self.node_help],
                [self.connect_node, self.disconnect_node, self.bypass, self.select_downstream],
                [self.rename, self.cut, self.copy, self.duplicate, self.delete],
            ]
            if self._selected_model():
                groups[0].append(self.export_model)
        elif scene.selectedItems():
            groups = [[self.rename, self.cut, self.copy, self.duplicate, self.delete]]
        else:
            groups = [
                [self.find_node, self.comment, self.paste],
                [self.run, self.tidy, self.fit, self.select_all],
            ]
        menu = QMenu(canvas)
        for group in groups:
            menu.addActions([action for action in group if action.isEnabled()])
            menu.addSeparator()
        menu.destroyed.connect(lambda: setattr(canvas, "menu_point", None))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(at)

    @property
    def _canvas(self) -> Canvas:
        return self._window.tabs.canvas

    @property
    def _document(self) -> Document:
        return self._window.workspace.current

    def _nodes(self) -> list[NodeId]:
        return self._canvas.stream_scene.selected_nodes()

    def _one_node(self) -> NodeId | None:
        nodes = self._nodes()
        return nodes[0] if len(nodes) == 1 else None

    def _selected_model(self) -> Model | None:
        """A nugget's model, or the one that a modeling node has built."""
        if not (node_id := self._one_node()):
            return None
        node = self._document.graph.nodes[node_id].node
        return node.model if isinstance(node, NuggetNode) else self._document.stream.models.get(node_id)

    def _model(self) -> Model | None:
        listed = reversed(self._document.stream.models.values())
        return self._selected_model() or self._shown_model or next(listed, None)

    def _export(self) -> None:
        if model := self._model():
            self._window.export_model(model)

    def _follow(self, document: Document) -> None:
        self._histories.addStack(document.history)
        self._histories.setActiveStack(document.history)
        self.refresh()

    def _menu(self, name: str, title: str) -> QMenu:
        self.menus[name] = self._window.menuBar().addMenu(title)
        _drop_key(self.menus[name].menuAction())
        return self.menus[name]

    def _add(
        self,
        menu: QMenu,
        title: str,
        act: Callable[[], object],
        keys: str = "",
        glyph: str = "",
        when: Condition | None = None,
    ) -> QAction:
        action = menu.addAction(title)
        _drop_key(action)
        action.triggered.connect(lambda: act())
        _dress(action, keys, glyph)
        if when:
            self._conditions[action] = when
        return action

    def _on_canvas(self, *actions: QAction) -> None:
        """Their keys act only while the canvas has the focus."""
        for action in actions:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._window.tabs.addActions(actions)

    def _file_menu(self) -> None:
        window, menu = self._window, self._menu("file", _("&File"))
        workspace, add = window.workspace, partial(self._add, menu)
        self.new = add(_("&New Stream"), workspace.new, "Ctrl+N", "new")
        self.open = add(_("&Open…"), window.opener.choose_anything, "Ctrl+O", "open")
        self.open_data = add(_("Open &Data…"), window.opener.choose_data, "Ctrl+Shift+O", "data")
        self.recent = menu.addMenu(_("Open &Recent"))
        menu.aboutToShow.connect(self._list_recent)
        menu.aboutToShow.connect(window.fill_docks)  # which offer their exports here
        menu.addSeparator()
        self.save = add(_("&Save"), lambda: workspace.save(self._document), "Ctrl+S", "save")
        self.save_as = add(
            _("Save &As…"), lambda: workspace.save(self._document, rename=True), "Ctrl+Shift+S"
        )
        self.close = add(_("&Close Stream"), lambda: workspace.close(self._document), "Ctrl+W")
        menu.addSeparator()
        self.export_model = add(_("&Export Model…"), self._export, "Ctrl+Shift+X", "export", self._model)
        self._save_model = add(
            _("Save &Model…"), window.manager.save_action.trigger, when=lambda: self._document.stream.models
        )
        add(_("&Load Model…"), window.opener.choose_model)
        menu.addSeparator()
        add(_("E&xit"), window.close).setMenuRole(QAction.MenuRole.QuitRole)
        window.manager.streams.addActions([self.new, self.save, self.save_as, self.close])

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.workspace.recent:
            self._add(
                self.recent,
                literal(f"{path.name}  —  {path.parent}"),
                partial(self._window.opener.open, path),
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _edit_menu(self) -> None:
        menu = self._menu("edit", _("&Edit"))
        add = partial(self._add, menu)
        self.undo = self._histories.createUndoAction(self, _("&Undo"))
        self.redo = self._histories.createRedoAction(self, _("&Redo"))
        _dress(self.undo, "Ctrl+Z", "undo")
        _dress(self.redo, "Ctrl+Y;Ctrl+Shift+Z", "redo")
        menu.addActions([self.undo, self.redo])
        menu.addSeparator()

        def items() -> object:
            return self._canvas.stream_scene.selected_ids()

        def anything() -> object:
            return self._canvas.stream_scene.selectedItems()

        def everything() -> None:
            self._canvas.stream_scene.select([*self._document.graph.nodes, *self._document.graph.comments])

        def downstream() -> None:
            self._canvas.stream_scene.select(self._document.graph.downstream(*self._nodes()))

        self.cut = add(_("Cu&t"), lambda: self._canvas.edits.cut(), "Ctrl+X", "cut", items)
        self.copy = add(_("&Copy"), lambda: self._canvas.edits.copy(), "Ctrl+C", "copy", items)
        self.paste = add(_("&Paste"), self._window.opener.paste, "Ctrl+V", "paste")
        self.duplicate = add(
            _("Dup&licate"), lambda: self._canvas.duplicate(), "Ctrl+Alt+D;Ctrl+D", when=items
        )
        self.delete = add(
            _("&Delete"), lambda: self._canvas.edits.delete(), "Del;Backspace", "delete", anything
        )
        self.rename = add(_("Re&name"), lambda: self._canvas.rename(), "Ctrl+Alt+R", when=items)
        menu.addSeparator()
        self.select_all = add(_("Select &All"), everything, "Ctrl+A")
        self.select_downstream = add(_("Select Do&wnstream"), downstream, _DOWNSTREAM_KEYS, when=self._nodes)
        self._on_canvas(self.cut, self.copy, self.duplicate, self.delete, self.select_all)

    def _insert_menu(self) -> None:
        menu = self._menu("insert", _("&Insert"))
        add = partial(self._add, menu)

        def append(kind: type[Node]) -> None:
            self._canvas.append(kind())

        self.find_node = add(
            _("&Node…"), lambda: self._canvas.search_node(self._canvas.menu_point), "Ctrl+K;Ins", "search"
        )
        self.comment = add(_("&Comment"), lambda: self._canvas.add_comment(), "Ctrl+Alt+M", "comment")
        menu.addSeparator()
        for palette in filter(palette_nodes, Palette):
            group = menu.addMenu(literal(_(palette.value)))
            for kind in palette_nodes(palette):
                self._add(group, literal(_(kind.title)), partial(append, kind)).setIcon(node_icon(kind))

    def _node_menu(self) -> None:
        add = partial(self._add, self._menu("node", _("&Node")))

        def edit() -> None:
            self._window.edit_node(self._document, self._nodes()[0])

        def passes_records() -> object:
            node_id = self._one_node()
            return node_id and self._document.graph.nodes[node_id].node.has_output

        def missing_file() -> object:
            return (node_id := self._one_node()) and self._document.missing_file(node_id)

        def locate() -> None:
            if gone := self._document.missing_file(self._nodes()[0]):
                self._window.workspace.locate(self._document, gone)

        def preview() -> None:
            self._window.running.run(self._document, self._nodes(), is_preview=True)

        def linked() -> object:
            return any(set(link).intersection(self._nodes()) for link in self._document.graph.links)

        self.edit_node = add(_("&Edit…"), edit, glyph="settings", when=self._one_node)
        self.preview = add(_("&Preview Records"), preview, "F4", "table", passes_records)
        self.locate = add(_("&Locate File…"), locate, glyph="open", when=missing_file)
        self.menus["node"].addSeparator()
        self.connect_node = add(
            _("&Connect"), lambda: self._canvas.begin_link(), "F2", "link", passes_records
        )
        self.disconnect_node = add(
            _("&Disconnect"), lambda: self._canvas.edits.disconnect(), "F3", when=linked
        )
        self.bypass = add(_("&Bypass"), lambda: self._canvas.edits.bypass(), when=linked)
        self._on_canvas(self.connect_node, self.disconnect_node)

    def _run_menu(self) -> None:
        window, add = self._window, partial(self._add, self._menu("run", _("&Run")))
        running, green = window.running, theme.DARK.good.darker(125).name()

        def from_here() -> None:
            window.run_from(self._document, *self._nodes())

        self.run = add(
            _("&Run"),
            lambda: running.run(self._document),
            "Ctrl+E;F5",
            when=lambda: self._document.graph.nodes,
        )
        self.run_from_here = add(_("Run &From Here"), from_here, "Ctrl+Shift+E", when=self._nodes)
        self.stop = add(_("&Stop"), running.stop, "Ctrl+.;Shift+F5", when=lambda: running.current)
        self.cluster = add(_("&Cluster…"), window.choose_cluster)
        self.run.setIcon(icon("run", green))
        self.run_from_here.setIcon(icon("run-from", green))
        self.stop.setIcon(icon("stop", theme.LIGHT.error.lighter(115).name()))

    def _view_menu(self) -> None:
        window, menu = self._window, self._menu("view", _("&View"))
        add = partial(self._add, menu)

        def tidy() -> None:
            self._canvas.edits.tidy()
            self._canvas.fit()

        def go_to_canvas() -> None:
            window.docks.go_back()
            self._canvas.setFocus()

        def go_to(dock: QDockWidget) -> None:
            window.docks.bring_forward(dock)
            dock.setFocus()
            dock.focusNextChild()

        self.zoom_in = add(_("Zoom &In"), lambda: self._canvas.zoom_by(ZOOM_STEP), "Ctrl++;Ctrl+=", "zoom-in")
        self.zoom_out = add(_("Zoom &Out"), lambda: self._canvas.zoom_by(1 / ZOOM_STEP), "Ctrl+-", "zoom-out")
        self.fit = add(_("&Fit Stream"), lambda: self._canvas.fit(), "Ctrl+0", "fit")
        self.tidy = add(_("Tidy &Layout"), tidy, "Ctrl+L", "tidy", lambda: self._document.graph.nodes)
        menu.addSeparator()
        add(_("Canvas"), go_to_canvas, "Ctrl+1")
        add(_("Palette Search"), window.node_palette.begin_search, "Ctrl+2")
        for number, dock in enumerate(window.docks.all, 3):
            keys = "Ctrl+I" if dock is window.docks.inspector else f"Ctrl+{number}"
            add(dock.windowTitle(), partial(go_to, dock), keys)
        menu.addSeparator()
        add(_("Fill the &Window with a Dock"), window.docks.toggle_enlarged, "F11", "enlarge")
        add(_("&Reset Window Layout"), window.docks.reset)

    def _help_menu(self) -> None:
        window, add = self._window, partial(self._add, self._menu("help", _("&Help")))
        about = _(
            "Tree Workbench {version}\n\nDecision trees on a canvas. "
            "An independent implementation, not affiliated with IBM or RuleQuest."
        )

        def tell_about() -> None:
            from importlib.metadata import version

            QMessageBox.about(window, _("About"), about.format(version=version("tree-workbench")))

        def help_here() -> None:
            selected = (type(self._document.graph.nodes[each].node) for each in self._nodes())
            if kind := window.node_palette.current_kind() or next(selected, None):
                show_node_help(window, kind)
            else:
                show_keys(window, self.menus.values())

        add(_("&Welcome"), window.docks.greet)
        examples = self.menus["help"].addMenu(_("&Examples"))
        for each in EXAMPLES:
            self._add(examples, _(each.title), partial(window.opener.open, each.path), glyph=each.glyph)
        self.node_help = add(_("&Help on This Node"), help_here, "F1", "info")
        add(_("&Mouse and Keys"), lambda: show_keys(window, self.menus.values()))
        add(_("&About"), tell_about).setMenuRole(QAction.MenuRole.AboutRole)

    def _tool_bar(self) -> None:
        bar = self.tool_bar = self._window.addToolBar(_("Tools"))
        bar.setObjectName("main")
        bar.setMovable(False)
        bar.setIconSize(QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        for group in (
            [self.open_data, self.new, self.open, self.save],
            [self.undo, self.redo],
            [self.run, self.run_from_here, self.stop],
            [self.comment, self.tidy, self.zoom_out, self.zoom_in, self.fit],
        ):
            if bar.actions():
                bar.addSeparator()
            bar.addActions(group)
            for action in set(group) - {self.undo, self.redo}:
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                action.setToolTip(f"{action.toolTip()} ({keys})")
        for action in (self.open_data, self.run, self.stop):
            bar.widgetForAction(action).setProperty(
                "toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            )


def _drop_key(action: QAction) -> None:
    """Chinese adds a menu's key as "(&S)", which Qt would leave on buttons and in tips as "(S)"."""
    plain, found = re.subn(r"\(&\w\)…?$", "", action.text())
    if found:
        action.setIconText(plain)
        action.setToolTip(plain)


def _dress(action: QAction, keys: str, glyph: str) -> None:
    """Alternative keys are parted by semicolons."""
    action.setShortcuts([QKeySequence(each) for each in keys.split(";") if each])
    if glyph:
        action.setIcon(icon(glyph))
