"""Growing nodes on one thread. A learner is a tuple of constants, and supplies the steps declared here."""

from typing import Any, Protocol

from workbench.induction.dataset import Data
from workbench.induction.division import divide_lists, divide_records, plan_division
from workbench.induction.draft import (
    HALT,
    NODES_USED,
    PROGRESS,
    PROGRESS_UNIT,
    WORKSPACE_FULL,
    Draft,
    claim,
    halted,
)
from workbench.induction.instructions import LANES, fetch_add
from workbench.induction.kernel import helper, kernel, step
from workbench.induction.tree import Floats, Longs, Structs
from workbench.induction.wide import add_to_lane, repeated, sum_in_lane
from workbench.induction.workspace import Division, Search

# The stages of growing a node.
OFFER, PLAN, DIVIDE = 1, 2, 4
ALL_STAGES = OFFER | PLAN | DIVIDE


class Method(Protocol):
    @property
    def plain(self) -> Floats:
        """By class, what turns a record's weight into the weight by which missing values are shared.

        Empty if a record with a missing value never enters every branch.
        """

    @property
    def least_branch(self) -> float:
        """A lighter branch stays empty."""

    @property
    def max_depth(self) -> int: ...

    @property
    def tests_per_node(self) -> int: ...

    @property
    def offers_apart(self) -> bool:
        """Whether threads may each make the offers of some fields."""

    @property
    def pairs_levels(self) -> bool:
        """Whether it needs a number for each pair of a field's levels."""


@step
def describe(method: Any, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    """Fill in what the node holds and predicts, and tell whether to look for a split."""
    raise NotImplementedError


@step
def offer_splits(
    method: Any,
    data: Data,
    draft: Draft,
    search: Search,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """Put each field's candidate split in `search.offers`."""
    raise NotImplementedError


@step
def choose_split(method: Any, data: Data, draft: Draft, search: Search, node: int) -> None:
    """Give the node the winning offer as its test, if there is a winner."""
    raise NotImplementedError


@step
def place_records(
    method: Any,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    node: int,
    records: Structs,
    lists: Longs,
    start: int,
) -> None:
    """Put each record's branch under the node's test in `division.branch`."""
    raise NotImplementedError


@helper
def count_classes(draft: Draft, node: int, records: Structs) -> None:
    """The node's class weights, with the first of the heaviest as its label."""
    counts, held = draft.counts[node], draft.nodes[node]
    if len(counts) <= LANES:
        sums = repeated(0)
        for position in range(len(records)):
            sums = add_to_lane(sums, records[position]["label"], records[position]["weight"])
        for label in range(len(counts)):
            counts[label] = sum_in_lane(sums, label)
    else:
        for label in range(len(counts)):
            counts[label] = 0.0
        for position in range(len(records)):
            counts[records[position]["label"]] += records[position]["weight"]
    weight, best = 0.0, 0
    for label in range(len(counts)):
        weight += counts[label]
        if counts[label] > counts[best] * (1 + 1e-12):
            best = label
    held["records"], held["weight"], held["risk"] = len(records), weight, weight - counts[best]
    if len(records):
        held["label"] = best


@helper
def _make_empty(nodes: Structs, counts: Floats, child: int, parent: int) -> None:
    """An empty leaf predicts what its parent does."""
    nodes[child] = nodes[parent]
    node = nodes[child]
    node["branches"] = node["records"] = node["forced"] = 0
    node["weight"] = node["risk"] = 0.0
    for label in range(counts.shape[1]):
        counts[child, label] = 0.0


@kernel
def describe_node(method: Any, draft: Draft, node: int, records: Structs, depth: int) -> bool:
    return describe(method, draft, node, records, depth)


@kernel
def divide_node(
    method: Any,
    draft: Draft,
    division: Division,
    pending: Structs,
    waiting: int,
    records: Structs,
    lists: Longs,
    to_records: Structs,
    to: int,
) -> int:
    """Replace `pending[waiting]` by those of its children that may be split, and count all that wait.

    Their records go to `to_records` from `to` on, and their lists take the place of its own.
    """
    parent, start, size = pending[waiting]["node"], pending[waiting]["start"], pending[waiting]["size"]
    node = draft.nodes[parent]
    depth, before, count, settled = pending[waiting]["depth"] + 1, waiting, node["branches"], 0.0
    node["child"] = claim(draft.shared, NODES_USED, count, len(draft.nodes))
    if node["child"] < 0:
        return 0
    divide_records(division, records[start : start + size], count, to_records[to:])
    for branch in range(count):
        child, first = node["child"] + branch, to + division.branches[branch]["start"]
        held = division.branches[branch]["size"]
        _make_empty(draft.nodes, draft.counts, child, parent)
        if held and describe(method, draft, child, to_records[first : first + held], depth):
            entry = pending[waiting]
            entry["node"], entry["start"], entry["size"], entry["depth"] = child, first, held, depth
            waiting += 1
        else:
            settled += draft.nodes[child]["weight"]
    fetch_add(draft.shared, PROGRESS, int(settled * PROGRESS_UNIT))
    if waiting > before:
        divide_lists(division, size, count, lists, start)
    return waiting


@kernel
def grow_subtree(
    method: Any,
    data: Data,
    draft: Draft,
    search: Search,
    division: Division,
    pending: Structs,
    waiting: int,
    records: Structs,
    lists: Longs,
    stages: int,
) -> int:
    """Grow the first `waiting` nodes of `pending`, keeping the test of any that has one.

    The children of a node take its place in `records` and `lists`, and run on past its end when missing
    values make them larger; the last is grown first, so nothing is in their way.
    Fewer `stages` than all are for the first node alone; planning returns the room that its children need.
    """
    while waiting and not halted(draft.shared):
        waiting -= 1
        node, start = pending[waiting]["node"], pending[waiting]["start"]
        held = records[start : start + pending[waiting]["size"]]
        if not draft.nodes[node]["branches"] and stages & OFFER:
            offer_splits(method, data, draft, search, node, held, lists, start)
        if not stages & PLAN:
            break
        if not draft.nodes[node]["branches"]:
            choose_split(method, data, draft, search, node)
        if not draft.nodes[node]["branches"] or halted(draft.shared):
            fetch_add(draft.shared, PROGRESS, int(draft.nodes[node]["weight"] * PROGRESS_UNIT))
            continue
        place_records(method, data, draft, search, division, node, held, lists, start)
        total = plan_division(
            division, held, draft.nodes[node]["branches"], method.plain, method.least_branch
        )
        if not stages & DIVIDE:
            return total
        if start + total > len(records):
            draft.shared[HALT] = WORKSPACE_FULL
        else:
            waiting = divide_node(method, draft, division, pending, waiting, records, lists, records, start)
    return 0
