import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.gestures import LEFT, PLAIN, click_heading, double_click, give_file_name
from tests.streams import csv_source, customers, target
from workbench.gui import theme
from workbench.gui.views.charts.pointer import reading
from workbench.nodes.balance import BalanceNode
from workbench.nodes.exploring import AuditNode, DistributionNode, EvaluationNode, HistogramNode, MatrixNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES


@pytest.fixture
def ran(user, tmp_path):
    def run(*nodes, frame=None):
        source = csv_source(customers() if frame is None else frame, tmp_path / "data.csv")
        ids = user.given(source, target("buys"), *nodes)
        user.run()
        return user.window.results.outputs.panel, ids

    return run


def in_front(dock):
    return not dock.visibleRegion().isEmpty()


def pick(user, panel, setting, text):
    box = panel.choices[setting]
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    user.wait_for_run()


def generate(panel, starting):
    panel.generate_menu.aboutToShow.emit()
    next(each for each in panel.generate_menu.actions() if each.text().startswith(starting)).trigger()


def test_the_hit_is_changed_from_the_dock_and_undone(user, ran):
    panel, ids = ran(PartitionNode(), NODES["cart"](), EvaluationNode())
    assert in_front(user.window.docks.output) and user.window.results.presenter.model
    user.push(panel.tabs.group.button(4))
    pick(user, panel, "hit", "no")
    assert panel.chart.chart.title == "ROC for buys = no" and user.graph.nodes[ids[-1]].node.hit == "no"
    assert panel.stale_notice.isHidden()
    user.document.history.undo()
    assert panel.stale_notice.isVisible()


def test_a_choice_that_fails_leaves_the_old_chart_marked_as_old(user, ran):
    panel, _ids = ran(HistogramNode(field="spend", low=80))
    pick(user, panel, "field", "age")
    assert panel.stale_notice.isVisible() and panel.choices["field"].currentText() == "spend"


def test_a_new_tree_comes_before_an_old_report_but_not_before_its_own_chart(user, ran):
    _panel, ids = ran(HistogramNode(field="spend"))
    docks = user.window.docks
    with user.document.edit("Add") as stream:
        learner = stream.add(NODES["cart"](), (330, 170), ids[1])
    user.run()
    user.wait(lambda: in_front(docks.tree) and not in_front(docks.output), 3000)
    with user.document.edit("Add") as stream:
        stream.add(EvaluationNode(), (460, 170), learner)
    user.run()
    with user.document.edit("Edit") as stream:
        stream.configure(learner, NODES["cart"](max_depth=2))
    user.run()
    assert in_front(docks.output)


def test_clicks_turn_between_the_tree_and_the_output(user, ran):
    _panel, ids = ran(NODES["cart"](), MatrixNode())
    docks, outputs = user.window.docks, user.window.manager.outputs
    user.click(ids[2])
    user.wait(lambda: in_front(docks.tree) and not in_front(docks.output))
    docks.output.close()
    user.window.manager.setCurrentWidget(outputs)
    QTest.mouseClick(outputs.viewport(), LEFT, PLAIN, outputs.visualItemRect(outputs.item(0)).center())
    user.wait(lambda: in_front(docks.output))
    assert user.window.minimumSizeHint().height() <= 700
    with user.document.edit("Delete") as stream:
        stream.remove([ids[3]])
    assert user.window.results.outputs.panel.hint


def test_bars_are_painted_where_the_pointer_reads_them_in_light_and_dark(user, ran):
    panel, _ids = ran(DistributionNode(field="region"))
    view, counts = panel.chart, pd.crosstab(customers().region, customers().buys)

    def color_at(x, y):
        QApplication.processEvents()
        spot = view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(x, y)))
        return view.plot.grab().toImage().pixelColor(spot).name()

    inside_yes = counts.no["north"] + 5
    assert (color_at(5, 0), color_at(inside_yes, 0)) == (
        theme.class_color(0).name(),
        theme.class_color(1).name(),
    )
    assert f"buys = yes: {counts.yes['north']} " in reading(view.chart, inside_yes, 0, (1, 1))[2]
    QTest.mouseClick(view.legend, LEFT, PLAIN, view.legend.places[1][1].center().toPoint())
    theme.apply(theme.DARK)
    user.wait(lambda: color_at(inside_yes, 0) == theme.DARK.surface.name())


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_chart_is_exported(user, ran, tmp_path, suffix):
    panel, _ids = ran(HistogramNode())
    panel.export_chart.trigger()
    path = tmp_path / f"chart.{suffix}"
    give_file_name(panel, path)
    user.wait(path.exists)
    assert path.read_bytes().startswith({"png": b"\x89PNG", "svg": b"<svg", "pdf": b"%PDF"}[suffix])


def test_a_chart_and_its_numbers_are_copied(user, ran):
    panel, _ids = ran(DistributionNode(), frame=customers().replace({"yes": "=1+1"}))
    panel.copy_action.trigger()
    user.wait(lambda: not QApplication.clipboard().image().isNull())
    image = QApplication.clipboard().image().convertToFormat(QImage.Format.Format_RGB32)
    assert theme.class_color(1).rgb() in np.frombuffer(image.bits(), np.uint32)
    panel.numbers_action.trigger()
    panel.copy_action.trigger()
    user.wait(lambda: "\n'=1+1\t" in QApplication.clipboard().text())


def test_the_audit_generates_the_nodes_that_mend_the_data(user, ran):
    frame = customers().assign(same=1)
    frame.loc[::9, ["spend", "buys"]] = None
    panel, ids = ran(AuditNode(), frame=frame)
    generate(panel, "Filler")
    generate(panel, "Filter Dropping Incomplete")
    added = [user.graph.nodes[each].node for each in user.graph.downstream(*user.graph.onward(ids[1]))]
    assert added == [FillerNode(fields=("spend",), method="median"), FilterNode(drop=("same",))]

    for _click in range(2):
        click_heading(panel.sheet, 2)
    first = panel.sheet.visualRect(panel.sheet.model().index(0, 0)).center()
    double_click(panel.sheet.viewport(), first)
    user.wait_for_run()
    assert user.window.results.outputs.panel.title.text() == "Histogram: spend"


def test_a_distribution_generates_a_balance_node(user, ran):
    panel, ids = ran(DistributionNode(field="region"))
    generate(panel, "Balance by Dropping")
    assert user.graph.nodes[user.graph.outputs(ids[1])[-1]].node == BalanceNode(
        field="region", method="reduce"
    )


def test_the_dialog_offers_the_classes(user, ran):
    _panel, ids = ran(NODES["cart"](), EvaluationNode())
    box = user.open(ids[-1]).control("hit").box
    assert [box.itemText(at) for at in range(box.count())] == ["Automatic", "no", "yes"]


def test_a_generated_node_feeds_the_model_in_one_step_of_undo(user, ran):
    frame = customers()
    frame.loc[::9, "spend"] = None
    _panel, (_source, typed, model) = ran(NODES["cart"](), frame=frame)
    audit = user.canvas.edits.add_after(AuditNode(), typed)
    user.run()
    before = user.graph
    generate(user.window.results.outputs.panel, "Filler")
    (filler,) = user.graph.inputs(model)
    assert isinstance(user.graph.nodes[filler].node, FillerNode)
    assert set(user.graph.outputs(typed)) == {filler, audit}
    assert len({placed.position for placed in user.graph.nodes.values()}) == 5
    user.document.history.undo()
    assert user.graph is before
