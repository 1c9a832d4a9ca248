"""The window's longest pause while it works on a million rows, or on a large tree.

    python tests/benchmarks/window.py [--rows N] [--only rows|tree]

Run it on a screen, real or virtual (`xvfb-run -s "-screen 0 1366x768x24"`), with the kernels compiled.
"""

import argparse
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.gui import theme
from workbench.gui.background import Background, is_at_work, wait_for_jobs
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.safety import share_interpreter
from workbench.gui.views.tree.picture import Picture
from workbench.gui.window import MainWindow
from workbench.models.storage import save_model
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import source_for
from workbench.nodes.type import FieldEdit, TypeNode

TYPED = TypeNode(edits=(FieldEdit(name="y", role="target"),))


def write_records(path, rows, noise):
    random = np.random.default_rng(7)
    frame = pd.DataFrame(random.normal(size=(rows, 8)).round(3), columns=list("abcdefgh"))
    frame["town"] = random.choice([f"town {number}" for number in range(30)], rows)
    frame["y"] = np.where(frame.a + frame.b * frame.c + random.normal(0, noise, rows) > 0, "yes", "no")
    frame.to_csv(path, index=False)
    return path


class Stopwatch:
    """Measures the gaps between the beats of a quick timer.

    On a busy machine, go by the processor time that the program was given in a gap.
    """

    def __init__(self, window):
        self.window = window

    def is_idle(self):
        return not is_at_work(self.window)

    def measure(self, title, act, until=None):
        loop, beat, check = QEventLoop(), QTimer(interval=2), QTimer(interval=200)
        beats, spent = [time.perf_counter()], [time.process_time()]
        beat.timeout.connect(lambda: (beats.append(time.perf_counter()), spent.append(time.process_time())))
        check.timeout.connect(lambda: (until or self.is_idle)() and QTimer.singleShot(150, loop.quit))
        QTimer.singleShot(0, act)
        beat.start()
        check.start()
        loop.exec()
        beat.stop()
        check.stop()
        pause, worked = (1000 * np.diff(each).max() for each in (beats, spent))
        print(f"{title:<42}{beats[-1] - beats[0]:7.1f} s{pause:12.0f} ms{worked:12.0f} ms", flush=True)


def chain(window, *nodes):
    document = window.workspace.new()
    ids = []
    with document.edit("Benchmark") as stream:
        for column, node in enumerate(nodes):
            ids.append(stream.add(node, (70 + 120 * column, 80), ids[-1] if ids else None))
    return document, ids


def open_window(folder):
    window = MainWindow(folder)
    share_interpreter(window)
    window.show()
    QTest.qWait(500)
    print(f"{'':<42}{'Took':>9}{'Longest pause':>15}{'Processor time':>15}")
    Stopwatch(window).measure("Loading the kernels", window.status.warm_up_learners)
    return window


def time_many_rows(window, folder, rows):
    large = write_records(folder / "large.csv", rows, 0.5)
    running, measure = window.running, Stopwatch(window).measure
    document, ids = chain(window, source_for(large), TYPED, PartitionNode(), NODES["c50"](), AnalysisNode())
    measure(f"Reading {rows:,} rows", lambda: running.run(document, ids[:3]))
    measure(
        "Starting to fit",
        lambda: running.run(document),
        until=lambda: running.current is None or running.current.statuses[ids[3]].progress > 0.1,
    )
    measure("Cancelling", running.stop, until=lambda: wait_for_jobs(0))
    measure("Fitting C5.0 and showing the results", lambda: running.run(document))
    header = window.results.views.table.grid.header
    heading = QPoint(header.sectionViewportPosition(1) + 20, 8)
    measure(
        "Sorting the table",
        lambda: QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=heading),
    )
    measure("Opening the Type dialog", lambda: window.edit_node(document, ids[1]))
    window.findChild(NodeDialog).reject()

    for key in ("chaid", "quest", "cart"):
        learner = document.stream.add(NODES[key](), after=ids[2])
        measure(f"Fitting {NODES[key].title}", partial(running.run, document, [learner]))

    running.run(document, [document.stream.add(NODES["c50"](trials=10), after=ids[2])])
    QTest.qWait(1500)
    began = time.perf_counter()
    running.stop()
    wait_for_jobs(60)
    print(f"The worker left {1000 * (time.perf_counter() - began):.0f} ms after Stop")


def time_large_tree(window, folder):
    noisy = write_records(folder / "noisy.csv", 54_000, 9)
    workspace, measure = window.workspace, Stopwatch(window).measure
    grown_out = NODES["cart"](max_depth=200, pruning="none", min_parent=2, min_child=1)
    document, _ids = chain(window, source_for(noisy), TYPED, grown_out, TableNode())
    measure("Fitting and drawing a large tree", lambda: window.running.run(document))
    model, diagram = window.results.presenter.model, window.results.views.tree.diagram
    print(f"That tree has {len(model.trees[0]):,} nodes")
    measure("Unfolding all of it", lambda: diagram.unfold(~model.trees[0].is_leaf))
    for suffix in ("svg", "pdf"):
        save = partial(Picture(diagram.arrangement).save, folder / f"tree.{suffix}")
        measure(f"Exporting that as {suffix.upper()}", partial(Background(window).start, save, bool))
    for _nugget in range(3):
        measure("Adding it to the stream", window.manager.models.send_current)
    saved_by = time.time() + 2
    measure("Autosaving", lambda: None, until=lambda: time.time() > saved_by and not is_at_work(window))
    shutil.copytree(next(folder.glob("autosave/*/")), folder / "autosave" / "crashed")
    window.commands.select_all.trigger()
    measure("Copying all of it", window.commands.copy.trigger)
    measure("Pasting that", window.commands.paste.trigger)
    document.history.undo()
    QApplication.clipboard().clear()
    document.path = file = folder / "large.stream"
    measure("Saving the stream", lambda: workspace.save(document))
    print(f"That file has {file.stat().st_size / 2**20:.0f} MB")
    workspace.close(document)
    measure("Opening it again", lambda: workspace.open(file))
    measure("Bringing it back after a crash", window.recovery.restore)
    save_model(model, folder / "large.model")
    measure("Loading the tree from a model file", lambda: window.opener.open(folder / "large.model"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["rows", "tree"])
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        theme.follow_system(QApplication([]))
        opened = open_window(Path(scratch))
        if asked.only != "tree":
            time_many_rows(opened, Path(scratch), asked.rows)
        if asked.only != "rows":
            time_large_tree(opened, Path(scratch))
        for each in opened.workspace.documents:
            each.history.setClean()
        opened.close()
