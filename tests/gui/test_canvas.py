from itertools import combinations

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.gestures import CONTROL, LEFT, MIDDLE, PLAIN, choose, context_menu, turn_wheel
from tests.gui.user import STUDENTS
from workbench.gui.canvas.layout import tidy
from workbench.gui.canvas.view import DraggedNode
from workbench.gui.catalog import find_nodes
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.sources import source_for
from workbench.nodes.type import TypeNode
from workbench.stream.stream import Stream

ALT = Qt.KeyboardModifier.AltModifier


def test_double_clicks_in_the_palette_build_a_branching_stream(user):
    (source,) = user.given(source_for(STUDENTS))
    user.click(source)
    typed, learner, table, analysis = map(user.add, ["type", "c50", "table", "analysis"])
    assert user.graph.links == ((source, typed), (typed, learner), (learner, table), (learner, analysis))
    for first, second in combinations(user.graph.nodes, 2):
        assert (user.spot(first) - user.spot(second)).manhattanLength() >= 70
    assert all(user.canvas.viewport().rect().contains(user.spot(each)) for each in user.graph.nodes)


def test_a_click_in_the_palette_then_on_the_canvas_places_one_node(user):
    QTest.mouseClick(user.window.node_palette.strip.viewport(), LEFT, PLAIN, user.palette_spot("type"))
    user.click((200, 120))
    user.click((400, 120))
    assert [(each.name, each.position) for each in user.graph.nodes.values()] == [("Type", (200, 120))]


def test_a_node_from_the_palette_dropped_on_a_link_is_spliced_in_and_given_room(user):
    first, last = user.given(TypeNode(), TableNode())
    user.drop(DraggedNode(PartitionNode()), user.canvas.viewport(), user.spot((135, 70)))
    (middle,) = user.scene.selected_nodes()
    assert set(user.graph.links) == {(first, middle), (middle, last)}
    assert [user.graph.nodes[each].position[0] for each in (first, middle, last)] == [70, 200, 330]
    user.press("Ctrl+Z")
    assert user.graph.links == ((first, last),)


def test_a_drag_is_one_step_of_undo_and_escape_abandons_it(user):
    (node,) = user.given(TypeNode())
    user.drag(node, (150, 170))
    assert user.graph.nodes[node].position == (150, 170)
    user.press("Ctrl+Z")
    assert user.scene.nodes[node].pos() == QPointF(70, 70)
    user.press("Ctrl+Y")
    user.drag(node, (300, 100), release=False)
    user.press("Esc")
    QTest.mouseRelease(user.canvas.viewport(), LEFT)
    assert user.graph.nodes[node].position == user.scene.nodes[node].pos().toTuple() == (150, 170)


@pytest.mark.parametrize("way", ["port", "middle", "alt", "F2 and click", "keys alone"])
def test_every_way_to_link(user, way):
    first, second = user.given(TypeNode(), TableNode(), linked=False)
    if way == "port":
        user.drag(user.port(first), second)
    elif way == "middle":
        user.drag(first, second, button=MIDDLE)
    elif way == "alt":
        user.drag(first, second, modifier=ALT)
    elif way == "F2 and click":
        user.click(first)
        user.press("F2")
        user.click(second)
    else:
        user.press("Right", "F2", "Right", "Return")
    assert user.graph.links == ((first, second),)
    assert len(user.scene.items()) == 3


def test_an_illegal_link_is_refused_with_the_reason(user):
    first, second = user.given(TypeNode(), PartitionNode())
    steps = user.document.history.count()
    user.drag(user.port(second), first)
    assert "loop" in user.notice
    assert user.graph.links == ((first, second),)
    assert user.document.history.count() == steps


def test_a_link_let_go_on_empty_canvas_searches_for_a_node(user):
    (first,) = user.given(TypeNode())
    user.drag(user.port(first), (250, 150))
    user.type("anal")
    user.press("Return")
    ((source, target),) = user.graph.links
    assert (source, user.graph.nodes[target].node) == (first, AnalysisNode())


@pytest.mark.parametrize("dragged", ["node", "link"])
def test_splicing_a_node_that_is_on_the_canvas(user, dragged):
    first, last = user.given(TypeNode(), TableNode())
    (loose,) = user.given(PartitionNode(), y=200)
    user.drag(*((loose, (135, 70)) if dragged == "node" else ((135, 70), loose)))
    assert set(user.graph.links) == {(first, loose), (loose, last)}


def test_bypass_disconnect_and_deleting_a_link(user):
    first, middle, last = user.given(TypeNode(), PartitionNode(), TableNode())
    user.double_click(middle, MIDDLE)
    assert user.graph.links == ((first, last),)
    user.press("Ctrl+Z")
    user.click(middle)
    user.press("F3")
    assert user.graph.links == ()
    user.press("Ctrl+Z")
    user.click((135, 70))
    user.press("Del")
    assert user.graph.links == ((middle, last),)
    assert len(user.graph.nodes) == 3


