"""One node with its training records, and what the grower's steps make of them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from workbench.data.fields import Field, Level
from workbench.data.values import label
from workbench.induction.dataset import Dataset
from workbench.induction.growth import Growth
from workbench.induction.tree import Floats, Longs, Structs, Tree
from workbench.induction.visiting import Hearing, offered_tests
from workbench.models.edits import Spell, Split
from workbench.models.steering import branches_of
from workbench.models.tree_learner import Lesson
from workbench.models.tree_model import TreeModel

T = TypeVar("T")

_MOST_CUTS = 400


class Tally(NamedTuple):
    """Some groups of a node's records, one to a row."""

    sums: Floats
    """The weight of each class; or, in one column, the weighted sum of the target less the node's mean."""
    weights: Floats
    records: Floats
    squares: Floats
    """The weighted sum of squares about the node's mean; 0 for classes."""


class Cuts(NamedTuple):
    thresholds: Floats
    lows: Tally
    """What lies below each cut, and in a last row all that has a value."""
    offered: int | None
    total: int
    """How many cuts there are, of which these may be a sample."""


@dataclass(frozen=True, eq=False)
class Scene:
    model: TreeModel
    trial: int
    node: int
    lesson: Lesson
    growth: Growth
    records: Structs
    hearing: Hearing
    spell: Spell
    memory: dict[Hashable, Any]

    @property
    def tree(self) -> Tree:
        return self.model.trees[self.trial]

    @property
    def dataset(self) -> Dataset:
        return self.growth.grower.dataset

    @property
    def inputs(self) -> tuple[Field, ...]:
        return self.lesson.training.inputs

    @property
    def offers(self) -> Structs:
        return self.hearing.search.offers

    @property
    def described(self) -> Any:
        """The node as the grower saw it: its weight, risk, mean and label."""
        return self.hearing.stump.nodes[0]

    @property
    def depth(self) -> int:
        return int(self.tree.depths[self.node])

    @cached_property
    def choice(self) -> Split | None:
        """What `choose_split` picks, whether or not the grower would have asked."""
        return Split.of(self.hearing.stump, 0, self.inputs) if self.described["branches"] else None

    @property
    def winner(self) -> int | None:
        return int(self.hearing.stump.tests["field"][self.described["test"]]) if self.choice else None

    @cached_property
    def actual(self) -> Split | None:
        """The split that the finished tree has here."""
        return None if self.tree.is_leaf[self.node] else Split.of(self.tree, self.node, self.inputs)

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """For what is the same at every node of the tree."""
        if key not in self.memory:
            self.memory[key] = make()
        value: T = self.memory[key]
        return value

    def offered_splits(self, placement: int) -> list[Split | None]:
        """For a learner whose offers become tests through `write_test`."""
        return self.splits_of(offered_tests(self.dataset.data, self.hearing.search, placement))

    def splits_of(self, written: Tree) -> list[Split | None]:
        """From a node for each field, which holds its offer as a test."""
        return [
            Split.of(written, index, self.inputs) if branches else None
            for index, branches in enumerate(self.offers["branches"])
        ]

    def class_names(self) -> list[str]:
        return [label(value) for value in self.model.target.values]

    def branch_names(self, split: Split) -> list[str]:
        return [self.spell(each) for each in split.conditions(self.inputs, range(split.branches))]

    def by_branch(self, split: Split) -> Tally:
        """With a last row for the records that it cannot place."""
        return self.tally(
            branches_of(split.stump(self.inputs), self.dataset, self.records), split.branches + 1
        )

    def codes(self, field: int) -> Longs:
        return np.asarray(self.dataset.codes[field].take(self.records["row"]), np.int64)

    def tally(self, groups: Longs, size: int) -> Tally:
        def summed(cells: Longs, amounts: Floats | None, width: int = 1) -> Floats:
            return np.bincount(cells, amounts, size * width).astype(float)

        weights, classes, records = self.records["weight"], self.dataset.classes, summed(groups, None)
        if classes:
            sums = summed(groups * classes + self.records["label"], weights, classes).reshape(size, classes)
            return Tally(sums, sums.sum(axis=1), records, np.zeros(size))
        offsets = self.dataset.targets.take(self.records["row"]) - self.described["mean"]
        totals, squares = summed(groups, weights * offsets), summed(groups, weights * offsets**2)
        return Tally(totals[:, None], summed(groups, weights), records, squares)

    def cuts(self, field: int, offered: Split | None) -> Cuts | None:
        """Between neighbouring values of a continuous or ordinal field; an even sample if there are many."""
        described, codes = self.inputs[field], self.codes(field)
        levels = int(self.dataset.fields["levels"][field])
        present = np.flatnonzero(np.bincount(codes, minlength=levels + 1)[:levels])
        if len(present) < 2 or (described.is_categorical and described.level is not Level.ORDINAL):
            return None
        values = present.astype(float) if described.is_categorical else self.dataset.values_of(field)[present]
        gaps = np.linspace(0, len(present) - 2, min(len(present) - 1, _MOST_CUTS)).round().astype(np.int64)
        taken = None
        if offered and offered.branches == 2:
            stump = offered.stump(self.inputs)
            is_low = stump.routes[present] == 0 if offered.groups else values <= offered.thresholds[0]
            if np.count_nonzero(np.diff(is_low)) == 1:
                gap = int(np.argmax(np.diff(is_low)))
                gaps = np.union1d(gaps, [gap])
                taken = int(np.searchsorted(gaps, gap))
        by_code = np.append(np.searchsorted(present[gaps], np.arange(levels)), len(gaps) + 1)
        lows = Tally(
            *(np.cumsum(each[:-1], axis=0) for each in self.tally(by_code.take(codes), len(gaps) + 2))
        )
        return Cuts(values[gaps] / 2 + values[gaps + 1] / 2, lows, taken, len(present) - 1)
