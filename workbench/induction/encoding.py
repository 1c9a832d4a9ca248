"""From columns to a dataset: every value is replaced by its rank or level, once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.induction.dataset import CONTINUOUS, FIELD, Dataset
from workbench.induction.instructions import prefetch
from workbench.induction.kernel import kernel
from workbench.induction.memory import filling, sparse
from workbench.induction.tree import Floats, Ints, Longs, Structs
from workbench.task import Task
from workbench.threads import batches, map_jobs

MOST_LEVELS = 65_000
_MOST_COUNTED = 1 << 24  # float32 keeps smaller whole numbers distinct
_ROWS_TO_GLIMPSE = 32
_FETCHED_AHEAD = 32
_COLUMNS_IN_A_CACHE_LINE = 8
_ROWS_COPIED_AT_ONCE = 256
_LEAST_ROWS_TO_COPY_TOGETHER = 5000


class Column(NamedTuple):
    kind: int
    values: Floats | Ints
    """Numbers with NaN for missing, or level positions with -1."""
    levels: int = 0


Coder = Callable[[Floats, Longs, int, Structs, Ints, Floats], None]
"""Codes a continuous field. It takes what `rank` takes."""


def rank(numbers: Floats, spare: Longs, index: int, fields: Structs, codes: Ints, values: Floats) -> None:
    """Give each distinct number a code, and fill in this field's part of the last three arrays."""
    field = index, fields, codes, values
    if _rank_by_counting(numbers, spare, *field):
        return
    _pack_keys(numbers.view(np.int64), spare)
    spare.sort()
    if not _rank(numbers, spare, *field):
        _rank(numbers, np.argsort(numbers).astype(np.int64), *field)


def encode(
    columns: Sequence[Column], target: Column, chosen: Longs | slice, task: Task, coder: Coder = rank
) -> Dataset:
    """Of the chosen rows only."""
    target = target._replace(values=target.values[chosen])
    rows = len(target.values)
    fields = np.zeros(len(columns), FIELD)
    codes = np.empty((len(columns), rows), np.int32)
    fields["kind"] = [column.kind for column in columns]
    continuous = fields["kind"] == CONTINUOUS
    # Room for every value to be distinct; the pages that stay untouched cost no memory.
    fields["values"] = rows * (np.cumsum(continuous) - continuous)
    values = sparse(float, rows * int(np.count_nonzero(continuous)))

    def encode_batch(batch: range) -> None:
        spare = filling(np.int64, rows)
        numeric = [columns[index].values for index in batch if continuous[index]]
        numbers = _as_floats(numeric, chosen, rows)
        for index in batch:
            task.check()
            if continuous[index]:
                coder(next(numbers), spare, index, fields, codes, values)
            else:
                _copy_levels(columns[index].values[chosen], columns[index].levels, index, fields, codes)

    map_jobs(encode_batch, batches(len(columns), rows, 30_000), task)
    usable = np.ones(len(columns), bool)
    if target.kind == CONTINUOUS:
        return Dataset(
            fields, codes, values, np.zeros(rows, np.int32), np.array(target.values, float), 0, usable
        )
    return Dataset(
        fields, codes, values, np.array(target.values, np.int32), np.empty(0), target.levels, usable
    )


def _as_floats(columns: list[NDArray[Any]], chosen: Longs | slice, rows: int) -> Iterator[Floats]:
    """A copy of each column, which holds until the next is drawn.

    In a table that stands row by row, as NumPy's do, neighbours share cache lines and are copied together.
    """
    most = _COLUMNS_IN_A_CACHE_LINE
    copies = np.empty((0, rows))
    for (_dtype, is_strided), run in groupby(columns, lambda each: (each.dtype, not each.flags.contiguous)):
        alike = list(run)
        is_together = is_strided and isinstance(chosen, slice) and rows >= _LEAST_ROWS_TO_COPY_TOGETHER
        count = min(len(alike), most) if is_together else 1
        if len(copies) < count:
            copies = filling(float, count, rows)
        for first in range(0, len(alike), count):
            group = [column[chosen] for column in alike[first : first + count]]
            if is_together:
                for view in group:
                    view.flags.writeable = False  # a tuple's arrays must be of one type
                _copy_together((*group, *group[:1] * (most - len(group))), copies[: len(group)])
            else:
                copies[0] = group[0]
            yield from copies[: len(group)]


