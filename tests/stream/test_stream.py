from typing import ClassVar

import pytest

from workbench.errors import WorkbenchError
from workbench.nodes.outputs import TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.type import TypeNode
from workbench.stream.graph import Comment, Link
from workbench.stream.stream import Stream


class Source(TypeNode):
    min_inputs: ClassVar[int] = 0
    max_inputs: ClassVar[int] = 0


class Append(TypeNode):
    max_inputs: ClassVar[None] = None


@pytest.fixture
def stream():
    return Stream()


@pytest.fixture
def ids(stream):
    source = stream.add(Source(), name="Source")
    typed = stream.add(TypeNode(), after=source)
    split = stream.add(PartitionNode(), after=typed)
    return source, typed, split, stream.add(TableNode(), after=split)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        (1, 1, "itself"),
        (3, 1, "“Table” ends a branch"),
        (1, 0, "“Source” is a source"),
        (0, 1, "already linked"),
        (2, 1, "loop"),
        (0, 2, "“Partition” takes only 1 input"),
    ],
)
def test_an_illegal_link_is_refused_with_its_reason(stream, ids, source, target, reason):
    before = stream.graph
    with pytest.raises(WorkbenchError, match=reason):
        stream.link(ids[source], ids[target])
    assert stream.graph is before


def test_a_refused_edit_leaves_no_trace(stream, ids):
    before, changes = stream.graph, []
    stream.subscribe(changes.append)
    with pytest.raises(WorkbenchError):
        stream.add(TypeNode(), after=ids[3])
    assert stream.graph is before
    assert not changes


def test_restoring_a_snapshot_undoes_a_removal_and_says_what_came_back(stream, ids):
    before, changes = stream.graph, []
    stream.subscribe(changes.append)
    stream.remove([ids[1]])
    stream.restore(before)
    removal, undoing = changes
    assert removal.removed == undoing.added == [ids[1]]
    assert removal.unlinked == undoing.linked == [Link(ids[0], ids[1]), Link(ids[1], ids[2])]
    assert not removal.edited


def test_several_edits_make_one_change(stream, ids):
    comment = stream.add_comment(Comment("note"))
    changes = []
    stream.subscribe(changes.append)
    with stream.editing():
        stream.move({ids[0]: (5, 6), comment: (7, 8)})
        stream.configure(ids[2], PartitionNode(testing=50))
    assert [change.edited for change in changes] == [[ids[0], ids[2], comment]]
    assert stream.graph.comments[comment].position == (7, 8)


def test_an_empty_name_goes_back_to_the_nodes_own(stream, ids):
    stream.rename(ids[1], "类型")
    assert stream.graph.nodes[ids[1]].name == "类型"
    stream.rename(ids[1], "  ")
    assert stream.graph.nodes[ids[1]].name == "Type"


def test_splicing_and_bypassing_keep_the_order_of_inputs(stream):
    first, second, both, middle = (stream.add(node) for node in (Source(), Source(), Append(), TypeNode()))
    stream.link(first, both)
    stream.link(second, both)
    stream.splice(middle, Link(first, both))
    assert (stream.graph.inputs(both), stream.graph.inputs(middle)) == ([middle, second], [first])
    stream.bypass(middle)
    assert stream.graph.links == (Link(first, both), Link(second, both))


def test_a_pasted_fragment_has_new_ids_and_only_its_own_links(stream, ids):
    typed, split = stream.paste(stream.graph.fragment(ids[1:3]), offset=(10, 20))
    assert not {typed, split} & set(ids)
    assert stream.graph.downstream(typed) == [typed, split]
    assert stream.graph.inputs(typed) == []
    assert stream.graph.nodes[split].position == (10, 20)
