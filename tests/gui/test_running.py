import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tests.gui.gestures import LEFT, PLAIN, double_click
from tests.gui.user import STUDENTS, TARGET, Gate
from workbench.gui import examples
from workbench.gui.background import wait_for_jobs
from workbench.gui.canvas.items import Mark
from workbench.gui.dialogs.node_dialog import NodeDialog
from workbench.gui.dialogs.target import TargetDialog
from workbench.models.storage import load_model
from workbench.nodes.exports import CsvExport
from workbench.nodes.outputs import TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import PastedSource, source_for
from workbench.nodes.type import TypeNode


def marks(user, *ids):
    return [user.scene.nodes[each].mark for each in ids]


@pytest.fixture
def gated(user):
    """A run that is waiting in its second node."""
    Gate.opened.clear()
    ids = user.given(source_for(STUDENTS), Gate(), TableNode())
    user.tool("run")
    user.wait(lambda: user.scene.nodes[ids[1]].progress == 0.4)
    return ids


def test_a_run_fills_the_docks_and_the_manager(user):
    ids = user.given_students()
    user.run()
    window = user.window
    assert set(marks(user, *ids)) == {Mark.DONE}
    user.wait(lambda: (subject := window.results.views.selection.subject) and subject.analysis)
    assert window.results.views.selection.subject.model is user.document.stream.models[ids[2]]
    assert (window.manager.models.count(), window.manager.outputs.count()) == (1, 2)


def test_results_are_stale_after_a_change_of_setting_but_not_after_a_move(user):
    source, typed, learner, analysis, _table = user.given_students()
    user.run()
    banner = user.window.results.views.tree.stale_notice
    user.drag(typed, (200, 170))
    assert not banner.isVisible()
    with user.document.edit("Edit") as stream:
        stream.configure(learner, NODES["c50"](output="rules"))
    assert marks(user, source, typed, learner, analysis) == [Mark.DONE, Mark.DONE, Mark.STALE, Mark.STALE]
    assert banner.isVisible()
    assert "out of date" in user.window.manager.outputs.item(0).text()
    user.tool("undo")
    assert not banner.isVisible()
    user.tool("redo")
    user.run()
    assert user.window.results.presenter.model.is_rule_set and not banner.isVisible()
    assert user.document.statuses[source].reused