@kernel
def _copy_together(columns: tuple[NDArray[Any], ...], copies: Floats) -> None:
    for start in range(0, copies.shape[1], _ROWS_COPIED_AT_ONCE):
        for index in range(len(copies)):
            source, target = columns[index][start:], copies[index][start : start + _ROWS_COPIED_AT_ONCE]
            for row in range(len(target)):
                target[row] = source[row]


@kernel
def _row_mask(rows: int) -> int:
    mask = 0
    while mask < rows:
        mask = 2 * mask + 1
    return mask


@kernel
def _pack_keys(bits: Longs, keys: Longs) -> None:
    """Integers that sort as the floats do, NaN last, with the row in place of the last few bits.

    Sorting these is several times faster than an argsort.
    """
    mask, magnitude, infinity = _row_mask(len(keys)), (1 << 63) - 1, 0x7FF << 52
    for row in range(len(keys)):
        size = bits[row] & magnitude
        key = -size if bits[row] < 0 and size <= infinity else size
        keys[row] = (key & ~mask) | row


@kernel
def _rank(numbers: Floats, keys: Longs, index: int, fields: Structs, codes: Ints, values: Floats) -> bool:
    """Number the distinct values. False if the bits given up for the row left many out of order."""
    field, own, mask = fields[index], codes[index], _row_mask(len(keys))
    levels, last, single, gaps, position, moves_left = 0, -np.inf, True, False, 0, len(keys)
    while position < len(keys):
        key, ahead = keys[position], keys[min(position + _FETCHED_AHEAD, len(keys) - 1)] & mask
        prefetch(numbers, ahead)
        prefetch(own, ahead)
        value = numbers[key & mask] + 0.0  # -0.0 becomes 0.0
        if value < last:
            # Move it back to its place, and go on from there.
            while position and numbers[keys[position - 1] & mask] > value:
                keys[position], position, moves_left = keys[position - 1], position - 1, moves_left - 1
            if moves_left < 0:
                return False
            keys[position], levels = key, own[keys[position - 1] & mask] + 1 if position else 0
            last = values[field["values"] + levels - 1] if levels else -np.inf
        position += 1
        if value != value:
            own[key & mask], gaps = levels, True
            continue
        rounded = np.float32(value)
        single &= (value == last) | ((rounded != np.float32(last)) & (rounded < np.inf))
        levels += (value > last) | (not levels)
        values[field["values"] + levels - 1] = last = value
        own[key & mask] = levels - 1
    field["levels"], field["single"], field["gaps"] = levels, single, gaps
    return True


@kernel
def _rank_by_counting(
    numbers: Floats, places: Longs, index: int, fields: Structs, codes: Ints, values: Floats
) -> bool:
    """As `_rank`, with no sorting. False unless they are whole numbers of a small range."""
    field, own = fields[index], codes[index]
    for row in range(min(len(numbers), _ROWS_TO_GLIMPSE)):
        if numbers[row] - np.floor(numbers[row]) > 0:
            return False
    least, most, strays, gaps = _MOST_COUNTED, -_MOST_COUNTED, 0, 0
    for row in range(len(numbers)):
        number = numbers[row]
        is_known = number == number
        own[row] = whole = int(number if abs(number) < _MOST_COUNTED else _MOST_COUNTED)
        least, most = min(least, whole), max(most, whole if is_known else -_MOST_COUNTED)
        strays += is_known & ((whole != number) | (whole == _MOST_COUNTED))
        gaps += not is_known
    span = most - least + 1
    if strays or not 0 < span < len(places):
        return False
    for place in range(span + 1):
        places[place] = 0
    unseen, places[span] = span, 1
    for row in range(len(own)):
        seen = np.uint32(min(own[row] - least, span))
        unseen, places[seen] = unseen - 1 + places[seen], 1
        if not unseen:
            break
    levels = 0
    for place in range(span):
        values[field["values"] + levels] = least + place
        places[place], levels = levels, levels + places[place]
    places[span] = levels
    for row in range(len(own)):
        own[row] = min(own[row] - least, span)
    for row in range(len(own) if unseen else 0):
        own[row] = places[np.uint32(own[row])]
    field["levels"], field["single"], field["gaps"] = levels, True, gaps > 0
    return True


@kernel
def _copy_levels(positions: Floats | Ints, levels: int, index: int, fields: Structs, codes: Ints) -> None:
    gaps = False
    for row in range(len(positions)):
        gaps |= positions[row] < 0
        codes[index, row] = levels if positions[row] < 0 else positions[row]
    fields[index]["levels"], fields[index]["gaps"] = levels, gaps
