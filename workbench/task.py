"""Progress and cancellation, carried from the window down to the induction core."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event


class Cancelled(Exception):
    """The user pressed Stop."""


@dataclass(frozen=True)
class Task:
    """One job's link to whoever waits for it. `Task()` reports to nobody."""

    on_progress: Callable[[float, str], None] | None = None
    _stop: Event = field(default_factory=Event)
    _start: float = 0.0
    _end: float = 1.0

    def cancel(self) -> None:
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, done: float, message: str = "") -> None:
        """Tell the share done, from 0 to 1, and stop here if cancelled."""
        self.check()
        if self.on_progress:
            self.on_progress(self._overall(done), message)

    def part(self, start: float, end: float) -> "Task":
        """The task of a step that takes this one from `start` to `end`."""
        return Task(self.on_progress, self._stop, self._overall(start), self._overall(end))

    def silent(self) -> "Task":
        """For work that runs beside other work: it stops with this task, but reports nothing."""
        return replace(self, on_progress=None)

    def _overall(self, done: float) -> float:
        return self._start + (self._end - self._start) * min(max(done, 0.0), 1.0)
