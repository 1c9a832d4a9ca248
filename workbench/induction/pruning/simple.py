"""The pruning methods that need only a figure for each node: pessimistic, MDL and reduced-error."""

import numpy as np

from workbench.induction.draft import cut_back
from workbench.induction.tree import Floats, Ints, Tree


def prune_pessimistically(tree: Tree, levels: Ints) -> Tree:
    """Quinlan's 1987 rule: half an error for each leaf, and a standard error in favour of the leaf."""
    weight, errors = tree.nodes["weight"], tree.nodes["risk"]
    as_tree = tree.summed_up((errors + 0.5) * (tree.is_leaf & (weight > 0)))
    spread = np.sqrt(np.maximum(as_tree * (weight - as_tree), 0) / np.where(weight > 0, weight, 1))
    return cut_back(tree, errors + 0.5 <= as_tree + spread, levels)


def prune_by_description_length(tree: Tree, levels: Ints) -> Tree:
    """SLIQ's full pruning: a unit for each node and each error, and the cost of stating each test."""
    splits = tree.tests.take(tree.nodes["test"][~tree.is_leaf])
    uses = np.bincount(splits["field"])[splits["field"]]
    stating = np.ones(len(tree))
    stating[~tree.is_leaf] += np.where(splits["route"] < 0, 1, np.log(uses))
    return _cheapest(tree, (1 + tree.nodes["risk"]) * (tree.nodes["weight"] > 0), stating, levels)


def prune_by_reduced_error(tree: Tree, held_out_errors: Floats, levels: Ints) -> Tree:
    return _cheapest(tree, held_out_errors, np.zeros(len(tree)), levels)


def _cheapest(tree: Tree, as_leaf: Floats, as_split: Floats, levels: Ints) -> Tree:
    """The subtree of least cost, and the smaller on a tie."""
    as_tree, to_leaves = as_split.copy(), tree.is_leaf.copy()
    for level in reversed(tree.levels):
        to_leaves[level] |= (as_leaf[level] <= as_tree[level] + 1e-9) & (tree.nodes["forced"][level] == 0)
        if level.start:
            np.add.at(
                as_tree, tree.parents[level], np.where(to_leaves[level], as_leaf[level], as_tree[level])
            )
    return cut_back(tree, to_leaves, levels)
