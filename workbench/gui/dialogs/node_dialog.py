"""The dialog of any node: its pages, help, a live remark, and OK, Run, Cancel, Apply and Reset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.gui import theme
from workbench.gui.background import Background, cancel_jobs
from workbench.gui.canvas.shapes import learner_of, node_icon
from workbench.gui.dialogs.editor import Context, Editor
from workbench.gui.dialogs.form import Form
from workbench.gui.dialogs.preview import Preview
from workbench.gui.dialogs.special import special_editor
from workbench.gui.document import Document
from workbench.gui.icons import icon
from workbench.gui.node_help import show_node_help
from workbench.gui.widgets import literal, note, push_button
from workbench.language import _
from workbench.nodes.preparation import PreparationNode
from workbench.nodes.reference import first_page_title
from workbench.settings import pages
from workbench.stream.graph import NodeId, Placed
from workbench.stream.runner import Runner, keys


class NodeDialog(QDialog):
    """Not modal, so that Apply and Run can be tried beside the results."""

    run_requested = Signal(str)

    def __init__(
        self, document: Document, node_id: NodeId, runner: Runner, folder: Path, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.document, self.node_id, self._runner = document, node_id, runner
        self._loaded = document.graph.nodes[node_id]
        self._input_keys: list[str] | None = None
        self._is_loading = False
        self.context = Context(folder, self)
        self._reader = Background(self)
        self.tabs = QTabWidget()
        self.forms: list[Form] = []
        self.editor: Editor | None = special_editor(self._loaded.node, self.context)
        self.preview = Preview(self.context) if isinstance(self._loaded.node, PreparationNode) else None
        self.name, self.annotation = QLineEdit(), QPlainTextEdit(tabChangesFocus=True)
        self.help, self.remark = note(), note(muted=False)
        self.buttons: dict[str, QPushButton] = {}
        self._add_pages()
        self._lay_out()
        self._load()
        document.graph_changed.connect(self._follow_stream)
        self.finished.connect(self._let_go)
        self._read_input()
        self.tabs.setFocus()
        self.focusNextChild()

    def control(self, name: str) -> Any:
        return next(form.controls[name] for form in self.forms if name in form.controls)

    def _add_pages(self) -> None:
        node, taken = self._loaded.node, set[str]()
        if self.editor:
            self.editor.setParent(self)
            self.editor.hide()
            self.editor.load(node)
            self.editor.changed.connect(self._check)
            taken = set(self.editor.values())
            for title, page in self.editor.pages.items():
                self.tabs.addTab(page, literal(title))
        for title, names in pages(type(node), taken).items():
            form = Form(type(node), names, self.context)
            form.changed.connect(self._check)
            form.help_wanted.connect(self.help.setText)
            self.forms.append(form)
            scrolled = QScrollArea(widgetResizable=True)
            scrolled.setFrameShape(QScrollArea.Shape.NoFrame)
            scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            scrolled.setWidget(form)
            form.setAutoFillBackground(False)
            scrolled.viewport().setAutoFillBackground(False)
            self.tabs.addTab(scrolled, literal(_(title) if title else first_page_title(type(node))))
        annotations = QWidget()
        rows = QFormLayout(annotations)
        rows.addRow(_("Name"), self.name)
        rows.addRow(_("Notes"), self.annotation)
        self.annotation.setPlaceholderText(_("Shown when the pointer rests on the node."))
        self.tabs.addTab(annotations, _("Annotations"))
        self.name.textChanged.connect(self._check)
        self.annotation.textChanged.connect(self._check)

    def _lay_out(self) -> None:
        node = self._loaded.node
        badge = QLabel()
        badge.setPixmap(node_icon(type(node), learner_of(node)).pixmap(34))
        heading = QHBoxLayout()
        heading.setSpacing(10)
        heading.addWidget(badge)
        heading.addWidget(note(_(node.description), muted=False), 1)
        self.help.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.help.setAlignment(Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.addLayout(heading)
        body = QSplitter(childrenCollapsible=False)
        for part in filter(None, (self.tabs, self.preview)):
            body.addWidget(part)
        column.addWidget(body, 1)
        column.addWidget(self.help)
        column.addWidget(self.remark)
        column.addLayout(self._button_row())
        self.help.setVisible(bool(self.forms))
        tallest = max((form.sizeHint().height() for form in self.forms), default=0)
        widest = max((form.sizeHint().width() for form in self.forms), default=0)
        width, height = (900, 580) if self.editor else (max(widest + 50, 600), max(tallest, 120) + 205)
        if self.preview:
            width, height = 1080, 600
            body.setSizes([520, 540])
        room = self.screen().availableSize()
        self.resize(min(width, room.width() - 40), min(height, room.height() - 70))
        self.tabs.currentChanged.connect(self.help.clear)

    def _button_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        for key, title, act in (
            ("ok", _("OK"), self._confirm),
            ("run", _("&Run"), self._run),
            ("cancel", _("Cancel"), self.reject),
            ("apply", _("&Apply"), self.apply),
            ("reset", _("R&eset"), self._load),
            ("help", _("Help"), lambda: show_node_help(self, type(self._loaded.node))),
        ):
            self.buttons[key] = push_button(title, act)
            row.addWidget(self.buttons[key])
        row.insertStretch(3)
        self.buttons["ok"].setDefault(True)
        self.buttons["help"].setShortcut(Qt.Key.Key_F1)
        self.buttons["run"].setIcon(icon("run", theme.LIGHT.good.name()))
        self.buttons["reset"].setToolTip(_("Go back to the settings as last applied."))
        return row

    def _load(self) -> None:
        self._is_loading = True
        placed = self._loaded
        for part in filter(None, (self.editor, *self.forms)):
            part.load(placed.node)
        self.name.setText(placed.custom_name)
        self.annotation.setPlainText(placed.annotation)
        self.setWindowTitle(placed.name)
        self._is_loading = False
        self._check()

    def _values(self) -> dict[str, Any]:
        parts = filter(None, (self.editor, *self.forms))
        return {name: value for part in parts for name, value in part.values().items()}

    def _edited(self) -> Placed:
        """The node as the dialog has it; the very same object if nothing differs."""
        node, values = self._loaded.node, self._values()
        texts = {"custom_name": self.name.text().strip(), "annotation": self.annotation.toPlainText()}
        if any(value != getattr(node, name) for name, value in values.items()):
            node = node.changed(**values)
        if node is self._loaded.node and all(
            getattr(self._loaded, name) == text for name, text in texts.items()
        ):
            return self._loaded
        return replace(self._loaded, node=node, **texts)  # type: ignore[arg-type]

    def _check(self) -> None:
        if self._is_loading:
            return
        try:
            for form in self.forms:
                form.enable_for({**dict(self._loaded.node), **self._values()})
            edited = self._edited()
            remark = edited.node.remark()
            self.name.setPlaceholderText(edited.node.label())
        except WorkbenchError as error:
            edited, remark = None, str(error)
        if self.preview and edited:
            self.preview.show_for(edited.node.ahead_of(self.document.graph.nodes_after(self.node_id)))
        ink = QPalette()
        ink.setColor(QPalette.ColorRole.WindowText, theme.colors().accent if edited else theme.colors().error)
        self.remark.setPalette(ink)
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))
        for key in ("ok", "run"):
            self.buttons[key].setEnabled(edited is not None)
        self.buttons["apply"].setEnabled(edited is not None and edited is not self._loaded)
        self.buttons["reset"].setEnabled(edited is not self._loaded)

    def apply(self) -> bool:
        if (focused := QApplication.focusWidget()) and self.isAncestorOf(focused):
            focused.clearFocus()  # a cell still being typed in counts
        if not self.buttons["ok"].isEnabled():
            return False
        edited = self._edited()
        if edited is not self._loaded:
            with self.document.edit(_("Change Settings")) as stream:
                stream.update(
                    self.node_id,
                    node=edited.node,
                    custom_name=edited.custom_name,
                    annotation=edited.annotation,
                )
        return True

    def _confirm(self) -> None:
        if self.apply():
            self.accept()

    def _run(self) -> None:
        if self.apply():
            self.accept()
            self.run_requested.emit(self.node_id)

    def _follow_stream(self) -> None:
        placed, before = self.document.graph.nodes.get(self.node_id), self._loaded
        if placed is None:
            self.reject()
            return
        self._loaded = placed
        texts_differ = (placed.custom_name, placed.annotation) != (before.custom_name, before.annotation)
        if placed.node is not before.node or texts_differ:
            self._load()
        self._read_input()

    def _read_input(self) -> None:
        graph, node_id, runner = self.document.graph, self.node_id, self._runner
        key_of = keys(graph)
        input_keys = [key_of[each] for each in graph.inputs(node_id)]
        if input_keys == self._input_keys or not (self.editor or self.forms):
            return
        self._input_keys = input_keys
        if input_keys:
            self.context.set_input(None)
            self._reader.start(
                lambda task: runner.inputs(graph, node_id, task), self._take_input, self._lack_input
            )
        else:
            self._reader.cancel()
            self.context.set_input(None, _("No records come into this node yet. Link a source to it."))

    def _take_input(self, tables: list[Table]) -> None:
        self.context.set_input(tables[0], others=tables[1:])

    def _lack_input(self, error: WorkbenchError) -> None:
        self.context.set_input(None, str(error))

    def _let_go(self) -> None:
        self.document.graph_changed.disconnect(self._follow_stream)
        cancel_jobs(self)
        self.context.table, self.context.tables = None, []  # its controls may linger in cycles
