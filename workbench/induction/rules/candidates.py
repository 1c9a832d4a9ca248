"""Candidate rules: each node's path, less the conditions that it does better without.

Only a record that fails at most one condition matters. Many tiles fail two, as their extents show.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.induction.instructions import LANES, lowest_bit
from workbench.induction.kernel import helper, inlined, kernel
from workbench.induction.rules.records import Conditions, Records, failing, prefetch_planes, shut_out
from workbench.induction.tree import Floats, Ints, Longs, Structs
from workbench.induction.wide import WORD, Wide, count_each_word, is_empty, load, new_sets, repeated, store

THEORY_WEIGHT = 0.23
_FETCHED_AHEAD = 3

CANDIDATE = np.dtype(
    [
        ("node", "i8"),
        ("conditions", "i8"),  # how many it kept; 0 if it is no good
        ("words", "i8"),  # how many words hold records that it covers
        ("bits", "f8"),
        ("cover", "f8"),  # in plain weights
        ("errors", "f8"),
    ]
)


class Paths(NamedTuple):
    """The condition on the branch into each node."""

    parents: Longs
    labels: Ints
    conditions: Conditions
    bits: Floats


class Scratch(NamedTuple):
    path: Longs  # the node at each depth
    active: Longs  # the depths whose conditions remain
    tallies: Floats  # [depth]: the weight and errors of the records that fail this condition alone
    word_tallies: Longs  # the same as counts, word by word, until they are added up; then a spare set
    shut: NDArray[np.uint8]  # [depth, tile]: 1 if the whole tile fails
    shut_count: Ints  # [tile]
    near: Ints  # the tiles to look at
    failing: Longs  # [tile, depth]
    failing_for: Ints  # [tile, depth]: the node for which `failing` was worked out
    due: Ints  # the tiles and depths for which it must be worked out anew
    counted: Longs  # [tile]: the records that have been tallied
    counted_for: Ints  # [tile]: the candidate's node


def new_scratch(depth: int, tiles: int) -> Scratch:
    word_tallies = new_sets(depth + 2, 2)
    word_tallies[:] = 0
    return Scratch(
        np.zeros(depth, np.int64),
        np.empty(depth, np.int64),
        np.empty((depth + 1, 2)),
        word_tallies,
        np.empty((depth, tiles), np.uint8),
        np.empty(tiles, np.int32),
        np.empty(tiles + 1, np.int32),
        new_sets(tiles, depth),
        np.zeros((tiles, depth), np.int32),
        np.empty((tiles * depth + 1, 2), np.int32),
        new_sets(tiles),
        np.zeros(tiles, np.int32),
    )


@helper
def _impurity(first: float, second: float) -> float:
    if first <= 0 or second <= 0:
        return 0.0
    return float(
        (first + second) * np.log2(first + second) - first * np.log2(first) - second * np.log2(second)
    )


@helper
def _error_rate(cover: float, errors: float) -> float:
    # In float32, so that removals that change nothing come out equal.
    return float(np.float32((min(errors, cover) + 1) / (cover + 2)))


@inlined
def _list_tiles(scratch: Scratch, most_shut: int) -> int:
    found = 0
    for tile in range(len(scratch.shut_count)):
        scratch.near[np.uint32(found)] = tile
        found += scratch.shut_count[tile] <= most_shut
    return found


@inlined
def _tally(records: Records, scratch: Scratch, depth: int, tile: int, label: int, members: Wide) -> None:
    sums = scratch.word_tallies
    if records.is_unweighted:
        wrong = members & ~load(records.members, label * len(scratch.shut_count) + tile)
        store(sums, 2 * depth, load(sums, 2 * depth) + count_each_word(members))
        store(sums, 2 * depth + 1, load(sums, 2 * depth + 1) + count_each_word(wrong))
    elif not is_empty(members):
        store(sums, 2 * len(sums) - 2, members)
        for lane in range(LANES):
            word = sums[-1, 0, lane]
            while word:
                record, word = (tile * LANES + lane) * WORD + lowest_bit(word), word & (word - 1)
                scratch.tallies[depth, 0] += records.weights[record]
                scratch.tallies[depth, 1] += (
                    records.weights[record] * records.costs[records.labels[record], label]
                )


@helper
def _meet_tiles(records: Records, paths: Paths, scratch: Scratch, node: int, count: int, near: Ints) -> None:
    """Work out which records fail each active condition, in the tiles that are new to this candidate."""
    path, due, found = scratch.path, scratch.due, 0
    for tile in near:
        if scratch.counted_for[tile] != node:
            scratch.counted_for[tile] = node
            store(scratch.counted, tile, repeated(0))
            for depth in scratch.active[:count]:
                due[found, 0], due[found, 1] = tile, depth
                found += scratch.failing_for[tile, depth] != path[depth]
    for entry in range(found):
        tile, depth, ahead = due[entry, 0], due[entry, 1], min(entry + _FETCHED_AHEAD, found - 1)
        prefetch_planes(records, paths.conditions, path[due[ahead, 1]], due[ahead, 0])
        scratch.failing_for[tile, depth] = path[depth]
        store(
            scratch.failing, tile * len(path) + depth, failing(records, paths.conditions, path[depth], tile)
        )


@helper
def _tally_newcomers(records: Records, paths: Paths, scratch: Scratch, node: int, count: int) -> None:
    """Add the records that have come to fail at most one of the first `count` active conditions."""
    path, active, fails, label = scratch.path, scratch.active, scratch.failing, paths.labels[node]
    near, has_newcomers = scratch.near[: _list_tiles(scratch, 1)], False
    _meet_tiles(records, paths, scratch, node, count, near)
    for tile in near:
        first, counted = tile * len(path), load(scratch.counted, tile)
        once, twice = repeated(0), counted
        for place in range(count):
            failed = load(fails, first + active[place])
            once, twice = once | failed, twice | once & failed
        fresh = ~twice
        store(scratch.counted, tile, counted | fresh)
        if not is_empty(fresh):
            has_newcomers = True
            for place in range(count + 1):
                members = load(fails, first + active[place]) if place < count else ~once
                _tally(
                    records,
                    scratch,
                    active[place] if place < count else len(path),
                    tile,
                    label,
                    fresh & members,
                )
    for place in range((count + 1) * has_newcomers):
        depth = active[place] if place < count else len(path)
        for kind in range(2):
            total = 0
            for lane in range(LANES):
                total += scratch.word_tallies[depth, kind, lane]
                scratch.word_tallies[depth, kind, lane] = 0
            scratch.tallies[depth, kind] += total


@helper
def _start(records: Records, paths: Paths, scratch: Scratch, node: int) -> int:
    """Make all the conditions on the node's path active, and count them."""
    count, above, shut_count = 0, node, scratch.shut_count
    while above:
        count, above = count + 1, paths.parents[above]
    for tile in range(len(shut_count)):
        shut_count[tile] = 0
    for depth in range(count - 1, -1, -1):
        shut = scratch.shut[depth]
        if scratch.path[depth] != node:
            shut_out(records, paths.conditions, node, shut)
        for tile in range(len(shut_count)):
            shut_count[tile] += shut[tile]
        scratch.path[depth], scratch.active[depth], node = node, depth, paths.parents[node]
        scratch.tallies[depth, 0] = scratch.tallies[depth, 1] = 0.0
    scratch.tallies[-1, 0] = scratch.tallies[-1, 1] = 0.0
    return count


