import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.gui.gestures import CONTROL, choose, click_cell
from tests.gui.user import STUDENTS, TARGET
from workbench.data.fields import Level, Role
from workbench.gui.dialogs.controls import CountOrShare, FileToWrite, Number
from workbench.gui.dialogs.editor import Context
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.dialogs.type_model import Column, codes_text, parse_codes
from workbench.gui.dialogs.value_order import OrderDialog
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import PastedSource, source_for
from workbench.nodes.type import FieldEdit, TypeNode

GRADES = ("low", "mid", "high")
SURVEY = "id,q1,q2,age,buys\n" + "".join(
    f"{row},{GRADES[row % 3]},{GRADES[1 + row % 2]},{(20, 35, 50, -99)[row % 4]},{row % 2}\n"
    for row in range(20)
)


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


def type_in_cell(view, row, column, text):
    view.setCurrentIndex(view.model().index(row, column))
    QTest.keyClick(view, Qt.Key.Key_F2)
    (line,) = [each for each in view.findChildren(QLineEdit) if each.isVisible()]
    retype(line, text)
    QTest.keyClick(line, Qt.Key.Key_Return)
    QApplication.processEvents()


def turn_to(dialog, name):
    """Shows the page of a setting, and gives its control."""
    control = dialog.control(name)
    pages = map(dialog.tabs.widget, range(dialog.tabs.count()))
    dialog.tabs.setCurrentWidget(next(page for page in pages if page.isAncestorOf(control)))
    return control


@pytest.fixture
def typing(user):
    """The dialog of a Type node after a small survey."""
    _source, typed = user.given(PastedSource(text=SURVEY), TypeNode())
    return user.open(typed)


def run_types(user, dialog):
    node_id = dialog.node_id
    user.push(dialog.buttons["run"])
    user.wait_for_run()
    return user.document.finished[node_id].result.table.schema


def test_every_kind_of_node_has_a_dialog_that_fits_a_laptop_and_changes_nothing_by_itself(user):
    for kind in (kind for kind in NODES.values() if kind.listed):
        (node,) = user.given(kind())
        before = user.graph
        user.window.edit_node(user.document, node)
        dialog = user.showing(NodeDialog)
        assert dialog.minimumSizeHint().height() <= 700, kind
        assert not dialog.buttons["apply"].isEnabled(), kind
        user.push(dialog.buttons["ok"])
        assert user.graph is before, kind


def test_apply_reset_cancel_and_undo(user):
    (node,) = user.given(PartitionNode())
    dialog = user.open(node)
    box = dialog.control("testing").box
    retype(box, "25")
    assert "75%" in dialog.remark.text()
    user.push(dialog.buttons["apply"])
    retype(box, "40")
    user.push(dialog.buttons["reset"])
    assert box.value() == user.graph.nodes[node].node.testing == 25
    user.tool("undo")
    assert box.value() == user.graph.nodes[node].node.testing == 30
    retype(box, "50")
    user.push(dialog.buttons["cancel"])
    assert user.graph.nodes[node].node.testing == 30


def test_impossible_settings_are_explained_and_cannot_be_confirmed(user):
    dialog = user.open(*user.given(PartitionNode()))
    retype(dialog.control("validation").box, "80")
    assert "no records to learn from" in dialog.remark.text()
    assert not any(dialog.buttons[key].isEnabled() for key in ("ok", "run", "apply"))


def test_a_setting_is_enabled_only_when_it_has_an_effect_and_shows_its_help(user):
    dialog = user.open(*user.given(NODES["analysis"]()))
    assert dialog.control("folds").isEnabled()
    tick = dialog.control("cross_validate").box
    QTest.keyClick(tick, Qt.Key.Key_Space)
    assert not dialog.control("folds").isEnabled()
    user.wait(dialog.isActiveWindow)
    tick.setFocus()
    assert "each fold" in dialog.help.text()


def test_annotations_and_deleting_the_node_under_its_dialog(user):
    (node,) = user.given(PartitionNode())
    dialog = user.open(node)
    QTest.keyClicks(dialog.name, "Split")
    QTest.keyClicks(dialog.annotation, "As in the paper")
    user.push(dialog.buttons["apply"])
    assert (user.graph.nodes[node].name, user.graph.nodes[node].annotation) == ("Split", "As in the paper")
    user.canvas.edits.delete()
    assert not dialog.isVisible()


@pytest.mark.parametrize("value", [0.02, 0.07, 0.000123, 1.0, 1, 100])
def test_a_count_stays_a_count_and_a_share_a_share(qtbot, value):
    control = CountOrShare()
    qtbot.addWidget(control)
    control.set_value(value)
    assert (control.value(), type(control.value())) == (value, type(value))


@pytest.mark.parametrize("typed", ["~$book.csv", '"~$book.csv" '])
def test_a_typed_file_name_may_be_quoted_or_start_with_a_tilde(qtbot, tmp_path, typed):
    control = FileToWrite(Context(tmp_path), ".csv")
    qtbot.addWidget(control)
    retype(control.line, typed)
    assert control.value() == tmp_path / "~$book.csv"


def test_tiny_numbers_can_be_typed(qtbot):
    control = Number(0, 1, whole=False, optional=False)
    qtbot.addWidget(control)
    retype(control.box, "1e-9")
    assert control.value() == 1e-9


