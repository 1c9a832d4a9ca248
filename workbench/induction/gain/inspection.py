"""What the gain learners' own steps know of a node's offers, beyond the offers themselves."""

from typing import NamedTuple

import numpy as np

from workbench.induction.gain.method import GainMethod
from workbench.induction.gain.steps import cut_limits, in_play, least_net_gain
from workbench.induction.kernel import kernel
from workbench.induction.tree import Flags, Structs


class Contest(NamedTuple):
    in_play: Flags
    """By field: whether its offer is taken into account."""
    floor: float
    """The net gain that an offer needs in order to compete on its ratio."""


def contest(method: GainMethod, fields: Structs, offers: Structs, weight: float) -> Contest:
    flags = np.zeros(len(offers), bool)
    return Contest(flags, _contest(method, fields, offers, weight, flags))


@kernel
def _contest(method: GainMethod, fields: Structs, offers: Structs, weight: float, flags: Flags) -> float:
    for index in range(len(offers)):
        flags[index] = in_play(method, offers, index)
    return least_net_gain(method, fields, offers, weight)


@kernel
def least_side(method: GainMethod, weight_per_class: float) -> float:
    """What each side of a cut must weigh, less the allowance for rounding."""
    return cut_limits(method, weight_per_class, 0.0, 0.0).high
