"""What a stream costs over reading and fitting from Python, at a million rows.

    python -m tests.benchmarks.streams

Run it on a screen, real or virtual (`xvfb-run -s "-screen 0 1366x768x24"`), with the kernels compiled.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from tests.benchmarks import window as windows
from tests.benchmarks.shapes import numeric
from tests.streams import chain, target
from workbench.gui import theme
from workbench.gui.background import is_at_work
from workbench.nodes.documents import load_stream, save_stream
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.sources import source_for
from workbench.resources import resource
from workbench.stream.runner import Runner

FROM_PYTHON = """
from workbench import C50Classifier, read_table
table = read_table({path!r})
C50Classifier().fit(table.drop(columns="y"), table["y"])
"""


def medians(*calls, between=lambda: None):
    """Of five runs each, taken in turn."""
    times = [[] for _call in calls]
    for _run in range(5):
        for call, taken in zip(calls, times, strict=True):
            between()
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return map(median, times)


def as_program(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)


def in_window(window, path, nodes):
    path.touch()  # so that nothing is served from the cache
    document, ids = windows.chain(window, *nodes)
    loop = QEventLoop()
    window.running.ended.connect(loop.quit)
    window.running.run(document, ids[-1:])
    loop.exec()
    assert document.stream.models
    document.history.setClean()


def settle(window):
    """The views go on working after a run."""
    loop, check = QEventLoop(), QTimer(interval=300)
    check.timeout.connect(lambda: is_at_work(window) or loop.quit())
    check.start()
    loop.exec()
    check.stop()
    gc.collect()


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installation has bytecode
    students = load_stream(resource("samples", "Students.stream"))
    (running,) = medians(lambda: Runner().run(students.graph))
    (started,) = medians(as_program("-m", "workbench", "run", resource("samples", "Students.stream")))
    print(f"Students: {1000 * running:.0f} ms in a running program, {started:.1f} s by `workbench run`")
    with tempfile.TemporaryDirectory() as folder:
        numeric(np.random.default_rng(1), 1_000_000).to_csv(path := Path(folder, "table.csv"), index=False)
        nodes, script = (
            (source_for(path), target("y"), MODELING_NODES["c50"]()),
            FROM_PYTHON.format(path=str(path)),
        )
        save_stream(chain(*nodes)[0], saved := Path(folder, "large.stream"))
        plain, streamed = medians(as_program("-c", script), as_program("-m", "workbench", "run", saved))
        print(f"`workbench run` {streamed:.2f} s, a script {plain:.2f} s: {streamed / plain:.2f} times")
        theme.follow_system(QApplication([]))
        window = windows.open_window(Path(folder))
        calls = lambda: exec(script, {}), lambda: in_window(window, path, nodes)
        plain, streamed = medians(*calls, between=lambda: settle(window))
        print(f"In the window {streamed:.2f} s, from Python {plain:.2f} s: {streamed / plain:.2f} times")
        window.close()


if __name__ == "__main__":
    main()
