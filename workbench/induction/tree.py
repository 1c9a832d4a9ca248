"""The one tree type: multiway, in flat arrays."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
Structs = NDArray[Any]

# Where a record goes that none of a node's tests can place, if not to one branch.
STAY = -1
SPREAD = -2

NODE = np.dtype(
    [
        ("branches", "i4"),  # 0 for a leaf
        ("child", "i4"),  # the first child; its siblings follow it
        ("test", "i4"),  # the split; its further thresholds, or its surrogates, follow it
        ("tests", "i4"),
        ("fallback", "i4"),  # a branch, STAY or SPREAD
        ("label", "i4"),  # the predicted class
        ("records", "i4"),
        ("forced", "i4"),  # 1 if made by hand, so that pruning leaves it alone
        ("weight", "f8"),
        ("mean", "f8"),  # the predicted number
        ("risk", "f8"),  # as a leaf: misclassified weight or its cost, or the sum of squares
        ("score", "f8"),  # what the split gained, by the learner's criterion
    ],
    align=True,
)

TEST = np.dtype(
    [
        ("field", "i4"),
        ("route", "i4"),  # where the branch of each level starts in `routes`; -1 for a threshold
        ("cut", "i4"),  # the last training code on the low side; only meaningful while learning
        ("flipped", "i4"),  # 1 if the low side is the second branch, as a surrogate's may be
        ("threshold", "f8"),  # the low side is `value <= threshold`; a level's value is its position
        ("agreement", "f8"),  # a surrogate's adjusted agreement; 1 for the split itself
        ("missing", "i4"),  # 1 + the branch that a split has for missing values; 0 if it has none
    ],
    align=True,
)

EMPTY_WEIGHT = 1e-9
# No number exceeds this threshold, so the branch behind it holds missing values alone.
NO_LIMIT = sys.float_info.max
# A midpoint is rounded to so many significant digits, or stands one float below such a number.
SHORT_DIGITS = 15


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 is the root, and nodes stand level by level, so a parent comes before its children."""

    nodes: Structs
    counts: Floats
    """counts[node, class]: training weight. No columns in a regression tree."""
    tests: Structs
    routes: Ints
    """A branch for each level of a test's field; -1 treats the level as missing."""

    def __len__(self) -> int:
        return len(self.nodes)

    def children(self, node: int) -> range:
        first = int(self.nodes["child"][node])
        return range(first, first + int(self.nodes["branches"][node]))

    def thresholds(self, node: int) -> Floats:
        """The rising limits between a node's branches; none if it splits on categories."""
        first, branches = self.nodes["test"][node], self.nodes["branches"][node]
        count = branches - 1 if branches and self.tests["route"][first] < 0 else 0
        return np.asarray(self.tests["threshold"][first : first + count])

    def surrogates(self, node: int) -> range:
        """The tests that stand in for a node's split, best first."""
        first = int(self.nodes["test"][node])
        return range(first + max(len(self.thresholds(node)), 1), first + int(self.nodes["tests"][node]))

    @cached_property
    def is_leaf(self) -> Flags:
        return np.asarray(self.nodes["branches"] == 0)

    @cached_property
    def parents(self) -> Longs:
        """-1 for the root."""
        return np.concatenate([[-1], np.repeat(np.arange(len(self)), self.nodes["branches"])])

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        ends = 1 + np.cumsum(self.nodes["branches"])
        found = [slice(0, 1)]
        while (start := found[-1].stop) < len(self):
            found.append(slice(start, int(ends[start - 1])))
        return found

    @cached_property
    def depths(self) -> Longs:
        return np.repeat(np.arange(len(self.levels)), [level.stop - level.start for level in self.levels])

    def summed_up(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each node, the sum of `values` over it and all beneath it."""
        totals = values.copy()
        for level in reversed(self.levels[1:]):
            np.add.at(totals, self.parents[level], totals[level].copy())
        return totals

    @cached_property
    def sizes(self) -> Longs:
        """How many nodes each subtree has."""
        return self.summed_up(np.ones(len(self), np.int64))

    @cached_property
    def numbers(self) -> Longs:
        """The number that users see: depth first from 0. A subtree holds `sizes` numbers in a row."""
        before = np.cumsum(self.sizes) - self.sizes
        numbers = np.zeros(len(self), np.int64)
        for level in self.levels[1:]:
            parents = self.parents[level]
            numbers[level] = numbers[parents] + 1 + before[level] - before[self.nodes["child"][parents]]
        return numbers

    @cached_property
    def bottom_up(self) -> Longs:
        """The nodes branch by branch, each after all that are beneath it."""
        order = np.empty(len(self), np.int64)
        order[self.numbers + self.sizes - 1 - self.depths] = np.arange(len(self))
        return order

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        found = [node]
        while found[-1]:
            found.append(int(self.parents[found[-1]]))
        return found[::-1]

    @property
    def nbytes(self) -> int:
        return self.nodes.nbytes + self.counts.nbytes + self.tests.nbytes + self.routes.nbytes
