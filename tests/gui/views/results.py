"""Results to show in the views, and a user's gestures on them."""

from functools import cache

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QToolButton

from tests.streams import customers, target, through
from workbench.evaluation.analysis import analyse
from workbench.gui.background import Background
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.stream.node import Context
from workbench.task import Task

LEFT = Qt.MouseButton.LeftButton
GROWN_OUT = {"pruning": "none", "min_parent": 2, "min_child": 1, "surrogates": 0}


def modelled(frame, name, learner="c50", partition=True, **settings):
    """A model, its scored table and its analysis."""
    table = through(frame, target(name), *[PartitionNode()] * partition)
    result = MODELING_NODES[learner](**settings).run([table], Context())
    return result.model, result.table, analyse(result.table, result.scorings, 3, Task())


@cache
def buyers(learner="c50", partition=True, **settings):
    return modelled(customers(600).drop(columns="spend"), "buys", learner, partition, **settings)


@cache
def bushy():
    """A tree of about 2,500 nodes that has learnt noise by heart."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 1000, (7000, 3)), columns=["a", "b", "c"])
    frame["y"] = random.choice(["p", "q"], len(frame))
    return modelled(frame, "y", "cart", max_depth=200, **GROWN_OUT)


def settle(qtbot, views):
    """Wait until no view has work under way."""
    owners = (views, views.tree, views.rules, views.analysis, views.table)
    qtbot.waitUntil(
        lambda: not any(job.busy for owner in owners for job in owner.findChildren(Background)),
        timeout=60_000,
    )
    QApplication.processEvents()


def press(qtbot, panel, action):
    (button,) = [each for each in panel.findChildren(QToolButton) if each.defaultAction() is action]
    qtbot.mouseClick(button, LEFT)


def click_row(qtbot, view, row, x=120):
    view.scrollTo(view.model().index(row, 0))
    qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(x, view.rowViewportPosition(row) + 8))


def click_heading(qtbot, view, column):
    x = view.columnViewportPosition(column) + view.columnWidth(column) // 2
    qtbot.mouseClick(view.header.viewport(), LEFT, pos=QPoint(x, 8))


def choose(qtbot, menu, text):
    (action,) = [each for each in menu.actions() if each.text().partition("\t")[0] == text]
    if not menu.isVisible():
        menu.popup(QPoint(20, 20))
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def context_menu(widget, at):
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    )
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    return menu


def save_as(qtbot, panel, path):
    (dialog,) = [each for each in panel.findChildren(QFileDialog) if each.isVisible()]
    name = dialog.findChild(QLineEdit, "fileNameEdit")
    name.setText(str(path))
    qtbot.keyClick(name, Qt.Key.Key_Return)
