"""The open streams: making, opening, saving and closing them and their models, and the recent files."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.background import JobQueue
from workbench.gui.document import Document, digested
from workbench.gui.examples import translate
from workbench.gui.questions import ask, ask_where_to_save
from workbench.language import _
from workbench.models.model import Model
from workbench.models.storage import load_model, save_model
from workbench.nodes.documents import load_stream, save_stream
from workbench.resources import is_shipped, working_folder
from workbench.stream.stream import Stream, new_id

T = TypeVar("T")

_MOST_RECENT = 10


class Workspace(QObject):
    """Once `new` has been called there is always a current document."""

    added = Signal(Document)
    removed = Signal(Document)
    current_changed = Signal(Document)
    file_opened = Signal(Document)
    model_loaded = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, window: QWidget, preferences: QSettings) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self.documents: list[Document] = []
        self.current: Document
        self.files = JobQueue(self)
        """Reads and writes them, in the order asked."""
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
        return next((folder for folder in folders if folder.is_dir()), working_folder())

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

    def bring_back(self, stream: Stream, name: str, path: Path | None) -> Document:
        """Unsaved work. A file has one document: an unchanged one gives way, and a changed one keeps it."""
        holder = self._document_of(path) if path else None
        document = self.adopt(stream, name, None if holder and holder.modified else path)
        document.mark_modified()
        if holder and not holder.modified:
            self._remove(holder)
        return document

    def switch_to(self, document: Document) -> None:
        if document is not getattr(self, "current", None):
            self.current = document
            self.current_changed.emit(document)

    def open(self, path: Path) -> None:
        """Returns at once, as does all reading and writing here."""
        path = path.resolve()
        if already := self._document_of(path):
            self.switch_to(already)
        else:
            self._read(path, lambda path: digested(load_stream(path)), partial(self._take_stream, path))

    def load_model(self, path: Path) -> None:
        def take(model: Model) -> None:
            self.current.edit_model(_("Load Model"), new_id(), model)
            self.remember(path)
            self.model_loaded.emit()

        self._read(path, load_model, take)

    def save(self, document: Document, rename: bool = False) -> None:
        self.files.wait()  # an earlier Save As may be about to give the document its path
        if document not in self.documents:  # it was empty, and a stream that was being opened took its place
            return
        path = document.path
        if rename or path is None:
            folder, name = (path.parent, path.name) if path else (self.folder, document.name)
            path = ask_where_to_save(self._window, _("Save Stream"), folder, name, {".stream": _("Streams")})
        if path is None:
            return
        path = path.resolve()
        if is_shipped(path):
            self.failed.emit(_("That folder belongs to the program. Save the stream in another."))
        elif self._document_of(path) not in (None, document):
            message = _("{name} is open as another stream. Close that one first, or choose another name.")
            self.failed.emit(message.format(name=path.name))
        else:
            written = document.stream.copy()
            self._write(
                path, partial(save_stream, written), partial(self._mark_saved, document, path, written)
            )

    def save_model(self, model: Model) -> None:
        kinds = {".model": _("Models")}
        if path := ask_where_to_save(self._window, _("Save Model"), self.folder, model.name, kinds):
            self._write(path, partial(save_model, model))

    def may_close_all(self) -> bool:
        self.files.wait()
        return all(map(self._may_close, list(self.documents)))

    def close(self, document: Document) -> None:
        self.files.wait()
        if document in self.documents and self._may_close(document):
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

    def _document_of(self, path: Path) -> Document | None:
        return next((document for document in self.documents if document.path == path), None)

    def _read(self, path: Path, load: Callable[[Path], T], take: Callable[[T], None]) -> None:
        def end(loaded: T) -> None:
            self.said.emit("")
            take(loaded)

        self.said.emit(_("Opening {path}…").format(path=path))
        self.files.add(lambda _task: load(path), end, self._fail)

    def _write(
        self, path: Path, save: Callable[[Path], None], then: Callable[[], None] = lambda: None
    ) -> None:
        def end(_nothing: None) -> None:
            then()
            self.said.emit(_("Saved {path}").format(path=path))

        self.said.emit(_("Saving {path}…").format(path=path))
        self.files.add(lambda _task: save(path), end, self._fail)

    def _fail(self, error: WorkbenchError) -> None:
        self.said.emit("")
        self.failed.emit(str(error))

    def _take_stream(self, path: Path, stream: Stream) -> None:
        """An example opens without its path, so that saving never changes the shipped file."""
        if already := self._document_of(path):  # it was asked for twice
            self.switch_to(already)
            return
        if is_example := is_shipped(path):
            translate(stream)
            stream.restore(stream.graph.exporting_to(self.folder))
        else:
            self.remember(path)
        document = self.adopt(stream, path.stem, None if is_example else path)
        document.is_example = is_example
        self.file_opened.emit(document)

    def _mark_saved(self, document: Document, path: Path, written: Stream) -> None:
        document.mark_saved(path, written)
        self.remember(path)

    def _may_close(self, document: Document) -> bool:
        if not document.modified:
            return True
        self.switch_to(document)
        question = _("Save the changes to “{name}”?").format(name=document.name)
        answer = ask(
            self._window, question, _("If you do not, they will be lost."), _("&Save"), _("&Don't Save")
        )
        if answer == 0:
            self.save(document)
            self.files.wait()
        return answer == 1 or not document.modified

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
