"""The welcome view, the examples, F1 and the walk-through."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QTreeWidget

from docs.generate import DOCS, walk_through
from tests.gui.gestures import LEFT, PLAIN
from tests.gui.user import STUDENTS
from workbench.gui import examples
from workbench.gui.dialogs.target import TargetDialog
from workbench.gui.examples import EXAMPLES
from workbench.gui.node_help import NodeHelp, show_node_help
from workbench.gui.welcome import Card
from workbench.nodes.documents import load_stream
from workbench.nodes.registry import NODES
from workbench.resources import resource


def click_card(user, title):
    user.window.docks.greet()
    user.push(next(each for each in user.window.welcome.widget().findChildren(Card) if each.title == title))
    user.window.workspace.files.wait()


def results(user, key):
    nodes = user.graph.nodes
    return [user.document.finished[each].result for each in nodes if nodes[each].node.key == key]


def shipped_files():
    return {path: path.read_bytes() for path in resource("samples").iterdir()}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.file)
def test_an_example_runs_from_the_welcome_and_explains_itself(user, example):
    before = shipped_files()
    click_card(user, example.title)
    user.wait_for_run()
    runnable = {each for each, placed in user.graph.nodes.items() if not placed.node.files_written()}
    assert user.document.finished.keys() == runnable and user.window.results.presenter.model.size > 1
    assert user.window.docks.tree.isVisible() and not user.window.welcome.isVisible()
    told = " ".join(comment.text for comment in user.graph.comments.values())
    assert any(origin in told for origin in ("Synthetic data", "CC BY 4.0", "Han and Kamber"))
    assert not user.document.modified and shipped_files() == before


def test_costs_trade_accuracy_for_fewer_dear_mistakes(user):
    click_card(user, "Credit risk")
    user.wait_for_run()
    equal, costed = (each.output.evaluations[0].headline.figures for each in results(user, "analysis"))
    assert equal.classes == ("bad", "good") and costed.accuracy < equal.accuracy
    assert 2 * costed.matrix[0, 1] < equal.matrix[0, 1] and costed.matrix[1, 0] > equal.matrix[1, 0]


def test_the_lesson_leads_to_the_gain_that_it_quotes(user):
    click_card(user, "Who buys a computer?")
    user.wait_for_run()
    user.come_back()
    user.press("Ctrl+I")
    labels = user.window.results.inspecting.panel.findChildren
    user.wait(lambda: any("age" in each.text() and "0.2467" in each.text() for each in labels(QLabel)))


def test_an_example_is_translated_as_it_opens(user, monkeypatch):
    path = resource("samples", "Credit.stream")
    monkeypatch.setattr(examples, "_", lambda text: f"«{text}»")
    user.open_file(path)
    assert all(comment.text.startswith("«") for comment in user.graph.comments.values())
    assert "«With costs»" in [placed.name for placed in user.graph.nodes.values()]


def test_an_example_never_exports_into_the_programs_folder(user):
    user.open_file(resource("samples", "Shop.stream"))
    (written,) = (path for placed in user.graph.nodes.values() for path in placed.node.files_written())
    assert written.parent != resource("samples")


def test_a_shipped_stream_is_never_saved_over(user, tmp_path, monkeypatch):
    shipped = tmp_path / "program" / "Students.stream"
    shipped.parent.mkdir()
    shipped.write_bytes(original := resource("samples", "Students.stream").read_bytes())
    monkeypatch.setattr("workbench.resources.resource", lambda: shipped.parent)
    user.open_file(shipped)
    user.given(NODES["sort"]())
    with monkeypatch.context() as patch:
        patch.setattr("workbench.gui.workspace.ask_where_to_save", lambda *_question: shipped)
        user.tool("save")
    assert shipped.read_bytes() == original and "belongs to the program" in user.notice
    with user.answering(tmp_path / "mine.stream"):
        user.tool("save")
    assert load_stream(tmp_path / "mine.stream").graph.nodes.keys() == user.graph.nodes.keys()


def test_the_welcome_opens_data_and_recent_streams(user, tmp_path):
    with user.answering(STUDENTS):
        click_card(user, "Open Data…")
    user.showing(TargetDialog).reject()
    user.given(NODES["sort"]())
    with user.answering(tmp_path / "R&D <b>.stream"):
        user.tool("save")
    user.window.workspace.close(user.document)
    click_card(user, "R&D <b>.stream")
    assert user.document.path == tmp_path / "R&D <b>.stream" and not user.window.welcome.isVisible()


@pytest.mark.parametrize("name", ["gone.stream", "gone.model"])
def test_a_recent_file_that_has_gone_leaves_the_welcome_open(user, tmp_path, name):
    user.window.workspace.remember(tmp_path / name)
    click_card(user, name)
    assert name in user.notice and user.window.welcome.isVisible()


def test_the_welcome_stays_while_a_stream_is_built_and_leaves_the_layout_as_it_was(user):
    docks = user.window.docks
    before = [dock.geometry() for dock in (docks.tree, docks.rules, docks.table)]
    docks.greet()
    user.given_students()
    assert user.window.welcome.isVisible() and user.canvas.isVisible() and not docks.tree.isVisible()
    user.run()
    assert [dock.geometry() for dock in (docks.tree, docks.rules, docks.table)] == before
    assert not user.window.welcome.isVisible()


def test_closing_at_the_welcome_remembers_the_real_layout_and_reset_restores_the_usual(user, tmp_path):
    user.window.docks.rules.close()
    user.window.docks.greet()
    user.window.close()
    again = type(user.window)(tmp_path / "home")
    assert again.docks.welcome.isHidden() and again.docks.rules.isHidden() and not again.docks.tree.isHidden()
    again.docks.greet()
    again.docks.reset()
    assert again.docks.welcome.isHidden() and not again.docks.rules.isHidden()
    again.close()


def test_an_empty_output_dock_does_not_cover_the_next_examples_tree(user):
    for title in ("Loans", "Shop"):
        click_card(user, title)
        user.wait_for_run()
    assert not user.window.results.views.tree.visibleRegion().isEmpty()


def test_f1_explains_the_node_on_the_canvas_in_the_palette_or_in_its_dialog(user):
    def helped():
        dialog = user.showing(NodeHelp)
        text = dialog.page.toPlainText()
        dialog.close()
        user.come_back()
        return text

    (partition,) = user.given(NODES["partition"]())
    user.click(partition)
    user.press("F1")
    assert helped().startswith("Partition\n")
    QTest.mouseClick(user.window.node_palette.strip.viewport(), LEFT, PLAIN, user.palette_spot("cart"))
    user.press("F1")
    assert helped().startswith("C&RT\n")
    user.press("Esc")
    user.wait(user.open(partition).isActiveWindow)
    user.press("F1")
    user.wait(lambda: any(each.isVisible() for each in user.window.findChildren(NodeHelp)))
    assert "Testing (%)" in helped()


def test_f1_lists_the_keys_when_no_node_is_selected(user):
    user.press("F1")
    assert any(
        each.window().windowTitle() == "Mouse and Keys" for each in user.window.findChildren(QTreeWidget)
    )


def test_help_keeps_every_description_as_it_is_written(user):
    for kind in NODES.values():
        show_node_help(user.window, kind)
        text = user.showing(NodeHelp).page.toPlainText()
        for name, declared in kind.model_fields.items():
            assert f"({name})" not in text or (declared.description or "") in text
        assert kind.description in text


def test_every_tab_of_the_palette_is_in_sight_on_a_laptop(user):
    palette = user.window.node_palette
    assert palette.tabs.tabRect(palette.tabs.count() - 1).right() < palette.tabs.width()
    user.press("Ctrl+2")
    assert palette.search.width() >= 100


def test_the_walk_through_gives_the_figures_that_it_quotes(user):
    page, seen = (DOCS / "walk-through.md").read_text(encoding="utf-8"), []
    for name, widget in walk_through(user.window):
        seen.append(name)
        if name == "selection":
            figures = results(user, "analysis")[0].output.evaluations[0].headline.figures
            assert f"{figures.accuracy:.1%} of the {figures.total} test" in page
            assert f"would get {figures.baseline_accuracy:.1%}" in page
            assert f"has {user.window.results.presenter.model.size} leaves" in page
        elif name == "inspector":
            assert any("0.2441" in each.text() for each in widget.findChildren(QLabel)) and "0.2441" in page
        elif name == "scoring":
            scored = results(user, "nugget")[0]
            assert f"holds {scored.model.size} rules" in page and scored.model.is_rule_set
            assert f"Each of the {scored.table.frame['$C-Takes part'].count()} students" in page
    assert sorted(seen) == sorted(each.stem for each in (DOCS / "images").iterdir())
