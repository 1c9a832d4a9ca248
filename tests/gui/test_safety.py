"""Faults, threads and start-up."""

import gc
import logging
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox
from shiboken6 import delete

from workbench.gui.background import Background
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.safety import FaultGuard, share_interpreter
from workbench.gui.views.charts.plot import Plot
from workbench.gui.views.table.grid import Grid

START_AND_CLOSE = """
from PySide6.QtCore import QTimer
from workbench.gui import app
from workbench.gui.canvas.items import NodeItem
from workbench.gui.running import Running
from workbench.gui.safety import FaultGuard

NodeItem.paint = lambda *arguments: [][0]
run = Running.run

def run_then_close(self, *arguments):
    run(self, *arguments)
    print(self.parent().findChild(FaultGuard).log_path, flush=True)
    QTimer.singleShot(100, self.parent().close)

Running.run = run_then_close
raise SystemExit(app.start(None, demo=True))
"""

USE_AT_ONCE = """
import os, sys
from workbench.gui import app
from workbench.gui.status import StatusBar
from workbench.nodes.registry import palette_nodes
from workbench.stream.node import Palette

def use_then_load(window, then, load=app._load_the_rest):
    for tab in range(window.node_palette.tabs.count()):
        window.node_palette.tabs.setCurrentIndex(tab)
        window.grab()
    kinds = [kind for tab in Palette for kind in palette_nodes(tab) if "path" not in kind.model_fields]
    for kind in kinds:
        window.tabs.canvas.append(kind())
    window.grab()
    assert len(window.workspace.current.graph.nodes) == len(kinds)
    print(*sys.modules, flush=True)
    load(window, then)

app._load_the_rest = use_then_load
app.FaultGuard.install = lambda guard: None
sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(1))
StatusBar.warm_up_learners = lambda bar: (print(*sys.modules, flush=True), os._exit(0))
app.start()
"""


def test_the_program_outlives_a_fault_in_painting_and_ends_cleanly_in_the_middle_of_a_run():
    ended = subprocess.run(
        [sys.executable, "-c", START_AND_CLOSE], capture_output=True, text=True, timeout=120
    )
    assert ended.returncode == 0, ended.stderr
    assert "Traceback" not in ended.stderr
    assert "IndexError" in Path(ended.stdout.strip()).read_text()


def test_the_window_is_usable_without_the_heavy_libraries_and_then_loads_the_rest():
    ended = subprocess.run([sys.executable, "-c", USE_AT_ONCE], capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr
    at_first, later = (set(line.split()) for line in ended.stdout.splitlines())
    heavy = {"pandas", "pyarrow", "numba", "sklearn", "scipy", "pyqtgraph", "duckdb", "openpyxl"}
    deferred = {"pandas", "workbench.gui.result_docks", "workbench.gui.dialogs.late"}
    assert not at_first & (heavy | deferred)
    assert later >= deferred


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_logged_and_shown_once(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger("workbench"), "handlers", [])
    FaultGuard(user.window, tmp_path / "faults.log").install()
    log = tmp_path / "faults.log"
    for _each in range(2):
        Background(user.window).start(lambda task: 1 / 0, print)
    user.wait(lambda: log.read_text().count("ZeroDivisionError") == 2)
    user.wait(lambda: user.window.findChildren(QMessageBox))
    assert "ZeroDivisionError" in user.showing(QMessageBox).text()


@pytest.fixture
def collector(qapp):
    """The owner of the window's way of collecting garbage."""
    owner, interval = QObject(), sys.getswitchinterval()
    share_interpreter(owner)
    yield owner
    delete(owner)
    gc.unfreeze()
    gc.enable()
    sys.setswitchinterval(interval)


def test_garbage_made_by_a_worker_is_collected_on_the_window_s_thread(qtbot, collector):
    collected_on = set()

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            collected_on.add(threading.current_thread())

    Background(collector).start(lambda task: all(Cycle() for _each in range(20_000)), bool)
    qtbot.waitUntil(lambda: bool(collected_on))
    assert collected_on == {threading.main_thread()}


@pytest.mark.parametrize(("bursts", "size"), [(1, 200_000), (25, 4000)])
def test_a_multitude_of_objects_is_never_walked_at_once(qtbot, collector, monkeypatch, bursts, size):
    walked, kept, frozen, collect = [0], [], gc.get_freeze_count(), gc.collect

    def count_and_collect(oldest=2):
        walked.append(sum(len(gc.get_objects(each)) for each in range(oldest + 1)))
        collect(oldest)

    monkeypatch.setattr(gc, "collect", count_and_collect)
    for _burst in range(bursts):
        kept.append([[] for _each in range(size)])
        qtbot.waitUntil(lambda: gc.get_count()[0] < size / 2)
    qtbot.waitUntil(lambda: gc.get_freeze_count() > frozen + 50_000)
    assert max(walked) < 50_000


def test_closing_frees_records_and_streams_without_the_collector(user, collector, monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda *oldest: 0)
    source, *_others = user.given_students()
    user.window.edit_node(user.document, source)
    user.wait(lambda: user.showing(NodeDialog).editor.reading)
    records = weakref.ref(user.showing(NodeDialog).findChild(Grid).records.table)
    stream = weakref.ref(user.document.stream)
    user.showing(NodeDialog).reject()
    with user.answering("Don't Save"):
        user.window.workspace.close(user.document)
    user.wait(lambda: records() is None and stream() is None, timeout=5000)


def test_a_fault_in_drawing_a_chart_is_reported_and_not_let_out(qapp, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: reported.append(error))
    plot = Plot()
    plot.getAxis("left").paint(None)
    assert len(reported) == 1
