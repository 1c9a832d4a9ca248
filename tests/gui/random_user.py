"""A seeded user who does anything at any time, and what must hold after each action."""

from pathlib import Path
from random import Random

import pandas as pd
from PySide6.QtCore import QEvent, QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QCheckBox,
    QComboBox,
    QMessageBox,
    QSlider,
)

from tests.gui.gestures import LEFT, MIDDLE, PLAIN
from tests.streams import chain
from workbench.errors import WorkbenchError
from workbench.gui.canvas.items import Mark
from workbench.gui.canvas.layout import tidy
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.views.inspector.split_dialog import SplitDialog
from workbench.gui.views.subject import NodePick
from workbench.nodes.registry import MODELING_NODES, NODES
from workbench.nodes.sources import source_for
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.runner import Runner, keys

KEYS = (
    *("Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Del", "Ctrl+C", "Ctrl+V", "Ctrl+Alt+D", "F2", "F3", "F4", "Esc"),
    *("Ctrl+E", "Ctrl+E", "Ctrl+Shift+E", "Ctrl+.", "Ctrl+L", "Ctrl+Q", "Alt+Up", "Ctrl+0", "Right"),
)
PAGES = ("Why This Split?", "Live Pruning")
STEERING = ("Cut Branch", "Split On", "Grow One Level", "Grow the Rest", "Keep This Size", "Revert")
# A Large Table is added, but given no file, since it would start a cluster.
RUNNABLE = [key for key, kind in NODES.items() if kind.listed and key != "large_table"]
SETTINGS = {
    "select": {"condition": "age > 30"},
    "sort": {"by": [{"field": "age"}]},
    "distinct": {"fields": ["age", "plan"]},
    "aggregate": {"by": ["age", "plan", "bought"], "summaries": [{"field": "spent"}]},
    "merge": {"method": "order"},
    "filter": {"drop": ["visits"]},
    "derive": {"name": "rate", "formula": "visits / age"},
    "filler": {"fields": ["visits"], "method": "median"},
    "reclassify": {"field": "城市", "changes": [["北京", "north"]]},
    "binning": {"fields": ["age"]},
    "normalize": {"fields": ["age", "visits"]},
    "pca": {"fields": ["age", "visits"]},
    "auto_model": {"folds": 2, "others": False},
    "distribution": {"field": "plan"},
    "histogram": {"field": "age"},
    "pasted": {"text": "age\tplan\tbought\n31\tbasic\tyes\n52\tplus\tno\n"},
}


