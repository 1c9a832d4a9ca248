"""The training records as bit sets, and which of them meet a condition.

Records stand in the order of the tree's leaves, 512 to a tile, so the records of a tile are much alike.
A tile holds a field as one set for each bit of its codes, which compares all its records at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.induction.dataset import Dataset
from workbench.induction.instructions import LANES, prefetch
from workbench.induction.kernel import helper, inlined, kernel
from workbench.induction.scoring import Inputs, land
from workbench.induction.tree import Floats, Ints, Longs, Structs, Tree
from workbench.induction.wide import WIDTH, WORD, Wide, is_empty, load, new_sets, repeated
from workbench.task import Task
from workbench.threads import batches, map_jobs

_NEIGHBOURHOOD_FIELDS = 8
_USUAL_PLANES = 13  # as a rule, so many bits tell all the codes of a tile from a limit

# Rows of a field's extents: in each tile its least and greatest known code, and a bit for each, modulo 64.
LEAST, MOST, SEEN = 0, 1, 2

CONDITION = np.dtype(
    [
        ("field", "i8"),  # among the tested fields
        ("first", "i8"),  # its stretches of codes, from this one
        ("end", "i8"),
        ("least", "i8"),  # as a tile's extents
        ("most", "i8"),
        ("seen", "i8"),
    ]
)


class Records(NamedTuple):
    rows: Longs  # in the dataset; the other arrays are padded to whole tiles with missing values
    planes: Longs  # [tested field, tile, bit]: the records whose code has this bit, the highest first
    plane_counts: Longs  # by tested field
    extents: Longs  # [tested field, LEAST, MOST or SEEN, tile]
    labels: Ints
    weights: Floats
    members: Longs  # [class, word]
    is_unweighted: bool
    costs: Floats  # [actual, predicted]
    plain: Floats
    class_weights: Floats
    whole: int  # with those that boosting has given up, which C5.0 takes to be of no rule's class


class Conditions(NamedTuple):
    entries: Structs
    stretches: Longs  # [stretch]: its first and its last code

    def sizes(self) -> Longs:
        """How many codes each condition lets through."""
        before = np.append(0, np.cumsum(self.stretches[:, 1] - self.stretches[:, 0] + 1))
        return np.asarray(before[self.entries["end"]] - before[self.entries["first"]])


def records_of(
    tree: Tree, dataset: Dataset, weights: Floats, used: Ints, plain: Floats, costs: Floats | None, task: Task
) -> Records:
    """`used` are the tested fields."""
    rows = np.flatnonzero(weights)
    rows = rows[np.argsort(_neighbourhoods(tree, dataset, task)[rows])]
    tiles, missing = -(-len(rows) // WIDTH), dataset.fields["levels"][used]
    plane_counts = np.array([int(code).bit_length() for code in missing], np.int64)
    planes = new_sets(len(used), tiles, int(plane_counts.max(initial=1)))
    extents = np.empty((len(used), 3, tiles), np.int64)

    def slice_fields(batch: range) -> None:
        for place in batch:
            codes = np.full(tiles * WIDTH, missing[place], np.int32)
            dataset.codes[used[place]].take(rows, out=codes[: len(rows)], mode="clip")
            _slice_codes(codes, missing[place], plane_counts[place], planes[place], extents[place])

    map_jobs(slice_fields, batches(len(used), len(rows)), task)
    padding = (0, tiles * WIDTH - len(rows))
    labels, weights = np.pad(dataset.labels[rows], padding), np.pad(weights[rows], padding)
    members = new_sets(dataset.classes, tiles).reshape(dataset.classes, -1)
    for label, words in enumerate(members):
        words[:] = np.packbits(labels == label, bitorder="little").view("<i8")
    class_weights = np.bincount(labels, weights, dataset.classes).astype(float)
    has_costs = costs is not None and dataset.classes > 2
    if costs is not None and has_costs:
        priors = class_weights / class_weights.sum()
        costs = costs * 2 / (1 + priors @ costs @ (priors / np.maximum(1 - priors, 1e-12)))
    else:
        costs = 1 - np.eye(dataset.classes)
    is_unweighted = not has_costs and bool((weights[: len(rows)] == 1).all() and (plain == 1).all())
    return Records(
        rows,
        planes,
        plane_counts,
        extents,
        labels,
        weights,
        members,
        is_unweighted,
        costs,
        plain,
        class_weights,
        len(dataset),
    )


def conditions_of(tree: Tree, used: Ints, levels: Ints) -> Conditions:
    """For each node, the codes that take the branch into it. Each split must have one test."""
    tests, first_children = tree.tests, tree.nodes["child"][~tree.is_leaf]
    lengths = np.where(tests["route"] >= 0, levels[tests["field"]], 0)
    is_routed = tree.routes >= 0
    owners = (np.repeat(first_children, lengths) + tree.routes)[is_routed]
    codes = (np.arange(len(tree.routes)) - np.repeat(tests["route"], lengths))[is_routed]
    opens = np.ones(len(codes), bool)
    opens[1:] = (owners[1:] != owners[:-1]) | (codes[1:] != codes[:-1] + 1)
    cuts, lows = tests[tests["route"] < 0], first_children[tests["route"] < 0]
    holders = np.concatenate([owners[opens], lows, lows + 1])
    firsts = np.concatenate([codes[opens], np.zeros_like(lows), cuts["cut"] + 1])
    lasts = np.concatenate([codes[np.roll(opens, -1)], cuts["cut"], levels[cuts["field"]] - 1])

    entries, counts = np.zeros(len(tree), CONDITION), np.bincount(holders, minlength=len(tree))
    entries["field"][1:] = np.searchsorted(used, tests["field"]).repeat(tree.nodes["branches"][~tree.is_leaf])
    entries["end"] = np.cumsum(counts)
    entries["first"], entries["least"] = entries["end"] - counts, np.iinfo(np.int32).max
    np.minimum.at(entries["least"], holders, firsts)
    np.maximum.at(entries["most"], holders, lasts)
    np.bitwise_or.at(entries["seen"], owners, 1 << codes % WORD)
    entries["seen"][lows] = entries["seen"][lows + 1] = -1
    return Conditions(entries, np.column_stack([firsts, lasts])[np.argsort(holders, kind="stable")])


def _neighbourhoods(tree: Tree, dataset: Dataset, task: Task) -> Longs:
    """A distinct key for each record: its leaf, its quarter of each much-tested field, and its row."""
    keys = tree.numbers.take(land(tree, Inputs.of(dataset), task))
    spare_bits = 62 - len(tree).bit_length() - len(dataset).bit_length()
    fields = np.argsort(-np.bincount(tree.tests["field"]), kind="stable")[
        : min(_NEIGHBOURHOOD_FIELDS, spare_bits // 2)
    ]
    quarters = [dataset.codes[field] // (dataset.fields["levels"][field] // 4 + 1) for field in fields]
    for bit in 1, 0:
        for quarter in quarters:
            keys = keys << 1 | quarter >> bit & 1
    return keys << len(dataset).bit_length() | np.arange(len(dataset))


@kernel
def _slice_codes(codes: Ints, missing: int, plane_count: int, planes: Longs, extents: Longs) -> None:
    for tile in range(len(planes)):
        least, most, seen = missing, -1, 0
        for lane in range(LANES):
            own = codes[tile * WIDTH + lane * WORD :]
            for bit in range(WORD):
                is_known = own[bit] != missing
                least, most = min(least, own[bit]), max(most, own[bit] if is_known else -1)
                seen |= np.int64(is_known) << (own[bit] & (WORD - 1))
            for plane in range(plane_count):
                word, shift = 0, plane_count - 1 - plane
                for bit in range(WORD):
                    word |= (own[bit] >> shift & 1) << bit
                planes[tile, plane, lane] = word
        extents[LEAST, tile], extents[MOST, tile], extents[SEEN, tile] = least, most, seen


@helper
def shut_out(records: Records, conditions: Conditions, index: int, shut: NDArray[np.uint8]) -> None:
    """Mark the tiles whose extents show that no record of theirs meets the condition."""
    condition = conditions.entries[index]
    extents = records.extents[condition["field"]]
    least = condition["least"]
    most = condition["most"]
    seen = condition["seen"]
    for tile in range(len(shut)):
        shut[tile] = (
            (extents[MOST, tile] < least) | (extents[LEAST, tile] > most) | (extents[SEEN, tile] & seen == 0)
        )


@inlined
def prefetch_planes(records: Records, conditions: Conditions, index: int, tile: int) -> None:
    planes, field = records.planes, conditions.entries[index]["field"]
    for plane in range(min(records.plane_counts[field], _USUAL_PLANES)):
        prefetch(planes, ((field * planes.shape[1] + tile) * planes.shape[2] + plane) * LANES)


@inlined
def failing(records: Records, conditions: Conditions, index: int, tile: int) -> Wide:
    condition, planes = conditions.entries[index], records.planes
    field, meeting = condition["field"], repeated(0)
    start, count = (field * planes.shape[1] + tile) * planes.shape[2], records.plane_counts[field]
    for stretch in range(condition["first"], condition["end"]):
        first, last = conditions.stretches[stretch, 0], conditions.stretches[stretch, 1]
        within = _below(planes, start, count, last + 1)
        if first > records.extents[field, LEAST, tile]:
            within = within & ~_below(planes, start, count, first)
        meeting = meeting | within
    return ~meeting


@inlined
def _below(planes: Longs, start: int, count: int, limit: int) -> Wide:
    below, equal = repeated(0), repeated(-1)
    for plane in range(count):
        ones, wanted = load(planes, start + plane), repeated(-(limit >> (count - 1 - plane) & 1))
        below = below | equal & wanted & ~ones
        equal = equal & (ones & wanted | ~(ones | wanted))
        if plane >= _USUAL_PLANES - 1 and is_empty(equal):
            break
    return below
