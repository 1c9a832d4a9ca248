"""Where the boxes of the unfolded nodes stand. A large tree is arranged in a thread."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.gui.views.drawing import NORMAL, SMALL
from workbench.gui.views.tree.facts import Facts, in_sight
from workbench.induction.tree import Flags, Floats, Longs
from workbench.reporting.tree_layout import tidy_centers

LABEL_HEIGHT = 17
"""Above each box, for its condition."""
KNOB_HEIGHT = 17
"""Across the foot of a box: the split field, which folds the branch."""
PADDING = 7
TITLE_HEIGHT = 21
FIGURES_HEIGHT = 14
MARGIN = 8
_SHORTEST_BAR = 38
_WIDEST = 224
_MOST_TRIED = 80

Ruler = Callable[[str], float]
"""About how wide a text is, in the normal font."""


class Sizes:
    """Of the boxes, measured when first unfolded."""

    def __init__(self, facts: Facts, ruler: Ruler) -> None:
        self.facts, self.ruler = facts, ruler
        self.height = TITLE_HEIGHT + FIGURES_HEIGHT * (2 if facts.tally else 1) + 6
        self._widths = np.zeros(len(facts.tree))
        # The root has the largest figures.
        names, counts, qualities = zip(*facts.figures(0), strict=True)
        self.name_width = max(map(ruler, names)) * 10 / NORMAL + 3
        self.count_width = max(map(ruler, (*counts, "00.0"))) * SMALL / NORMAL
        self.quality_width = max(map(ruler, (*qualities, ">99%"))) * SMALL / NORMAL
        self._least = (
            self.name_width + self.count_width + self.quality_width + _SHORTEST_BAR + 2 * PADDING + 7
        )

    def widths(self, nodes: Longs) -> Floats:
        facts, ruler = self.facts, self.ruler
        for node in nodes[self._widths[nodes] == 0].tolist():
            title = ruler(facts.predictions[node]) * 1.15 + ruler(str(facts.tree.numbers[node])) + 34
            needed = max(title, ruler(facts.branches[node]) + 8, self.knob_width(node))
            self._widths[node] = max(self._least, min(needed, _WIDEST))
        return self._widths[nodes]

    def knob_width(self, node: int) -> float:
        return min(self.ruler(self.facts.splits[node]) * SMALL / NORMAL + 28, _WIDEST)


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The arrays follow `nodes`, whose positions in them are called slots."""

    sizes: Sizes
    unfolded: Flags
    sideways: bool
    nodes: Longs
    parents: Longs
    """The slot of each node's parent; the root's own."""
    x: Floats
    y: Floats
    """The middle of each box."""
    widths: Floats
    width: float
    height: float

    def slot(self, node: int) -> int | None:
        found = int(np.searchsorted(self.nodes, node))
        return found if found < len(self.nodes) and self.nodes[found] == node else None

    def scale_to_fit(self, width: float, height: float) -> float:
        return min(width / self.width, height / self.height)


def arrange(sizes: Sizes, unfolded: Flags, sideways: bool) -> Arrangement:
    tree = sizes.facts.tree
    nodes = np.flatnonzero(in_sight(tree, unfolded))
    parents = np.searchsorted(nodes, tree.parents[nodes])
    widths, depths = sizes.widths(nodes), tree.depths[nodes]
    tall = LABEL_HEIGHT + sizes.height + KNOB_HEIGHT - 5
    middle = LABEL_HEIGHT + sizes.height / 2
    if sideways:
        across = np.array(tidy_centers(parents.tolist(), [tall] * len(nodes), 7, 12))
        columns = np.zeros(depths[-1] + 1)
        np.maximum.at(columns, depths, widths + 46)
        x, y = (np.cumsum(columns) - columns)[depths] + widths / 2, across - tall / 2 + middle
    else:
        x = np.array(tidy_centers(parents.tolist(), widths.tolist(), 8, 14))
        y = depths * (tall + 19.0) + middle - LABEL_HEIGHT
    x, y = x + MARGIN, y + MARGIN
    width = float((x + widths / 2).max()) + MARGIN
    has_knob = ~tree.is_leaf[nodes] | sizes.facts.by_hand[nodes]
    height = float((y + sizes.height / 2 + (KNOB_HEIGHT - 5) * has_knob).max()) + MARGIN
    return Arrangement(sizes, unfolded, sideways, nodes, parents, x, y, widths, width, height)


def overview(sizes: Sizes, sideways: bool, width: float, height: float) -> Arrangement:
    """All of a small tree; of a larger one, as many of the fullest branches as can be read in this space."""
    facts, tree = sizes.facts, sizes.facts.tree
    if len(tree) <= _MOST_TRIED:
        whole = arrange(sizes, ~tree.is_leaf, sideways)
        if whole.scale_to_fit(width, height) >= 0.66:
            return whole
    unfolded = np.zeros(len(tree), bool)
    unfolded[0] = not tree.is_leaf[0]
    best = arrange(sizes, unfolded, sideways)
    refused = tree.is_leaf.copy()
    for _attempt in range(_MOST_TRIED):
        waiting = best.nodes[~best.unfolded[best.nodes] & ~refused[best.nodes]]
        if not len(waiting) or len(best.nodes) > _MOST_TRIED:
            break
        node = waiting[np.argmax(facts.weights[waiting])]
        unfolded = best.unfolded.copy()
        unfolded[node] = refused[node] = True
        tried = arrange(sizes, unfolded, sideways)
        if tried.scale_to_fit(width, height) >= 0.76:
            best = tried
    return best
