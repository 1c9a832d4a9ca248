from workbench.cluster import session
from workbench.gui.dialogs.cluster import ClusterDialog
from workbench.nodes.large import LargeSource


def test_the_cluster_is_remembered_and_nothing_connects(open_window, monkeypatch):
    monkeypatch.setattr(session, "_open", {})
    monkeypatch.setattr(session, "_address", session.LOCAL)
    user = open_window()
    user.window.commands.cluster.trigger()
    dialog = user.window.findChild(ClusterDialog)
    assert dialog.local.isChecked() and not dialog.address.isEnabled()
    dialog.remote.click()
    dialog.address.setText(" tcp://scheduler.invalid:8786 ")
    dialog.accept()
    user.window.close()
    session.choose(session.LOCAL)
    open_window()
    assert session._address == "tcp://scheduler.invalid:8786" and not session._open


def test_the_large_table_dialog_takes_a_pattern_and_words(user, tmp_path):
    (node_id,) = user.given(LargeSource())
    dialog = user.open(node_id)
    dialog.control("path").line.setText(str(tmp_path / "*.csv"))
    dialog.control("missing").line.setText("-99， unknown")
    user.push(dialog.buttons["ok"])
    assert user.graph.nodes[node_id].node == LargeSource(path=tmp_path / "*.csv", missing=("-99", "unknown"))
