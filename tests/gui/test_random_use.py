"""A seeded user who does anything at any time."""

from random import Random

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.user import MIDDLE
from workbench.gui.canvas.items import Mark
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.nodes.documents import load_stream, save_stream
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.stream.runner import keys

KEYS = ("Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Del", "Ctrl+C", "Ctrl+V", "Ctrl+D", "F2", "F3", "F4", "Esc", "Right")
MORE_KEYS = ("Ctrl+E", "Ctrl+E", "Ctrl+Shift+E", "Ctrl+.", "Ctrl+L", "Ctrl+Q", "Alt+Up", "Ctrl+0", "Return")


def act(user, random, file):
    nodes, window = list(user.graph.nodes), user.window
    if not 2 < len(nodes) < 25:
        with user.document.edit("Clear") as stream:
            stream.remove(nodes)
        user.given_students(random.choice(["c50", "cart"]))
        return
    node, other = random.choice(nodes), random.choice(nodes)

    def reconfigure():
        if isinstance(user.graph.nodes[node].node, PartitionNode):
            with user.document.edit("Edit") as stream:
                stream.configure(node, PartitionNode(seed=random.randrange(99)))

    def save_and_reopen():
        save_stream(user.document.stream, file)
        assert load_stream(file).graph.links == user.graph.links
        user.document.history.setClean()
        window.workspace.close(user.document)
        window.workspace.open(file)

    random.choice(
        [
            *[lambda: user.press(random.choice(KEYS + MORE_KEYS))] * 8,
            *[lambda: user.click(node)] * 3,
            lambda: user.canvas.append(
                NODES[random.choice(["type", "partition", "c50", "table", "analysis"])]()
            ),
            lambda: user.drag(node, (random.randrange(500), random.randrange(250))),
            lambda: user.drag(user.port(node), other),
            lambda: user.double_click(node, MIDDLE),
            lambda: user.qtbot.wait(random.randrange(1, 30)),
            window.manager.models.send_current,
            reconfigure,
            save_and_reopen if random.random() < 0.3 else reconfigure,
        ]
    )()


def use_at_random(user, seed, steps, folder):
    random = Random(seed)
    QApplication.clipboard().clear()
    for _step in range(steps):
        act(user, random, folder / "random.stream")
        QApplication.processEvents()
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in user.window.findChildren(NodeDialog):
            if dialog.isVisible():
                user.push(dialog.buttons[random.choice(["ok", "run", "cancel"])])
        user.come_back()
        assert (user.scene.nodes.keys(), set(user.scene.links)) == (
            user.graph.nodes.keys(),
            set(user.graph.links),
        )
        now = keys(user.graph)
        for node_id, item in user.scene.nodes.items():
            assert item.mark is not Mark.DONE or user.document.finished[node_id].key == now[node_id]
    user.wait_for_run()
    assert not {Mark.RUNNING, Mark.WAITING} & {item.mark for item in user.scene.nodes.values()}


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_breaks_and_no_stale_node_looks_fresh(user, tmp_path, seed):
    use_at_random(user, seed, 150, tmp_path)
