"""Continuous fields as ordered bins of about equal weight, made once for the whole tree.

Sorting would take most of CHAID's time. So values are counted into narrow buckets, and only the few buckets
that a bin's end may tear apart are looked into. A bin is made of pieces: whole buckets, and the single
values of torn ones. A piece's bin follows from the mean rank of its records; empty bins vanish.
"""

import numpy as np

from workbench.induction.kernel import helper, kernel
from workbench.induction.tree import Floats, Ints, Longs, Structs

_MOST_BUCKETS = 2048
_SAMPLE_ROWS = 256
_TORN = -1
_BUCKET = np.dtype([("weight", "f8"), ("low", "f8"), ("high", "f8"), ("bin", "i8")])


def bin_numbers(
    weights: Floats,
    count: int,
    numbers: Floats,
    spare: Longs,
    index: int,
    fields: Structs,
    codes: Ints,
    values: Floats,
) -> bool:
    """As `encoding.rank`, but a code is a bin, and its value the largest in it. False if any is infinite."""
    sample = np.sort(numbers[:: len(numbers) // _SAMPLE_ROWS | 1])
    buckets = np.empty(min(len(numbers) // 8 + 1, _MOST_BUCKETS) + 1, _BUCKET)
    _fill_buckets(numbers, weights, sample, buckets, codes[index])
    loose = spare[: _tear(buckets, count, codes[index], spare)]
    loose = loose.take(numbers.take(loose).argsort())
    return _make_bins(numbers, weights, count, buckets, loose, index, fields, codes, values)


@kernel
def _fill_buckets(numbers: Floats, weights: Floats, sample: Floats, buckets: Structs, places: Ints) -> None:
    """The last bucket is for missing values, and outliers fall in those at the ends of the sample's range."""
    first, end = 0, len(sample)
    while end and not sample[end - 1] < np.inf:
        end -= 1
    while first < end and sample[first] == -np.inf:
        first += 1
    # A poor range makes binning slower, but never wrong.
    margin, missing = (end - first) // 32, len(buckets) - 1.0
    low, high = (sample[first + margin], sample[end - 1 - margin]) if first < end else (0.0, 0.0)
    scale = missing / max(high / 2 - low / 2, 1e-300) / 2
    for row in range(len(numbers)):
        place = (numbers[row] - low) * scale + 1
        place = place if place > 0 else 0.0
        place = place if place < missing - 1 else missing - 1
        places[row] = np.int32(place if numbers[row] == numbers[row] else missing)
    for bucket in buckets:
        bucket["weight"], bucket["low"], bucket["high"], bucket["bin"] = 0.0, np.inf, -np.inf, 0
    for row in range(len(numbers)):
        bucket, value = buckets[np.uint32(places[row])], numbers[row]
        bucket["weight"] += weights[row]
        bucket["low"] = value if value < bucket["low"] else bucket["low"]
        bucket["high"] = value if value > bucket["high"] else bucket["high"]


@helper
def _known_weight(buckets: Structs) -> float:
    whole = 0.0
    for bucket in buckets[:-1]:
        whole += bucket["weight"]
    return whole


@helper
def _bin_at(rank: float, count: int, whole: float) -> int:
    return min(int(count * rank / (whole + 1)), count - 1)


@kernel
def _tear(buckets: Structs, count: int, places: Ints, loose: Longs) -> int:
    """Mark the torn buckets, list their rows, and count these."""
    whole, before, is_any_torn, found = _known_weight(buckets), 0.0, False, 0
    for bucket in buckets[:-1]:
        after = before + bucket["weight"]
        if bucket["low"] < bucket["high"] and _bin_at(before, count, whole) < _bin_at(
            after + 1, count, whole
        ):
            bucket["bin"], is_any_torn = _TORN, True
        before = after
    for row in range(len(places) if is_any_torn else 0):
        if buckets[np.uint32(places[row])]["bin"] == _TORN:
            loose[found], found = row, found + 1
    return found


@kernel
def _make_bins(
    numbers: Floats,
    weights: Floats,
    count: int,
    buckets: Structs,
    loose: Longs,
    index: int,
    fields: Structs,
    codes: Ints,
    values: Floats,
) -> bool:
    """`loose` are the rows of the torn buckets, by rising value; the codes are still buckets."""
    field, own, whole = fields[index], codes[index], _known_weight(buckets)
    limits, levels, last, ranks, taken, is_finite = values[field["values"] :], 0, -1, 0.0, 0, True
    for bucket in buckets[:-1]:
        is_finite &= (bucket["low"] > -np.inf) & (bucket["high"] < np.inf)
        is_left = bucket["weight"] > 0
        while is_left:
            high, size = bucket["high"], bucket["weight"]
            if bucket["bin"] == _TORN:
                high, size = numbers[loose[taken]], 0.0
                while taken < len(loose) and numbers[loose[taken]] == high:
                    size, taken = size + weights[loose[taken]], taken + 1
            ranks, is_left = ranks + size, high < bucket["high"]
            number = _bin_at(ranks - size + (size + 1) / 2, count, whole)
            levels, last = levels + (number > last), max(number, last)
            limits[levels - 1] = high + 0.0  # -0.0 becomes 0.0
        bucket["bin"] = levels - 1
    buckets[-1]["bin"] = levels
    for row in range(len(own)):
        own[row] = buckets[np.uint32(own[row])]["bin"]
    code = 0
    for row in loose:
        while numbers[row] > limits[code]:
            code += 1
        own[row] = code
    field["levels"], field["gaps"] = levels, buckets[-1]["weight"] > 0
    return is_finite
