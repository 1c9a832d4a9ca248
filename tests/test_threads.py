"""Jobs on the shared threads: their order, their number, failures and Stop."""

import gc
import multiprocessing
import threading
import weakref
from functools import partial

import numpy as np
import pytest

from workbench.task import Cancelled, Task
from workbench.threads import interruptible, map_jobs, run_jobs


def test_the_newest_jobs_go_first(monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "1")
    done = []

    def job(name):
        done.append(name)
        return [partial(job, name + side) for side in "ab" if len(name) < 2]

    run_jobs([partial(job, "a"), partial(job, "b")], lambda: None)
    assert done == ["a", "aa", "ab", "b", "ba", "bb"]


def test_as_many_jobs_run_at_once_as_there_are_threads(monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "3")
    barrier, threads = threading.Barrier(3, timeout=20), set()

    def meet():
        threads.add(threading.get_ident())
        barrier.wait()

    run_jobs([lambda: [meet] * 3], lambda: None)
    assert len(threads) == 3


def test_a_job_may_wait_for_jobs_of_its_own():
    def row(number):
        return sum(map_jobs(lambda other: number * other, range(5), Task()))

    assert map_jobs(row, range(40), Task()) == list(range(0, 400, 10))
    assert map_jobs(row, [], Task()) == []


def test_a_failure_is_raised_and_waiting_jobs_are_dropped(monkeypatch):
    monkeypatch.setenv("WORKBENCH_THREADS", "1")
    done = []
    with pytest.raises(ZeroDivisionError):
        map_jobs(lambda number: done.append(1 / number), [1, 0, 2], Task())
    assert done == [1]


def test_a_finished_job_keeps_no_array():
    array = np.zeros(3)
    kept = weakref.ref(array)
    gc.disable()
    try:
        run_jobs([partial(lambda own: [partial(own.fill, 1)], array)], lambda: None)
        del array
        assert kept() is None
    finally:
        gc.enable()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_gets_threads_of_its_own():
    map_jobs(abs, range(9), Task())
    child = multiprocessing.get_context("fork").Process(target=map_jobs, args=(abs, range(9), Task()))
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_stop_does_not_wait_for_work_that_cannot_be_interrupted():
    task, release = Task(), threading.Event()
    with pytest.raises(Cancelled):
        interruptible(lambda: (task.cancel(), release.wait()), task)
    release.set()
