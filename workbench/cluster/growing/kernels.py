"""The core's own steps, run on count tables."""

from workbench.induction.cart import steps  # noqa: F401  (supplies the grower's steps)
from workbench.induction.cart.method import CartMethod
from workbench.induction.cart.surrogates import add_surrogates
from workbench.induction.dataset import Data
from workbench.induction.draft import Draft
from workbench.induction.gain.entropy import bound_blocks, impurities
from workbench.induction.gain.method import GainMethod
from workbench.induction.gain.steps import charge_cuts, cut_limits, in_play, most_missing
from workbench.induction.gain.tabled import column_height
from workbench.induction.kernel import kernel
from workbench.induction.pruning.estimates import (
    ESTIMATE,
    Pessimism,
    branch_to_raise,
    estimate_all,
    leaf_estimate,
)
from workbench.induction.subtree import choose_split, offer_splits
from workbench.induction.tree import Flags, Floats, Ints, Longs, Structs
from workbench.induction.workspace import Search


@kernel
def offer(
    method: CartMethod | GainMethod, data: Data, draft: Draft, search: Search, records: Structs, lists: Longs
) -> None:
    offer_splits(method, data, draft, search, 0, records, lists, 0)


@kernel
def table_height(method: GainMethod, data: Data) -> int:
    return column_height(method, data)


@kernel
def drops_slivers(method: GainMethod, records: int, branches: int, missing: int) -> bool:
    return missing > most_missing(method, records, branches)


@kernel
def choose(method: CartMethod | GainMethod, data: Data, draft: Draft, search: Search) -> None:
    choose_split(method, data, draft, search, 0)


@kernel
def imitate(
    method: CartMethod,
    data: Data,
    draft: Draft,
    search: Search,
    branch: Ints,
    records: Structs,
    lists: Longs,
    sides: tuple[float, float],
    right: int,
) -> None:
    add_surrogates(method, data, draft, search, branch, 0, records, lists, 0, sides, right)


@kernel
def charge(method: GainMethod, data: Data, offers: Structs, weight: float, playing: Flags) -> None:
    charge_cuts(method, data, offers, weight)
    for index in range(len(offers)):
        playing[index] = in_play(method, offers, index)


@kernel
def least_sides(method: GainMethod, weight_per_class: float) -> tuple[float, float]:
    limits = cut_limits(method, weight_per_class, 0.0, 0.0)
    return limits.low, limits.high


@kernel
def bound_gains(
    entries: Longs, marks: Longs, classes: int, sides: Floats, terms: Floats, bounds: Floats
) -> None:
    """`sides` has the low and the high side of each boundary; the first high side is the whole."""
    impurities(sides, 2, classes, terms, bounds)
    bound_blocks(entries, marks, len(marks) - 1, classes, bounds[1], sides, terms, bounds)


@kernel
def weigh(
    pessimism: Pessimism, fields: Structs, draft: Draft, notes: Floats, pool: Floats
) -> tuple[float, float, int]:
    """A finished tree's estimates as a leaf and as it stands, and the child that might be raised."""
    estimate_all(pessimism, draft, notes, pool)
    as_leaf = leaf_estimate(pessimism, draft.counts[0], draft.nodes[0]["weight"])
    return as_leaf, notes[0, ESTIMATE], branch_to_raise(pessimism, fields, draft.nodes, draft.tests, 0)
