"""The constants that make the grower behave as QUEST."""

from typing import NamedTuple

import numpy as np

from workbench.induction.cart.method import CartMethod
from workbench.induction.tree import Floats, Longs


class QuestMethod(NamedTuple):
    cart: CartMethod
    """Size limits, priors, costs and surrogates are C&RT's."""
    log_alpha: float
    log_spread_alpha: float
    """The significance levels of the first test and of Levene's, each divided among the tests made."""
    level_values: Floats
    level_starts: Longs
    """By field: where the numbers that stand for an ordinal's levels start."""
    plain: Floats = np.empty(0)
    least_branch: float = 0.0

    @property
    def max_depth(self) -> int:
        return self.cart.max_depth

    @property
    def tests_per_node(self) -> int:
        return self.cart.tests_per_node

    @property
    def offers_apart(self) -> bool:
        return False

    @property
    def pairs_levels(self) -> bool:
        return False
