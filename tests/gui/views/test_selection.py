import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QToolButton

from tests.gui.gestures import LEFT, click_heading, click_row
from tests.gui.views.results import buyers, modelled, settle
from tests.streams import customers
from workbench.data.table import TESTING, Table
from workbench.evaluation.analysis import analyse
from workbench.gui import theme
from workbench.nodes.nugget import NuggetNode
from workbench.stream.node import Context
from workbench.task import Task


def shown_rows(views):
    records = views.table.grid.records
    return records.positions(range(records.rowCount())).tolist()


def click_node(qtbot, views, node):
    qtbot.mouseClick(views.tree.diagram, LEFT, pos=views.tree.diagram.place_of(node).center().toPoint())
    settle(qtbot, views)


def reason_for(qtbot, views, row):
    click_row(views.table.grid, row, x=20)
    settle(qtbot, views)
    assert views.table.reason.isVisible()
    return views.table.reason.toPlainText()


def test_a_node_shows_its_records_and_lights_its_rules_and_cells(qtbot, views, show):
    model, table, _analysis = result = buyers()
    show(*result)
    click_node(qtbot, views, 2)
    older = (table.frame["age"] > 40).to_numpy()
    assert shown_rows(views) == np.flatnonzero(older).tolist()
    assert views.table.caption.text() == f"Node 2 · {older.sum()} of 600 records"
    lit = ["age > 40" in map(str, rule.conditions) for rule in model.rules().rules]
    assert views.selection.focus.rules.tolist() == lit
    testing = table.frame[older & table.partitions()[TESTING]]
    assert (
        views.analysis.report.matrix.picked.tolist()
        == pd.crosstab(testing["buys"], testing["$C-buys"]).to_numpy().tolist()
    )
    qtbot.mouseClick(views.table.show_all, LEFT)
    assert len(shown_rows(views)) == 600
    assert views.analysis.report.matrix.picked is None


@pytest.mark.parametrize("output", ["tree", "rules"])
def test_a_rule_shows_its_records_and_lights_the_tree(qtbot, views, show, output):
    model, table, _analysis = result = buyers(output=output)
    show(*result)
    click_row(views.rules.cards, 1)
    settle(qtbot, views)
    rule, marks = model.rules().rules[1], views.tree.diagram.marks
    assert shown_rows(views) == np.flatnonzero(rule.holds(table.frame)).tolist()
    if output == "tree":
        assert np.flatnonzero(marks.path).tolist() == model.trees[0].path(rule.node)
    else:
        assert marks.badges[0] == len(shown_rows(views))


def test_a_cell_shows_its_records_and_where_in_the_tree_they_fall(qtbot, views, show):
    model, table, _analysis = result = buyers()
    show(*result)
    report, frame = views.analysis.report, table.frame
    qtbot.mouseClick(report.viewport(), LEFT, pos=report.cell_box((1, 0)).center().toPoint())
    settle(qtbot, views)
    missed = (frame["buys"] == "yes") & (frame["$C-buys"] == "no") & table.partitions()[TESTING]
    assert shown_rows(views) == np.flatnonzero(missed).tolist() != []
    views.tree.window().grab()
    for index, rule in enumerate(model.rules().rules):
        count = (rule.holds(frame) & missed).sum()
        assert (
            views.tree.diagram.marks.badges[rule.node] == views.selection.focus.rule_records[index] == count
        )


def test_a_record_of_a_sorted_branch_shows_its_own_path_and_the_branch_stays(qtbot, views, show):
    model, table, _analysis = result = buyers()
    show(*result)
    click_node(qtbot, views, 2)
    click_heading(views.table.grid, 3)
    settle(qtbot, views)
    first_names = [field.name for field in views.table.grid.records.fields[:4]]
    assert first_names == ["$C-buys", "$CC-buys", "buys", "age"]
    before = shown_rows(views)
    reason = reason_for(qtbot, views, 3)
    record = table.frame.iloc[[before[3]]]
    (rule,) = [rule for rule in model.rules().rules if rule.holds(record)[0]]
    assert f"Record {before[3] + 1} is predicted as" in reason
    assert "age > 40 (it is 41)" in reason
    assert np.flatnonzero(views.tree.diagram.marks.path).tolist() == model.trees[0].path(rule.node)
    assert shown_rows(views) == before


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"learner": "c50"}, "age is missing. It is shared among all branches"),
        ({"learner": "cart"}, "age is missing. Its surrogate <i>years is"),
        ({"learner": "cart", "surrogates": 0}, "age is missing. It follows the majority: age ≥ 40.5"),
        (
            {"learner": "c50", "output": "rules"},
            "Missing: age. A rule that tests a missing value does not apply.",
        ),
    ],
)
def test_the_reason_says_what_became_of_a_missing_value(qtbot, views, show, settings, words):
    frame = customers(900).drop(columns="spend").astype({"age": float})
    frame["<i>years"] = frame["age"] + np.random.default_rng(5).integers(-12, 13, len(frame))
    frame.loc[0, ["age", "region"]] = np.nan, "north"
    show(*modelled(frame, "buys", **settings))
    assert words in reason_for(qtbot, views, 0)


