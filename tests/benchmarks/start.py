"""From launch to a usable window, beside Orange; and to the demo's tree with and without compiled kernels.

    python -m tests.benchmarks.start [--orange PYTHON]

PYTHON has Orange3, PyQt6 and psutil.
Run it on a screen, real or virtual (`xvfb-run -s "-screen 0 1366x768x24"`).
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

# A program as its users start it, up to the first idle moment at which its main window is ready.
WATCHED = """
import os, runpy, sys, time

def watch(widgets, timer_kind):
    def report_when_ready():
        for window in widgets.QApplication.topLevelWidgets():
            if isinstance(window, widgets.QMainWindow) and window.isVisible():
                if window.windowHandle().isExposed() and {ready}:
                    widgets.QApplication.processEvents()
                    print("ready", time.time(), flush=True)
                    import psutil
                    for child in psutil.Process().children():
                        child.kill()  # or it would fill the cache for a later start
                    os._exit(0)

    def watch_then_run(*_app, run=widgets.QApplication.exec):
        timer = timer_kind(interval=5)
        timer.timeout.connect(report_when_ready)
        timer.start()
        return run()

    widgets.QApplication.exec = watch_then_run

class WhenQtIsLoaded:
    def find_spec(self, *_arguments):
        if hasattr(widgets := sys.modules.get("{binding}.QtWidgets"), "QApplication"):
            sys.meta_path = [each for each in sys.meta_path if each is not self]
            watch(widgets, sys.modules["{binding}.QtCore"].QTimer)

sys.meta_path.insert(0, WhenQtIsLoaded())
runpy.run_module("{module}", run_name="__main__", alter_sys=True)
"""
OURS = [sys.executable, "-c", WATCHED.format(binding="PySide6", module="workbench", ready="True")]
DEMO = [
    sys.executable,
    "-c",
    WATCHED.format(binding="PySide6", module="workbench", ready="window.results.presenter.model"),
]
ORANGE = ["-c", WATCHED.format(binding="PyQt6", module="Orange.canvas", ready="True")]


def seconds_to_ready(command, folder):
    places = "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"
    environment = os.environ | dict.fromkeys((*places, "PYTHONPYCACHEPREFIX"), folder)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.time()
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    return float(printed.split("ready")[-1]) - began


def usual_starts(commands, folder):
    """Taken in turn. The first start is not counted: it writes the bytecode that an installation has."""
    rounds = [[seconds_to_ready(command, folder) for command in commands] for _round in range(8)]
    return [median(times[1:]) for times in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--orange", metavar="PYTHON")
    orange = parser.parse_args().orange
    with tempfile.TemporaryDirectory() as folder:
        peers = [[orange, *ORANGE, "--no-splash", "--no-welcome"]] if orange else []
        ours, *others = usual_starts([OURS, *peers], folder)
        print(f"Start to a usable window: {ours:.2f} s")
        for theirs in others:
            print(f"Orange: {theirs:.2f} s, of which ours is {ours / theirs:.2f}")
        # Bytecode for the learners too, so that only the kernels are missing.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        subprocess.run(
            [sys.executable, "-c", "import numba, workbench.estimators"], env=environment, check=True
        )
        for cache in "empty", "filled":
            taken = seconds_to_ready([*DEMO, "--demo"], folder)
            print(f"Start to the demo's tree, kernel cache {cache}: {taken:.1f} s")


if __name__ == "__main__":
    main()
