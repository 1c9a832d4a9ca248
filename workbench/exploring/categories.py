"""A field's records sorted into named classes, for counting and for colouring."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Level
from workbench.data.table import Table
from workbench.data.values import label, number_text, numbers, positions
from workbench.language import _, ngettext
from workbench.libraries import pd
from workbench.reporting.chart import Color

MOST_COLORS = 20
_MOST_LOOKED_UP = 5000


@dataclass(frozen=True, eq=False)
class Categories:
    """Only those that occur, in the field's order; then the rarest lumped together, then the missing."""

    codes: NDArray[np.integer]
    names: tuple[str, ...]
    colors: tuple[Color, ...]
    counts: NDArray[np.int64]
    distinct: int
    """How many values there are, before any were lumped."""
    has_missing: bool = False

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def single(cls, records: int) -> Categories:
        return cls(np.zeros(records, np.int8), ("",), (0,), np.array([records]), 1)

    @classmethod
    def of(cls, table: Table, field: Field, most: int) -> Categories:
        codes, found = _factorized(table.frame[field.name], field)
        codes = codes.astype(np.intp) + 1
        counts = np.bincount(codes, minlength=len(found) + 1)[1:]
        if field.missing_codes and field.level is not Level.CONTINUOUS:
            counts[_declared(found, field)] = 0
        kept = np.flatnonzero(counts)
        distinct, rest = len(kept), kept[:0]
        if distinct > most:
            kept, rest = np.split(kept[np.argsort(-counts[kept], kind="stable")], [most - 1])
        values = list(found.take(kept).to_numpy())
        places = positions(values, field.values)
        order = sorted(range(len(kept)), key=lambda at: (places[at] < 0, places[at], _sort_key(values[at])))
        unseen = iter(range(len(field.values), len(field.values) + len(kept) + 1))
        colors: list[Color] = [int(places[at]) if places[at] >= 0 else next(unseen) for at in order]
        is_number = field.level is Level.CONTINUOUS
        names = [number_text(values[at], field) if is_number else label(values[at]) for at in order]
        totals = counts[kept[order]].tolist()
        if len(rest):
            others = ngettext("({count:,} other value)", "({count:,} other values)", len(rest))
            names.append(others.format(count=len(rest)))
            colors.append(next(unseen))
            totals.append(int(counts[rest].sum()))
        lookup = np.full(len(found) + 1, len(names), np.int16)
        lookup[kept[order] + 1], lookup[rest + 1] = np.arange(len(kept)), len(kept)
        if missing := len(codes) - sum(totals):
            names.append(_("(missing)"))
            colors.append("muted")
            totals.append(missing)
        return cls(
            lookup.take(codes), tuple(names), tuple(colors), np.array(totals, np.int64), distinct, missing > 0
        )

    @classmethod
    def to_color(cls, table: Table, field: Field | None) -> Categories:
        return cls.of(table, field, MOST_COLORS) if field else cls.single(len(table))

    def crossed(self, codes: NDArray[np.integer], count: int) -> NDArray[np.int64]:
        """counts[own class, other code]"""
        cells = self.codes.astype(np.intp)
        cells *= count
        cells += codes
        return np.bincount(cells, minlength=len(self) * count).reshape(len(self), count)


def _factorized(column: pd.Series, field: Field) -> tuple[NDArray[np.integer], pd.Index]:
    """The values stay in an array: a million identifiers would take long to become Python objects."""
    if field.level is Level.CONTINUOUS:
        column = pd.Series(numbers(column, field), copy=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), column.dtype.categories
    codes, found = column.factorize()
    return codes, pd.Index(found)


def _declared(found: pd.Index, field: Field) -> NDArray[np.bool_]:
    if len(found) <= _MOST_LOOKED_UP:
        return positions(list(found), field.missing_codes) >= 0
    return found.isin([*field.missing_codes, *map(label, field.missing_codes)])


def _sort_key(value: object) -> tuple[bool, float, str]:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    return not is_number, float(value) if is_number else 0.0, label(value)  # type: ignore[arg-type]