def test_the_matrix_turns_to_a_records_part_and_back(qtbot, views, show):
    _model, table, _analysis = result = buyers()
    show(*result)
    reason_for(qtbot, views, int(table.training_rows().argmax()))
    assert views.analysis.part.title == "Training"
    assert views.analysis.report.matrix.picked.sum() == 1
    click_node(qtbot, views, 1)
    assert views.analysis.part.title == "Testing"


def test_a_rule_set_names_the_rules_that_apply(qtbot, views, show):
    model, table, _analysis = result = buyers(output="rules")
    show(*result)
    reason = reason_for(qtbot, views, 0)
    applying = [rule.holds(table.frame)[0] for rule in model.rules().rules]
    assert views.selection.focus.rules.tolist() == applying
    assert f"{model.rules().rules[applying.index(True)].confidence:.3f}" in reason


def test_another_table_is_not_explained_and_a_pick_brings_the_models_back(qtbot, views, show):
    _model, table, _analysis = result = buyers()
    show(*result)
    views.show_table(Table.from_frame(customers(5)))
    click_row(views.table.grid, 0, x=20)
    assert views.selection.current is None
    click_node(qtbot, views, 0)
    assert views.table.table is table


def test_a_model_alone_still_links_tree_and_rules(qtbot, views, show):
    show(buyers()[0])
    click_node(qtbot, views, 1)
    assert views.selection.focus.rules.sum() == 1
    assert views.table.hint and views.analysis.hint and not views.tree.hint


def test_records_that_the_model_cannot_read_are_reported_and_the_model_is_shown(qtbot, views, show):
    with qtbot.waitSignal(views.failed) as failure:
        show(buyers()[0], Table.from_frame(customers().drop(columns="age")))
    assert "age" in failure.args[0]
    assert views.tree.facts is not None


def test_the_same_result_keeps_the_selection_and_a_new_one_drops_it(qtbot, views, show):
    show(*buyers())
    click_node(qtbot, views, 1)
    show(*buyers())
    assert len(shown_rows(views)) < 600
    show(*buyers("cart"))
    assert views.selection.current is None
    assert len(shown_rows(views)) == 600


def test_empty_views_say_what_to_do_and_stale_ones_offer_to_run(qtbot, views, show):
    panels = (views.tree, views.rules, views.analysis, views.table)
    assert all(panel.hint.startswith("Run a") for panel in panels)
    show(*buyers())
    views.set_stale(True)
    assert all(panel.stale_notice.isVisible() for panel in panels)
    with qtbot.waitSignal(views.run_requested):
        qtbot.mouseClick(views.rules.stale_notice.findChild(QToolButton), LEFT)
    show(None)
    assert all(panel.hint for panel in panels)
    assert not views.rules.export_action.isEnabled()


def test_the_views_turn_dark_with_the_palette(views, show):
    show(*buyers())
    before = QApplication.palette()
    try:
        for colors in (theme.DARK, theme.LIGHT):
            theme.apply(colors)
            assert views.tree.diagram.grab().toImage().pixelColor(1, 1) == colors.canvas
    finally:
        QApplication.setPalette(before)


@pytest.mark.parametrize("output", ["tree", "rules"])
def test_a_model_that_learnt_nothing_is_still_shown_and_explained(qtbot, views, show, output):
    show(*modelled(pd.DataFrame({"x": [1.5, 2.5] * 30, "y": [True] * 4 + [False] * 56}), "y", output=output))
    assert len(views.tree.facts.tree) == 1
    assert ("No rule applies" if output == "rules" else "Node 0 holds") in reason_for(qtbot, views, 0)
    assert not views.analysis.report.blocks[0].beats_baseline
    views.tree.window().grab()


def test_a_nugget_on_other_data_is_not_called_tested_and_keeps_its_colours(views, show):
    model = buyers()[0]
    other = customers(200, seed=9).astype({"buys": pd.CategoricalDtype(["yes", "no"])})
    result = NuggetNode(model=model).run([Table.from_frame(other)], Context())
    show(model, result.table, analyse(result.table, result.scorings, 0, Task()))
    assert views.tree.facts.figures(0)[1][:2] == ("data", "200")
    records = views.table.grid.records
    assert records.cell(int((other["buys"] == "yes").argmax()), 2).color == theme.class_color(1)