@helper
def _list_covered(
    records: Records, scratch: Scratch, count: int, label: int, words: Ints, covered: Longs
) -> tuple[int, float, float]:
    """Returns how many words hold covered records, their plain weight, and that of the errors."""
    found, cover, errors = 0, 0.0, 0.0
    for tile in scratch.near[: _list_tiles(scratch, 0)]:
        members = repeated(-1)
        for place in range(count):
            members = members & ~load(scratch.failing, tile * len(scratch.path) + scratch.active[place])
        store(scratch.counted, tile, members)
        for lane in range(0 if is_empty(members) else LANES):
            words[found], covered[found] = tile * LANES + lane, scratch.counted[tile, lane]
            found += scratch.counted[tile, lane] != 0
    if records.is_unweighted:
        return found, scratch.tallies[-1, 0], scratch.tallies[-1, 1]
    for entry in range(found):
        word = covered[entry]
        while word:
            record, word = words[entry] * WORD + lowest_bit(word), word & (word - 1)
            weight = records.weights[record] * records.plain[records.labels[record]]
            cover, errors = cover + weight, errors + weight * (records.labels[record] != label)
    return found, cover, errors


@kernel
def generalise(
    records: Records,
    paths: Paths,
    scratch: Scratch,
    candidates: Structs,
    kept: Longs,
    words: Ints,
    covered: Longs,
) -> tuple[int, int]:
    """Fill in the candidates. Their conditions go to `kept`, and their records to `words` and `covered`.

    Returns how much of `kept` and of `words` was used.
    """
    path, active, tallies, covering = scratch.path, scratch.active, scratch.tallies, scratch.tallies[-1]
    kept_count, word_count, whole = 0, 0, float(records.whole)
    for candidate in candidates:
        node, label = candidate["node"], paths.labels[candidate["node"]]
        count, own = _start(records, paths, scratch, node), records.class_weights[label]
        bits, orderings = 0.0, 0.0
        for depth in range(count):
            bits, orderings = bits + paths.bits[path[count - 1 - depth]], orderings + np.log2(depth + 1)
        while True:
            _tally_newcomers(records, paths, scratch, node, count)
            cover, errors = covering[0], min(covering[1], covering[0])
            rest = _impurity(own - cover + errors, whole - own - errors)
            benefit = _impurity(own, whole - own) - _impurity(cover - errors, errors) - rest
            is_dear, weakest, least_rate = THEORY_WEIGHT * (bits - orderings) > benefit, 0, np.inf
            for place in range(count):
                rate = _error_rate(cover + tallies[active[place], 0], covering[1] + tallies[active[place], 1])
                if rate <= least_rate:
                    weakest, least_rate = place, rate
            if count == 1 or not (is_dear or least_rate <= _error_rate(cover, errors)):
                break
            removed = active[weakest]
            covering[0], covering[1] = cover + tallies[removed, 0], covering[1] + tallies[removed, 1]
            bits, orderings, count = bits - paths.bits[path[removed]], orderings - np.log2(count), count - 1
            for place in range(weakest, count):
                active[place] = active[place + 1]
            shut = scratch.shut[removed]
            for tile in range(len(shut)):
                scratch.shut_count[tile] -= shut[tile]
        if is_dear or cover <= 0.99:
            continue
        candidate["words"], candidate["cover"], candidate["errors"] = _list_covered(
            records, scratch, count, label, words[word_count:], covered[word_count:]
        )
        candidate["conditions"], candidate["bits"] = count, bits + np.log2(count) - orderings
        for place in range(count):
            kept[kept_count + place] = path[active[place]]
        kept_count, word_count = kept_count + count, word_count + candidate["words"]
    return kept_count, word_count
