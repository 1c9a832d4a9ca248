"""Sorted lists and count tables: the two ways in which a node sees a field.

An entry of a list holds a record's code in its high half and its position in the node in its low half.
Missing values stand last.
"""

from workbench.induction.dataset import Data
from workbench.induction.instructions import LANES, add_by_flag, prefetch
from workbench.induction.kernel import helper, kernel
from workbench.induction.tree import Floats, Ints, Longs, Structs
from workbench.induction.wide import add_to_lane, load, sum_in_lane
from workbench.induction.workspace import Positions

CODE_SHIFT = 32
POSITION = (1 << CODE_SHIFT) - 1
"""Kernels mask other indices with this too, so that numba drops its check for negative ones."""

_MOST_FOR_INSERTION = 24
_MOST_DIGIT_BITS = 11
_FETCHED_AHEAD = 12


@kernel
def sort_lists(
    data: Data,
    nodes: Structs,
    records: Structs,
    lists: Longs,
    first: int,
    last: int,
    spare: Longs,
    tallies: Longs,
) -> None:
    """Fill these pending nodes' lists of the fields from `first` up to `last`."""
    for node in nodes:
        own = records[node["start"] : node["start"] + node["size"]]
        for index in range(first, last):
            if data.fields[index]["list"] >= 0:
                entries = lists[data.fields[index]["list"]][node["start"] :]
                _sort(data.codes[index], data.fields[index]["levels"], own, entries, spare, tallies)


@helper
def _sort(codes: Ints, levels: int, records: Structs, entries: Longs, spare: Longs, tallies: Longs) -> None:
    """By radix, or a few records by insertion."""
    size, digit_bits = len(records), 4
    while digit_bits < _MOST_DIGIT_BITS and 1 << digit_bits < size:
        digit_bits += 1
    bits = 1
    while levels >> bits:
        bits += 1
    passes = 0 if size <= _MOST_FOR_INSERTION else (bits + digit_bits - 1) // digit_bits
    source, target = entries, spare
    if passes % 2:
        source, target = target, source
    for position in range(size):
        source[position] = codes[records[position]["row"]] << CODE_SHIFT | position
    if not passes:
        for position in range(1, size):
            entry, hole = source[position], position
            while hole and source[hole - 1] > entry:
                source[hole] = source[hole - 1]
                hole -= 1
            source[hole] = entry
    for done in range(passes):
        width = (bits + passes - 1) // passes
        shift, mask = CODE_SHIFT + done * width, ((1 << width) - 1) & POSITION
        for digit in range(mask + 1):
            tallies[digit] = 0
        for position in range(size):
            tallies[source[position] >> shift & mask] += 1
        before = 0
        for digit in range(mask + 1):
            tallies[digit], before = before, before + tallies[digit]
        for position in range(size):
            digit = source[position] >> shift & mask
            target[tallies[digit] & POSITION] = source[position]
            tallies[digit] += 1
        source, target = target, source


@helper
def known_count(entries: Longs, levels: int) -> int:
    count = len(entries)
    while count and entries[count - 1] >> CODE_SHIFT == levels:
        count -= 1
    return count


@helper
def take_off(entries: Longs, channel: Positions, amount: Floats, sums: Floats, channels: int) -> None:
    """Take these entries' amounts from their channels in a row of `Search.totals`, and from its total."""
    lanes, total = load(sums, 0), sums[channels]
    for entry in entries:
        column, taken = channel[entry & POSITION], amount[entry & POSITION]
        sums[column] = (sum_in_lane(lanes, column) if channels <= LANES else sums[column]) - taken
        lanes, total = add_to_lane(lanes, column, -taken), total - taken
    sums[channels] = total


@helper
def add_up(
    data: Data,
    records: Structs,
    channel: Positions,
    amount: Floats,
    table: Floats,
    channels: int,
    row_step: int,
    column_step: int,
) -> None:
    """Add each record's amount to its channel, in the row of its code, for all tabled fields at once.

    `table` is a whole one of `Search.tables`: flags are first summed at its end, `LANES` of them at a time.
    """
    cells, first_rows = data.cells, data.first_rows
    row_step, column_step = row_step & 0xFFFFFF, column_step & 0x3FFFFFFF  # so no index is negative
    flags = data.flags if len(records) > 2 * channels else 0
    others, groups, last = len(first_rows) - flags, -(-flags // LANES), len(first_rows) - LANES
    sums = table[len(table) - 2 * LANES * groups * channels :]
    for cell in range(len(sums)):
        sums[cell] = 0.0
    for position in range(len(records) if len(first_rows) else 0):
        row, column, added = records[position]["row"], channel[position] * column_step, amount[position]
        ahead = records[min(position + _FETCHED_AHEAD, len(records) - 1)]["row"] * len(first_rows)
        prefetch(cells, ahead)
        prefetch(cells, ahead + len(first_rows) - 1)
        for slot in range(others):
            table[(first_rows[slot] + cells[row, slot]) * row_step + column] += added
        own, start = row * len(first_rows), channel[position] * groups
        for group in range(groups):  # the last may overlap the one before
            add_by_flag(
                cells, own + min(others + group * LANES, last), added, sums, 2 * LANES * (start + group)
            )
    for group in range(groups):
        first = min(others + group * LANES, last)
        for column in range(channels):
            summed = sums[2 * LANES * (column * groups + group) :]
            for lane in range(LANES):
                cell = first_rows[(first + lane) & POSITION] * row_step + column * column_step
                table[cell], table[cell + row_step] = summed[lane], summed[LANES + lane]


@helper
def tally(
    data: Data,
    records: Structs,
    channel: Positions,
    amount: Floats,
    table: Floats,
    channels: int,
    stride: int,
) -> None:
    """Count a table that stands row by row.

    Data without cells has been counted elsewhere, as on a cluster, and its table is left as it is.
    """
    for cell in range(data.table_rows * stride if len(data.first_rows) else 0):
        table[cell] = 0.0
    add_up(data, records, channel, amount, table, channels, stride, 1)
