"""A source node's editor: the file, a live preview, what the reader guessed, and ways to overrule it."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from workbench.data.reading import SUFFIXES, Fix, ReadOptions
from workbench.data.reading.reader import Reader, Reading, UnreadableError
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.export.report import size_text
from workbench.gui.background import Background
from workbench.gui.dialogs.editor import Context, Editor
from workbench.gui.dialogs.source_notes import NoteList
from workbench.gui.dialogs.source_options import OptionsPanel
from workbench.gui.icons import icon
from workbench.gui.questions import file_filter
from workbench.gui.views.table.grid import Grid
from workbench.gui.widgets import ProgressBar, note
from workbench.language import N_, _
from workbench.nodes.sources import FileSource, Source
from workbench.task import Task

_TYPING_PAUSE_MS = 150
_FIELD_TYPES = {
    "as_text": N_("Read as Text"),
    "as_number": N_("Read as Numbers"),
    "as_date": N_("Read as Dates"),
}
_ROW_SETTINGS = ("header_row", "header_rows", "last_row")


class SourceEditor(Editor):
    def __init__(self, node: Source, context: Context) -> None:
        super().__init__(node, context)
        self._node = node
        self._reader = Reader()
        self._job = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.reading: Reading | None = None
        self.path = QLineEdit()
        self.choose = QPushButton(autoDefault=False)
        self.options = OptionsPanel()
        self.summary, self.problem = note(muted=False), note(muted=False)
        self.progress = ProgressBar()
        self.grid = Grid()
        self.notes = NoteList()
        self._preview = QStackedWidget()
        self.pages[_("Data")] = self._page()

        self._pause.timeout.connect(self._read)
        self._job.progressed.connect(self.progress.show_share)
        self.options.edited.connect(self._set_option)
        self.notes.fix_chosen.connect(self._apply_fix)
        self.notes.removal_chosen.connect(self._remove)
        self.grid.header.sectionClicked.connect(self._show_field_menu)

    def values(self) -> dict[str, Any]:
        return dict(self._node)

    def load(self, node: Source) -> None:
        self._node = node
        self._show_settings()
        self._pause.start(0)

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self._job.busy

    def field_menu(self, name: str) -> QMenu:
        menu = QMenu(self.grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chosen = next((setting for setting in _FIELD_TYPES if name in getattr(self._node, setting)), None)
        for setting, title in ((None, N_("Automatic")), *_FIELD_TYPES.items()):
            action = menu.addAction(_(title))
            action.setCheckable(True)
            action.setChecked(setting == chosen)
            action.triggered.connect(lambda _checked=False, setting=setting: self._retype(name, setting))
        return menu

    def _page(self) -> QWidget:
        for frame in (self.grid, self.problem):
            self._preview.addWidget(frame)
        self._preview.setFrameShape(QStackedWidget.Shape.StyledPanel)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.problem.setMargin(24)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.grid.header.setSortIndicatorShown(False)
        self.grid.records.heading_hint = _("Click to choose how it is read.")
        self.progress.setFixedWidth(120)
        self.progress.hide()
        status = QHBoxLayout()
        status.addWidget(self.summary, 1)
        status.addWidget(self.progress)
        result = QVBoxLayout()
        result.addLayout(status)
        result.addWidget(self._preview, 1)
        body = QWidget()
        sides = QHBoxLayout(body)
        sides.setContentsMargins(0, 0, 0, 0)
        sides.setSpacing(12)
        sides.addWidget(self.options)
        sides.addLayout(result, 1)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(body)
        split.addWidget(self.notes)
        split.setSizes([280, 130])
        page = QWidget()
        column = QVBoxLayout(page)
        column.addLayout(self._origin_row())
        column.addWidget(split, 1)
        return page

    def _origin_row(self) -> QHBoxLayout:
        row = QHBoxLayout()
        if isinstance(self._node, FileSource):
            title = QLabel(_("&File"))
            title.setBuddy(self.path)
            self.path.editingFinished.connect(self._take_typed_path)
            self.choose.setText(_("&Browse…"))
            self.choose.setIcon(icon("open"))
            self.choose.clicked.connect(self._browse)
            for part in (title, self.path, self.choose):
                row.addWidget(part)
        else:
            self.choose.setText(_("&Paste"))
            self.choose.setIcon(icon("paste"))
            self.choose.clicked.connect(self._paste)
            row.addWidget(self.choose)
            row.addWidget(
                note(_("Replaces the table with the cells on the clipboard, field names included.")), 1
            )
        return row

    def _browse(self) -> None:
        assert isinstance(self._node, FileSource), "only a file is browsed for"
        kinds = {
            _(self._node.title): self._node.suffixes,
            _("All data files"): SUFFIXES,
            _("All files"): ("",),
        }
        filters = [file_filter(title, suffixes) for title, suffixes in kinds.items()]
        start = str(self._node.path or self.context.folder or "")
        name, _filter = QFileDialog.getOpenFileName(
            self.path, _("Choose a Data File"), start, ";;".join(filters)
        )
        if name:
            self._set_path(Path(name))

    def _take_typed_path(self) -> None:
        self._set_path(self.context.typed_path(self.path.text()))

    def _set_path(self, path: Path | None) -> None:
        assert isinstance(self._node, FileSource), "only a file has a path"
        before = self._node.path
        # Rows and sheets that were chosen for one file would silently cut another; a moved file keeps them.
        is_other = bool(path and before and path.name != before.name)
        self._change(path=path, **(dict(ReadOptions()) if is_other else {}))

    def _paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._change(text=text, **dict.fromkeys(_ROW_SETTINGS))
        else:
            self.summary.setText(_("The clipboard holds no text. Copy some cells first."))

    def _set_option(self, name: str, value: object) -> None:
        rows = dict.fromkeys(_ROW_SETTINGS) if name == "sheet" else {}
        self._change(**{name: value}, **rows)

    def _apply_fix(self, fix: Fix) -> None:
        if fix.setting in _FIELD_TYPES:
            self._retype(fix.value, fix.setting)
        else:
            self._change(**dict(fix.applied(self._node)))

    def _remove(self, setting: str, entry: str) -> None:
        self._change(**{setting: self._without(setting, entry)})

    def _without(self, setting: str, entry: str) -> tuple[str, ...]:
        return tuple(each for each in getattr(self._node, setting) if each != entry)

    def _retype(self, name: str, chosen: str | None) -> None:
        self._change(
            **{each: self._without(each, name) + (name,) * (each == chosen) for each in _FIELD_TYPES}
        )

    def _show_field_menu(self, column: int) -> None:
        header = self.grid.header
        corner = header.mapToGlobal(QPoint(header.sectionViewportPosition(column), header.height()))
        self.field_menu(self.grid.records.fields[column].name).popup(corner)

    def _change(self, **values: Any) -> None:
        node = self._node.changed(**values)
        if node != self._node:
            self._node = node
            self._job.cancel()
            self._show_settings()
            self._pause.start(_TYPING_PAUSE_MS)
            self.changed.emit()

    def _show_settings(self) -> None:
        if isinstance(self._node, FileSource):
            self.path.setText(str(self._node.path or ""))
        self.options.load(self._node)

    def _read(self) -> None:
        node, reader = self._node, self._reader
        try:
            origin = node.origin()
        except WorkbenchError:
            is_file = isinstance(node, FileSource)
            self._show_instead(
                _("Choose a file with Browse.")
                if is_file
                else _("Copy some cells in a spreadsheet, then press Paste.")
            )
            self.options.show_guesses((), {})
            return

        def work(task: Task) -> tuple[Reading, Table]:
            reading = reader.read(origin, node, task)
            # Numbered as in the file, like the rows that the notes and the settings speak of.
            return reading, Table(reading.table().schema, reading.frame.set_axis(reading.rows))

        self.summary.setText(_("Reading…"))
        self.progress.setValue(0)
        self.progress.show()
        self._job.start(work, self._show_reading, self._show_problem)

    def _show_reading(self, outcome: tuple[Reading, Table]) -> None:
        self.reading, table = outcome
        self.progress.hide()
        self.summary.setText(_("{size}. Click a heading to change its type.").format(size=size_text(table)))
        self.grid.show_rows(table, None)
        self._preview.setCurrentWidget(self.grid)
        self.options.show_guesses(self.reading.sheets, self.reading.used)
        self.notes.show_notes(self.reading.notes, self._node)

    def _show_problem(self, error: WorkbenchError) -> None:
        self._show_instead(str(error))
        self.options.show_guesses(error.sheets if isinstance(error, UnreadableError) else (), None)

    def _show_instead(self, text: str) -> None:
        self.reading = None
        self.progress.hide()
        self.summary.clear()
        self.grid.show_rows(None, None)
        self.problem.setText(text)
        self._preview.setCurrentWidget(self.problem)
        self.notes.show_notes(None, self._node)
