"""Keeping the window alive and responsive while other threads work and bugs happen."""

import gc
import logging
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.widgets import warn
from workbench.language import _

_log = logging.getLogger("workbench")


def share_interpreter(parent: QObject) -> None:
    """Collect garbage on the window's thread alone, since Qt objects must die where they live."""

    def collect() -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        due = [generation for generation in range(3) if counts[generation] > limits[generation]]
        if due:
            gc.collect(due[-1])

    gc.disable()
    gc.freeze()
    timer = QTimer(parent, interval=100)
    timer.timeout.connect(collect)
    timer.start()
    # Each call from Qt into Python waits this long for a busy worker, and one repaint makes hundreds.
    sys.setswitchinterval(0.0002)


class FaultGuard(QObject):
    """Logs and shows any exception that nothing caught. The window lives on."""

    caught = Signal(str)
    _raised = Signal(str, str)

    def __init__(self, window: QWidget, log: Path) -> None:
        super().__init__(window)
        self._window, self._log_path = window, log
        self._box: QMessageBox | None = None
        self._handler = RotatingFileHandler(
            log, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
        )
        self._handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        # Queued, since the fault may have struck in the middle of painting, or on another thread.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        with suppress(OSError):
            self._log_path.parent.mkdir(parents=True, exist_ok=True)
            self._log_path.touch()
            _log.addHandler(self._handler)
        sys.excepthook = self._catch

    def _catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            QTimer.singleShot(0, self._window.close)
        elif isinstance(error, WorkbenchError):
            self.caught.emit(str(error))
        else:
            _log.error("Unexpected exception", exc_info=error)
            self._raised.emit(f"{kind.__name__}: {error}", "".join(traceback.format_exception(error)))

    def _show(self, summary: str, details: str) -> None:
        if self._box is None:  # a fault that repeats must not bury the window in boxes
            text = _(
                "Something went wrong inside Tree Workbench. Your streams are safe, and you can go on.\n\n"
                "{summary}\n\nThe details are in {log}."
            )
            self._box = warn(self._window, text.format(summary=summary[:500], log=self._log_path), details)
            self._box.finished.connect(self._forget_box)

    def _forget_box(self) -> None:
        self._box = None
