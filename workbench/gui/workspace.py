"""The open streams: making, opening, saving and closing them, and the recent files."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.document import Document
from workbench.gui.examples import is_shipped, make_own
from workbench.gui.widgets import ask, ask_where_to_save
from workbench.language import _
from workbench.nodes.documents import load_stream, save_stream
from workbench.stream.stream import Stream

_MOST_RECENT = 10


class Workspace(QObject):
    """Once `new` has been called there is always a current document."""

    added = Signal(Document)
    removed = Signal(Document)
    current_changed = Signal(Document)
    file_opened = Signal(Document)
    saved = Signal(str)
    failed = Signal(str)

    def __init__(self, window: QWidget, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self.documents: list[Document] = []
        self.current: Document
        self._numbers = count(1)

    @property
    def recent(self) -> list[Path]:
        names: list[str] = self._preferences.value("recent", [], list)  # type: ignore[assignment]
        return [Path(name) for name in names]

    @property
    def folder(self) -> Path:
        """Where a file chooser starts: by the stream, its data or the last file, but not the samples."""
        document = self.current
        known = filter(None, [document.path, *sorted(document.graph.files_read()), *self.recent])
        folders = (path.parent for path in known if not is_shipped(path))
        return next((folder for folder in folders if folder.is_dir()), Path.cwd())

    def remember(self, path: Path) -> None:
        names = dict.fromkeys(map(str, [path, *self.recent]))
        self._preferences.setValue("recent", list(names)[:_MOST_RECENT])

    def new(self) -> Document:
        return self._add(Stream(), _("Stream {number}").format(number=next(self._numbers)), None)

    def adopt(self, stream: Stream, name: str, path: Path | None = None) -> Document:
        """Add a document, in place of the current one if that was never used."""
        before = self.current
        document = self._add(stream, name, path)
        if not (before.path or before.history.count() or before.graph.nodes or before.modified):
            self._remove(before)
        return document

    def switch_to(self, document: Document) -> None:
        if document is not getattr(self, "current", None):
            self.current = document
            self.current_changed.emit(document)

    def open(self, path: Path) -> Document | None:
        """An example opens without its path, so that saving never changes the shipped file."""
        path = path.resolve()
        if already := next((document for document in self.documents if document.path == path), None):
            self.switch_to(already)
            return already
        try:
            stream = load_stream(path)
        except WorkbenchError as error:
            self.failed.emit(str(error))
            return None
        if is_example := is_shipped(path):
            make_own(stream, self.folder)
        document = self.adopt(stream, path.stem, None if is_example else path)
        document.is_example = is_example
        if not is_example:
            self.remember(path)
        self.file_opened.emit(document)
        return document

    def save(self, document: Document, rename: bool = False) -> bool:
        path = document.path
        if rename or path is None:
            start = path or self.folder / document.name
            path = ask_where_to_save(self._window, _("Save Stream"), start, _("Streams"), ".stream")
        if path is None:
            return False
        path = path.resolve()
        try:
            if is_shipped(path):
                raise WorkbenchError(_("That folder belongs to the program. Save the stream in another."))
            if any(other.path == path for other in self.documents if other is not document):
                message = _("{name} is open as another stream. Close that one first, or choose another name.")
                raise WorkbenchError(message.format(name=path.name))
            save_stream(document.stream, path)
        except WorkbenchError as error:
            self.failed.emit(str(error))
            return False
        document.mark_saved(path)
        self.remember(path)
        self.saved.emit(_("Saved {path}").format(path=path))
        return True

    def may_close(self, document: Document) -> bool:
        if not document.modified:
            return True
        self.switch_to(document)
        question = _("Save the changes to “{name}”?").format(name=document.name)
        answer = ask(
            self._window, question, _("If you do not, they will be lost."), _("&Save"), _("&Don't Save")
        )
        return self.save(document) if answer == 0 else answer is not None

    def close(self, document: Document) -> None:
        if self.may_close(document):
            if len(self.documents) == 1:
                self.new()
            self._remove(document)

    def locate(self, document: Document, gone: Path) -> None:
        """Ask where a file went. Other missing files that lie beside it are found with it."""
        title = _("Locate {name}").format(name=gone.name)
        name, _kind = QFileDialog.getOpenFileName(self._window, title, str(self.folder))
        if not name:
            return
        with document.edit(_("Locate File")) as stream:
            for node_id, placed in stream.graph.nodes.items():
                if missing := document.missing_file(node_id):
                    found = Path(name) if missing == gone else Path(name).with_name(missing.name)
                    if found.is_file():
                        stream.configure(node_id, placed.node.changed(path=found))

    def _add(self, stream: Stream, name: str, path: Path | None) -> Document:
        document = Document(stream, name, path, self)
        self.documents.append(document)
        self.added.emit(document)
        self.switch_to(document)
        return document

    def _remove(self, document: Document) -> None:
        position = self.documents.index(document)
        self.documents.remove(document)
        if document is self.current:
            self.switch_to(self.documents[max(position - 1, 0)])
        self.removed.emit(document)
        document.discard()
