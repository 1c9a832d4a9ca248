"""Nothing that matters is hidden, cut off or drawn as something else."""

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QFileDialog, QToolButton

from workbench.gui import theme
from workbench.gui.canvas.shapes import node_icon
from workbench.gui.questions import dress_file_dialog
from workbench.gui.views.strips import plain_label
from workbench.nodes.derive import DeriveNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import TableNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import ExcelSource


def test_the_notice_does_not_cover_the_node_that_failed(user):
    source, _table = user.given(ExcelSource(), TableNode(), y=user.canvas.height() - 70)
    user.run()
    notice, viewport = user.window.notice, user.canvas.viewport()
    node = user.canvas.mapFromScene(user.scene.nodes[source].sceneBoundingRect()).boundingRect()
    assert notice.isVisible()
    assert not QRect(viewport.mapTo(user.window.tabs, node.topLeft()), node.size()).intersects(
        notice.geometry()
    )


def test_the_file_dialogs_arrows_are_light_in_the_dark(qtbot):
    qtbot.addWidget(dialog := QFileDialog(options=QFileDialog.Option.DontUseNativeDialog))
    dress_file_dialog(None, dialog)
    theme.apply(theme.DARK)
    names = "backButton", "forwardButton", "toParentButton"
    arrows = [dialog.findChild(QToolButton, name).icon().pixmap(24).toImage() for name in names]
    theme.apply(theme.LIGHT)
    for arrow in arrows:
        pixels = [arrow.pixelColor(x, y) for x in range(24) for y in range(24)]
        assert min(pixel.lightness() for pixel in pixels if pixel.alpha() > 128) > 200


def test_a_nugget_shows_its_kind_of_model(qapp):
    tree, other_tree, network = (
        node_icon(NuggetNode, key).pixmap(40).toImage() for key in ("c50", "cart", "neural")
    )
    assert tree == other_tree != network


def test_a_number_is_never_cut_off_unmarked(qapp):
    whole, longer = plain_label("Age ≤ 10"), plain_label("Age ≤ 105000")
    for label in (whole, longer):
        label.resize(whole.fontMetrics().horizontalAdvance(whole.text()) + 1, 20)
    left = QRect(0, 0, whole.width() - 3, 20)
    assert whole.grab(left).toImage() != longer.grab(left).toImage()


def test_running_a_last_node_after_a_model_shows_its_records(user):
    model = user.given_students()[2]
    user.run()
    user.canvas.edits.add_after(DeriveNode(name="one", formula="1"), model)
    user.run()
    assert "one" in user.window.results.views.table.table.schema.names
    assert user.window.results.presenter.model


def test_the_stream_is_where_it_was_after_a_squeeze(user):
    source = user.given_students()[0]
    user.canvas.grab()
    before, size = user.spot(source), user.canvas.size()
    for passing in (size / 2, size):
        user.canvas.resize(passing)
    assert user.spot(source) == before


def test_a_run_with_nothing_new_keeps_the_model_on_show(user):
    typed = user.given_students()[1]
    user.canvas.edits.add_after(NODES["cart"](), typed)
    user.run()
    user.scene.select([])
    user.run()
    assert user.window.results.presenter.model.learner.key == "cart"