class RandomUser:
    def __init__(self, user, seed, folder):
        self.user, self.window, self.random, self.folder = user, user.window, Random(seed), folder
        self.data = folder / "customers.csv"
        self.kinds_run, self.results_compared = set(), 0
        self.to_add = self.in_turn([key for key, kind in NODES.items() if kind.listed])
        self.to_start_with = self.in_turn(RUNNABLE)
        self.rewrite_the_data()
        QTimer(self.window, interval=50, timeout=self.answer_a_question).start()

    def answer_a_question(self):
        """A copied Export node asks about its twin's file, and a model may land just before closing."""
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            next(each for each in box.buttons() if each.text() in ("Replace", "&Don't Save")).click()

    def act(self):
        user, random = self.user, self.random
        nodes = list(user.graph.nodes)
        if not 2 < len(nodes) < 14:
            action = self.start_over
        else:
            self.node, self.other = random.choice(nodes), random.choice(nodes)
            weights = {
                lambda: user.press(random.choice(KEYS)): 10,
                lambda: user.click(self.node): 4,
                lambda: user.drag(self.node, (random.randrange(500), random.randrange(250))): 1,
                lambda: user.drag(user.port(self.node), self.other): 2,
                lambda: user.double_click(self.node, MIDDLE): 1,
                lambda: user.qtbot.wait(random.randrange(1, 30)): 1,
                self.window.manager.models.send_current: 1,
                self.add: 5,
                self.edit: 3,
                self.click_a_result: 4,
                self.delete_while_running: 1,
                self.run_and_compare: 2,
                self.rewrite_the_data: 0.4,
                self.save_and_reopen: 0.5,
                self.close: 0.2,
                self.start_over: 1,
                self.steer: 3,
                self.comment: 0.5,
            }
            (action,) = random.choices(list(weights), list(weights.values()))
        action()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        while popup := QApplication.activePopupWidget():
            popup.close()
        if isinstance(split := QApplication.activeModalWidget(), SplitDialog):
            user.wait_for_run()
            random.choice([split.only, split.grow]).click()
            split.close()
        assert not QApplication.activeModalWidget(), "it would swallow every key from here on"
        for dialog in self.window.findChildren(NodeDialog):
            if dialog.isVisible():
                button = dialog.buttons[random.choice(["ok", "run", "cancel"])]
                user.push(button if button.isEnabled() else dialog.buttons["cancel"])
                dialog.close()
        user.come_back()
        self.check()

    def check(self):
        user = self.user
        assert user.scene.nodes.keys() == user.graph.nodes.keys()
        assert set(user.scene.links) == set(user.graph.links)
        now = keys(user.graph)
        for node_id, item in user.scene.nodes.items():
            if item.mark is Mark.DONE:
                assert user.document.finished[node_id].key == now[node_id]
                self.kinds_run.add(item.placed.node.key)
        presenter = self.window.results.presenter
        if presenter.builder and not presenter.is_stale:
            assert not user.document.has_stale_model(presenter.builder)
            if built := user.document.finished.get(presenter.builder):  # not after Delete and Undo
                assert built.key == now[presenter.builder]
                assert built.result.model.fingerprint == presenter.model.fingerprint
        for status in user.document.statuses.values():
            if status.error and not isinstance(status.error, WorkbenchError):
                raise status.error

    def in_turn(self, kinds):
        """Each has its turn before any comes again."""
        while True:
            yield from self.random.sample(kinds, len(kinds))

    def new_node(self, key):
        settings, kind = SETTINGS.get(key, {}), NODES[key]
        if hasattr(kind, "suffix"):
            settings = {"path": self.folder / f"written{self.random.getrandbits(40)}"}
        elif hasattr(kind, "suffixes") and key in RUNNABLE:
            settings = {"path": self.data}
        return kind.checked(**settings)

    def working_stream(self, key):
        """A tested model, with a node of this kind where it can do its work."""
        is_learner = key in MODELING_NODES
        learner = NODES[key if is_learner else self.random.choice(["c50", "cart"])]
        targets = ["bought", "plan"] * learner.predicts_classes + ["spent"] * learner.predicts_numbers
        edits = [FieldEdit(name=self.random.choice(targets if is_learner else ["bought"]), role="target")]
        if key == "id3":  # it takes only categories
            edits += [FieldEdit(name=name, role="none") for name in ("age", "visits", "spent")]
        stream, ids = chain(
            source_for(self.data),
            TypeNode(edits=edits),
            *map(self.new_node, ["partition", learner.key, "analysis"]),
        )
        if not is_learner:
            node = self.new_node(key)
            added = stream.add(node)
            for source in [ids[3 if key in ("analysis", "evaluation") else 2], ids[1]][: node.min_inputs]:
                stream.link(source, added)
        stream.move(tidy(stream.graph))
        return stream

    def start_over(self):
        with self.user.document.edit("Start Over") as stream:
            stream.restore(self.working_stream(next(self.to_start_with)).graph)
        self.run_and_compare()
        undone = [each for each in self.user.scene.nodes.values() if each.mark is not Mark.DONE]
        assert not undone, [(each.placed.name, each.mark, each.message) for each in undone]

    def add(self):
        node, user = self.new_node(next(self.to_add)), self.user
        if node.has_output and node.max_inputs != 0 and user.graph.links and self.random.random() < 0.4:
            user.canvas.edits.add(node, (200, 200), into=self.random.choice(user.graph.links))
        else:
            ticked = [each for each, item in user.scene.nodes.items() if item.mark is Mark.DONE]
            user.scene.select([self.random.choice(ticked or [self.node])])
            user.canvas.append(node)
        if node.min_inputs > 1:
            first, *_others, added = user.graph.nodes
            user.canvas.edits.link(first, added)
        if self.random.random() < 0.6:
            self.run_and_compare()

    def edit(self):
        """Changes a choice in the node's own dialog."""
        self.window.edit_node(self.user.document, self.node)
        dialog = self.user.showing(NodeDialog)
        if self.random.random() < 0.7:
            self.user.wait(lambda: not dialog._reader.busy)
        controls = [each for form in dialog.forms for each in form.findChildren(QComboBox)]
        controls += [each for form in dialog.forms for each in form.findChildren(QCheckBox)]
        if controls := [each for each in controls if each.isEnabled()]:
            control = self.random.choice(controls)
            if isinstance(control, QCheckBox):
                control.click()
            elif control.count():
                control.setCurrentIndex(self.random.randrange(control.count()))

    def comment(self):
        comments = list(self.user.graph.comments) or [self.user.canvas.edits.add_comment()]
        with self.user.document.edit("Comment") as stream:
            stream.update(comments[0], text=f"<b>{self.random.random()}")

    def click_a_result(self):
        docks = self.window.docks
        dock = self.random.choice(
            [docks.tree, docks.rules, docks.analysis, docks.table, docks.output, docks.inspector]
        )
        docks.bring_forward(dock)
        QApplication.processEvents()
        if views := [each for each in dock.findChildren(QAbstractScrollArea) if each.isVisible()]:
            view = self.random.choice(views).viewport()
            at = QPoint(int(self.random.random() * view.width()), int(self.random.random() * view.height()))
            QTest.mouseClick(view, LEFT, PLAIN, at)

    def steer(self):
        """Tries another size of the tree, or changes it at any node."""
        docks, selection, random = self.window.docks, self.window.results.views.selection, self.random
        docks.bring_forward(docks.inspector)
        self.user.wait_for_run()
        if selection.subject and (model := selection.subject.tree_model) and not model.is_rule_set:
            selection.pick(NodePick(random.randrange(len(model.trees[selection.subject.trial].nodes))))
        for titles in (PAGES, STEERING):
            buttons = docks.inspector.findChildren(QAbstractButton)
            if found := [each for each in buttons if each.isVisible() and each.text() in titles]:
                random.choice(found).click()
            if titles is PAGES:
                self.user.wait_for_run()
                for slider in docks.inspector.findChildren(QSlider):
                    if slider.isVisible() and slider.isEnabled():
                        slider.setValue(random.randint(0, slider.maximum()))
        if self.window.results.inspecting.panel.why.finding is None:
            self.user.wait_for_run()  # for Split On's dialog
        if random.random() < 0.7:
            docks.go_back()

    def delete_while_running(self):
        self.user.press("Ctrl+E")
        self.user.scene.select([self.node])
        self.user.press("Del")

    def run_and_compare(self):
        """What a ticked node holds must be what a runner with no memory gives."""
        user = self.user
        user.press("Esc", "Ctrl+E")
        user.wait_for_run()
        marks = {node_id: item.mark for node_id, item in user.scene.nodes.items()}
        assert not {Mark.RUNNING, Mark.WAITING} & set(marks.values())
        ticked = [
            each for each in marks if marks[each] is Mark.DONE and user.graph.nodes[each].node.has_output
        ]
        if ticked:
            node_id = self.random.choice(ticked)
            held, anew = user.document.finished[node_id].result, Runner().run(user.graph, [node_id])[node_id]
            pd.testing.assert_frame_equal(held.table.frame, anew.result.table.frame)
            self.results_compared += 1

    def rewrite_the_data(self):
        """As another program would, after which the user comes back to the window."""
        random, lines = self.random, ["age,visits,城市,plan,spent,bought"]
        for _row in range(random.randrange(80, 140)):
            age, plan = random.randrange(18, 70), random.choice(["basic", "plus", "<b>&top"])
            visits, city = random.choice(["", *range(12)]), random.choice(["北京", "上海", "Lima"])
            bought = "yes" if age + random.gauss(0, 9) > 45 else "no"
            lines.append(f"{age},{visits},{city},{plan},{age * 3 + random.gauss(0, 20):.2f},{bought}")
        draft = Path(f"{self.data}.new")
        draft.write_text("\n".join(lines), "utf-8")
        draft.replace(self.data)
        QApplication.sendEvent(self.window, QEvent(QEvent.Type.WindowActivate))

    def save_and_reopen(self):
        """Through the window, with an edit while the file is being written."""
        user, workspace, document = self.user, self.window.workspace, self.user.document
        for other in [each for each in workspace.documents if each is not document]:
            other.path = None
        document.path = file = self.folder / "random.stream"
        graph, models = user.graph, document.stream.models
        stale = {each for each in models if document.has_stale_model(each)}
        workspace.save(document)
        self.comment()
        workspace.files.wait()
        assert document.modified
        self.close()
        user.open_file(file)
        assert keys(user.graph) == keys(graph)
        assert stale == set(filter(user.document.has_stale_model, user.document.stream.models))

    def close(self):
        self.user.document.history.setClean()
        self.user.press("Ctrl+W")
