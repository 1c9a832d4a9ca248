from threading import Event

import pytest
from PySide6.QtCore import QObject, QTimer
from shiboken6 import delete

from workbench.gui.background import Background, awaited, wait_for_jobs


def test_only_the_latest_job_is_heard(qtbot):
    owner, heard, go = QObject(), [], Event()
    jobs = Background(owner)
    jobs.start(lambda task: go.wait() and "old", heard.append)
    jobs.start(lambda task: "new", heard.append)
    go.set()
    assert wait_for_jobs(30)
    qtbot.waitUntil(lambda: not jobs.busy)
    qtbot.wait(1)
    assert heard == ["new"]


def test_a_job_whose_owner_is_deleted_ends_unheard(qtbot):
    def report_for_ever(task):
        while True:
            task.report(0.5)
            Event().wait(0.0002)

    heard = []
    for _attempt in range(30):
        owner = QObject()
        Background(owner).start(report_for_ever, heard.append)
        qtbot.wait(1)
        delete(owner)
    qtbot.waitUntil(lambda: wait_for_jobs(0), timeout=30_000)
    assert not heard


def test_the_event_loop_runs_while_work_is_awaited_and_its_error_comes_back(qapp):
    ticked = Event()
    QTimer.singleShot(0, ticked.set)
    assert awaited(lambda: ticked.wait(30))
    with pytest.raises(ZeroDivisionError):
        awaited(lambda: 1 / 0)
