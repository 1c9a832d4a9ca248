"""The constants that make the grower behave as CHAID."""

from typing import NamedTuple

import numpy as np

from workbench.induction.chaid.packs import Packs
from workbench.induction.tree import Floats, Ints

PEARSON, LIKELIHOOD_RATIO, ROW_EFFECTS, VARIANCE_RATIO = 0, 1, 2, 3


class Merging(NamedTuple):
    """How the categories of a field are grouped."""

    test: int
    columns: int
    """Of a group's row, before its weight."""
    log_alpha: float
    is_exhaustive: bool
    resplits: bool
    min_child: float


class ChaidMethod(NamedTuple):
    merging: Merging
    categories: Ints
    """By field: its levels or bins, which is also the category of a missing value."""
    limits: Floats
    """[field, bin]: the largest value in the bin."""
    packs: Packs
    targets: Floats
    """Empty for classes."""
    losses: Floats
    has_costs: bool
    log_alpha: float
    adjusts: bool
    min_parent: float
    max_depth: int
    plain: Floats = np.empty(0)
    least_branch: float = 0.0

    @property
    def tests_per_node(self) -> int:
        return 1  # on average: a tree has fewer thresholds than leaves

    @property
    def offers_apart(self) -> bool:
        return False

    @property
    def pairs_levels(self) -> bool:
        return False
