"""Starting the window, and ending the process cleanly."""

import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui import theme
from workbench.gui.background import wait_for_jobs
from workbench.gui.examples import STUDENTS
from workbench.gui.languages import speak_language
from workbench.gui.questions import dress_file_dialog
from workbench.gui.safety import FaultGuard, share_interpreter, shield_overrides
from workbench.gui.window import MainWindow
from workbench.models.warming import compiling_ahead

_SECONDS_FOR_JOBS_TO_END = 3
_MILLISECONDS_TO_SETTLE = 50


class _AfterFirstPaint(QObject):
    def __init__(self, window: MainWindow, call: Callable[[], None]) -> None:
        super().__init__(window)
        self._call = call
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            watched.removeEventFilter(self)
            QTimer.singleShot(_MILLISECONDS_TO_SETTLE, self._call)
        return False


def start(file: Path | None = None, demo: bool = False) -> int:
    """Show the window, with this stream, model or data file, or with the example. Returns when it closes."""
    shield_overrides()
    app = QApplication(sys.argv[:1])
    app.setApplicationName("tree-workbench")
    font_advice = speak_language(app)
    theme.follow_system(app)
    app.focusChanged.connect(dress_file_dialog)
    home = user_state_path("tree-workbench", appauthor=False)
    window = MainWindow(home, greet=not (file or demo))
    guard = FaultGuard(window, home / "workbench.log")
    guard.caught.connect(window.reporter.error)
    guard.struck.connect(window.status.say)
    guard.install()
    share_interpreter(window)
    # Merely asked to quit, Qt stays on for a fault's message box that outlives the window.
    app.lastWindowClosed.connect(lambda: app.exit(0))
    window.show()

    def begin() -> None:
        if file:
            window.opener.open(file)
        if demo:
            window.opener.open(STUDENTS.path)
        if font_advice:
            window.reporter.news(font_advice)
        # After them in the queue, so that an example's run has begun by then, and goes first.
        window.workspace.files.then(window.status.warm_up_learners)

    if file or demo:
        _load_the_rest(window, begin)
    else:
        _AfterFirstPaint(window, lambda: _load_the_rest(window, begin))
    with compiling_ahead():
        status = app.exec()
    if not wait_for_jobs(_SECONDS_FOR_JOBS_TO_END):
        # The compiler cannot be interrupted, and would crash if Python were taken down around it.
        logging.shutdown()
        os._exit(status)
    return status


def _load_the_rest(window: MainWindow, then: Callable[[], None]) -> None:
    """What the window came up without. Qt's classes are made on its thread, in short steps."""
    queue = window.workspace.files
    queue.add(lambda _task: import_module("workbench.data.reading.reader"), lambda _module: None)
    for module in ("views.results", "result_docks", "dialogs.late"):
        queue.then(partial(import_module, f"workbench.gui.{module}"))
    queue.then(window.fill_docks)
    window.recovery.restore()  # queued now, ahead of whatever the user opens meanwhile
    queue.then(then)
