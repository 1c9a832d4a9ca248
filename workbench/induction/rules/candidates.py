"""Candidate rules: each node's path, less the conditions that it does better without.

Records stand in the order of the tree's leaves, 64 to a word, so the records of a word are much alike.
Only a record that fails at most one condition matters, and most words are seen to fail two from their ranges.
"""

from typing import NamedTuple

import numpy as np

from workbench.induction.instructions import count_bits, lowest_bit
from workbench.induction.kernel import helper, kernel
from workbench.induction.tree import Floats, Ints, Longs, Structs

WORD = 64
THEORY_WEIGHT = 0.23

EXTENT = np.dtype([("least", "i4"), ("most", "i4"), ("levels", "i8")])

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


class Records(NamedTuple):
    codes: Ints  # [tested field, record], padded to whole words with missing values
    extents: Structs  # [tested field, word]
    missing: Ints  # the code of a missing value, by tested field
    labels: Ints
    weights: Floats
    members: Longs  # [class, word]
    is_unweighted: bool
    costs: Floats  # [actual, predicted]
    plain: Floats
    class_weights: Floats


class Paths(NamedTuple):
    """The condition on the branch into each node."""

    parents: Longs
    labels: Ints
    tests: Structs
    routes: Ints
    bits: Floats


class Scratch(NamedTuple):
    path: Longs  # the node at each depth
    active: Longs  # the depths whose conditions remain
    tallies: Floats  # [depth]: the weight and errors of the records that fail this condition alone
    shut_out: Longs  # [depth, word]: 1 if the whole word fails
    shut_count: Ints  # [word]
    failing: Longs  # [word, depth]
    failing_for: Ints  # [word, depth]: the node for which `failing` was worked out
    counted: Longs  # [word]: the records that have been tallied
    watched: Longs  # [word]: a bit for each depth whose removal could bring more of them into play


def new_scratch(depth: int, words: int) -> Scratch:
    return Scratch(
        np.zeros(depth, np.int64),
        np.empty(depth, np.int64),
        np.empty((depth + 1, 2)),
        np.empty((depth, words), np.uint8),
        np.empty(words, np.int32),
        np.empty((words, depth), np.int64),
        np.zeros((words, depth), np.int32),
        np.empty(words, np.int64),
        np.empty(words, np.int64),
    )


@kernel
def measure_extents(codes: Ints, missing: Ints, extents: Structs) -> None:
    for field in range(len(codes)):
        for word in range(extents.shape[1]):
            least, most, levels = missing[field], -1, 0
            for code in codes[field][word * WORD : (word + 1) * WORD]:
                if code != missing[field]:
                    least, most, levels = min(least, code), max(most, code), levels | 1 << code % WORD
            extent = extents[field, word]
            extent["least"], extent["most"], extent["levels"] = least, most, levels


@helper
def _shut_out(records: Records, paths: Paths, node: int, shut: Longs) -> None:
    test = paths.tests[node]
    extents, cut, route, allowed = records.extents[test["field"]], test["cut"], test["route"], 0
    for level in range(records.missing[test["field"]] if route >= 0 else 0):
        allowed |= (paths.routes[route + level] == 0) << level % WORD
    for word in range(len(shut)):
        if route >= 0:
            shut[word] = not extents[word]["levels"] & allowed
        else:
            shut[word] = extents[word]["most"] <= cut if test["flipped"] else extents[word]["least"] > cut


@helper
def _failing(codes: Ints, missing: int, tests: Structs, node: int, routes: Ints) -> int:
    test, meeting = tests[node], 0
    if test["route"] >= 0:
        for bit in range(WORD):
            meeting |= (codes[bit] != missing and routes[test["route"] + codes[bit]] == 0) << bit
    else:
        least, most = (test["cut"] + 1, missing - 1) if test["flipped"] else (0, test["cut"] + 0)
        for bit in range(WORD):
            meeting |= ((codes[bit] >= least) & (codes[bit] <= most)) << bit
    return ~meeting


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


