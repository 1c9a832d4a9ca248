"""The status bar: what is running and how far it has come, and the learners' warm-up."""

import gc
from functools import partial
from time import monotonic

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QStatusBar

from workbench.gui.background import Background
from workbench.gui.running import Run, Running
from workbench.gui.widgets import ProgressBar, note
from workbench.language import _
from workbench.models.warming import kernels_ready, warm_up
from workbench.stream.runner import State, Status, located

_PASSING_MILLISECONDS = 10_000
_MILLISECONDS_TO_SHOW_RESULTS = 300


class StatusBar(QStatusBar):
    def __init__(self, running: Running) -> None:
        super().__init__(sizeGripEnabled=False)
        self.preparing: QLabel = note(_("First start: preparing the tree learners. This happens only once."))
        self.preparing.setWordWrap(False)
        self.progress = ProgressBar()
        self.progress.setFixedWidth(180)
        for part in (self.preparing, self.progress):
            self.addPermanentWidget(part)
            part.hide()
        self.setContentsMargins(2, 0, 8, 0)
        self._running = running
        self._warming = Background(self)
        running.began.connect(self._begin)
        running.advanced.connect(self._advance)
        running.ended.connect(self._end)

    def say(self, text: str) -> None:
        self.showMessage(text, _PASSING_MILLISECONDS)

    def warm_up_learners(self) -> None:
        """A run that is under way goes first: it compiles just what it needs, and compilers take turns."""
        self.preparing.setVisible(not kernels_ready())
        if self._running.current:
            later = partial(QTimer.singleShot, _MILLISECONDS_TO_SHOW_RESULTS, self, self.warm_up_learners)
            self._running.ended.connect(lambda: later(), Qt.ConnectionType.SingleShotConnection)
        else:
            self._warming.start(warm_up, self._warmed)

    def _warmed(self, _nothing: None) -> None:
        self.preparing.hide()
        gc.freeze()  # or each full collection would walk the compiler's half a million objects

    def _begin(self) -> None:
        self.progress.setValue(0)
        self.progress.show()
        self.showMessage(_("Running…"))

    def _advance(self, run: Run, status: Status) -> None:
        self.progress.show_share(run.progress)
        if status.state is State.RUNNING:
            self.showMessage(located(run.graph, status.node_id, status.message or _("Running…")))

    def _end(self, run: Run) -> None:
        self.progress.hide()
        if run.stopped:
            self.say(_("Stopped."))
        elif any(status.state is State.FAILED for status in run.statuses.values()):
            self.say(_("The run failed at the red node. Messages has the cause."))
        elif all(status.reused for status in run.statuses.values()):
            self.say(_("Nothing has changed since the last run."))
        else:
            self.say(_("Finished in {seconds:.2f} s.").format(seconds=monotonic() - run.began))
