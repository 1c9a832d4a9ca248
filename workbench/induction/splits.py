"""Turning a field's offer into a test of the tree."""

import math

import numpy as np

from workbench.induction.dataset import CONTINUOUS, Data
from workbench.induction.draft import ROUTES_USED, Draft, claim
from workbench.induction.kernel import helper
from workbench.induction.tree import SHORT_DIGITS
from workbench.induction.workspace import Search

# Where a threshold stands between two values of a node.
DATA_VALUE = 0  # on the last training value up to their midpoint
SINGLE_DATA_VALUE = 1  # the same, judged in float32
MIDPOINT = 2
BELOW_MIDPOINT = 3  # so that a value on the midpoint itself goes to the high side
SINGLE_MIDPOINT = 4  # SINGLE_DATA_VALUE before it is lowered, for when not all training values are at hand

_EXACT_POWERS_OF_TEN = 22


@helper
def write_test(data: Data, search: Search, index: int, placement: int, draft: Draft, slot: int) -> None:
    field, offer, test = data.fields[index], search.offers[index], draft.tests[slot]
    test["field"], test["route"], test["agreement"] = index, -1, 1.0
    test["cut"], test["flipped"], test["threshold"], test["missing"] = 0, 0, 0.0, 0
    if field["kind"] != CONTINUOUS:
        route = claim(draft.shared, ROUTES_USED, field["levels"], len(draft.routes))
        for level in range(field["levels"] if route >= 0 else 0):
            draft.routes[route + level] = search.routes[field["row"] + level]
        test["route"] = route
        return
    values, low, high = data.values[field["values"] :], offer["cut"], offer["above"]
    single = (placement == SINGLE_DATA_VALUE) | (placement == SINGLE_MIDPOINT) and field["single"] != 0
    below, above = seen_as(values[low], single), seen_as(values[high], single)
    threshold = middle = seen_as(below / 2 + above / 2, single)
    if not single:
        # 0.1 and 0.2 meet at 0.15, not at 0.15000000000000002.
        decimals = SHORT_DIGITS - 1 - math.floor(math.log10(max(abs(below), abs(above))))
        if 0 <= decimals <= _EXACT_POWERS_OF_TEN:
            threshold = np.rint(middle * 10.0**decimals) / 10.0**decimals
        if placement == BELOW_MIDPOINT and threshold >= middle:
            threshold = np.nextafter(threshold, -np.inf)
    if not below <= threshold < above:
        threshold = below
    while high - low > 1:
        probe = (low + high) // 2
        if seen_as(values[probe], single) <= threshold:
            low = probe
        else:
            high = probe
    test["cut"], test["flipped"] = low, offer["flipped"]
    test["threshold"] = threshold if placement >= MIDPOINT else values[low]


@helper
def seen_as(value: float, single: bool) -> float:
    return float(np.float64(np.float32(value))) if single else value


@helper
def route_ordered(search: Search, first_row: int, levels: int, last_low: int, flipped: int) -> None:
    for level in range(levels):
        search.routes[first_row + level] = (level > last_low) ^ flipped
