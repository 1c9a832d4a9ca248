"""Keeping the window alive and responsive while other threads work and bugs happen."""

import gc
import logging
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from inspect import isfunction
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget
from shiboken6 import Shiboken

from workbench.errors import WorkbenchError
from workbench.gui.background import is_at_work
from workbench.gui.questions import warn
from workbench.language import _

Kind = TypeVar("Kind", bound=type)

_YOUNG_COLLECTIONS_PER_FULL = 20
_MOST_YOUNG_TO_WALK, _MOST_OLD_TO_WALK = 60_000, 40_000

_log = logging.getLogger("workbench")


def share_interpreter(parent: QObject) -> None:
    """Collect garbage on the window's thread alone, since Qt objects must die where they live.

    A library or a large model brings so many objects that a walk among them would stall the window. They are
    frozen instead, and still freed with their last reference. So let no large data hang on a cycle.
    """

    def collect() -> None:
        young, _middle, since_full = gc.get_count()
        if young > _MOST_YOUNG_TO_WALK:
            gc.freeze()
        elif young > gc.get_threshold()[0]:
            gc.collect(1)  # both young generations, so that neither grows large
        elif since_full > _YOUNG_COLLECTIONS_PER_FULL and not is_at_work(parent):
            if len(gc.get_objects()) > _MOST_OLD_TO_WALK:
                gc.freeze()
            else:
                gc.collect()

    gc.disable()
    gc.freeze()
    timer = QTimer(parent, interval=50)
    timer.timeout.connect(collect)
    timer.start()
    # Each call from Qt into Python waits this long for a busy worker, and one repaint makes hundreds.
    sys.setswitchinterval(0.0002)


def shield_overrides() -> None:
    """Report, rather than let out, exceptions in the methods that Qt calls. Call before making widgets.

    PySide 6.12 crashes if one escapes while Python is further up the stack, as in any nested painting.
    """
    kinds: list[type] = [Shiboken.Object]
    for kind in kinds:  # grows as it is walked
        kinds += kind.__subclasses__()
    for kind in {kind for kind in kinds if kind.__module__.startswith("workbench.")}:
        shielded(kind)


def shielded(kind: Kind) -> Kind:
    """`shield_overrides` for one class, which is how a class that is imported late gets it."""
    qt_bases = [base for base in kind.__mro__ if base.__module__.startswith("PySide6.")]
    for name, method in list(vars(kind).items()):
        is_override = not name.startswith("_") and any(hasattr(base, name) for base in qt_bases)
        if is_override and isfunction(method) and not hasattr(method, "__wrapped__"):
            setattr(kind, name, _reporting(method))
    return kind


def _reporting(method: Callable[..., object]) -> Callable[..., object]:
    @wraps(method)
    def call(*arguments: object, **named: object) -> object:
        try:
            return method(*arguments, **named)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return call


class FaultGuard(QObject):
    """Logs and shows any exception that nothing caught. The window lives on."""

    caught = Signal(str)
    struck = Signal(str)
    _raised = Signal(str, str)

    def __init__(self, window: QWidget, log: Path) -> None:
        super().__init__(window)
        self._window, self.log_path = window, log
        self._box: QMessageBox | None = None
        self._shown: set[str] = set()
        self._handler = RotatingFileHandler(
            log, maxBytes=1 << 20, backupCount=1, encoding="utf-8", delay=True
        )
        self._handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        # Queued, since the fault may have struck in the middle of painting, or on another thread.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        with suppress(OSError):
            self.log_path.parent.mkdir(parents=True, exist_ok=True)
            self.log_path.touch()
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
        self.struck.emit(_("Something went wrong: {summary}").format(summary=summary[:200]))
        # A fault in painting strikes again as soon as its box is closed, so each is shown only once.
        if self._box is None and summary not in self._shown:
            self._shown.add(summary)
            text = _(
                "Something went wrong inside Tree Workbench. Your streams are safe, and you can go on.\n\n"
                "{summary}\n\nThe details are in {log}."
            )
            self._box = warn(self._window, text.format(summary=summary[:500], log=self.log_path), details)
            self._box.finished.connect(self._forget_box)

    def _forget_box(self) -> None:
        self._box = None