@kernel
def generalise(
    records: Records,
    paths: Paths,
    scratch: Scratch,
    candidates: Structs,
    kept: Longs,
    words: Ints,
    covered: Longs,
) -> None:
    """Fill in the candidates. Their conditions go to `kept`, and their records to `words` and `covered`."""
    path, active, tallies, shut_count = scratch.path, scratch.active, scratch.tallies, scratch.shut_count
    failing, failing_for, counted = scratch.failing, scratch.failing_for, scratch.counted
    watched = scratch.watched
    kept_count, word_count, whole = 0, 0, 0.0
    for weight in records.class_weights:
        whole += weight
    for candidate in candidates:
        label, count, node = paths.labels[candidate["node"]], 0, candidate["node"]
        while node:
            count, node = count + 1, paths.parents[node]
        for word in range(len(counted)):
            shut_count[word], counted[word], watched[word] = 0, 0, -1
        node, bits, own, covering = candidate["node"], 0.0, records.class_weights[label], tallies[len(path)]
        for depth in range(count - 1, -1, -1):
            shut = scratch.shut_out[depth]
            if path[depth] != node:
                _shut_out(records, paths, node, shut)
            for word in range(len(counted)):
                shut_count[word] += shut[word]
            path[depth], active[depth], tallies[depth, 0], tallies[depth, 1] = node, depth, 0.0, 0.0
            bits, node = bits + paths.bits[node], paths.parents[node]
        covering[0], covering[1], removed, orderings = 0.0, 0.0, 0, 0.0
        for number in range(count):
            orderings += np.log2(number + 1)
        while True:
            for word in range(len(counted)):
                if (shut_count[word] > 1) | (not watched[word] >> removed % WORD & 1):
                    continue
                fails, once, twice, watched[word] = failing[word], 0, counted[word], 0
                for place in range(count - 1, -1, -1):
                    depth = active[place]
                    if failing_for[word, depth] != path[depth]:
                        field, failing_for[word, depth] = paths.tests[path[depth]]["field"], path[depth]
                        fails[depth] = -1
                        if not scratch.shut_out[depth, word]:
                            codes, missing = records.codes[field][word * WORD :], records.missing[field]
                            fails[depth] = _failing(codes, missing, paths.tests, path[depth], paths.routes)
                    watched[word] |= (fails[depth] & ~twice != 0) << depth % WORD
                    twice |= once & fails[depth]
                    once |= fails[depth]
                    if twice == -1:
                        break
                fresh = ~twice
                counted[word] |= fresh
                for place in range(count + 1 if fresh else 0):
                    depth = active[place] if place < count else len(path)
                    members = fresh & (fails[depth] if place < count else ~once)
                    if records.is_unweighted:
                        tallies[depth, 0] += count_bits(members)
                        tallies[depth, 1] += count_bits(members & ~records.members[label, word])
                        continue
                    while members:
                        record, members = word * WORD + lowest_bit(members), members & (members - 1)
                        tallies[depth, 0] += records.weights[record]
                        tallies[depth, 1] += (
                            records.weights[record] * records.costs[records.labels[record], label]
                        )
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
            shut = scratch.shut_out[removed]
            for word in range(len(counted)):
                shut_count[word] -= shut[word]
        if is_dear or cover <= 0.99:
            continue
        first_word, cover, errors = word_count, 0.0, 0.0
        for word in range(len(counted)):
            members = 0 if shut_count[word] else counted[word]
            for depth in active[: count if members else 0]:
                members &= ~failing[word, depth]
            words[word_count], covered[word_count] = word, members
            word_count += members != 0
            if records.is_unweighted:
                cover, errors = (
                    cover + count_bits(members),
                    errors + count_bits(members & ~records.members[label, word]),
                )
            while members and not records.is_unweighted:
                record, members = word * WORD + lowest_bit(members), members & (members - 1)
                weight = records.weights[record] * records.plain[records.labels[record]]
                cover, errors = cover + weight, errors + weight * (records.labels[record] != label)
        for place in range(count):
            kept[kept_count + place] = path[active[place]]
        kept_count += count
        candidate["conditions"], candidate["words"] = count, word_count - first_word
        candidate["bits"], candidate["cover"], candidate["errors"] = (
            bits + np.log2(count) - orderings,
            cover,
            errors,
        )
