"""A column's cells as text, and its order. Free of Qt, so that a million rows are sorted in a thread."""

from __future__ import annotations

import numpy as np

from workbench.data.fields import Field, Level, Storage
from workbench.data.values import category_codes, is_missing, label, numbers, plain
from workbench.induction.tree import Longs
from workbench.libraries import pa, pc, pd
from workbench.task import Task

_SAMPLE = 200
_MOST_DECIMALS = 4
_SCORED_DECIMALS = 3
_LONGEST_CELL = 300
_CHUNK = 20_000


def is_number(field: Field) -> bool:
    return field.storage in (Storage.INTEGER, Storage.REAL)


def exact_texts(column: pd.Series) -> list[str | None]:
    """None where null."""
    cells = column.to_numpy() if column.dtype == np.float32 else column.tolist()
    return [None if null else label(cell) for cell, null in zip(cells, column.isna().tolist(), strict=True)]


def decimals_of(column: pd.Series, field: Field) -> int | None:
    """As many as line up the column's first numbers; None for a column of anything else."""
    if column.dtype.kind != "f":
        return None
    sample = [plain(cell) for cell in column.iloc[:_SAMPLE].dropna().to_numpy()]
    needed = max((len(str(cell).partition(".")[2]) for cell in sample if isinstance(cell, float)), default=0)
    return min(needed, _SCORED_DECIMALS if field.scored else _MOST_DECIMALS)


def shown_text(exact: str, decimals: int | None) -> str:
    if decimals is None:
        return " ".join(exact[:_LONGEST_CELL].splitlines())
    number = float(exact)
    lined_up = f"{number:.{decimals}f}"
    if abs(number) < 1e15 and (
        float(lined_up) == number or (decimals >= _SCORED_DECIMALS and abs(number) >= 0.01)
    ):
        return lined_up
    return exact if len(exact) <= 12 else f"{number:.{_MOST_DECIMALS if abs(number) < 1 else 10}g}"


def sorted_rows(column: pd.Series, field: Field, rows: Longs | None, descending: bool, task: Task) -> Longs:
    """These positions, or all, by value. Equal values keep their order, and missing ones come last."""
    chosen = column if rows is None else column.iloc[rows]
    order = "descending" if descending else "ascending"
    found = np.asarray(pc.array_sort_indices(_keys(chosen, field, task), order=order), np.int64)
    return found if rows is None else rows[found]


def _keys(column: pd.Series, field: Field, task: Task) -> pa.Array:
    """Arrow sorts without holding the interpreter's lock, and puts nulls last."""
    if field.level is Level.ORDINAL:
        codes = category_codes(column, field)
        return pa.array(codes, mask=codes < 0)
    if field.level is Level.CONTINUOUS and (field.missing_codes or column.dtype.kind not in "iu"):
        return pa.array(numbers(column, field), from_pandas=True)
    if column.dtype == object:
        # Python's own objects hold the lock while they are read, so take a few at a time.
        parts = [pa.array([], pa.string())]
        for start in range(0, len(column), _CHUNK):
            task.check()
            parts.append(pa.array(exact_texts(column.iloc[start : start + _CHUNK]), pa.string()))
        keys = pa.chunked_array(parts)
    elif isinstance(column.dtype, pd.CategoricalDtype):
        categories = pd.Series(column.dtype.categories)
        ranks = np.asarray(pc.rank(_keys(categories, field.model_copy(update={"missing_codes": ()}), task)))
        keys = pa.array(np.append(ranks, 0)[column.cat.codes.to_numpy()], mask=column.isna().to_numpy())
    else:
        keys = pa.array(column)
    return pc.if_else(is_missing(column, field), None, keys) if field.missing_codes else keys
