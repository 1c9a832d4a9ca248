"""What a tree's nodes would lose on records that it was not grown on."""

import numpy as np

from workbench.induction.dataset import Dataset
from workbench.induction.scoring import Inputs, Landings, land
from workbench.induction.tree import Floats, Ints, Tree
from workbench.task import Task


def node_losses(tree: Tree, dataset: Dataset, weights: Floats, losses: Floats, task: Task) -> Floats:
    """For each node as a leaf, the weighted sum of its records' losses, and of their squares.

    A loss is `losses[actual, predicted]`, or the squared residual. Records of weight 0 play no part.
    """
    held_out = weights > 0
    outcomes = (dataset.labels if dataset.classes else dataset.targets)[held_out]
    return losses_on(tree, Inputs.of(dataset, held_out), outcomes, weights[held_out], losses, task)


def losses_on(
    tree: Tree, inputs: Inputs, outcomes: Ints | Floats, weights: Floats, losses: Floats, task: Task
) -> Floats:
    """`node_losses` of any records. `outcomes` are their classes or their numbers."""
    classes = tree.counts.shape[1]
    batches: list[Landings] = []
    stops = land(tree, inputs, task, batches.append)
    whole = np.flatnonzero(tree.is_leaf.take(stops))
    batches.sort(key=lambda batch: batch.rows[:1].tolist())
    batches.append(Landings(whole, stops[whole].astype(np.int64), np.ones(len(whole))))
    rows, nodes, shares = (np.concatenate(part) for part in zip(*batches, strict=True))
    shares = shares * weights[rows]
    if classes:
        cells = np.bincount(nodes * classes + outcomes[rows], shares, len(tree) * classes)
        counts, loss = tree.summed_up(cells.reshape(len(tree), -1)), losses.T[tree.nodes["label"]]
        return np.array([(counts * loss).sum(axis=1), (counts * loss**2).sum(axis=1)])
    sums, actual, means = np.zeros((2, len(tree))), outcomes[rows], tree.nodes["mean"].copy()
    while len(nodes):
        loss = (actual - means[nodes]) ** 2
        sums += np.bincount(nodes, shares * loss, len(tree)), np.bincount(nodes, shares * loss**2, len(tree))
        below_root = nodes > 0
        nodes, actual, shares = tree.parents[nodes[below_root]], actual[below_root], shares[below_root]
    return sums
