"""The dialogs of the preparing nodes, Generate, and the marks of lost fields."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.gestures import LEFT, PLAIN
from tests.streams import csv_source, customers, last_result, target
from workbench.data.fields import Role
from workbench.gui.canvas.items import Mark
from workbench.gui.views.subject import NodePick
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.generating import filter_used
from workbench.nodes.preparation import PreparationNode
from workbench.nodes.records import SortKey
from workbench.nodes.registry import NODES
from workbench.nodes.select import SelectNode


@pytest.fixture
def source(tmp_path):
    frame = customers().rename(columns={"spend": "total spend"})
    return csv_source(frame, tmp_path / "customers.csv")


def opened(user, *nodes):
    ids = user.given(*nodes)
    return ids[-1], user.open(ids[-1])


def previewed(user, dialog, text):
    user.wait(lambda: text in f"{dialog.preview.heading.text()} {dialog.preview.notes.toPlainText()}")


@pytest.mark.parametrize("key", [key for key, kind in NODES.items() if issubclass(kind, PreparationNode)])
def test_a_dialog_that_is_only_looked_at_changes_nothing(user, source, key):
    _node_id, dialog = opened(user, source, target("buys"), NODES[key]())
    user.wait(
        lambda: (
            dialog.preview.grid.records.table is not None
            or "second input" in dialog.preview.notes.toPlainText()
        )
    )
    assert not dialog.buttons["apply"].isEnabled() and dialog.width() <= 1366


def test_an_expression_is_completed_checked_and_previewed(user, source):
    node_id, dialog = opened(user, source, SelectNode())
    text = dialog.control("condition").text
    text.setFocus()

    def complete(typed, key=Qt.Key.Key_Return):
        QTest.keyClicks(text, typed)
        QTest.keyClick(text.completer.popup(), key)

    complete("spe")
    QTest.keyClicks(text, " > ")
    previewed(user, dialog, "cannot be read")
    complete("50 AND reg", Qt.Key.Key_Tab)
    complete(" = 'n")
    assert text.toPlainText() == "\"total spend\" > 50 AND region = 'north'"
    expected = len(customers().query("spend > 50 and region == 'north'"))
    previewed(user, dialog, f"{expected} of 300 records are kept")
    user.push(dialog.buttons["ok"])
    assert user.graph.nodes[node_id].node.condition == "\"total spend\" > 50 AND region = 'north'"


def test_a_function_wraps_the_selected_text(user, source):
    text = opened(user, source, NODES["derive"](formula="age"))[1].control("formula").text
    text.selectAll()
    text.put("round(x, 2)")
    assert text.toPlainText() == "round(age, 2)"


def test_fields_are_ticked_and_rows_added(user, source):
    _node_id, dialog = opened(user, source, NODES["aggregate"]())
    fields, rows = dialog.control("by").list, dialog.control("summaries")
    QTest.mouseClick(fields.viewport(), LEFT, PLAIN, fields.visualItemRect(fields.item(1)).center())
    user.push(rows.add_button)
    list(rows.rows.values())[1]["field"].box.setCurrentText("age")
    previewed(user, dialog, "300 records make 3 groups")
    assert dialog.preview.grid.records.table.schema.names == ["region", "age_Mean", "Record_Count"]


def test_a_new_value_goes_to_every_selected_row(user, source):
    node_id, dialog = opened(user, source, NODES["reclassify"](field="region"))
    table = dialog.control("changes").table
    for row in (0, 2):
        table.item(row, 1).setSelected(True)
    table.item(0, 1).setText("far")
    user.push(dialog.buttons["ok"])
    assert dict(user.graph.nodes[node_id].node.changes) == {"north": "far", "西部": "far"}


def test_renaming_a_field_marks_the_nodes_that_relied_on_it(user, source):
    ids = user.given(source, FilterNode(), NODES["sort"](by=(SortKey(field="age"),)))
    dialog = user.open(ids[1])
    dialog.editor.table.item(0, 1).setText("years")
    dialog.editor.table.item(1, 0).setCheckState(Qt.CheckState.Unchecked)
    dialog.editor.table.selectRow(3)
    user.push(dialog.editor.buttons["up"])
    previewed(user, dialog, "3 of 4 fields")
    user.wait(lambda: dialog.preview.grid.records.table.schema.names == ["years", "buys", "total spend"])
    user.push(dialog.buttons["ok"])
    item = user.scene.nodes[ids[2]]
    assert (item.mark, item.detail) == (Mark.FAILED, "Lacks age") and "renamed “years”" in item.message
    user.document.history.undo()
    assert item.mark is Mark.NONE


def test_the_type_dialog_points_out_a_giveaway(user, source):
    _node_id, dialog = opened(user, source, NODES["derive"](formula="buys = 'yes'"), NODES["type"]())
    dialog.editor.rows.change(["Derived"], role=Role.TARGET)
    user.wait(lambda: "“buys” alone all but determines “Derived”" in dialog.editor.giveaways.text())


def test_generate_from_a_tree(user, source):
    ids = user.given(source, target("buys"), NODES["c50"]())
    user.run()
    views, made = user.window.results.views, []
    for position in range(3):
        menu = views.selection.menu(views.tree, NodePick(1), [])
        generate = next(each for each in menu.actions() if each.text() == "Generate")
        generate.menu().actions()[position].trigger()
        user.wait(lambda added=position + 1: len(user.graph.nodes) == len(ids) + added)
        made += user.scene.selected_nodes()
    assert [user.graph.nodes[each].node.key for each in made] == ["select", "filter", "nugget"]
    assert [user.graph.inputs(each) for each in made] == [[ids[2]], [ids[1]], [ids[1]]]
    shown = views.selection.subject.placement.rows_of_node(1).sum()
    user.run()
    assert len(user.document.finished[made[0]].result.table) == shown
    assert user.document.finished[made[2]].result.model.is_rule_set


def test_a_filter_of_the_fields_used_keeps_its_model_when_it_is_edited(user, source):
    built = last_result(source, target("buys"), NODES["cart"](max_depth=1, surrogates=0))
    used = filter_used(built.model, built.table.schema)
    node_id, dialog = opened(user, source, target("buys"), used)
    user.wait(lambda: dialog.editor.names)
    user.push(dialog.editor.buttons["all"])
    user.push(dialog.buttons["apply"])
    edited = user.graph.nodes[node_id].node
    assert edited.drop != used.drop and edited.chosen_by is built.model


def test_feature_selection_generates_a_filter_after_itself(user, source):
    ids = user.given(source, target("buys"), FeatureSelectionNode(keep="top", top=1))
    user.run()
    panel = user.window.results.outputs.currentWidget()
    panel.generated.emit(panel.offers()[0][1])
    (added,) = user.graph.outputs(ids[2])
    user.run()
    assert len(user.document.finished[added].result.table.schema) == 2
