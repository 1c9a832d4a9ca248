"""Autosave. Each window keeps its unsaved streams in a folder of its own, locked while it lives."""

import json
import logging
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.gui.background import Background
from workbench.gui.document import Document, digested
from workbench.gui.workspace import Workspace
from workbench.language import _
from workbench.nodes.documents import parse_stream, stream_text
from workbench.stream.stream import Stream, new_id
from workbench.task import Task

_DELAY_MILLISECONDS = 1500

_Draft = tuple[str, Path | None, Stream]
"""A document's name, its file, and a snapshot of its stream."""

_log = logging.getLogger(__name__)


class Recovery(QObject):
    failed = Signal(str)
    restored = Signal(list)
    """The names of the streams that were brought back."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        super().__init__(workspace)
        self._workspace, self._root = workspace, root
        self._folder = root / new_id()
        self._claim = _claim_on(self._folder)
        self._writing = Lock()
        self._written: dict[str, _Draft] = {}
        self._has_complained = False
        self._writer = Background(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self._timer.timeout.connect(self._autosave)
        workspace.added.connect(self._watch)
        workspace.removed.connect(self._autosave)

    def restore(self) -> None:
        """Take over the streams of windows that died, leaving those of living ones alone. Returns at once."""
        claims = {each: _claim_on(each) for each in sorted(self._root.glob("*/")) if each != self._folder}
        if orphans := {folder: claim for folder, claim in claims.items() if claim.tryLock(0)}:
            files = [file for folder in orphans for file in sorted(folder.glob("[!.]*.json"))]
            self._workspace.files.add(
                lambda _task: {file: self._read(file) for file in files}, partial(self._bring_back, orphans)
            )

    def shut_down(self) -> None:
        """The user has saved or given up every change."""
        self._timer.stop()
        self._writer.cancel()
        with self._writing:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._claim.unlock()

    def _read(self, file: Path) -> _Draft | WorkbenchError:
        try:
            kept = json.loads(file.read_bytes())
            stream, name, path = digested(parse_stream(kept["stream"])), str(kept["name"]), kept["path"]
            return name, Path(path) if path else None, stream
        except (OSError, ValueError, KeyError, TypeError) as error:
            aside = self._root / f"{file.stem}.damaged"
            with suppress(OSError):
                file.replace(aside)
            message = _("An autosaved stream could not be brought back, and is kept as {path}: {reason}")
            return WorkbenchError(message.format(path=aside, reason=error))

    def _bring_back(self, orphans: dict[Path, QLockFile], found: dict[Path, _Draft | WorkbenchError]) -> None:
        inherited: dict[str, tuple[Path, _Draft]] = {}
        for file, draft in found.items():
            if isinstance(draft, WorkbenchError):
                self.failed.emit(str(draft))
            else:
                name, path, stream = draft
                document = self._workspace.bring_back(stream.copy(), name, path)
                inherited[document.id] = file, draft
        if inherited:
            self.restored.emit([name for _file, (name, _path, _stream) in inherited.values()])
        self._writer.cancel()  # a tab that gave way began an autosave, of older drafts than these
        drafts = self._drafts()

        def take_over(task: Task) -> None:
            self._move_in(inherited, task)
            self._write(drafts, task)
            for folder in orphans:
                shutil.rmtree(folder, ignore_errors=True)  # only now that they are safe in ours

        def release(error: WorkbenchError | None) -> None:
            for claim in orphans.values():
                claim.unlock()
            self._schedule()  # for what has changed since the drafts were taken
            if error:
                self._complain(error)

        self._workspace.files.add(take_over, release, release)

    def _move_in(self, inherited: dict[str, tuple[Path, _Draft]], task: Task) -> None:
        """Writing a large stream anew would hold up the window just as it first draws it."""
        with self._writing:
            task.check()
            for document_id in inherited.keys() - self._written.keys():
                file, draft = inherited[document_id]
                self._claim_folder()
                with suppress(OSError):  # writing will fail too, and say why
                    file.replace(self._file_of(document_id))
                    self._written[document_id] = draft

    def _watch(self, document: Document) -> None:
        for signal in (document.graph_changed, document.models_changed, document.title_changed):
            signal.connect(self._schedule)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # steady editing must not put the save off for ever
            self._timer.start()

    def _drafts(self) -> dict[str, _Draft]:
        modified = (document for document in self._workspace.documents if document.modified)
        return {each.id: (each.name, each.path, each.stream.copy()) for each in modified}

    def _autosave(self) -> None:
        self._writer.start(partial(self._write, self._drafts()), lambda _nothing: None, self._complain)

    def _write(self, drafts: dict[str, _Draft], task: Task) -> None:
        with self._writing:
            task.check()
            if drafts:
                self._claim_folder()
            for document_id, draft in drafts.items():
                if document_id not in self._written or not _is_same(draft, self._written[document_id]):
                    name, path, stream = draft
                    kept = {"name": name, "path": path and str(path), "stream": stream_text(stream)}
                    with replacing(self._file_of(document_id)) as file:
                        file.write_text(json.dumps(kept), "ascii")
                    self._written[document_id] = draft
            for document_id in self._written.keys() - drafts.keys():
                self._file_of(document_id).unlink(missing_ok=True)
                del self._written[document_id]

    def _file_of(self, document_id: str) -> Path:
        return self._folder / f"{document_id}.json"

    def _claim_folder(self) -> None:
        """The lock comes first, so that no other window ever sees the folder unclaimed."""
        with suppress(OSError):  # writing will fail too, and say why
            self._root.mkdir(parents=True, exist_ok=True)
            if self._claim.isLocked() or self._claim.tryLock(0):
                self._folder.mkdir(exist_ok=True)

    def _complain(self, error: WorkbenchError) -> None:
        _log.warning("Autosave failed: %s", error)
        if not self._has_complained:
            self.failed.emit(_("Autosave is not working, so save often. {reason}").format(reason=error))
        self._has_complained = True


def _claim_on(folder: Path) -> QLockFile:
    claim = QLockFile(f"{folder}.lock")
    claim.setStaleLockTime(0)  # stale only when its process is gone, however old
    return claim


def _is_same(first: _Draft, second: _Draft) -> bool:
    return first[:2] == second[:2] and first[2].is_unchanged_since(second[2])
