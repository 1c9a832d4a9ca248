"""Columns as numbers or category codes, the same whichever way a file stored them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Value
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.libraries import pd

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

DAY = 86_400
"""As a number, a date counts seconds."""

_WHOLE_WITH_DECIMALS = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def plain(value: object) -> Value:
    """A cell as a JSON value; a whole number is an int, and a date its ISO text."""
    if type(value) is str:
        return value
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.floating):
        value = float(str(value))  # a float32 0.1 means 0.1
    elif isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        if not np.isfinite(value):
            return str(value)
        return int(value) if value.is_integer() and abs(value) < 1e18 else value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, int | str) else str(value)


def label(value: object) -> str:
    """How a category is written."""
    return value if type(value) is str else str(plain(value))


def loose_label(value: object) -> str:
    text = label(value).strip()
    if whole := _WHOLE_WITH_DECIMALS.fullmatch(text):
        return whole[1]
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def positions(wanted: Sequence[object], among: Sequence[Value]) -> NDArray[np.int32]:
    """Where each wanted value stands, or -1. Failing an exact match, 1, 1.0, "1" and "1.0" are the same."""
    exact = {label(value): position for position, value in enumerate(among)}
    found = np.array([exact.get(label(value), -1) for value in wanted], np.int32)
    if (found < 0).any():
        loose = {loose_label(value): position for position, value in reversed(list(enumerate(among)))}
        for index in np.flatnonzero(found < 0).tolist():
            found[index] = loose.get(loose_label(wanted[index]), -1)
    return found


def distinct(column: pd.Series) -> tuple[NDArray[np.integer], list[object]]:
    """A code for each row, -1 where missing, and the value of each code."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    try:
        codes, found = pd.factorize(column)
    except TypeError:
        message = _(
            "The field “{name}” holds lists or other objects. Each cell must be a string or a number."
        )
        raise WorkbenchError(message.format(name=column.name)) from None
    return codes, list(found.to_numpy()) if found.dtype == np.float32 else found.tolist()


def category_codes(column: pd.Series, field: Field) -> NDArray[np.int32]:
    """Each row's position in `field.values`; -1 if missing, declared missing or never seen."""
    codes, found = distinct(column)
    lookup = positions(found, field.values)
    if field.missing_codes:
        lookup[positions(found, field.missing_codes) >= 0] = -1
    return np.append(lookup, np.int32(-1)).take(codes)


def numbers(column: pd.Series, field: Field) -> Floats:
    """The column as floats, NaN where missing or declared missing. Dates count seconds from 1970."""
    if pd.api.types.is_datetime64_any_dtype(column.dtype) or pd.api.types.is_timedelta64_dtype(column.dtype):
        values = _seconds(column)
    elif pd.api.types.is_numeric_dtype(column.dtype) and not pd.api.types.is_complex_dtype(column.dtype):
        if field.is_date and column.notna().any():
            raise _not_readable(field, column.dropna().iloc[0])
        native = isinstance(column.dtype, np.dtype)
        values = column.to_numpy(np.float64) if native else column.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, found = distinct(column)
        declared = positions(found, field.missing_codes) >= 0
        lookup = [
            np.nan if skip else _number(cell, field) for cell, skip in zip(found, declared, strict=True)
        ]
        return np.array([*lookup, np.nan]).take(codes)
    if field.missing_codes:
        values = np.where(np.isin(values, declared_numbers(field)), np.nan, values)
    return values


def column_values(column: pd.Series, field: Field) -> NDArray[np.int32] | Floats:
    """Level positions with -1 for missing, or numbers with NaN."""
    return category_codes(column, field) if field.is_categorical else numbers(column, field)


def declared_numbers(field: Field) -> list[float]:
    """The missing codes that are numbers, or dates in seconds."""
    parsed = (_parsed(code, field) for code in field.missing_codes)
    return [number for number in parsed if number is not None and np.isfinite(number)]


def as_texts(column: pd.Series, field: Field) -> pd.Categorical:
    """The column as categories of text, missing where a missing code stands."""
    coded = column.array if isinstance(column.dtype, pd.CategoricalDtype) else None
    if isinstance(column.dtype, pd.StringDtype):
        coded = pd.Categorical.from_codes(*pd.factorize(column), validate=False)
    if isinstance(coded, pd.Categorical) and coded.categories.dtype == "str" and not field.missing_codes:
        return coded.as_unordered() if coded.ordered else coded
    codes, found = distinct(column)
    texts = pd.Series([label(value) for value in found], dtype="str")
    lookup, categories = pd.factorize(texts.mask(positions(found, field.missing_codes) >= 0))
    return pd.Categorical.from_codes(np.append(lookup, -1).take(codes), categories, validate=False)


def is_missing(column: pd.Series, field: Field) -> NDArray[np.bool_]:
    """Which rows are null or hold a declared missing code."""
    if not field.missing_codes:
        return column.isna().to_numpy()
    codes, found = distinct(column)
    return np.append(positions(found, field.missing_codes) >= 0, True).take(codes)


def number_text(number: float, field: Field) -> str:
    """The shortest text that reads back as exactly this number, or as this date."""
    if field.is_date:
        return label(pd.Timestamp(0, unit="s") + pd.Timedelta(round(number * 1e6), unit="us"))
    return label(float(number))


def _seconds(column: pd.Series) -> Floats:
    if not pd.api.types.is_timedelta64_dtype(column.dtype):
        column = pd.to_datetime(column, utc=True).dt.tz_localize(None)
    ticks = column.dt.as_unit("us").to_numpy()
    return np.where(np.isnat(ticks), np.nan, ticks.view(np.int64) / 1e6)


def _parsed(cell: object, field: Field) -> float | None:
    text = label(cell).strip()
    try:
        if not text:
            return np.nan
        if field.is_date:
            return float(_seconds(pd.Series([datetime.fromisoformat(text)]))[0])
        return float(cell if isinstance(cell, bool) else text)
    except ValueError:
        return None


def _number(cell: object, field: Field) -> float:
    number = _parsed(cell, field)
    if number is None:
        raise _not_readable(field, cell)
    return number


def _not_readable(field: Field, cell: object) -> WorkbenchError:
    message = (
        _(
            "The field “{name}” should hold dates, but has “{value}”. "
            "Correct it, or declare it a missing code."
        )
        if field.is_date
        else _(
            "The field “{name}” should hold numbers, but has “{value}”. "
            "Correct it, or declare it a missing code."
        )
    )
    return WorkbenchError(message.format(name=field.name, value=label(cell)))
