import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from tests.gui.gestures import CONTROL, LEFT, PLAIN, choose, click_row, context_menu
from tests.induction.tables import mixed
from tests.reference.answers import FOLDER
from tests.streams import csv_source, customers, target
from workbench.evaluation.results import Records
from workbench.gui.views.inspector.split_dialog import SplitDialog
from workbench.models.edits import Split
from workbench.nodes.documents import load_stream, save_stream
from workbench.nodes.exports import export_for
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import source_for
from workbench.nodes.type import FieldEdit
from workbench.stream.runner import Runner


class Inspection:
    """A stream that has been run, with the Inspector open."""

    def __init__(self, user, *nodes):
        self.user, self.window = user, user.window
        self.ids = user.given(*nodes, AnalysisNode(cross_validate=False))
        self.panel, self.tree = self.window.results.inspecting.panel, self.window.results.views.tree
        user.run()
        self.press("Why?", self.tree)

    @property
    def model(self):
        return self.tree.facts.model

    @property
    def node(self):
        return self.user.graph.nodes[self.ids[-2]].node

    def settle(self):
        for _timer in range(2):  # steering starts its run from a timer
            QTest.qWait(5)
            self.user.wait_for_run()

    def press(self, title, within=None):
        buttons = (within or self.panel).findChildren(QToolButton)
        self.push(next(each for each in buttons if each.text().startswith(title) and each.isVisible()))

    def push(self, button):
        self.user.push(button)
        self.settle()

    def spot(self, node):
        self.tree.diagram.reveal(node)
        return self.tree.diagram.place_of(node).center().toPoint()

    def pick(self, node):
        QTest.mouseClick(self.tree.diagram, LEFT, PLAIN, self.spot(node))
        self.settle()

    def click_row(self, rows, row, modifier=PLAIN):
        click_row(rows, row, modifier=modifier)
        self.settle()

    def split_on(self, field):
        self.press("Split On")
        dialog = self.user.showing(SplitDialog)
        dialog.field.setCurrentText(field)
        self.settle()
        return dialog

    def undo(self):
        self.user.tool("undo")
        self.settle()


def lecture(user, learner="id3", name="buy_computer", **settings):
    source = source_for(FOLDER / "textbook" / f"{name}.csv")
    return Inspection(user, source, target("buy_computer"), NODES[learner](**settings))


def shop(user, tmp_path, learner="c50", frame=None, predicted="buys", **settings):
    source = csv_source(customers(400) if frame is None else frame, tmp_path / "shop.csv")
    return Inspection(user, source, target(predicted), PartitionNode(), NODES[learner](**settings))


def test_the_textbook_figures_are_on_show_and_follow_the_clicks(user):
    seen = lecture(user)
    why = seen.panel.why
    assert why.ranking.row_text(0) == "age\t3 branches\t0.6935\t0.2467\t1.5774\t0.1564"
    assert "0.9403 − 0.6935" in why.working.toPlainText()
    seen.click_row(why.ranking, 3)
    assert "0.9403 − 0.9111" in why.working.toPlainText()
    seen.pick(3)
    assert why.title.text() == "Node 5 · 5 records · age = youth"
    assert why.reasons.text().startswith("student has the highest information gain, 0.9710")
    seen.pick(1)
    assert "of one class" in why.reasons.text()


def test_it_stands_in_for_the_canvas_and_fits_a_laptop(user):
    seen = lecture(user)
    docks = seen.window.docks
    assert seen.window.minimumSizeHint().width() <= 1366
    assert seen.window.minimumSizeHint().height() <= 720
    assert all(dock.isVisible() for dock in (docks.inspector, docks.tree, docks.rules, docks.analysis))
    assert not user.canvas.isVisible()
    docks.toggle_enlarged(docks.inspector)
    docks.toggle_enlarged()
    assert docks.tree.isVisible() and docks.inspector.isVisible() and not user.canvas.isVisible()
    user.push(docks.inspector.titleBarWidget().dismiss)
    assert user.canvas.isVisible() and docks.table.isVisible() and not docks.inspector.isVisible()


def test_a_click_on_the_threshold_plot_starts_a_split_there(user):
    seen = lecture(user, "c45", "buy_computer_ages", min_records=1, threshold_charge=False)
    seen.click_row(seen.panel.why.ranking, 0)
    plot = seen.panel.why.chart.plot
    assert seen.panel.why.chart.chart.x.title == "age"
    QTest.mouseClick(
        plot.viewport(), LEFT, PLAIN, plot.mapFromScene(plot.box.mapViewToScene(QPoint(50, 0))) - QPoint(0, 9)
    )
    seen.settle()
    dialog = user.showing(SplitDialog)
    assert float(dialog.threshold.text()) == pytest.approx(50, abs=0.3)
    for typed, refusal in ("abc", "Type a number"), ("999", "two branches"), ("30; 40", "one threshold"):
        dialog.threshold.clear()
        QTest.keyClicks(dialog.threshold, typed)
        seen.settle()
        assert refusal in dialog.working.toPlainText()
        assert not dialog.only.isEnabled()
    dialog.threshold.clear()
    QTest.keyClicks(dialog.threshold, "44.5")
    seen.settle()
    seen.push(dialog.only)
    assert (seen.model.size, str(seen.model.condition(1))) == (2, "age <= 44.5")