def test_the_cost_matrix_and_the_weight_field_know_the_data(user):
    _source, _typed, learner, *_outputs = user.given_students()
    dialog = user.open(learner)
    classes = dialog.context.schema[TARGET].values
    type_in_cell(turn_to(dialog, "costs").view, 0, 1, "4.5")
    weights = dialog.control("weight_field").box
    offered = [weights.itemText(row) for row in range(weights.count())]
    assert "在校综合评价指数" in offered and "性别" not in offered
    user.push(dialog.buttons["ok"])
    (cost,) = user.graph.nodes[learner].node.costs
    assert (cost.actual, cost.predicted, cost.cost) == (*classes, 4.5)


def test_custom_priors_start_equal_and_can_be_typed(user):
    _source, _typed, learner, *_outputs = user.given_students("cart")
    dialog = user.open(learner)
    assert not dialog.buttons["apply"].isEnabled()
    turn_to(dialog, "priors").set_value("custom")
    user.push(dialog.buttons["apply"])
    assert [each.prior for each in user.graph.nodes[learner].node.custom_priors] == [0.5, 0.5]
    type_in_cell(dialog.control("custom_priors").view, 1, 0, "0.1")
    user.push(dialog.buttons["run"])
    user.wait_for_run()
    assert [each.prior for each in user.window.results.presenter.model.learner.custom_priors] == [0.5, 0.1]


def test_a_nugget_s_dialog_points_out_inputs_that_the_data_lacks(user):
    user.given_students()
    user.run()
    user.scene.select(user.given(PastedSource(text="性别,x\n男,1\n"), y=200))
    user.window.manager.models.send_current()
    outline = user.open(user.scene.selected_nodes()[0]).editor.outline
    found = outline.findItems("Not in the incoming data", Qt.MatchFlag.MatchRecursive, 1)
    lacking = {entry.text(0) for entry in found}
    assert "家长是否鼓励" in lacking and "性别" not in lacking


def test_the_type_grid_shows_why_a_field_is_left_out_and_keeps_one_target(user, typing):
    grid = typing.editor.grid
    assert grid.model().index(0, Column.NOTE).data() == "Looks like a serial number"
    for row in (1, 4):
        click_cell(grid, row, Column.ROLE)
        choose(QApplication.activePopupWidget(), "Target")
    schema = run_types(user, typing)
    assert [(field.name, field.level) for field in schema.with_role(Role.TARGET)] == [("buys", Level.FLAG)]
    assert schema["q1"].role is Role.INPUT


def test_many_fields_change_at_once(user, typing):
    grid = typing.editor.grid
    click_cell(grid, 1, Column.FIELD)
    click_cell(grid, 3, Column.FIELD, Qt.KeyboardModifier.ShiftModifier)
    click_cell(grid, 2, Column.ROLE)
    choose(QApplication.activePopupWidget(), "None")
    assert [field.name for field in run_types(user, typing).with_role(Role.INPUT)] == ["buys"]


def test_missing_codes_change_the_range_and_the_share_missing_at_once(user, typing):
    grid = typing.editor.grid
    type_in_cell(grid, 3, Column.CODES, "-99")
    user.wait(lambda: grid.model().index(3, Column.MISSING).data() == "25.0%")
    assert grid.model().index(3, Column.VALUES).data() == "20 … 50"
    assert run_types(user, typing)["age"].low == 20


def test_one_order_serves_all_selected_fields_with_those_values(user, typing):
    click_cell(typing.editor.grid, 1, Column.FIELD)
    click_cell(typing.editor.grid, 2, Column.FIELD, CONTROL)
    user.push(typing.editor.buttons[3])
    order = user.showing(OrderDialog)
    user.push(order.down)
    user.push(order.down)
    order.accept()
    schema = run_types(user, typing)
    assert (schema["q1"].level, schema["q1"].values) == (Level.ORDINAL, ("low", "mid", "high"))
    assert schema["q2"].values == ("mid", "high")


def test_an_impossible_level_is_explained_in_the_grid(user, typing):
    click_cell(typing.editor.grid, 1, Column.LEVEL)
    choose(QApplication.activePopupWidget(), "Continuous")
    user.wait(lambda: "should hold numbers" in typing.editor.summary.text())


def test_confirming_forgets_vanished_fields_but_an_unread_input_forgets_nothing(user):
    edits = (FieldEdit(name="gone", role="none"), FieldEdit(name=TARGET, role="target"))
    source, typed = user.given(source_for(STUDENTS), TypeNode(edits=edits), linked=False)
    user.push(user.open(typed).buttons["ok"])
    assert user.graph.nodes[typed].node.edits == edits
    user.canvas.edits.link(source, typed)
    dialog = user.open(typed)
    assert "gone" in dialog.editor.summary.text()
    user.push(dialog.buttons["ok"])
    assert user.graph.nodes[typed].node.edits == edits[1:]


def test_missing_codes_survive_being_shown_and_typed():
    codes = ("-99", "no, thanks", 'said "?"', "未知，拒答", " padded")
    assert parse_codes(codes_text(codes)) == codes
    assert parse_codes("-99，未知, ,") == ("-99", "未知")
