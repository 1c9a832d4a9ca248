"""Fields as numbers: filled, scaled and turned into indicators, all as learnt from the training records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pydantic

from workbench.data.fields import Field
from workbench.data.values import category_codes, numbers
from workbench.induction.tree import Floats, Ints
from workbench.language import N_
from workbench.libraries import pd
from workbench.models.statistical.arrays import require
from workbench.models.training import infinite
from workbench.settings import Frozen
from workbench.steps.moments import mean_and_spread
from workbench.task import Task

MISSING = -1
Matrix = Any
"""A NumPy array or, where nearly all cells are zero, a SciPy sparse one."""
Style = Literal["contrasts", "indicators", "bins"]
"""Contrasts give a field's first category no column. Bins turn numbers into categories too."""

_BLOCK_CELLS = 2**18
_LEAST_BLOCK = 1024
_FARTHEST = 1e15


class Coding(Frozen):
    """Of one field. A number has a column of standard scores, and the states known (0) and missing."""

    mean: float = 0.0
    spread: pydantic.NonNegativeFloat = 0.0
    """0 if the field has no column of numbers."""
    cuts: tuple[float, ...] = ()
    """The upper ends of all bins but the last."""
    states: tuple[int, ...] = ()
    """The categories or bins that training records had, by position, then MISSING. Empty if only one."""
    usual: int = 0
    """The commonest among `states`. It stands in for any other value."""
    skips_first: bool = False

    @property
    def is_used(self) -> bool:
        return bool(self.spread or self.states)


class Term(NamedTuple):
    """One column of the matrix."""

    field: int
    state: int | None
    """The category that it indicates, or MISSING; None for a number."""


@dataclass(frozen=True, eq=False)
class Coded:
    """Records, compactly: a category takes one cell, however many columns it will become."""

    numbers: Floats
    states: Ints
    """Positions in each coding's `states`; -1 for a value that training did not meet."""

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> Coded:
        return Coded(self.numbers[rows], self.states[rows])


