import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.gui.gestures import click_heading, give_file_name, press
from tests.gui.views.results import bushy, buyers, modelled, settle
from tests.streams import customers
from workbench.data.table import TESTING
from workbench.export.text import rules_text
from workbench.gui.views.subject import Subject
from workbench.task import Cancelled, Task


def listed(views):
    return [views.rules.sheet.rules[index] for index in views.rules.cards.listed]


@pytest.mark.parametrize("output", ["tree", "rules"])
def test_test_figures_stand_beside_the_training_ones(views, show, output):
    model, table, _analysis = result = buyers(output=output)
    show(*result)
    views.rules.grab()
    testing = table.frame[table.partitions()[TESTING]]
    for index, rule in enumerate(model.rules().rules):
        covered = testing["buys"][rule.holds(testing)]
        confidence = (covered == rule.prediction).mean()
        lift = confidence / (testing["buys"] == rule.prediction).mean()
        assert views.rules.sheet.figure_texts(index) == [
            [f"{rule.cover:.0f}", f"{rule.confidence:.1%}", f"{rule.lift:.2f}"],
            [str(len(covered)), f"{confidence:.1%}", f"{lift:.2f}"],
        ]


def test_without_a_partition_the_figures_are_said_to_be_of_training(views, show):
    show(*buyers(partition=False, output="rules"))
    assert len(views.rules.sheet.figure_texts(0)) == 1
    assert "training figures" in views.rules.status.text()
    assert "Default: " in views.rules.status.text()


def test_listing_a_tree_s_rules_stops_once_its_view_or_export_is_given_up():
    model, _table, _analysis = bushy()
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        Subject(model, None, None, 0, task)
    with pytest.raises(Cancelled):
        rules_text(model, task)


def test_a_heading_sorts_by_its_figure(qtbot, views, show):
    show(*bushy())
    covers = [rule.cover for rule in listed(views)]
    click_heading(views.rules.cards, 1)
    assert [rule.cover for rule in listed(views)] == sorted(covers, reverse=True) != covers
    qtbot.keyClick(views.rules.limits.held_out, Qt.Key.Key_Space)
    held_out = views.rules.sheet.figures[1][views.rules.cards.listed, 0].tolist()
    assert held_out == sorted(held_out, reverse=True)


def test_filters_by_class_text_and_figures_add_up(qtbot, views, show):
    model, *_rest = result = bushy()
    show(*result)
    panel = views.rules
    qtbot.keyClick(panel.classes, Qt.Key.Key_Down)
    qtbot.keyClicks(panel.search, "a >=")
    panel.limits.cover.selectAll()
    qtbot.keyClicks(panel.limits.cover, "4")

    def open_ended(rule):
        return [each.operator for each in rule.conditions if each.field.name == "a"] == [">="]

    expected = [
        rule
        for rule in model.rules().rules
        if rule.prediction == "p" and rule.cover >= 4 and open_ended(rule)
    ]
    assert listed(views) == expected != []
    assert panel.status.text().startswith(f"{len(expected)} of ")


def test_least_confidence_and_lift(views, show):
    model, *_rest = result = buyers()
    show(*result)
    rules = model.rules().rules
    views.rules.limits.lift.setValue(1.8)
    assert listed(views) == [rule for rule in rules if rule.lift >= 1.8] != []
    views.rules.limits.confidence.setValue(100)
    assert listed(views) == []


def test_regression_rules_have_cover_and_error(views, show):
    model, table, _analysis = result = modelled(customers(), "spend", "cart")
    show(*result)
    views.rules.grab()
    rule = model.rules().rules[0]
    for part, figures in zip(table.partitions().values(), views.rules.sheet.figures, strict=True):
        errors = table.frame["spend"][part & rule.holds(table.frame)] - rule.prediction
        assert figures[0].tolist() == pytest.approx([len(errors), (errors**2).mean() ** 0.5])


def test_the_rules_are_exported_as_text(qtbot, views, show, tmp_path):
    model, *_rest = result = buyers(output="rules")
    show(*result)
    press(views.rules, views.rules.export_action)
    give_file_name(views.rules, tmp_path / "规则")
    settle(qtbot, views)
    assert (tmp_path / "规则.txt").read_text("utf-8") == rules_text(model)


def test_the_funnel_opens_the_limits(qtbot, views, show):
    show(*buyers())
    seen = []

    def look_and_close():
        seen.append(views.rules.limits.cover.isVisible())
        if popup := QApplication.activePopupWidget():
            popup.close()

    QTimer.singleShot(0, look_and_close)
    press(views.rules, views.rules.limits_action)
    qtbot.waitUntil(lambda: bool(seen))
    assert seen == [True]
