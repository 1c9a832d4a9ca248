"""Models that were saved with a stream, before it is run again."""

import pytest

from tests.streams import csv_source, customers, target
from workbench.gui.canvas.items import Mark
from workbench.nodes.documents import save_stream
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES


def reopen(user, file):
    save_stream(user.document.stream, file)
    user.document.history.setClean()
    user.window.workspace.close(user.document)
    user.open_file(file)


def change(user, node_id):
    with user.document.edit("Edit") as stream:
        stream.configure(node_id, user.graph.nodes[node_id].node.changed(model_name="Other"))


def test_a_saved_model_goes_stale_with_its_node(user, tmp_path):
    model, presenter = user.given_students()[2], user.window.results.presenter
    user.run()
    reopen(user, tmp_path / "first.stream")
    assert presenter.model and not presenter.is_stale
    change(user, model)
    assert presenter.is_stale
    reopen(user, tmp_path / "second.stream")
    assert presenter.is_stale
    user.run()
    assert not presenter.is_stale


@pytest.fixture
def built(user, tmp_path):
    """A tree in a folder with its data: the ids of the source, a Type, a Partition and the learner."""
    (tmp_path / "work").mkdir()
    source = csv_source(customers(), tmp_path / "work" / "data.csv")
    ids = user.given(source, target("buys"), PartitionNode(), NODES["c50"]())
    user.run()
    return ids


def is_marked(user, node_id):
    """The docks and the canvas must agree."""
    user.wait_for_run()
    is_stale = user.window.results.views.tree.stale_notice.isVisible()
    assert is_stale == (user.scene.nodes[node_id].mark is Mark.STALE)
    return is_stale


def test_a_model_that_was_stale_when_saved_is_so_until_the_change_is_taken_back(user, built, tmp_path):
    with user.document.edit("Edit") as stream:
        stream.configure(built[2], PartitionNode(testing=10))
    reopen(user, tmp_path / "work" / "a.stream")
    assert is_marked(user, built[3])
    with user.document.edit("Edit") as stream:
        stream.configure(built[2], PartitionNode())
    assert not is_marked(user, built[3])


def test_a_saved_model_survives_a_move_but_not_new_data(user, built, tmp_path):
    reopen(user, tmp_path / "work" / "a.stream")
    user.window.workspace.close(user.document)
    moved = (tmp_path / "work").rename(tmp_path / "moved")
    user.open_file(moved / "a.stream")
    assert not is_marked(user, built[3])
    user.window.workspace.close(user.document)
    customers(100).to_csv(moved / "data.csv", index=False)
    user.open_file(moved / "a.stream")
    assert is_marked(user, built[3])


def test_undo_brings_a_deleted_model_back_as_stale_as_it_is(user, built, tmp_path):
    user.document.edit_model("Delete", built[3], None)
    customers(100).to_csv(tmp_path / "work" / "data.csv", index=False)
    user.run()
    user.document.history.undo()
    reopen(user, tmp_path / "work" / "a.stream")
    assert user.window.results.presenter.model.records > 100 and is_marked(user, built[3])


def test_a_file_that_does_not_say_what_its_model_was_built_from_is_not_trusted(user, built, tmp_path):
    user.document.stream.built_from.clear()
    reopen(user, tmp_path / "work" / "a.stream")
    assert is_marked(user, built[3])


def test_a_click_on_a_node_shows_its_saved_model(user, tmp_path):
    _source, typed, first, *_rest = user.given_students()
    second = user.canvas.edits.add_after(NODES["cart"](), typed)
    user.run()
    reopen(user, tmp_path / "two.stream")
    for node_id, key in ((first, "c50"), (second, "cart")):
        user.click(node_id)
        assert user.window.results.presenter.model.learner.key == key
