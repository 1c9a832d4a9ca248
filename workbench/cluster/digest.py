"""A column in brief: small whatever its length, and enough to describe it as if it were all at hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.data.fields import MOST_CATEGORIES, Field, Level
from workbench.data.profile import glance, measure, screen
from workbench.data.values import numbers
from workbench.errors import WorkbenchError
from workbench.induction.tree import Floats
from workbench.language import _
from workbench.libraries import pd
from workbench.steps.columns import sort_of

MOST_VALUES = 10_000
_SAMPLE, _MOST_WARNINGS = 2048, 5


@dataclass(frozen=True, eq=False)
class Digest:
    values: pd.Series
    """Its different values. If there are too many: more than `MOST_VALUES` of them, with the extremes."""
    rows: int
    missing: int
    repeats: bool
    """Whether a value was seen twice. Among too many values, some repeats go unseen."""
    sample: Floats
    """Evenly spaced ranks of a number or a date."""

    @classmethod
    def of(cls, column: pd.Series) -> Digest:
        known = column.dropna().reset_index(drop=True)
        if isinstance(known.dtype, pd.StringDtype):
            known = known.astype("category")
        sample = np.empty(0)
        if known.dtype.kind in "iufmM" and len(known):
            spaced = known.iloc[:: len(known) // _SAMPLE + 1]
            sample = np.sort(numbers(spaced, glance(spaced)))
        start = known.iloc[: 2 * MOST_VALUES].drop_duplicates()
        if len(start) > MOST_VALUES and known.dtype.kind == "f" and len(_fractions(start)):
            # No more need be known of fractions than their range.
            return cls(_capped(start, known), len(column), len(column) - len(known), True, sample)
        values = known.drop_duplicates()
        return cls(
            _capped(values, values), len(column), len(column) - len(known), len(values) < len(known), sample
        )

    @classmethod
    def merged(cls, digests: Sequence[Digest]) -> Digest:
        found = [each.values for each in digests if len(each.values)] or [digests[0].values]
        if all(isinstance(each.dtype, pd.CategoricalDtype) for each in found):
            levels = found[0].cat.categories.append([each.cat.categories for each in found[1:]]).unique()
            ordered = bool(found[0].cat.ordered)
            if not ordered and all(each.cat.categories.is_monotonic_increasing for each in found):
                levels = levels.sort_values()
            found = [each.cat.set_categories(levels, ordered=ordered) for each in found]
        stacked = pd.concat(found, ignore_index=True)
        values = stacked.drop_duplicates()
        sample = np.sort(np.concatenate([each.sample for each in digests]))
        return cls(
            _capped(values, values),
            sum(each.rows for each in digests),
            sum(each.missing for each in digests),
            len(values) < len(stacked) or any(each.repeats for each in digests),
            sample[:: len(sample) // _SAMPLE + 1],
        )

    @property
    def is_complete(self) -> bool:
        return len(self.values) <= MOST_VALUES

    @property
    def stand_in(self) -> pd.Series:
        """A short column of the same type, values and range, with a repeat and a gap if the whole has one."""
        values = self.values
        if self.missing and values.dtype == bool:
            values = values.astype("boolean")
        rows = [*range(len(values)), *[0] * self.repeats, *[-1] * bool(self.missing)]
        return values.reset_index(drop=True).reindex(rows).reset_index(drop=True)

    @property
    def dtype(self) -> Any:
        """What every partition of the column is to be."""
        dtype = self.stand_in.dtype
        return (
            dtype.categories.dtype
            if isinstance(dtype, pd.CategoricalDtype) and not self.is_complete
            else dtype
        )

    def completed(self, field: Field) -> Field:
        """A field that was measured on the stand-in, with the whole column's share of missing values."""
        return field.model_copy(update={"missing_share": self.missing / max(self.rows, 1)})

    def field(self) -> Field:
        """As `screened` would describe the whole column."""
        column = self.stand_in
        field = screen(column, self.completed(measure(column)), self.rows)
        if field.level is Level.TYPELESS and not self.is_complete:
            reason = _("More categories than the limit of {limit}").format(limit=MOST_CATEGORIES)
            return field.model_copy(update={"reason": reason})
        return field


@dataclass(frozen=True, eq=False)
class Profile:
    """Of some neighbouring partitions."""

    path: Path
    lengths: tuple[int, ...]
    digests: dict[str, Digest]
    warnings: Sequence[str] = ()
    """The reader's first few."""

    @classmethod
    def of(cls, path: Path, frame: pd.DataFrame) -> Profile:
        return cls(path, (len(frame),), {str(name): Digest.of(column) for name, column in frame.items()})

    @classmethod
    def merged(cls, profiles: Sequence[Profile]) -> Profile:
        from workbench.cluster.files import check_alike

        first = profiles[0]
        for other in profiles[1:]:
            check_alike(first.path, list(first.digests), other.path, list(other.digests))
        for name in first.digests:
            filled = [each for each in profiles if len(each.digests[name].values)]
            paths = {sort_of(glance(each.digests[name].values.iloc[:1])): each.path for each in filled}
            if len(paths) > 1:
                message = _(
                    "The files have different columns: “{name}” holds one kind of value near {first} "
                    "and another near {other}. Correct them, or read it as text or as numbers."
                )
                one, another, *_others = paths.values()
                raise WorkbenchError(message.format(name=name, first=one, other=another))
        return cls(
            first.path,
            tuple(length for each in profiles for length in each.lengths),
            {name: Digest.merged([each.digests[name] for each in profiles]) for name in first.digests},
            list(dict.fromkeys(text for each in profiles for text in each.warnings))[:_MOST_WARNINGS],
        )


def _fractions(values: pd.Series) -> pd.Series:
    return values.loc[values.ne(np.floor(values))]


def _capped(values: pd.Series, among: pd.Series) -> pd.Series:
    is_coded = isinstance(values.dtype, pd.CategoricalDtype)
    if len(values) <= MOST_VALUES:
        has_spare = is_coded and len(values.cat.categories) > MOST_VALUES
        return values.cat.remove_unused_categories() if has_spare else values
    kept = values.iloc[: MOST_VALUES + 1]
    if is_coded:
        return kept.cat.remove_unused_categories()
    if values.dtype.kind not in "iufmM":
        return kept
    # One value that is not whole shows that the column is not.
    odd = among[among != among.dt.normalize()] if among.dtype.kind == "M" else values.iloc[:0]
    if among is values and values.dtype.kind == "f":
        odd = _fractions(values)
    finite = among[np.isfinite(among)] if among.dtype.kind == "f" else among
    ends = pd.Series(
        [among.min(), among.max(), finite.min(), finite.max()], dtype=values.dtype, name=values.name
    )
    stacked: pd.Series = pd.concat([kept, ends, odd.iloc[:1]], ignore_index=True)
    return stacked.drop_duplicates()
