"""Taking the training records to a node of a finished tree, and hearing its offers again."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.induction.dataset import RECORD, Data
from workbench.induction.division import divide_records
from workbench.induction.draft import Draft, new_draft
from workbench.induction.growth import Growth
from workbench.induction.kernel import kernel
from workbench.induction.splits import write_test
from workbench.induction.subtree import OFFER, PLAN, describe_node, grow_subtree
from workbench.induction.tree import NODE, Floats, Longs, Structs, Tree
from workbench.induction.workspace import Search, Workspace
from workbench.task import Task

_NO_LISTS = np.empty((0, 0), np.int64)


class Hearing(NamedTuple):
    """What the grower's own steps make of a node's records."""

    may_split: bool
    """Whether the grower would have looked for a split at all."""
    search: Search
    """As `offer_splits` left its offers and routes."""
    stump: Tree
    """Its root is the node as described, with the chosen split if there is one. It has no children."""
    counts: Floats


def records_at(growth: Growth, tree: Tree, node: int, task: Task) -> Structs:
    records, path = growth.grower.dataset.records(growth.weights), tree.path(node)
    draft, workspaces = growth.grower.room_for(growth.looking, tree)
    with workspaces.borrowed() as work:
        for parent, child in pairwise(path):
            task.check()
            records = _divided(growth, draft, work, parent, records)[child - tree.children(parent).start]
    return records


def leaves_under(
    growth: Growth, tree: Tree, node: int, records: Structs, task: Task
) -> Iterator[tuple[int, Structs]]:
    """Each leaf that any of the node's records reach, with those records."""
    draft, workspaces = growth.grower.room_for(growth.looking, tree)
    waiting = [(node, records)]
    with workspaces.borrowed() as work:
        while waiting:
            task.check()
            node, records = waiting.pop()
            if not tree.is_leaf[node]:
                waiting += zip(tree.children(node), _divided(growth, draft, work, node, records), strict=True)
            elif len(records):
                yield node, records


def hear(growth: Growth, records: Structs, depth: int, task: Task) -> Hearing:
    """There must be some records. Fields make their offers even where the grower would have stopped."""
    grower, method = growth.grower, growth.looking
    draft, workspaces = grower.room_for(method, None)
    may_split = describe_node(method, draft, 0, records, depth)
    lists = grower.sorted_lists(workspaces, records, len(records))
    task.check()
    with workspaces.borrowed() as work:
        _plan(growth, draft, work, (0, 0, len(records), depth), records, lists)
        search = work.search._replace(offers=work.search.offers.copy(), routes=work.search.routes.copy())
    stump = Tree(draft.nodes[:1].copy(), draft.counts[:1].copy(), draft.tests, draft.routes)
    return Hearing(may_split, search, stump, stump.counts[0])


def offered_tests(data: Data, search: Search, placement: int) -> Tree:
    """A node for each field, with the test that `choose_split` would write for its offer."""
    count = len(data.fields)
    draft = new_draft(0, 0, count, len(search.routes))
    _write_offers(data, search, placement, draft)
    nodes = np.zeros(count, NODE)
    nodes["branches"], nodes["test"], nodes["tests"] = search.offers["branches"], np.arange(count), 1
    return Tree(nodes, np.zeros((count, 0)), draft.tests, draft.routes)


@kernel
def _write_offers(data: Data, search: Search, placement: int, draft: Draft) -> None:
    for index in range(len(data.fields)):
        if search.offers[index]["branches"]:
            write_test(data, search, index, placement, draft, index)


def _divided(growth: Growth, draft: Draft, work: Workspace, node: int, records: Structs) -> list[Structs]:
    count = int(draft.nodes[node]["branches"])
    if not len(records):
        return [records] * count
    children = np.empty(_plan(growth, draft, work, (node, 0, len(records), 0), records, _NO_LISTS), RECORD)
    divide_records(work.division, records, count, children)
    return [
        children[start:][:size] for start, size in work.division.branches[:count][["start", "size"]].tolist()
    ]


def _plan(
    growth: Growth, draft: Draft, work: Workspace, entry: tuple[int, ...], records: Structs, lists: Longs
) -> int:
    work.pending[0] = entry
    data = growth.grower.dataset.data
    return grow_subtree(
        growth.looking, data, draft, work.search, work.division, work.pending, 1, records, lists, OFFER | PLAN
    )
