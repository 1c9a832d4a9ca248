"""Slow work on another thread, with its answer delivered on the window's."""

from collections import deque
from collections.abc import Callable
from functools import cache, partial
from threading import Thread
from threading import enumerate as all_threads
from time import monotonic
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, Signal
from shiboken6 import isValid

from workbench.errors import WorkbenchError
from workbench.task import Cancelled, Task

T = TypeVar("T")

_THREAD_NAME = "workbench-job"


class _Mailbox(QObject):
    """Lives as long as the process. A job's owner may be deleted at any moment, even during an emit."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._open, Qt.ConnectionType.QueuedConnection)

    def _open(self, call: Callable[[], object]) -> None:
        call()


_mailbox = cache(_Mailbox)


class Background(QObject):
    """Runs one job at a time. A job that was cancelled or superseded is never heard from again."""

    progressed = Signal(float, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task: Task | None = None
        self._mailbox = _mailbox()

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
        task: Task = Task(lambda done, message: self.post(task, self._report, done, message))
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
        self._mailbox.posted.emit(partial(self._deliver, task, partial(call, *arguments)))

    def _deliver(self, task: Task, call: Callable[[], object]) -> None:
        if not isValid(self):
            task.cancel()
        elif task is self._task:
            call()

    def _report(self, done: float, message: str) -> None:
        self.progressed.emit(done, message)

    def _finish(self, receiver: Callable[[Any], object], outcome: object) -> None:
        self._task = None
        receiver(outcome)


class JobQueue(Background):
    """Runs every job that is added, in order: for files, where a second job must not cancel the first."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Callable[[], None]] = deque()

    def add(
        self,
        work: Callable[[Task], T],
        on_done: Callable[[T], object],
        on_error: Callable[[WorkbenchError], object] | None = None,
    ) -> None:
        self._waiting.append(partial(self.start, work, on_done, on_error))
        self._start_next()

    def then(self, call: Callable[[], object]) -> None:
        """On the window's thread, in its turn."""
        self.add(lambda _task: None, lambda _nothing: call())

    def wait(self) -> None:
        """Until every job has been answered. The window is painted meanwhile; clicks and keys are held."""
        flag = QEventLoop.ProcessEventsFlag
        while self.busy:
            QCoreApplication.processEvents(flag.ExcludeUserInputEvents | flag.WaitForMoreEvents)

    def _finish(self, receiver: Callable[[Any], object], outcome: object) -> None:
        try:
            super()._finish(receiver, outcome)
        finally:
            self._start_next()

    def _start_next(self) -> None:
        if self._waiting and not self.busy:
            self._waiting.popleft()()


def awaited(work: Callable[[], T]) -> T:
    """For work that is nearly always quick, and that the next key may depend on. See `JobQueue.wait`."""
    holder = QObject()  # not of the window, so that closing it cannot cancel the job
    queue = JobQueue(holder)
    results: list[T] = []
    errors: list[Exception] = []

    def attempt(_task: Task) -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    queue.add(attempt, lambda _nothing: None)
    queue.wait()
    if errors:
        raise errors[0]
    return results[0]


def is_at_work(owner: QObject) -> bool:
    """Whether it, or anything that it owns, awaits the answer of a job."""
    return any(job.busy for job in owner.findChildren(Background))


def cancel_jobs(owner: QObject) -> None:
    for job in owner.findChildren(Background):
        job.cancel()


def wait_for_jobs(seconds: float) -> bool:
    """Whether all jobs, cancelled ones included, ended within this time."""
    deadline = monotonic() + seconds
    jobs = [thread for thread in all_threads() if thread.name == _THREAD_NAME]
    for job in jobs:
        job.join(max(deadline - monotonic(), 0))
    return not any(job.is_alive() for job in jobs)


def _throw(error: Exception) -> None:
    raise error
