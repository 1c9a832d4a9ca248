"""A partition's training records as arrays on a worker, and the way from a root to any node's records."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.cluster.dealing import Dealer
from workbench.data.fields import Field, Schema
from workbench.data.table import Table
from workbench.data.values import column_values
from workbench.induction.kernel import kernel
from workbench.induction.scoring import Inputs, branch_of
from workbench.induction.tree import SPREAD, STAY, Flags, Floats, Ints, Longs, Structs

NO_FOLD = -1
_SLIVER = 0.1


@dataclass(frozen=True, eq=False)
class Shard:
    values: Floats
    """[field, row]: numbers or level positions, NaN where missing."""
    blocks: NDArray[np.uint16]
    """[field, row]: the level, or the coarse block of a number. Missing values have the last."""
    outcomes: Ints | Floats
    folds: NDArray[np.int16]
    without_target: int
    without_inputs: int

    def __sizeof__(self) -> int:
        return self.values.nbytes + self.blocks.nbytes + self.outcomes.nbytes + self.folds.nbytes

    def inputs(self, rows: Longs | slice = slice(None)) -> Inputs:
        values = self.values[:, rows]
        return Inputs(dict(enumerate(values)), values.shape[1])


@dataclass(frozen=True, eq=False)
class Selector:
    """Picks the training records that have a target."""

    target: Field
    partition: tuple[Field, ...]

    @property
    def reads(self) -> list[str]:
        return [field.name for field in (self.target, *self.partition)]

    def training(self, frame: pd.DataFrame) -> Flags:
        return Table(Schema(self.partition), frame).training_rows()

    def __call__(self, frame: pd.DataFrame) -> Flags:
        outcomes = column_values(frame[self.target.name], self.target)
        return np.asarray(
            self.training(frame) & (outcomes >= 0 if self.target.is_categorical else ~np.isnan(outcomes))
        )


@dataclass(frozen=True, eq=False)
class Encoder:
    selector: Selector
    inputs: Sequence[Field]
    edges: Sequence[Floats]
    """By field: the last value of each block but the last."""
    dealer: Dealer | None
    drops_blanks: bool

    def __call__(self, frame: pd.DataFrame) -> Shard:
        chosen, target = self.selector(frame), self.selector.target
        rows = np.flatnonzero(chosen)
        values = np.empty((len(self.inputs), len(rows)))
        for own, field in zip(values, self.inputs, strict=True):
            found = column_values(frame[field.name], field)[rows]
            own[:] = np.where(found < 0, np.nan, found) if field.is_categorical else found + 0.0
        if self.drops_blanks and (blank := np.isnan(values).all(axis=0)).any():
            rows, values = rows[~blank], np.ascontiguousarray(values[:, ~blank])
        blocks = np.empty(values.shape, np.uint16)
        for own, codes, edges in zip(values, blocks, self.edges, strict=True):
            _find_blocks(own, edges, codes)
        folds = self.dealer.parts(frame) if self.dealer else np.zeros(len(frame), np.int16)
        return Shard(
            values,
            blocks,
            column_values(frame[target.name], target)[rows],
            folds[rows],
            int(np.count_nonzero(self.selector.training(frame) & ~chosen)),
            int(np.count_nonzero(chosen)) - len(rows),
        )


@dataclass(frozen=True, eq=False)
class Fork:
    """How a node that has been split hands its records on while the tree grows."""

    tests: Structs
    routes: Ints
    fallback: int
    children: Sequence[int] = ()
    shares: Floats | None = None
    """Of a record that enters every branch."""
    drops_slivers: bool = False

    def branches(self, shard: Shard, rows: Longs) -> Ints:
        branch = np.empty(len(rows), np.int32)
        _find_branches(self.tests, self.routes, self.fallback, shard.values, rows, branch)
        return branch


@dataclass(frozen=True, eq=False)
class Paths:
    """The ways from the roots to some nodes. Nodes are numbered across all the trees that grow together."""

    roots: Mapping[int, int]
    """The fold that each leaves out."""
    forks: Mapping[int, Fork]
    ends: Collection[int]

    def follow(self, shard: Shard) -> Iterator[tuple[int, Longs, Floats]]:
        """Each end, with the rows that reach it and their weights."""
        for root, fold in self.roots.items():
            rows = np.flatnonzero(shard.folds != fold)
            ones = np.ones(len(rows))
            waiting: list[tuple[int, Longs, Floats | None]] = [(root, rows, None)]
            while waiting:
                node, rows, weights = waiting.pop()
                if node in self.ends:
                    yield node, rows, ones[: len(rows)] if weights is None else weights
                if fork := self.forks.get(node):
                    waiting += self._divided(fork, shard, rows, weights)

    def _divided(
        self, fork: Fork, shard: Shard, rows: Longs, weights: Floats | None
    ) -> Iterator[tuple[int, Longs, Floats | None]]:
        branch = fork.branches(shard, rows)
        if fork.drops_slivers and weights is not None:
            branch[(branch == SPREAD) & (weights < _SLIVER)] = STAY
        spread = np.flatnonzero(branch == SPREAD)
        if len(spread) and weights is None:
            weights = np.ones(len(rows))
        for index, child in enumerate(fork.children):
            if child in self.ends or child in self.forks:
                own = np.flatnonzero(branch == index)
                if weights is None or fork.shares is None:
                    yield child, rows.take(own), None
                else:
                    copies = weights.take(spread) * fork.shares[index]
                    yield child, rows.take(np.append(own, spread)), np.append(weights.take(own), copies)


@kernel
def _find_blocks(values: Floats, edges: Floats, blocks: NDArray[np.uint16]) -> None:
    for row in range(len(values)):
        value, first, size = values[row], 0, len(edges)
        while size > 1:
            half = size >> 1
            first += half * (edges[first + half - 1] < value)
            size -= half
        blocks[row] = len(edges) + 1 if value != value else first + (size > 0 and edges[first] < value)


@kernel
def _find_branches(
    tests: Structs, routes: Ints, fallback: int, values: Floats, rows: Longs, branch: Ints
) -> None:
    for position in range(len(rows)):
        taken = branch_of(tests, 0, routes, values, rows[position])
        if taken < 0:
            for surrogate in range(1, len(tests)):
                taken = branch_of(tests, surrogate, routes, values, rows[position]) if taken < 0 else taken
            taken = fallback if taken < 0 else taken
        branch[position] = taken
