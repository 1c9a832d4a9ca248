"""The pruning methods that need only a figure for each node: pessimistic, MDL and reduced-error."""

from typing import NamedTuple

import numpy as np

from workbench.induction.draft import cut_back
from workbench.induction.tree import Flags, Floats, Ints, Tree


class Costs(NamedTuple):
    """By node. It becomes a leaf if that costs no more than its own share and its branches together."""

    as_leaf: Floats
    own: Floats
    branches: Floats

    @property
    def to_leaves(self) -> Flags:
        return np.asarray(self.as_leaf <= self.own + self.branches + 1e-9)

    def pruned(self, tree: Tree, levels: Ints) -> Tree:
        return cut_back(tree, self.to_leaves, levels)


def pessimistic_costs(tree: Tree) -> Costs:
    """Quinlan's 1987 rule: half an error for each leaf, and a standard error in favour of the leaf."""
    weight, errors = tree.nodes["weight"], tree.nodes["risk"]
    as_tree = tree.summed_up((errors + 0.5) * (tree.is_leaf & (weight > 0)))
    spread = np.sqrt(np.maximum(as_tree * (weight - as_tree), 0) / np.where(weight > 0, weight, 1))
    return Costs(errors + 0.5, spread, as_tree)


def description_lengths(tree: Tree) -> Costs:
    """SLIQ's full pruning: a unit for each node and each error, and the cost of stating each test."""
    splits = tree.tests.take(tree.nodes["test"][~tree.is_leaf])
    uses = np.bincount(splits["field"])[splits["field"]]
    stating = np.ones(len(tree))
    stating[~tree.is_leaf] += np.where(splits["route"] < 0, 1, np.log(uses))
    return _cheapest(tree, (1 + tree.nodes["risk"]) * (tree.nodes["weight"] > 0), stating)


def held_out_costs(tree: Tree, held_out_errors: Floats) -> Costs:
    return _cheapest(tree, held_out_errors, np.zeros(len(tree)))


def _cheapest(tree: Tree, as_leaf: Floats, own: Floats) -> Costs:
    """With each branch as its subtree of least cost, and the smaller on a tie."""
    costs = Costs(as_leaf, own, np.zeros(len(tree)))
    for level in reversed(tree.levels[1:]):
        here = Costs(*(each[level] for each in costs))
        to_leaves = tree.is_leaf[level] | here.to_leaves & (tree.nodes["forced"][level] == 0)
        np.add.at(
            costs.branches, tree.parents[level], np.where(to_leaves, here.as_leaf, here.own + here.branches)
        )
    return costs
