"""Slow work on another thread, with its answer delivered on the window's."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Thread
from threading import enumerate as all_threads
from time import monotonic
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench.errors import WorkbenchError
from workbench.task import Cancelled, Task

T = TypeVar("T")

_THREAD_NAME = "workbench-job"


class Background(QObject):
    """Runs one job at a time. A job that was cancelled or superseded is never heard from again."""

    progressed = Signal(float, str)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task: Task | None = None
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def start(
        self,
        work: Callable[[Task], T],
        on_done: Callable[[T], object],
        on_error: Callable[[WorkbenchError], object] | None = None,
    ) -> None:
        """`work` must not touch Qt. Without `on_error`, a failure is raised on the window's thread."""
        self.cancel()
        task: Task = Task(lambda done, message: self.post(task, self.progressed.emit, done, message))
        self._task = task

        def run() -> None:
            try:
                self.post(task, self._finish, on_done, work(task))
            except Cancelled:
                pass
            except WorkbenchError as error:
                self.post(task, self._finish, on_error or _throw, error)
            except Exception as error:
                self.post(task, self._finish, _throw, error)

        Thread(target=run, name=_THREAD_NAME, daemon=True).start()

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    def post(self, task: Task, call: Callable[..., object], *arguments: object) -> None:
        """From the job's thread: make this call on the window's, unless the job is cancelled by then."""
        with suppress(RuntimeError):  # the dialog that asked has been closed
            self._posted.emit((task, partial(call, *arguments)))

    def _deliver(self, posted: tuple[Task, Callable[[], object]]) -> None:
        task, call = posted
        if task is self._task:
            call()

    def _finish(self, receiver: Callable[[Any], object], outcome: object) -> None:
        self._task = None
        receiver(outcome)


def wait_for_jobs(seconds: float) -> bool:
    """Whether all jobs, cancelled ones included, ended within this time."""
    deadline = monotonic() + seconds
    jobs = [thread for thread in all_threads() if thread.name == _THREAD_NAME]
    for job in jobs:
        job.join(max(deadline - monotonic(), 0))
    return not any(job.is_alive() for job in jobs)


def _throw(error: Exception) -> None:
    raise error
