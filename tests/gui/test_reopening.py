"""Models that were saved with a stream, before it is run again."""

import pytest

from workbench.nodes.documents import save_stream
from workbench.nodes.registry import NODES


def reopen(user, file):
    save_stream(user.document.stream, file)
    user.document.history.setClean()
    user.window.workspace.close(user.document)
    user.window.workspace.open(file)


def change(user, node_id):
    with user.document.edit("Edit") as stream:
        stream.configure(node_id, user.graph.nodes[node_id].node.changed(model_name="Other"))


@pytest.mark.parametrize("learner", ["c50", "cart", "bayes"])
def test_a_saved_model_goes_stale_with_its_node(user, tmp_path, learner):
    model, presenter = user.given_students(learner)[2], user.window.presenter
    user.run()
    reopen(user, tmp_path / "first.stream")
    assert presenter.model and not presenter.is_stale
    change(user, model)
    assert presenter.is_stale
    reopen(user, tmp_path / "second.stream")
    assert presenter.is_stale
    user.run()
    assert not presenter.is_stale


def test_a_click_on_a_node_shows_its_saved_model(user, tmp_path):
    _source, typed, first, *_rest = user.given_students()
    second = user.canvas.edits.add_after(NODES["cart"](), typed)
    user.run()
    reopen(user, tmp_path / "two.stream")
    for node_id, key in ((first, "c50"), (second, "cart")):
        user.click(node_id)
        assert user.window.presenter.model.learner.key == key
