"""Columns from several tables, brought to one kind."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from workbench.data.fields import Field, Storage
from workbench.data.values import as_texts, is_missing
from workbench.libraries import pd

_NUMBERS = (Storage.INTEGER, Storage.REAL)


def blanked(column: pd.Series, field: Field) -> pd.Series:
    """With nothing where a declared missing code stood."""
    return column.mask(is_missing(column, field)) if field.missing_codes else column


def sort_of(field: Field) -> str:
    return "number" if field.storage in _NUMBERS else "date" if field.is_date else field.storage.value


def stacked(columns: Sequence[tuple[pd.Series, Field] | int]) -> pd.Series:
    """One below the other; a number stands for so many missing values. Unlike sorts make text."""
    given = [each for each in columns if not isinstance(each, int)]
    if len(given) == len(columns) and all(column.dtype == given[0][0].dtype for column, _field in given):
        return pd.concat([blanked(*each) for each in given], ignore_index=True)
    filled = [each for each in given if each[1].missing_share < 1 and len(each[0])] or given[:1]
    sorts = {sort_of(field) for _column, field in filled}
    if len(sorts) > 1 or sorts == {Storage.TEXT.value}:
        if all(isinstance(column.dtype, pd.StringDtype) for column, _field in filled):
            return _concatenated(columns, filled)
        empty = pd.Index([], dtype="str")
        texts = [
            pd.Categorical.from_codes(np.full(each, -1, np.int8), empty)
            if isinstance(each, int)
            else as_texts(*each)
            for each in columns
        ]
        return pd.Series(pd.api.types.union_categoricals(texts))
    return _concatenated(columns, filled)


def _concatenated(
    columns: Sequence[tuple[pd.Series, Field] | int], filled: Sequence[tuple[pd.Series, Field]]
) -> pd.Series:
    def plain(column: pd.Series) -> pd.Series:
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        return pd.Series(np.asarray(column)) if is_coded else column

    def gap(length: int) -> pd.Series:
        return plain(filled[0][0].iloc[:0]).reset_index(drop=True).reindex(range(length))

    def part(each: tuple[pd.Series, Field] | int) -> pd.Series:
        if isinstance(each, int):
            return gap(each)
        # A column without values has some type of its own, which must not spread to the others.
        return plain(blanked(*each)) if any(each is other for other in filled) else gap(len(each[0]))

    return pd.concat(map(part, columns), ignore_index=True)
