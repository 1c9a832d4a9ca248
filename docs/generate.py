"""Write the generated parts of the manual: `python docs/generate.py [nodes] [images]`.

The images need Pillow, from the `docs` extra, and no screen.
"""

import os
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QBuffer, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from workbench.gui import theme
from workbench.gui.background import is_at_work
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.dialogs.target import TargetDialog
from workbench.gui.examples import STUDENTS
from workbench.gui.views.subject import NodePick
from workbench.gui.window import MainWindow
from workbench.nodes.outputs import TableNode
from workbench.nodes.reference import node_reference
from workbench.nodes.registry import NODES
from workbench.nodes.sources import source_for
from workbench.resources import resource
from workbench.stream.node import Palette

DOCS = Path(__file__).resolve().parent
_INTRODUCTION = """# Nodes

Every node, by the palette's tabs. F1 shows the same text for the selected node. In brackets is each setting's
name in a [`.stream` file](file-formats.md). `python docs/generate.py nodes` writes this page.
"""


def nodes_page() -> str:
    parts = [_INTRODUCTION]
    for tab in Palette:
        parts.append(f"## {tab.value}\n")
        kinds = [kind for kind in NODES.values() if kind.palette is tab]
        parts.append(f"Kinds in a file: {', '.join(f'`{kind.key}` ({kind.title})' for kind in kinds)}.\n")
        parts += [node_reference(kind, level=3) for kind in kinds]
    return "\n".join(parts)


def walk_through(window: MainWindow) -> Iterator[tuple[str, QWidget]]:
    """Does what walk-through.md tells, and stops at each picture with its name and what it shows."""
    workbook = resource("samples", "Students.xls")
    window.docks.greet()
    yield "welcome", _settled(window)

    window.opener.open(workbook)
    question = _settled(window).findChild(TargetDialog)
    yield "target", question
    question.build_button.click()
    built = _settled(window).workspace.current
    window.results.views.selection.pick(NodePick(5))
    yield "selection", _settled(window)

    window.results.views.selection.pick(NodePick(0))
    window.docks.bring_forward(window.docks.inspector)
    yield "inspector", _settled(window).docks.inspector
    window.docks.go_back()

    window.edit_node(built, window.results.presenter.builder)
    dialog = _settled(window).findChild(NodeDialog)
    dialog.control("output").set_value("rules")
    yield "settings", _settled(window).findChild(NodeDialog)
    dialog.buttons["run"].click()

    canvas = _settled(window).tabs.canvas
    canvas.edits.append(source_for(workbook).changed(sheet="New students"))
    window.manager.add_action.trigger()
    canvas.append(TableNode())
    canvas.fit()
    window.commands.run.trigger()
    yield "scoring", _settled(window)

    built.history.setClean()
    window.workspace.close(built)
    window.opener.open(STUDENTS.path)
    yield "window", _settled(window)


def _settled(window: MainWindow) -> MainWindow:
    """Once nothing has been at work for a moment: one job's end may start the next."""
    quiet = 0
    while quiet < 4:
        pause = QEventLoop()
        QTimer.singleShot(30, pause.quit)
        pause.exec()
        is_busy = window.running.current or is_at_work(window)
        quiet = 0 if is_busy else quiet + 1
    window.status.clearMessage()  # a time would change the picture on every run
    return window


def write_images() -> None:
    from PIL import Image

    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    theme.follow_system(QApplication([]))
    theme.apply(theme.LIGHT)
    (DOCS / "images").mkdir(exist_ok=True)
    with TemporaryDirectory() as home:
        window = MainWindow(Path(home))
        window.showNormal()
        window.resize(1366, 748)
        window.docks.reset()
        for name, widget in walk_through(window):
            png = QBuffer()
            widget.grab().save(png, "PNG")
            picture = Image.open(BytesIO(png.data().data())).convert("RGB")
            few_colours = picture.quantize(
                256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE
            )
            few_colours.save(DOCS / "images" / f"{name}.png", optimize=True)
        window.close()


def write_nodes() -> None:
    (DOCS / "nodes.md").write_text(nodes_page(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    jobs = {"nodes": write_nodes, "images": write_images}
    if not set(sys.argv[1:]) <= jobs.keys():
        sys.exit(__doc__)
    for job in sys.argv[1:] or jobs:
        jobs[job]()