def test_a_band_selects_and_copies_keep_their_links_in_another_stream(user):
    first, second, _third = user.given(TypeNode(), PartitionNode(testing=12), TableNode())
    user.drag((15, 15), (240, 140))
    assert user.scene.selected_nodes() == [first, second]
    user.press("Ctrl+C", "Ctrl+N", "Ctrl+V")
    assert len(user.window.workspace.documents) == 2
    assert [each.node for each in user.graph.nodes.values()] == [TypeNode(), PartitionNode(testing=12)]
    assert len(user.graph.links) == 1
    user.press("Ctrl+Alt+D")
    assert len({each.position for each in user.graph.nodes.values()}) == 4
    user.press("Ctrl+A", "Ctrl+X")
    assert not user.scene.items()


def test_pasting_what_is_no_stream_is_refused(user):
    QApplication.clipboard().setText('{"format": "tree-workbench stream"')
    user.press("Ctrl+V")
    assert "damaged" in user.notice and not user.document.modified


def test_selection_keys(user):
    first, second, third = user.given(TypeNode(), PartitionNode(), TableNode())
    user.click(second)
    user.press("Ctrl+Q")
    assert user.scene.selected_nodes() == [second, third]
    user.click(third, CONTROL)
    user.press("Left", "Alt+Down")
    assert user.scene.selected_nodes() == [first]
    assert user.graph.nodes[first].position == (70, 80)


def test_renaming_in_place(user):
    (node,) = user.given(TypeNode())
    user.click(node)
    user.press("Ctrl+Alt+R")
    user.type("<b>Roles</b>x")
    user.press("Backspace", "Return")
    assert user.graph.nodes[node].name == "<b>Roles</b>"
    assert "&lt;b&gt;Roles" in user.scene.nodes[node].toolTip()
    user.press("Ctrl+Alt+R")
    user.type("never mind")
    user.press("Esc")
    assert user.graph.nodes[node].name == "<b>Roles</b>"


def test_a_comment_is_written_where_the_menu_opened_and_can_be_resized(user):
    choose(context_menu(user.canvas.viewport(), user.spot((200, 100))), "Comment")
    user.type("Look here")
    user.click((20, 20))
    user.drag((376, 176), (416, 206))
    (comment,) = user.graph.comments.values()
    assert (comment.text, comment.position, comment.size) == ("Look here", (200, 100), (220, 110))


def test_zoom_keeps_the_point_under_the_pointer_and_fit_brings_everything_back(user):
    first, *_between, last = user.given(*[TypeNode()] * 9)
    before = user.spot(first)
    turn_wheel(user.canvas.viewport(), before, 3, CONTROL)
    assert user.canvas.zoom == pytest.approx(1.2**3)
    assert (user.spot(first) - before).manhattanLength() <= 2
    user.drag((130, 150), (160, 150), button=MIDDLE)
    assert user.spot(first).x() - before.x() == pytest.approx(30 * 1.2**3, abs=4)
    user.tool("fit")
    assert all(user.canvas.viewport().rect().contains(user.spot(each)) for each in (first, last))


def test_undoing_in_the_middle_of_a_drag_ends_the_drag(user):
    (node,) = user.given(TypeNode())
    user.drag(user.port(node), (300, 100), release=False)
    user.press("Ctrl+Z")
    QTest.mouseRelease(user.canvas.viewport(), LEFT)
    assert not user.scene.items()


def test_tidy_puts_chains_in_rows_and_no_two_nodes_together():
    stream = Stream()
    top = stream.add(TypeNode(), (0, 0))
    chain = stream.add(TypeNode(), (-50, 900), after=top)
    ends = [stream.add(TableNode(), (3, 3), after=each) for each in (chain, chain, top)]
    other = stream.add(TypeNode(), (7, 500))
    at = tidy(stream.graph)
    assert len(set(at.values())) == len(stream.graph.nodes)
    assert all(at[source][0] < at[target][0] for source, target in stream.graph.links)
    assert at[chain][1] == at[ends[0]][1]
    assert at[other][1] == max(y for _x, y in at.values())


@pytest.mark.parametrize(
    ("query", "key"), [("c5", "c50"), ("C&R", "cart"), ("cart", "cart"), ("confusion", "analysis")]
)
def test_search_finds_names_and_descriptions(query, key):
    assert find_nodes(query)[0].key == key


def test_palette_search_adds_its_first_match_on_enter(user):
    user.press("Ctrl+2")
    user.type("partit")
    user.press("Return")
    assert [each.name for each in user.graph.nodes.values()] == ["Partition"]