def test_edits_are_marked_undone_saved_and_replayed(user, tmp_path):
    seen = lecture(user)
    seen.pick(3)
    seen.press("Cut Branch")
    assert (seen.model.size, seen.tree.facts.splits[3]) == (4, "✂ cut")
    assert "cut by hand" in seen.panel.why.reasons.text()
    seen.pick(0)
    dialog = seen.split_on("income")
    seen.click_row(dialog.categories, 1)
    seen.click_row(dialog.categories, 2, CONTROL)
    seen.push(dialog.group)
    seen.push(dialog.grow)
    assert Split.of(seen.model.trees[0], 0, seen.model.inputs).groups == (("high",), ("low", "medium"))
    assert seen.tree.facts.splits[0] == "✎ income"
    assert seen.model.size > 2
    save_stream(user.document.stream, tmp_path / "steered.stream")
    replayed = Runner().run(load_stream(tmp_path / "steered.stream").graph)[seen.ids[-2]].result.model
    assert replayed.fingerprint == seen.model.fingerprint
    seen.undo()
    assert seen.model.size == 4
    seen.press("Edits (1)")
    assert seen.panel.edits.list.item(0).text() == "1. Cut the branch at [age = youth]"
    seen.push(seen.panel.edits.remove_all)
    assert (seen.model.size, seen.node.edits) == (5, ())


def test_an_edit_that_does_nothing_is_refused_and_leaves_no_step(user):
    seen = lecture(user)
    steps = user.document.history.count()
    seen.pick(1)
    seen.press("Grow One Level")
    assert "finds no split there" in seen.panel.warning.text()
    assert user.document.history.count() == steps


def test_the_menu_steers_with_the_inspector_closed_and_writes_no_file(user, tmp_path):
    seen = shop(user, tmp_path)
    with user.document.edit("Given") as stream:
        stream.add(export_for(tmp_path / "out.csv"), (400, 200), seen.ids[-2])
    seen.window.docks.go_back()
    seen.settle()
    choose(context_menu(seen.tree.diagram, seen.spot(0)), "Cut Branch")
    seen.settle()
    assert seen.model.size == 1
    assert not (tmp_path / "out.csv").exists()


def test_an_edit_that_no_longer_fits_says_so(user, tmp_path):
    seen = shop(user, tmp_path)
    seen.push(seen.split_on("spend").only)
    typed = user.graph.nodes[seen.ids[1]].node
    with user.document.edit("Given") as stream:
        stream.update(
            seen.ids[1], node=typed.changed(edits=(*typed.edits, FieldEdit(name="spend", role="none")))
        )
    assert not seen.window.results.inspecting.split.isEnabled()
    user.run()
    seen.settle()
    assert "“spend” is no longer an input" in seen.panel.warning.text()
    assert seen.model.split_field(0).name != "spend"


@pytest.mark.parametrize(("learner", "classes"), [("c50", 3), ("cart", 0)])
def test_the_views_follow_the_slider_and_keep_builds_that_tree(user, tmp_path, learner, classes):
    inputs, outcomes = mixed(1, 300, classes)
    seen = shop(user, tmp_path, learner, inputs.assign(y=outcomes), "y")
    own, page, subject = seen.model, seen.panel.pruning, lambda: seen.window.results.views.selection.subject
    seen.press("Live Pruning")
    QTest.keyClick(page.slider, Qt.Key.Key_Home)
    seen.settle()
    tried = seen.model
    assert tried.size == page.curve.stops[0].size < own.size
    assert len(subject().rules) < len(own.rules().rules)
    assert [part.records for part in subject().evaluation.parts] == [Records.TRAINING]
    seen.push(page.back)
    assert seen.model is own
    QTest.keyClick(page.slider, Qt.Key.Key_Home)
    seen.settle()
    seen.push(page.keep)
    assert seen.model is not tried
    assert seen.model.rules() == tried.rules()
    assert subject().held_out is Records.TESTING
    assert page.title.text().startswith(f"Now: {tried.size} lea")
    seen.undo()
    assert seen.model.size == own.size
    QTest.keyClick(page.slider, Qt.Key.Key_Home)
    seen.press("Why This Split?")
    assert seen.model.size == own.size


def test_boosted_trials_and_nuggets_are_explained_but_not_edited(user, tmp_path):
    seen = shop(user, tmp_path, trials=4)
    seen.press("Next Trial", seen.tree)
    assert seen.panel.why.finding.scene.trial == 1
    assert not seen.window.results.inspecting.split.isEnabled()
    seen.press("What Pruning Weighed")
    assert "expected to make" in seen.panel.why.pruning.toPlainText()
    with user.document.edit("Given") as stream:
        nugget = stream.add(NuggetNode(model=seen.window.results.presenter.model), (400, 200), seen.ids[2])
    seen.window.running.run(user.document, [nugget])
    seen.settle()
    assert seen.window.results.presenter.builder == nugget
    assert seen.panel.why.finding.ranking
    assert "frozen" in seen.window.results.steering.obstacle


def test_a_node_that_was_deleted_and_brought_back_only_needs_a_run(user):
    seen = lecture(user)
    with user.document.edit("Delete") as stream:
        stream.remove([seen.ids[-2]])
    seen.undo()
    assert "Run it first" in seen.window.results.steering.obstacle


def test_names_stay_text(user, tmp_path):
    frame = customers(400).rename(columns={"age": "<b>年龄</b> & co"}).drop(columns="spend")
    why = shop(user, tmp_path, frame=frame).panel.why
    assert why.reasons.text().startswith("<b>年龄</b> & co")
    assert why.reasons.textFormat() == Qt.TextFormat.PlainText
    assert "<b>年龄</b> & co ≤" in why.working.toPlainText()


def test_a_new_stream_can_be_begun_while_the_inspector_is_open(user):
    seen = lecture(user)
    assert seen.panel.isVisible()
    user.press("Ctrl+N")
    seen.settle()
    assert not user.graph.nodes
    assert "frozen" in user.window.results.steering.obstacle
