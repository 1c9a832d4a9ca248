"""C5.0's error-based pruning at nodes that are too large for a worker, with the raising of branches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.cluster.growing import kernels
from workbench.cluster.growing.gain import Parting, parting, widened
from workbench.cluster.growing.grafting import branches_of, emptied, grafted
from workbench.cluster.growing.sending import Arrivals, Sending, shares_of
from workbench.cluster.growing.subtrees import Handover
from workbench.cluster.growing.top import Asking, Bud, Children, Top, class_records
from workbench.induction.draft import editable
from workbench.induction.gain.method import GainMethod
from workbench.induction.grower import Grower
from workbench.induction.pruning.error_based import CUT, KEPT, is_worth_regrowing, prune_by_error, verdict
from workbench.induction.pruning.estimates import Pessimism
from workbench.induction.subtree import describe_node
from workbench.induction.tree import Ints, Structs, Tree
from workbench.task import Task

# An estimate may still change by so many times the weight that is on the move, and by a few errors more,
# since it jumps where a light branch leaves the pool.
_SWAY, _JUMPS, _AT_REST = 4, 5, 1e-9


@dataclass(frozen=True)
class Pruner:
    top: Top
    method: GainMethod
    pessimism: Pessimism
    regrow: "Callable[[Pruner, Bud, Tree], Asking[Tree]] | None"
    """Grows and prunes new branches under a tree's root. Beneath a raised node, nothing is regrown."""

    @property
    def on_worker(self) -> Callable[[Tree, Grower, Structs], Tree]:
        return partial(_pruned_here, self.method, self.pessimism.confidence, bool(self.regrow))

    def pruned(self, tree: Tree, bud: Bud) -> Asking[Tree]:
        if not bud.records:
            return emptied(tree, self._levels)
        if len(tree) > 1 and bud.records <= self.top.fitting:
            found: Tree = yield Handover(bud.records, partial(self.on_worker, tree))
            return found
        return (yield from self.judged((yield from self.pruned_beneath(bud, tree)), bud))

    def pruned_beneath(self, bud: Bud, tree: Tree) -> Asking[Tree]:
        root, parted = yield from self.recounted(tree)
        if len(tree) == 1:
            return root
        works = [partial(self.pruned, branch) for branch in branches_of(tree, self._levels)]
        self.top.branch(bud, parted.fork, parted.sizes, works)
        return grafted(root, (yield Children()), self._levels)

    def recounted(self, tree: Tree) -> Asking[tuple[Tree, Parting]]:
        """The root's split with empty leaves, holding the records that are there now; and how they part."""
        stump = grafted(tree, [emptied(tree, self._levels)] * len(tree.children(0)), self._levels)
        arrivals: Arrivals = yield Sending(stump, np.zeros(len(stump)))
        draft = editable(stump)
        describe_node(self.method, draft, 0, class_records(arrivals.counts[0]), 0)
        draft.nodes["records"][0] = arrivals.records[0]
        root = Tree(*draft[:-1])
        return root, parting(self.method, root, arrivals.records[1:], arrivals.known[1:], self._levels)

    def judged(self, tree: Tree, bud: Bud) -> Asking[Tree]:
        """Of a tree whose branches are pruned."""
        regrow, again = self.regrow, replace(self, regrow=None)
        while len(tree) > 1:
            as_leaf, as_tree, child = self._weighed(tree)
            raised = branches_of(tree, self._levels)[child - 1]
            fate = (
                (yield from self._fate(raised, as_leaf, as_tree))
                if child >= 0
                else verdict(as_leaf, as_tree, np.inf)
            )
            if fate in (KEPT, CUT):
                return tree if fate == KEPT else grafted(tree, (), self._levels)
            if regrow and is_worth_regrowing(raised.nodes["weight"][0], tree.nodes["weight"][0]):
                tree = yield from regrow(again, bud, raised)
            else:
                tree = yield from again.pruned_beneath(bud, raised)
            regrow = None
        return tree

    def _fate(self, raised: Tree, as_leaf: float, as_tree: float) -> Asking[int]:
        """The verdict, with the estimate of a branch that is given all the records.

        How a node shares out missing values depends on all that arrives there. So each pass goes by the
        shares that the last one found, until they are at rest or too nearly so to change the verdict.
        """
        shares = shares_of(raised, raised.nodes["weight"])
        while True:
            # A new tree, since the old one has gathered tables that workers do not need.
            arrivals: Arrivals = yield Sending(replace(raised), shares)
            nodes, used, shares = raised.nodes.copy(), shares, shares_of(raised, arrivals.known)
            nodes["weight"] = arrivals.counts.sum(axis=1)
            estimate = self._weighed(replace(raised, nodes=nodes, counts=arrivals.counts.copy()))[1]
            parents = raised.parents[1:]
            missing = nodes["weight"] - np.bincount(parents, arrivals.known[1:], len(raised))
            moving = float(np.abs(shares - used)[1:] @ missing[parents]) / 2
            doubt = _SWAY * moving + _JUMPS if moving > _AT_REST else 0.0
            if (fate := verdict(as_leaf, as_tree, estimate - doubt)) == verdict(
                as_leaf, as_tree, estimate + doubt
            ):
                return fate

    def _weighed(self, tree: Tree) -> tuple[float, float, int]:
        scratch = np.empty((len(tree), 3)), np.empty(self.top.classes)
        return kernels.weigh(self.pessimism, self.top.fields, editable(tree), *scratch)

    @property
    def _levels(self) -> Ints:
        return np.asarray(self.top.fields["levels"])


def _pruned_here(
    method: GainMethod, confidence: float, regrows: bool, tree: Tree, grower: Grower, records: Structs
) -> Tree:
    dataset, tests = grower.dataset, tree.tests.copy()
    # The core goes by codes, and these records have their own.
    for index in np.unique(tests["field"][tests["route"] < 0]):
        own = tests["field"] == index
        tests["cut"][own] = dataset.last_codes(index, tests["threshold"][own])
    tree = prune_by_error(
        grower, method, replace(tree, tests=tests), records, confidence, Task(), regrows=regrows
    )
    return replace(tree, tests=widened(tree.tests, dataset.fields))
