"""The way from a root to the records of any node at the top. Workers remember nothing between passes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.cluster.growing.shards import Rows, Shard
from workbench.induction.gain.steps import SLIVER
from workbench.induction.kernel import kernel
from workbench.induction.scoring import branch_of
from workbench.induction.tree import SPREAD, STAY, Floats, Ints, Structs

Item = TypeVar("Item", bound=np.generic)


@dataclass(frozen=True, eq=False)
class Fork:
    """How a node that has been split hands its records on."""

    tests: Structs
    routes: Ints
    fallback: int
    children: Sequence[int] = ()
    shares: Floats | None = None
    """Of a record that enters every branch."""
    drops_slivers: bool = False

    def branches(self, shard: Shard, rows: Rows) -> Ints:
        branch = np.empty(len(rows), np.int32)
        _find_branches(self.tests, self.routes, self.fallback, shard.values, rows, branch)
        return branch

    def divided(
        self, shard: Shard, rows: Rows, weights: Floats | None, wanted: Collection[int]
    ) -> Iterator[tuple[int, Rows, Floats | None]]:
        """The wanted children with their records. No weights means that all are 1."""
        branch = self.branches(shard, rows)
        if self.drops_slivers and weights is not None:
            branch[(branch == SPREAD) & (weights < SLIVER)] = STAY
        spread = _in_branch(branch, SPREAD, rows) if self.shares is not None else rows[:0]
        if len(spread):
            weights = np.ones(len(rows)) if weights is None else weights
            spread_weights = _in_branch(branch, SPREAD, weights)
        for index, child in enumerate(self.children):
            if child in wanted:
                own = _in_branch(branch, index, rows)
                own_weights = None if weights is None else _in_branch(branch, index, weights)
                if len(spread) and own_weights is not None and self.shares is not None:
                    own = np.append(own, spread)
                    own_weights = np.append(own_weights, spread_weights * self.shares[index])
                yield child, own, own_weights


@dataclass(frozen=True, eq=False)
class Paths:
    """The ways from the roots to some nodes. Nodes are numbered across all the trees that grow together."""

    roots: Mapping[int, int]
    """The fold that each leaves out."""
    forks: Mapping[int, Fork]
    ends: Collection[int]

    def follow(self, shard: Shard) -> Iterator[tuple[int, Rows, Floats]]:
        """Each end, with the rows that reach it and their weights."""
        ones, wanted = np.ones(len(shard.folds)), {*self.forks, *self.ends}
        for root, fold in self.roots.items():
            waiting: list[tuple[int, Rows, Floats | None]] = [
                (root, np.flatnonzero(shard.folds != fold).astype(np.uint32), None)
            ]
            while waiting:
                node, rows, weights = waiting.pop()
                if node in self.ends:
                    yield node, rows, ones[: len(rows)] if weights is None else weights
                if fork := self.forks.get(node):
                    waiting += fork.divided(shard, rows, weights, wanted)


@kernel
def _find_branches(
    tests: Structs, routes: Ints, fallback: int, values: Floats, rows: Rows, branch: Ints
) -> None:
    for position in range(len(rows)):
        taken = branch_of(tests, 0, routes, values, rows[position])
        if taken < 0:
            for surrogate in range(1, len(tests)):
                taken = branch_of(tests, surrogate, routes, values, rows[position]) if taken < 0 else taken
            taken = fallback if taken < 0 else taken
        branch[position] = taken


def _in_branch(branch: Ints, index: int, items: NDArray[Item]) -> NDArray[Item]:
    kept = np.empty(np.count_nonzero(branch == index) + 1, items.dtype)
    _keep(branch, index, items, kept)
    return kept[:-1]


@kernel
def _keep(branch: Ints, index: int, items: NDArray[Item], kept: NDArray[Item]) -> None:
    """Several times faster than a mask, since there is no jump to mispredict."""
    count = 0
    for position in range(len(branch)):
        kept[np.uint64(count)] = items[position]
        count += branch[position] == index
