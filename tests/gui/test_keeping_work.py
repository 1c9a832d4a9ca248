import json
import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer

from tests.gui.user import STUDENTS
from workbench.gui import app, opener, recovery, workspace
from workbench.nodes.documents import load_stream, parse_stream, save_stream, stream_text
from workbench.nodes.partition import PartitionNode
from workbench.nodes.type import TypeNode
from workbench.stream.stream import Stream

EDIT_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from workbench.gui.window import MainWindow
from workbench.nodes.partition import PartitionNode

app = QApplication([])
window = MainWindow(Path(sys.argv[1]))
window.tabs.canvas.append(PartitionNode(testing=17))
app.exec()
"""


def autosaves(tmp_path):
    return list((tmp_path / "home" / "autosave").glob("*/[!.]*.json"))


def test_a_saved_stream_comes_back_whole_from_the_recent_files(open_window, tmp_path):
    user = open_window()
    user.given_students()
    user.run()
    with user.answering(tmp_path / "work"):
        user.press("Ctrl+S")
    graph = user.graph
    assert user.window.windowTitle() == "work — Tree Workbench"
    assert user.window.close()
    user = open_window()
    user.window.commands.menus["file"].aboutToShow.emit()
    user.window.commands.recent.actions()[0].trigger()
    user.wait_for_run()
    assert user.graph == graph and len(user.document.stream.models) == 1
    assert [user.window.results.presenter.model] == list(user.document.stream.models.values())
    user.run()
    assert not user.document.modified


def test_a_model_built_after_saving_is_unsaved_work(user, tmp_path):
    user.given_students()
    with user.answering(tmp_path / "work"):
        user.press("Ctrl+S")
    user.run()
    assert user.document.modified


def test_closing_asks_about_each_unsaved_stream(user, tmp_path):
    user.given(TypeNode())
    user.press("Ctrl+N")
    user.given(PartitionNode())
    with user.answering("Don't Save", "Cancel"):
        assert not user.window.close()
    assert len(user.window.workspace.documents) == 2
    with user.answering("Don't Save", "Save", tmp_path / "second"):
        assert user.window.close()
    assert [each.name for each in load_stream(tmp_path / "second.stream").graph.nodes.values()] == [
        "Partition"
    ]


def test_a_failed_save_keeps_the_window_open(user, tmp_path):
    user.document.path = tmp_path / "gone" / "work.stream"
    user.given(TypeNode())
    with user.answering("Save"):
        assert not user.window.close()
    assert "Cannot write" in user.notice and user.document.modified


@pytest.fixture
def slow_disk(user, tmp_path, monkeypatch):
    """A stream of one node is being saved as work.stream, which takes until the event is set."""
    ready = threading.Event()
    monkeypatch.setattr(workspace, "save_stream", lambda *given: ready.wait(30) and save_stream(*given))
    user.given(TypeNode())
    user.document.path = tmp_path / "work.stream"
    user.press("Ctrl+S")
    yield ready
    ready.set()


def test_an_edit_during_a_save_stays_unsaved_work(user, slow_disk, tmp_path):
    user.given(PartitionNode(), y=200)
    slow_disk.set()
    user.wait_for_run()
    assert len(load_stream(tmp_path / "work.stream").graph.nodes) == 1 and user.document.modified
    with user.answering("Save"):
        user.press("Ctrl+W")
    assert len(load_stream(tmp_path / "work.stream").graph.nodes) == 2


def test_closing_during_a_save_waits_for_it_and_asks_nothing(user, slow_disk, tmp_path):
    QTimer.singleShot(20, slow_disk.set)
    with user.answering():
        assert user.window.close()
        assert len(load_stream(tmp_path / "work.stream").graph.nodes) == 1


def test_a_save_that_fails_while_closing_is_asked_about(user, slow_disk, tmp_path):
    (tmp_path / "work.stream").mkdir()
    QTimer.singleShot(20, slow_disk.set)
    with user.answering("Cancel"):
        assert not user.window.close()
    assert "Cannot write" in user.notice


def test_streams_open_in_order_and_once_and_spare_what_was_built_meanwhile(user, tmp_path):
    files = [tmp_path / "a.stream", tmp_path / "b.stream"]
    for file in files:
        save_stream(Stream(), file)
    user.window.opener.open(*files, files[0])
    user.given(TypeNode())
    user.wait_for_run()
    assert [each.name for each in user.window.workspace.documents] == ["Stream 1", "a", "b"]


def test_a_damaged_stream_gets_a_message(user, tmp_path):
    (tmp_path / "bad.stream").write_text("{")
    user.drop_files(tmp_path / "bad.stream")
    assert "bad.stream" in user.notice


def test_opening_a_stream_whose_data_has_gone_offers_to_locate_it(user, tmp_path):
    user.given_students(path=tmp_path / "gone.xls")
    with user.answering(tmp_path / "work"):
        user.press("Ctrl+S", "Ctrl+W")
    user.drop_files(tmp_path / "work.stream")
    assert "gone.xls" in user.notice
    with user.answering(shutil.copy(STUDENTS, tmp_path / "found.xls")):
        user.push(user.window.notice.button)
    assert user.graph.files_read() == {tmp_path / "found.xls"} and not user.notice


def recover(user):
    user.window.recovery.restore()
    user.window.workspace.files.wait()


def test_a_killed_window_s_stream_is_recovered_once_and_a_living_one_s_never(open_window, tmp_path):
    user = open_window()
    with subprocess.Popen([sys.executable, "-c", EDIT_AND_WAIT, tmp_path / "home"]) as other:
        try:
            user.wait(lambda: autosaves(tmp_path) or other.poll() is not None)
            recover(user)
            assert not user.graph.nodes
        finally:
            other.kill()
    recover(user)
    assert [each.node for each in user.graph.nodes.values()] == [PartitionNode(testing=17)]
    assert user.document.modified and "brought back" in user.notice
    assert len(autosaves(tmp_path)) == 1
    second = open_window()
    recover(second)
    assert not second.graph.nodes
    with user.answering("Don't Save"):
        user.window.close()
    assert not autosaves(tmp_path)


def crash_with_changes_to(file, window_name="dead"):
    """The file holds an empty stream, and the autosave one node."""
    stream = Stream()
    save_stream(stream, file)
    stream.add(PartitionNode(), (0, 0))
    folder = file.parent / "home" / "autosave" / window_name
    folder.mkdir(parents=True)
    kept = {"name": file.stem, "path": str(file), "stream": stream_text(stream)}
    (folder / "one.json").write_text(json.dumps(kept))


def test_recovered_work_takes_the_place_of_its_unchanged_file(user, tmp_path):
    crash_with_changes_to(file := tmp_path / "work.stream")
    user.open_file(file)
    recover(user)
    assert [each.title for each in user.window.workspace.documents] == ["work •"]
    with user.answering():
        user.press("Ctrl+S")
    assert len(load_stream(file).graph.nodes) == 1


def test_of_two_recovered_versions_only_one_has_the_file(user, tmp_path):
    for window_name in ("first", "second"):
        crash_with_changes_to(file := tmp_path / "work.stream", window_name)
    recover(user)
    assert [each.path for each in user.window.workspace.documents] == [file, None]
    assert {json.loads(each.read_text())["path"] for each in autosaves(tmp_path)} == {str(file), None}


def test_a_recovered_stream_is_written_again_only_when_it_changes(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "_DELAY_MILLISECONDS", 1)
    written = []
    monkeypatch.setattr(recovery, "stream_text", lambda stream: written.append(stream) or stream_text(stream))
    user = open_window()
    crash_with_changes_to(tmp_path / "work.stream")
    recover(user)
    (kept,) = autosaves(tmp_path)
    assert kept.parent.name != "dead" and not written
    user.window.tabs.canvas.append(TypeNode())
    user.wait(lambda: len(parse_stream(json.loads(kept.read_text())["stream"]).graph.nodes) == 2)


def test_a_stream_opened_right_after_the_start_is_not_covered_by_a_recovered_one(user, tmp_path):
    crash_with_changes_to(tmp_path / "work.stream")
    save_stream(Stream(), wanted := tmp_path / "wanted.stream")
    app._load_the_rest(user.window, lambda: None)
    user.open_file(wanted)
    assert [each.name for each in user.window.workspace.documents] == ["work", "wanted"]
    assert user.document.path == wanted


def test_saving_removes_the_autosave(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "_DELAY_MILLISECONDS", 1)
    user = open_window()
    user.given(TypeNode())
    user.wait(lambda: autosaves(tmp_path))
    with user.answering(tmp_path / "work"):
        user.press("Ctrl+S")
    user.wait(lambda: not autosaves(tmp_path))


def test_a_damaged_autosave_is_set_aside(user, tmp_path):
    folder = tmp_path / "home" / "autosave" / "dead"
    folder.mkdir(parents=True)
    (folder / "one.json").write_text("[1")
    recover(user)
    assert "could not be brought back" in user.notice
    assert (folder.parent / "one.damaged").read_text() == "[1"


def test_nodes_pasted_while_a_stream_opens_are_not_lost(user, tmp_path, monkeypatch):
    user.click(*user.given(PartitionNode()))
    user.press("Ctrl+C", "Ctrl+N")
    save_stream(Stream(), file := tmp_path / "work.stream")
    opened = threading.Event()
    user.window.workspace.file_opened.connect(lambda: opened.set())
    monkeypatch.setattr(opener, "parse_stream", lambda text: opened.wait(30) and parse_stream(text))
    user.window.opener.open(file)
    user.window.opener.paste()
    assert user.document.path == file and len(user.graph.nodes) == 1
