"""Running jobs on all cores, while the caller stays free to notice Stop."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from threading import Event, Lock, Thread
from typing import TypeVar

from workbench.task import Task

Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Callable[[], Iterable["Job"] | None]
"""A piece of work, which may return further pieces."""

_POLL_SECONDS = 0.05
_MOST_SIDE_BY_SIDE = 8
_MOST_THREADS = 1 << 16  # no limit: a job may run jobs of its own, and waits for them


def thread_count() -> int:
    """All the cores that this process may use, unless WORKBENCH_THREADS says otherwise."""
    wanted = os.environ.get("WORKBENCH_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has no threads. It starts a thread only when none is idle."""
    return ThreadPoolExecutor(_MOST_THREADS, "workbench-pool")


class _Crew:
    """The threads that work on one run's jobs. Each leaves when it finds no job waiting."""

    def __init__(self) -> None:
        self.finished = Event()
        self.failures: list[BaseException] = []
        self._lock, self._threads, self._working = Lock(), thread_count(), 1
        self._waiting: list[Job] = []

    def start(self, jobs: Sequence[Job]) -> None:
        self._exchange(jobs, takes=False)

    def stop(self) -> None:
        with self._lock:
            self.finished.set()
            self._waiting.clear()

    def _exchange(self, following: Sequence[Job], takes: bool = True) -> Job | None:
        """Hand in jobs and take the newest, or else leave."""
        with self._lock:
            if not self.finished.is_set():
                self._waiting.extend(reversed(following))
            job = self._waiting.pop() if takes and self._waiting else None
            self._working -= job is None
            for _thread in range(min(self._threads - self._working, len(self._waiting))):
                _pool(os.getpid()).submit(self._work)
                self._working += 1
            if not self._working:
                self.finished.set()
            return job

    def _work(self) -> None:
        following: list[Job] = []
        try:
            while job := self._exchange(following):
                following = []  # a job that is still referred to keeps its arrays
                following, job = list(job() or ()), None
        except BaseException as failure:
            self.failures.append(failure)
            self.stop()


def run_jobs(jobs: Sequence[Job], poll: Callable[[], None]) -> None:
    """Run the jobs and all that they return. If `poll` raises, those under way are abandoned.

    The newest go first, so that one branch of a tree is finished, and its memory freed, before the next.
    """
    poll()
    crew = _Crew()
    try:
        crew.start(jobs)
        while not crew.finished.wait(_POLL_SECONDS):
            poll()
    finally:
        crew.stop()
    if crew.failures:
        raise crew.failures[0]


def map_jobs(function: Callable[[Item], Result], items: Sequence[Item], task: Task) -> list[Result]:
    """`function` of each item, in order."""
    if len(items) == 1:
        task.check()
        return [function(items[0])]
    results: dict[int, Result] = {}

    def job(index: int) -> None:
        results[index] = function(items[index])

    run_jobs(
        [partial(job, index) for index in range(len(items))],
        lambda: task.report(len(results) / (len(items) or 1)),
    )
    return [results[index] for index in range(len(items))]


def at_once(calls: Sequence[Callable[[], Result]]) -> list[Result]:
    """For a few brief calls: the first is made on this thread, and each other on one of its own."""
    others = [_pool(os.getpid()).submit(call) for call in calls[1:]]
    return [calls[0](), *(other.result() for other in others)]


def batches(count: int, cost_each: int, least_cost: int = 100_000) -> list[range]:
    """Divide `range(count)` into a few jobs for each thread, none too small to be worth a thread."""
    return even_ranges(count, max(1, min(count, 4 * thread_count(), count * cost_each // least_cost)))


def even_ranges(count: int, pieces: int) -> list[range]:
    return [range(count * piece // pieces, count * (piece + 1) // pieces) for piece in range(pieces)]


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order. Unlike `Executor.map`, it draws items only as they are needed."""
    threads = min(thread_count(), _MOST_SIDE_BY_SIDE)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads, "workbench-part") as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def interruptible(work: Callable[[], Result], task: Task, poll: Callable[[], None] = lambda: None) -> Result:
    """A library call or a compilation can take seconds. On Stop it is left to end on a thread of its own."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    task.check()
    Thread(target=run, name="workbench-work", daemon=True).start()
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            task.check()
            poll()
    except KeyboardInterrupt:
        task.cancel()
        raise
    return outcome.result()