class Encoding(Frozen):
    """The matrix has the numbers first, then each field's indicators."""

    codings: tuple[Coding, ...]

    @classmethod
    def learn(
        cls, frame: pd.DataFrame, rows: Any, fields: Sequence[Field], style: Style, bins: int, task: Task
    ) -> Self:
        codings = []
        for index, field in enumerate(fields):
            task.report(index / len(fields))
            codings.append(_coding(_values(frame[field.name].iloc[rows], field), field, style, bins))
        return cls(codings=tuple(codings))

    @cached_property
    def scaled(self) -> list[int]:
        """The field of each column of `Coded.numbers`."""
        return [index for index, coding in enumerate(self.codings) if coding.spread]

    @cached_property
    def stated(self) -> list[int]:
        """The field of each column of `Coded.states`."""
        return [index for index, coding in enumerate(self.codings) if coding.states]

    @cached_property
    def terms(self) -> list[Term]:
        indicators = [
            Term(index, state)
            for index in self.stated
            for state in self.codings[index].states[self.codings[index].skips_first :]
        ]
        return [Term(index, None) for index in self.scaled] + indicators

    @property
    def width(self) -> int:
        return len(self.terms)

    @property
    def slots(self) -> int:
        """The most cells of a row that are not zero."""
        return len(self.scaled) + len(self.stated)

    @property
    def is_sparse(self) -> bool:
        return self.width > 12 * self.slots

    def check(self, fields: Sequence[Field]) -> None:
        require(len(fields) == len(self.codings) and self.width)
        for field, coding in zip(fields, self.codings, strict=True):
            count = len(field.values) if field.is_categorical else len(coding.cuts) + 1
            require(all(MISSING <= state < count for state in coding.states), N_("a category is unknown"))
            require(0 <= coding.usual < max(len(coding.states), 1) and len(coding.states) != 1)
            require(not (field.is_categorical and coding.spread))
            require(list(coding.cuts) == sorted(coding.cuts), N_("its bins are out of order"))

    def read(self, frame: pd.DataFrame, rows: Any, fields: Sequence[Field], task: Task) -> Coded:
        count = len(frame.index[rows])
        scores = np.empty((count, len(self.scaled)), order="F")
        states = np.empty((count, len(self.stated)), np.int32, order="F")
        next_scores, next_states = iter(scores.T), iter(states.T)
        for index, (field, coding) in enumerate(zip(fields, self.codings, strict=True)):
            if not coding.is_used:
                continue
            task.report(index / len(fields))
            values = _values(frame[field.name].iloc[rows], field)
            if coding.spread:
                _standardise(values, coding, next(next_scores))
            if coding.states:
                places = np.full(max(len(field.values), len(coding.cuts) + 1) + 1, -1, np.int32)
                places[list(coding.states)] = np.arange(len(coding.states))
                next(next_states)[:] = places[_states(values, field, coding.cuts)]
        return Coded(scores, states)

    def matrix(self, coded: Coded, may_be_sparse: bool = False) -> Matrix:
        if not self.stated:
            return coded.numbers
        count, first = len(coded), len(self.scaled)
        columns = self._columns[self._starts + coded.states]
        if may_be_sparse and self.is_sparse:
            from scipy.sparse import csr_array

            cells = np.hstack([coded.numbers, columns >= 0])
            places = np.hstack([np.tile(np.arange(first, dtype=np.int32), (count, 1)), columns.clip(0)])
            starts = np.arange(count + 1, dtype=np.int32) * self.slots
            return csr_array((cells.ravel(), places.ravel(), starts), (count, self.width))
        # A skipped category marks the spare row at the end.
        cells = np.zeros((self.width + 1, count))
        cells[:first] = coded.numbers.T
        cells[columns.T, np.arange(count)] = 1
        return cells[:-1].T

    def blocks(self, count: int, task: Task) -> Iterator[slice]:
        """Stretches of records whose matrix fits the processor's cache."""
        size = max(_BLOCK_CELLS // (self.slots if self.is_sparse else self.width), _LEAST_BLOCK)
        return stretches(count, size, task)

    @cached_property
    def _columns(self) -> Ints:
        """For each field with states, the column of an unmet value and then of each state; -1 for none."""
        found, start = [], len(self.scaled)
        for coding in (self.codings[index] for index in self.stated):
            own = [-1] * coding.skips_first + list(
                range(start, start + len(coding.states) - coding.skips_first)
            )
            found += [own[coding.usual], *own]
            start = own[-1] + 1
        return np.array(found, np.int32)

    @cached_property
    def _starts(self) -> Ints:
        sizes = np.array([len(self.codings[index].states) + 1 for index in self.stated], np.int32)
        return (np.cumsum(sizes) - sizes + 1).astype(np.int32)


def stretches(count: int, size: int, task: Task) -> Iterator[slice]:
    for start in range(0, count, size):
        task.report(start / count)
        yield slice(start, start + size)


def weighted_products(matrix: Matrix, weights: Floats) -> Floats:
    """The sum of the products of each two columns."""
    if isinstance(matrix, np.ndarray):
        rooted = matrix * np.sqrt(weights)[:, None]
        return np.asarray(rooted.T @ rooted)
    return np.asarray((matrix.T @ matrix.multiply(weights[:, None]).tocsr()).toarray())


def finite_numbers(column: pd.Series, field: Field) -> Floats:
    values = numbers(column, field)
    if np.isinf(values).any():
        raise infinite(field)
    return values


def _values(column: pd.Series, field: Field) -> Any:
    return category_codes(column, field) if field.is_categorical else finite_numbers(column, field)


def _states(values: Any, field: Field, cuts: Sequence[float]) -> Any:
    if field.is_categorical:
        return values
    found = np.zeros(len(values), np.int8)
    for cut in cuts:
        found += values > cut
    return found - np.isnan(values)


def _standardise(values: Floats, coding: Coding, out: Floats) -> None:
    with np.errstate(over="ignore"):
        np.subtract(values, coding.mean, out=out)
        out /= coding.spread
    np.clip(out, -_FARTHEST, _FARTHEST, out=out)
    np.copyto(out, 0, where=np.isnan(out))


def _coding(values: Any, field: Field, style: Style, bins: int) -> Coding:
    mean, spread, cuts = 0.0, 0.0, list[float]()
    if not field.is_categorical:
        gaps = np.isnan(values)
        known = values[~gaps] if gaps.any() else values
        if len(known) and style == "bins":
            cuts = _cuts(known, bins)
        elif len(known):
            mean, spread = mean_and_spread(known)
        if not (cuts or gaps.any()):
            return Coding(mean=mean, spread=spread)
    counts = np.roll(np.bincount(_states(values, field, cuts) + 1), -1)
    met = np.flatnonzero(counts)
    if len(met) < 2:
        return Coding(mean=mean, spread=spread)
    return Coding(
        mean=mean,
        spread=spread,
        cuts=tuple(cuts),
        states=tuple(np.where(met == len(counts) - 1, MISSING, met).tolist()),
        usual=int(counts[met].argmax()),
        skips_first=style == "contrasts" or (style == "indicators" and len(met) == 2),
    )


def _cuts(known: Floats, bins: int) -> list[float]:
    """Bins of equal count. A value that fills more than a bin has one to itself."""
    ranked = np.sort(known)
    ends = np.flatnonzero(ranked[1:] > ranked[:-1])
    if len(ends) >= bins:
        wanted = np.arange(1, bins) * len(ranked) / bins - 1
        after = np.searchsorted(ends, wanted).clip(1, len(ends) - 1)
        ends = np.unique(ends[after - (wanted - ends[after - 1] < ends[after] - wanted)])
    return list(ranked[ends].tolist())
