"""Whatever is opened, dropped or pasted: a stream, a model, a data file or a table."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from workbench.data.reading import SUFFIXES
from workbench.errors import WorkbenchError
from workbench.gui.background import awaited
from workbench.gui.canvas.tabs import CanvasTabs
from workbench.gui.document import Document, digested
from workbench.gui.questions import file_filter
from workbench.gui.running import Running
from workbench.gui.workspace import Workspace
from workbench.language import _
from workbench.nodes.documents import parse_stream
from workbench.nodes.sources import PastedSource, Source, source_for
from workbench.stream.stream import Stream


def local_files(carried: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in carried.urls() if url.isLocalFile()]


class Opener(QObject):
    refused = Signal(str)

    def __init__(self, window: QWidget, workspace: Workspace, tabs: CanvasTabs, running: Running) -> None:
        super().__init__(window)
        self._window, self._workspace, self._tabs, self._running = window, workspace, tabs, running
        workspace.file_opened.connect(self._run_example)

    def choose_anything(self) -> None:
        self._choose(
            _("Open"),
            file_filter(_("Streams, models and data"), [".stream", ".model", *SUFFIXES]),
            file_filter(_("Streams"), [".stream"]),
            file_filter(_("Data"), SUFFIXES),
        )

    def choose_data(self) -> None:
        self._choose(_("Open Data"), file_filter(_("Data"), SUFFIXES))

    def choose_model(self) -> None:
        self._choose(_("Load Model"), file_filter(_("Models"), [".model"]))

    def open(self, *paths: Path) -> None:
        """Several data files at once only become sources: no one target fits them all."""
        data = [path.absolute() for path in paths if path.suffix.lower() not in (".stream", ".model")]
        for path in paths:
            if path.suffix.lower() == ".stream":
                self._workspace.open(path)
            elif path.suffix.lower() == ".model":
                self._workspace.load_model(path.absolute())
        for path in data:
            if path.is_file():
                self._workspace.remember(path)
            if len(data) == 1:
                self._ask_for_target(source_for(path), path.stem)
            else:
                self._add_source(source_for(path))

    def paste(self) -> None:
        carried = QGuiApplication.clipboard().mimeData() or QMimeData()
        text = carried.text()
        if text.startswith("{"):  # copied nodes are JSON
            self._paste_nodes(text)
        elif paths := local_files(carried):
            self.open(*paths)
        elif len(text.strip().splitlines()) < 2:
            self.refused.emit(
                _("There is nothing to paste. Copy nodes, or a table with its headings, first.")
            )
        elif self._workspace.current.graph.nodes:
            self._add_source(PastedSource(text=text))
        else:
            self._ask_for_target(PastedSource(text=text), _("Pasted table"))

    def _paste_nodes(self, text: str) -> None:
        try:
            fragment = awaited(lambda: digested(parse_stream(text))).graph
        except WorkbenchError as error:
            self.refused.emit(str(error))
        else:
            # Looked up only now: a stream that was being opened may have taken an empty one's place.
            self._tabs.canvas.paste(fragment)

    def _choose(self, title: str, *kinds: str) -> None:
        kinds += (file_filter(_("All files"), [""]),)
        names, _kind = QFileDialog.getOpenFileNames(
            self._window, title, str(self._workspace.folder), ";;".join(kinds)
        )
        self.open(*map(Path, names))

    def _ask_for_target(self, source: Source, name: str) -> None:
        from workbench.gui.dialogs.late import TargetDialog

        dialog = TargetDialog(source, self._running.runner, self._window)
        dialog.built.connect(partial(self._run_built, name))
        dialog.source_wanted.connect(self._add_source)
        dialog.open()

    def _run_example(self, document: Document) -> None:
        """It runs at once, but for its exports."""
        if document.is_example:
            nodes = document.graph.nodes
            self._running.run(document, [each for each in nodes if not nodes[each].node.files_written()])

    def _run_built(self, name: str, stream: Stream) -> None:
        document = self._workspace.adopt(stream, name)
        document.mark_modified()
        self._running.run(document)

    def _add_source(self, source: Source) -> None:
        self._tabs.canvas.append(source)
