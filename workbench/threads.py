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


def run_jobs(jobs: Sequence[Job], poll: Callable[[], None]) -> None:
    """Run the jobs and all that they return. If `poll` raises, those under way are abandoned.

    The newest go first, so that one branch of a tree is finished, and its memory freed, before the next.
    """
    lock, finished, threads, working = Lock(), Event(), thread_count(), 0
    waiting: list[Job] = list(reversed(jobs))
    failures: list[BaseException] = []

    def hire() -> None:
        nonlocal working
        for _worker in range(min(threads - working, len(waiting))):
            _pool(os.getpid()).submit(work)
            working += 1

    def next_job(following: list[Job]) -> Job | None:
        nonlocal working
        with lock:
            waiting.extend(reversed(following))
            if waiting and not finished.is_set():
                job = waiting.pop()
                hire()
                return job
            working -= 1
            if not working:
                finished.set()
            return None

    def work() -> None:
        try:
            job = next_job([])
            while job:
                job = next_job(list(job() or ()))
        except BaseException as failure:
            failures.append(failure)
            finished.set()

    try:
        poll()
        with lock:
            hire()
        while jobs and not finished.wait(_POLL_SECONDS):
            poll()
    finally:
        finished.set()
    if failures:
        raise failures[0]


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


def batches(count: int, cost_each: int, least_cost: int = 100_000) -> list[range]:
    """Divide `range(count)` into a few jobs for each thread, none too small to be worth a thread."""
    pieces = max(1, min(count, 4 * thread_count(), count * cost_each // least_cost))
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
