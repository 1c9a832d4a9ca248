"""What workers count for the nodes at the top of a tree.

A cell is a row of a count table: the least and the greatest value in it, its number of records, and then an
amount for each channel. The channels are the classes; for a number, the deviations below and above a centre;
and when surrogates are sought, the two branches and the records that the split cannot place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.cluster.growing.shards import Fork, Paths, Shard
from workbench.induction.kernel import kernel
from workbench.induction.tree import Floats, Ints, Longs, Structs

LOW, HIGH, RECORDS, AMOUNTS = 0, 1, 2, 3
UNPLACED = 2

SPAN = np.dtype(
    [
        ("low", "f8"),
        ("high", "f8"),
        ("field", "i8"),
        ("records", "i8"),
        ("first", "i8"),  # the first of the equal cells that it is divided into,
        ("cells", "i8"),  # and how many; 0 to list its records instead
    ]
)


@dataclass(frozen=True, eq=False)
class Question:
    """About one node. With neither `starts` nor `spans`, only its totals are wanted."""

    channels: int
    centre: float | None = None
    split: Fork | None = None
    starts: Longs | None = None
    """Count the coarse blocks: each field's first cell, and the end of the last."""
    spans: Structs | None = None
    """Look closer into these, which rise by field and value."""


class Moments(NamedTuple):
    records: int
    mean: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, numbers: Floats) -> "Moments":
        if not len(numbers):
            return cls(0)
        # Measured from one of its own values, a constant has exactly no spread.
        mean = numbers[0] + (numbers - numbers[0]).mean()
        return cls(len(numbers), float(mean), float(np.square(numbers - mean).sum()))

    @classmethod
    def merged(cls, parts: Sequence["Moments"]) -> "Moments":
        records, mean, squares = 0, 0.0, 0.0
        for part in (part for part in parts if part.records):
            share, gap = part.records / (records + part.records), part.mean - mean
            squares += part.squares + (gap * gap * records * share if records else 0.0)
            records, mean = records + part.records, mean + gap * share
        return cls(records, mean, squares)


@dataclass(frozen=True, eq=False)
class Answer:
    moments: Moments
    totals: Floats
    """By channel."""
    cells: Floats
    listed: Floats
    """A row for each listed record: its span, value, channel and amount."""

    def __sizeof__(self) -> int:
        return self.cells.nbytes + self.listed.nbytes

    @classmethod
    def merged(cls, answers: Sequence["Answer"]) -> "Answer":
        cells = answers[0].cells.copy()
        for other in answers[1:]:
            _add_cells(cells, other.cells)
        return cls(
            Moments.merged([each.moments for each in answers]),
            np.sum([each.totals for each in answers], axis=0),
            cells,
            np.concatenate([each.listed for each in answers]),
        )


def answers_of(paths: Paths, questions: Mapping[int, Question], shard: Shard) -> dict[int, Answer]:
    return {
        node: _answer(questions[node], shard, rows, weights) for node, rows, weights in paths.follow(shard)
    }


def merged_answers(parts: Sequence[dict[int, Answer]]) -> dict[int, Answer]:
    return {node: Answer.merged([part[node] for part in parts]) for node in parts[0]}


def empty_cells(count: int, channels: int) -> Floats:
    cells = np.zeros((count, AMOUNTS + channels))
    cells[:, LOW], cells[:, HIGH] = np.inf, -np.inf
    return cells


def _answer(question: Question, shard: Shard, rows: Longs, weights: Floats) -> Answer:
    moments, spans = Moments(len(rows)), question.spans
    if question.split:
        channel = question.split.branches(shard, rows)
    elif question.centre is None:
        channel = shard.outcomes.take(rows).astype(np.int32, copy=False)
    else:
        numbers = shard.outcomes.take(rows).astype(np.float64, copy=False)
        moments = Moments.of(numbers) if spans is None else moments
        channel, weights = (numbers > question.centre).astype(np.int32), np.abs(numbers - question.centre)
    cells, listed, totals = empty_cells(0, question.channels), np.empty((0, 4)), np.zeros(0)
    if spans is None:
        totals = np.bincount(channel, weights, question.channels).astype(np.float64)
    else:
        cells = empty_cells(int(spans["cells"].sum()), question.channels)
        listed = np.empty((int(spans["records"][spans["cells"] == 0].sum()), 4))
        listed = listed[: _count_spans(shard.values, rows, channel, weights, spans, cells, listed)].copy()
    if question.starts is not None:
        cells = empty_cells(int(question.starts[-1]), question.channels)
        _count_blocks(shard.values, shard.blocks, rows, channel, weights, question.starts, cells)
    return Answer(moments, totals, cells, listed)


@kernel
def _count_blocks(
    values: Floats,
    blocks: NDArray[np.uint16],
    rows: Longs,
    channel: Ints,
    amount: Floats,
    starts: Longs,
    cells: Floats,
) -> None:
    for field in range(len(values)):
        own, codes, table = values[field], blocks[field], cells[starts[field] :]
        for position in range(len(rows) if starts[field] < starts[field + 1] else 0):
            row = np.uint64(rows[position])
            cell, value = codes[row], own[row]
            table[cell, LOW] = value if value < table[cell, LOW] else table[cell, LOW]
            table[cell, HIGH] = value if value > table[cell, HIGH] else table[cell, HIGH]
            table[cell, RECORDS] += 1.0
            table[cell, np.uint32(AMOUNTS + channel[position])] += amount[position]


@kernel
def _count_spans(
    values: Floats, rows: Longs, channel: Ints, amount: Floats, spans: Structs, cells: Floats, listed: Floats
) -> int:
    """Returns how many records were listed."""
    found, end = 0, 0
    while end < len(spans):
        start = end
        while end < len(spans) and spans[end]["field"] == spans[start]["field"]:
            end += 1
        own, least, most = values[spans[start]["field"]], spans[start]["low"], spans[end - 1]["high"]
        for position in range(len(rows)):
            value = own[np.uint64(rows[position])]
            if not (value >= least) & (value <= most):
                continue
            at, size = start, end - start
            while size > 1:
                half = size >> 1
                at += half * (spans[np.uint64(at + half)]["low"] <= value)
                size -= half
            span = spans[at]
            if value > span["high"]:
                continue
            if span["cells"]:
                share = (value / 2 - span["low"] / 2) / (span["high"] / 2 - span["low"] / 2)
                step = min(int(share * span["cells"]), span["cells"] - 1) if share > 0 else 0
                cell = cells[span["first"] + (span["cells"] - 1 if value == span["high"] else step)]
                cell[LOW], cell[HIGH] = min(cell[LOW], value), max(cell[HIGH], value)
                cell[RECORDS] += 1.0
                cell[AMOUNTS + channel[position]] += amount[position]
            elif found < len(listed):
                entry, found = listed[found], found + 1
                entry[0], entry[1], entry[2], entry[3] = at, value, channel[position], amount[position]
    return found


@kernel
def _add_cells(cells: Floats, others: Floats) -> None:
    for at in range(len(cells)):
        cells[at, LOW], cells[at, HIGH] = (
            min(cells[at, LOW], others[at, LOW]),
            max(cells[at, HIGH], others[at, HIGH]),
        )
        for column in range(RECORDS, cells.shape[1]):
            cells[at, column] += others[at, column]
