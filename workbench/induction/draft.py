"""A tree while threads grow or prune it: the arrays of `Tree` with room to spare, in any order."""

import math
import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench.induction.instructions import fetch, fetch_add
from workbench.induction.kernel import helper, kernel
from workbench.induction.tree import NODE, TEST, Flags, Floats, Ints, Longs, Structs, Tree

# Indices into `Draft.shared`.
NODES_USED, TESTS_USED, ROUTES_USED, PROGRESS, HALT = 0, 1, 2, 3, 8
# Why kernels halt.
CANCELLED, DRAFT_FULL, WORKSPACE_FULL = 1, 2, 3

PROGRESS_UNIT = 1024
_HUGE_PAGE = 1 << 21


class Draft(NamedTuple):
    nodes: Structs
    counts: Floats
    tests: Structs
    routes: Ints
    shared: Longs


def roomy(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """An array of which little may be used. NumPy would take it in huge pages, each costly to clear."""
    count = math.prod(shape)
    size = count * np.dtype(dtype).itemsize
    if size < _HUGE_PAGE:
        return np.empty(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype, count).reshape(shape)


def new_draft(classes: int, nodes: int, tests: int, routes: int, tree: Tree | None = None) -> Draft:
    """A copy of the tree, or a bare root, with room for this much more."""
    tree = tree or Tree(np.zeros(1, NODE), np.zeros((1, classes)), np.zeros(0, TEST), np.zeros(0, np.int32))
    arrays: list[NDArray[Any]] = []
    for array, room in (tree.nodes, nodes), (tree.counts, nodes), (tree.tests, tests), (tree.routes, routes):
        arrays.append(roomy(array.dtype, len(array) + room, *array.shape[1:]))
        arrays[-1][: len(array)] = array
    shared = np.zeros(HALT + 1, np.int64)
    shared[[NODES_USED, TESTS_USED, ROUTES_USED]] = len(tree), len(tree.tests), len(tree.routes)
    return Draft(arrays[0], arrays[1], arrays[2], arrays[3], shared)


def editable(tree: Tree) -> Draft:
    return new_draft(tree.counts.shape[1], 0, 0, 0, tree)


def finished(draft: Draft, levels: Ints) -> Tree:
    """What can be reached from the root, in the one order that does not depend on the threads."""
    order = np.empty(draft.shared[NODES_USED], np.int32)
    order = order[: walk(draft.nodes, 0, order)]
    nodes = draft.nodes.take(order)
    inner = nodes["branches"] > 0
    for name in "tests", "fallback", "score":
        nodes[name] *= inner
    tests, routes = gathered_tests(draft.tests, draft.routes, runs(nodes["test"], nodes["tests"]), levels)
    nodes["child"] = (1 + np.cumsum(nodes["branches"]) - nodes["branches"]) * inner
    nodes["test"] = (np.cumsum(nodes["tests"]) - nodes["tests"]) * inner
    return Tree(nodes, draft.counts.take(order, axis=0), tests, routes)


def cut_back(tree: Tree, to_leaves: Flags, levels: Ints) -> Tree:
    """A new tree in which the marked nodes are leaves, but for those split by hand."""
    draft = editable(tree)
    draft.nodes["branches"][to_leaves & (tree.nodes["forced"] == 0)] = 0
    return finished(draft, levels)


def gathered_tests(tests: Structs, routes: Ints, wanted: Longs, levels: Ints) -> tuple[Structs, Ints]:
    """The wanted tests, with routes of their own."""
    tests = tests.take(wanted)
    routed = tests["route"] >= 0
    lengths = levels[tests["field"]] * routed
    routes = routes.take(runs(tests["route"], lengths))
    tests["route"] = np.where(routed, np.cumsum(lengths) - lengths, -1)
    return tests, routes


def runs(starts: Ints | Longs, lengths: Ints | Longs) -> Longs:
    """The indices of all these ranges, one after another."""
    ends = np.cumsum(lengths, dtype=np.int64)
    return np.asarray(np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0))


@kernel
def walk(nodes: Structs, root: int, order: Ints) -> int:
    """List a subtree level by level, and count its nodes."""
    order[0] = root
    done, found = 0, 1
    while done < found:
        node = nodes[order[done]]
        for branch in range(node["branches"]):
            order[found + branch] = node["child"] + branch
        found += node["branches"]
        done += 1
    return found


@helper
def claim(shared: Longs, counter: int, amount: int, capacity: int) -> int:
    """The start of `amount` unused entries; -1, and every kernel halts, if there is no room."""
    start = fetch_add(shared, counter, amount)
    if start + amount > capacity:
        shared[HALT] = DRAFT_FULL
        return -1
    return int(start)


@helper
def halted(shared: Longs) -> bool:
    return bool(fetch(shared, HALT))
