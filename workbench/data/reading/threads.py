"""Using every core, and answering Stop at once."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Thread
from typing import TypeVar

from workbench.task import Task

S = TypeVar("S")
T = TypeVar("T")


def side_by_side(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Results in order. Unlike `Executor.map`, it draws items only as they are needed."""
    threads = min(os.cpu_count() or 1, 8)
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads, "workbench-part") as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def stoppable(work: Callable[[], T], task: Task) -> T:
    """A library call can take seconds. On Stop it is left to end by itself, on a thread of its own."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, name="workbench-reading", daemon=True).start()
    while not wait([outcome], 0.05).done:
        task.check()
    return outcome.result()
