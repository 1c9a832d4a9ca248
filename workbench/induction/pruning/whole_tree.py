"""C5.0's global pruning: spend one standard error of the tree's errors on its cheapest subtrees."""

import numpy as np

from workbench.induction.draft import cut_back
from workbench.induction.kernel import kernel
from workbench.induction.tree import Flags, Floats, Ints, Longs, Tree


def budget_of(errors: float, records: int) -> float:
    return float(np.sqrt(max(errors * (1 - errors / records), 0)))


def prune_globally(tree: Tree, errors: float, records: int, levels: Ints) -> Tree:
    weight, risk = tree.nodes["weight"], tree.nodes["risk"]
    added = risk - tree.summed_up(risk * tree.is_leaf)
    leaves = tree.summed_up((tree.is_leaf & (weight > 1e-3)).astype(np.int64))
    eligible = ~tree.is_leaf & (weight > 0.1) & (tree.nodes["forced"] == 0)
    candidates = tree.bottom_up[eligible[tree.bottom_up]]
    to_leaves = np.zeros(len(tree), bool)
    _spend(
        budget_of(errors, records),
        candidates,
        tree.parents,
        tree.numbers,
        tree.sizes,
        added,
        leaves,
        np.empty_like(candidates),
        to_leaves,
    )
    return cut_back(tree, to_leaves, levels)


@kernel
def _spend(
    budget: float,
    candidates: Longs,
    parents: Longs,
    numbers: Longs,
    sizes: Longs,
    added: Floats,
    leaves: Longs,
    cheapest: Longs,
    to_leaves: Flags,
) -> None:
    """`added` is how many more errors each node makes as a leaf. Candidates come children first."""
    count = len(candidates)
    while budget > 0:
        # C5.0 remembers the lowest price in float32, which decides what counts as a tie.
        lowest, found = np.inf, 0
        for index in range(count):
            node = candidates[index]
            if added[node] > budget or added[node] > 1.001 * lowest * (leaves[node] - 1) + 1e-9:
                continue
            price = added[node] / (leaves[node] - 1)
            if price < lowest:
                lowest, found = np.float64(np.float32(price)), 0
            elif price != lowest:
                continue
            while found and numbers[cheapest[found - 1]] > numbers[node]:
                found -= 1  # it lies under this node
            cheapest[found] = node
            found += 1
        cost = 0.0
        for index in range(found):
            cost += added[cheapest[index]]
        if not found or cost > budget:
            return
        budget -= cost
        for index in range(found):
            node = above = cheapest[index]
            to_leaves[node] = True
            while above:
                above = parents[above]
                added[above] -= added[node]
                leaves[above] -= leaves[node] - 1
        kept, gone = 0, 0
        for index in range(count):
            node = candidates[index]
            candidates[kept] = node
            kept += gone == found or not 0 <= numbers[node] - numbers[cheapest[gone]] < sizes[cheapest[gone]]
            gone += gone < found and node == cheapest[gone]
        count = kept