def test_a_changed_file_makes_results_stale(user, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("a,b\n1,2\n")
    source, _table = user.given(source_for(file), TableNode())
    user.run()
    file.write_text("a,b\n1,2\n3,4\n")
    user.document.check_files()
    assert marks(user, source) == [Mark.STALE] and user.window.results.views.table.stale_notice.isVisible()


def test_previewed_records_and_the_tree_go_stale_apart(user):
    source, _typed, learner, *_outputs = user.given_students()
    with user.document.edit("Given") as stream:
        aside = stream.add(PartitionNode(), (200, 170), source)
    user.run()
    user.click(aside)
    user.press("F4")
    user.wait_for_run()
    views = user.window.results.views

    def stale_after(node_id, node):
        with user.document.edit("Edit") as stream:
            stream.configure(node_id, node)
        stale = [panel for panel in (views.tree, views.table) if panel.stale_notice.isVisible()]
        user.document.history.undo()
        return stale

    assert stale_after(aside, PartitionNode(testing=17)) == [views.table]
    assert stale_after(learner, NODES["c50"](output="rules")) == [views.tree]


def test_a_failing_node_turns_red_and_names_cause_and_cure(user):
    source, typed, learner = user.given(source_for(STUDENTS), TypeNode(), NODES["c50"]())
    user.run()
    assert marks(user, source, typed, learner) == [Mark.DONE, Mark.DONE, Mark.FAILED]
    assert "No field is the target" in user.notice and "Type node" in user.notice
    assert user.window.messages.findItems(user.notice, Qt.MatchFlag.MatchExactly)


def test_a_node_set_aside_does_not_fail_the_run(user):
    ids = user.given(source_for(STUDENTS), TableNode()) + user.given(TypeNode(), y=200)
    user.run()
    assert marks(user, *ids) == [Mark.DONE, Mark.DONE, Mark.NONE]


def test_progress_shows_and_stop_frees_the_window_and_the_worker(user, gated):
    assert marks(user, *gated) == [Mark.DONE, Mark.RUNNING, Mark.WAITING]
    assert user.window.status.currentMessage() == "Gate: Waiting at the gate"
    user.tool("stop")
    assert marks(user, *gated) == [Mark.DONE, Mark.NONE, Mark.NONE]
    assert not user.window.commands.stop.isEnabled()
    assert wait_for_jobs(30)


def test_deleting_a_running_node(user, gated):
    user.click(gated[1])
    user.press("Del")
    Gate.opened.set()
    user.wait_for_run()
    assert marks(user, gated[0], gated[2]) == [Mark.DONE, Mark.STALE]
    assert user.window.results.views.table.stale_notice.isVisible()


def test_a_run_of_another_stream_waits_its_turn(user, gated):
    first = user.document
    user.press("Ctrl+N")
    _source, table = user.given(source_for(STUDENTS), TableNode())
    user.tool("run")
    assert user.window.running.current.document is first
    Gate.opened.set()
    user.wait(lambda: table in user.document.finished)
    assert gated[2] in first.finished


def test_running_another_branch_waits_but_running_the_same_one_starts_afresh(user, gated):
    first = user.window.running.current
    user.tool("run")
    assert first.stopped
    user.click(gated[0])
    beside = user.add("table")
    user.tool("run_from_here")
    Gate.opened.set()
    user.wait(lambda: {beside, gated[2]} <= user.document.finished.keys())


def test_add_to_stream_takes_the_model_that_is_on_show(user):
    _source, typed, learner, *_outputs = user.given_students()
    user.click(typed)
    second = user.add("cart")
    user.run()
    manager = user.window.manager
    for node in (second, learner):
        user.click(node)
        user.push(manager.tools.widgetForAction(manager.add_action))
        assert (
            user.graph.nodes[user.scene.selected_nodes()[0]].node.model is user.document.stream.models[node]
        )


def test_closing_a_stream_ends_its_run(user, gated):
    with user.answering("Don't Save"):
        user.press("Ctrl+W")
    assert user.window.running.current is None and wait_for_jobs(30)


def test_a_dropped_file_asks_only_for_the_target_and_gives_a_tested_tree(user):
    user.drop_files(STUDENTS)
    dialog = user.showing(TargetDialog)
    user.wait(dialog.build_button.isEnabled)
    assert dialog.fields.currentItem().text(0) == TARGET
    user.push(dialog.build_button)
    user.wait_for_run()
    assert [each.name for each in user.window.workspace.documents] == ["学生"]
    assert set(marks(user, *user.graph.nodes)) == {Mark.DONE}
    assert user.window.results.presenter.model.target.name == TARGET
    assert all(user.canvas.viewport().rect().contains(user.spot(each)) for each in user.graph.nodes)


def test_a_dropped_file_that_cannot_be_read_says_why(user, tmp_path):
    (tmp_path / "empty.csv").touch()
    user.drop_files(tmp_path / "empty.csv")
    dialog = user.showing(TargetDialog)
    user.wait(lambda: "empty" in dialog.about.text())
    assert not dialog.build_button.isEnabled()


def test_a_doubt_about_a_dropped_file_is_shown_with_its_fix(user, tmp_path):
    file = tmp_path / "marks.csv"
    file.write_text("mark,passed\nabsent,no\n" + "".join(f"{mark},{mark > 59}\n" for mark in range(30, 90)))
    user.drop_files(file)
    dialog = user.showing(TargetDialog)
    user.wait(dialog.notes.isVisible)
    user.push(dialog.notes.findChild(QPushButton))
    user.wait(dialog.build_button.isEnabled)
    user.push(dialog.source_button)
    (placed,) = user.graph.nodes.values()
    assert placed.node.as_number == ("mark",)


def test_a_pasted_table_becomes_a_source(user):
    user.given(TypeNode())
    QApplication.clipboard().setText("a\tb\n1\tx\n2\ty\n")
    user.press("Ctrl+V", "F4")
    user.wait_for_run()
    (source,) = user.scene.selected_nodes()
    assert user.document.finished[source].result.table.frame["a"].tolist() == [1, 2]


def test_a_nugget_scores_the_second_sheet(user):
    user.given_students()
    user.run()
    (newcomers,) = user.given(source_for(STUDENTS, sheet="新生"), y=200)
    user.click(newcomers)
    manager = user.window.manager
    user.push(manager.tools.widgetForAction(manager.add_action))
    table = user.add("table")
    user.run()
    scored = user.document.finished[table].result.output
    assert len(scored) == 60 and scored.frame[f"$C-{TARGET}"].notna().all()


def test_models_are_saved_deleted_and_loaded(user, tmp_path):
    user.given_students()
    user.run()
    manager, (model,) = user.window.manager, user.document.stream.models.values()
    with user.answering(tmp_path / "kept"):
        user.push(manager.tools.widgetForAction(manager.save_action))
    user.wait_for_run()
    assert load_model(tmp_path / "kept.model").fingerprint == model.fingerprint
    first = manager.models.visualItemRect(manager.models.item(0)).center()
    QTest.mouseClick(manager.models.viewport(), LEFT, PLAIN, first)
    manager.models.setFocus()
    user.press("Del")
    assert not user.document.stream.models and len(user.graph.nodes) == 5
    user.press("Ctrl+Z")
    user.drop_files(tmp_path / "kept.model")
    assert [each.fingerprint for each in user.document.stream.models.values()] == [model.fingerprint] * 2
    double_click(manager.models.viewport(), first)
    assert user.graph.nodes[user.scene.selected_nodes()[0]].node.model is model


def test_an_export_asks_before_replacing_a_file_that_it_did_not_write(user, tmp_path):
    file = tmp_path / "out.csv"
    file.write_text("precious")
    user.given(PastedSource(text="a,b\n1,2\n"), CsvExport(path=file))
    for answer in ("Cancel", "Run Without Replacing"):
        with user.answering(answer) as asked:
            user.run()
        assert str(file) in asked[0] and file.read_text() == "precious"
    with user.answering("Replace"):
        user.run()
    assert "1,2" in file.read_text()
    with user.answering():
        user.run()


def test_a_file_that_has_gone_can_be_located(user, tmp_path):
    file, moved = tmp_path / "old.xls", tmp_path / "new.xls"
    source, _table = user.given(source_for(file), TableNode())
    shutil.copy(STUDENTS, moved)
    user.run()
    with user.answering(moved):
        user.push(user.window.notice.button)
    user.run()
    assert len(user.document.finished[source].result.table) == 400


def test_the_example_runs_and_closes_without_a_question(user):
    user.open_file(examples.STUDENTS.path)
    user.wait_for_run()
    assert user.window.results.presenter.model.size > 1
    with user.answering():
        assert user.window.close()


@pytest.mark.parametrize("between", [(), (TypeNode(), PartitionNode())])
def test_a_learner_without_a_target_leads_to_a_type_node(user, between):
    *_before, learner = user.given(source_for(STUDENTS), *between, NODES["c50"]())
    user.run()
    assert "No field is the target" in user.notice
    user.push(user.window.notice.button)
    (typed,) = (each for each, placed in user.graph.nodes.items() if isinstance(placed.node, TypeNode))
    assert user.showing(NodeDialog).node_id == typed and typed in user.graph.upstream(learner)
    assert len({each.position for each in user.graph.nodes.values()}) == len(user.graph.nodes)
