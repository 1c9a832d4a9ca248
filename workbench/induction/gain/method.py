"""The constants that make the grower behave as ID3, C4.5 or C5.0."""

from typing import NamedTuple

from workbench.induction.tree import Floats

ID3, C45, C50 = 0, 1, 2

# How a nominal field of three or more levels is divided.
BY_LEVEL, GROUPED, ONE_AGAINST_REST = 0, 1, 2

NO_DEPTH_LIMIT = 1 << 30


class GainMethod(NamedTuple):
    program: int
    plain: Floats
    min_weight: float
    """At least two branches must weigh this much."""
    placement: int
    least_branch: float = 0.0
    nominal: int = BY_LEVEL
    max_depth: int = NO_DEPTH_LIMIT
    min_parent: float = 0.0
    least_gain: float = 0.0
    cuts_by_ratio: bool = False
    charges_cuts: bool = True
    """Whether a threshold pays for having been chosen among many, and keeps clear of the extremes."""
    many_levels: float = float("inf")
    """C4.5 leaves a field with this many levels out of its average gain."""
    average_share: float = 1.0
    description_share: float = 0.0
    """C5.0's least net gain takes these shares of the average gain and of the cost of naming a field."""
    leaves_per_weight: float = 0.0
    """Limits the size of later boosting trials; 0 for no limit."""

    @property
    def tests_per_node(self) -> int:
        return 1

    @property
    def offers_apart(self) -> bool:
        return True

    @property
    def pairs_levels(self) -> bool:
        return self.nominal == GROUPED
