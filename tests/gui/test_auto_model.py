from tests.gui.gestures import double_click
from tests.streams import csv_source, customers, target
from workbench.nodes.auto_model import AutoModelNode


def test_the_leaderboard_fills_and_a_row_becomes_a_node(user, tmp_path):
    ids = user.given(csv_source(customers(), tmp_path / "c.csv"), target("buys"), AutoModelNode(others=False))
    outputs, early = user.window.results.outputs, []
    user.window.running.advanced.connect(
        lambda _run, status: status.interim and early.append(outputs.panel.report)
    )
    user.run()
    assert not all(each.is_over for each in early[0].standings.entries)
    panel = outputs.panel
    names = panel.section.sheet["Model"]
    assert [name for name in names if "★" in name] == [f"★ {panel.chosen.name}"]
    row = next(at for at, name in enumerate(names) if name.endswith("C&RT, 3 levels"))
    cell = panel.sheet.model().index(row, 1)
    panel.sheet.scrollTo(cell)
    double_click(panel.sheet.viewport(), panel.sheet.visualRect(cell).center())
    user.wait_for_run()
    (added,) = user.graph.nodes.keys() - set(ids)
    node = user.graph.nodes[added].node
    assert (node.key, node.max_depth, list(user.graph.inputs(added))) == ("cart", 3, [ids[1]])
    assert user.window.results.presenter.model.learner.max_depth == 3
