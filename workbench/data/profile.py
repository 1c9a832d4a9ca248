"""Reading a column's values to find its storage, level and starting role."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np

from workbench.data.fields import MOST_CATEGORIES, Field, Level, Role, Schema, Storage, Value
from workbench.data.values import distinct, label, numbers, plain, positions
from workbench.language import _
from workbench.libraries import pd

_FEWEST_ROWS_TO_JUDGE = 10
_GLIMPSE = 2000
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|index|serial|row)\W*$)|[a-z](Id|ID)$|^#$|(编号|序号|学号|工号|單號|单号|編號|序號)$"
)
_STORAGE_OF_NUMBERS = {"i": Storage.INTEGER, "u": Storage.INTEGER, "f": Storage.REAL}
_STORAGE_OF_KIND = {
    "boolean": Storage.BOOLEAN,
    "integer": Storage.INTEGER,
    "floating": Storage.REAL,
    "mixed-integer-float": Storage.REAL,
    "decimal": Storage.REAL,
    "timedelta64": Storage.REAL,
    "date": Storage.DATE,
    "datetime": Storage.TIMESTAMP,
    "datetime64": Storage.TIMESTAMP,
}


def profile(frame: pd.DataFrame) -> Schema:
    """The fields of a fresh table; those that would only mislead a model start with role None."""
    return Schema(screened(column) for _name, column in frame.items())


def screened(column: pd.Series) -> Field:
    """A fresh column's field."""
    return screen(column, measure(column), len(column))


def remeasured(column: pd.Series, before: Field) -> Field:
    """The field after its values or records changed, with its role, and its level and order if they fit."""
    storage = storage_of(column)
    if before.level is Level.TYPELESS:
        return before.model_copy(update={"storage": storage})
    is_number = (Storage.INTEGER, Storage.REAL)
    fits = storage is before.storage or (storage in is_number and before.storage in is_number)
    field = measure(column, before.level if fits else None, before.missing_codes)
    if field.is_categorical and isinstance(column.dtype, pd.CategoricalDtype):
        codes, found = distinct(column)
        present = occurring(codes, len(found))
        absent = {label(value) for value, there in zip(found, present, strict=True) if not there}
        field = field.model_copy(update={"values": tuple(v for v in field.values if label(v) not in absent)})
    if field.is_categorical and before.is_categorical:
        field = in_order(field, before.values)
    level = Level.NOMINAL if field.level is Level.FLAG and len(field.values) > 2 else field.level
    return field.model_copy(
        update={
            "level": level,
            "role": before.role,
            "reason": before.reason,
            "screened": before.screened,
            "scored": before.scored,
        }
    )


def occurring(codes: np.ndarray, count: int) -> np.ndarray:
    """Whether each code from 0 is among these, where -1 is a missing value."""
    present = np.zeros(count + 1, bool)
    for part in (codes[:_GLIMPSE], codes):
        if not present[:-1].all():
            present[part] = True
    return present[:-1]


def in_order(field: Field, order: Sequence[Value]) -> Field:
    """Categories that are not listed follow those that are."""
    ranks = positions(field.values, order)
    ranks[ranks < 0] = len(order)
    return field.model_copy(
        update={"values": tuple(field.values[at] for at in np.argsort(ranks, kind="stable"))}
    )


def measure(column: pd.Series, level: Level | None = None, missing_codes: Iterable[Value] = ()) -> Field:
    """An input field with this column's values, at the given level or the one that its storage suggests."""
    storage = storage_of(column)
    field = Field(
        name=str(column.name),
        storage=storage,
        level=level or Level.NOMINAL,
        missing_codes=tuple(missing_codes),
    )
    is_category_type = isinstance(column.dtype, pd.CategoricalDtype)
    if level is Level.CONTINUOUS or not (
        level or is_category_type or storage in (Storage.TEXT, Storage.BOOLEAN)
    ):
        return _with_range(column, field)
    field = _with_categories(column, field)
    if level:
        return field
    if len(field.values) == 2:
        return field.model_copy(update={"level": Level.FLAG})
    ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    return field.model_copy(update={"level": Level.ORDINAL if ordered else Level.NOMINAL})


def glance(column: pd.Series) -> Field:
    """As `measure`, but without reading through a column of numbers."""
    return field_of_numbers(str(column.name), column.dtype) or measure(column)


def field_of_numbers(name: str, dtype: object) -> Field | None:
    """None unless the type alone shows that a column holds plain numbers."""
    storage = _STORAGE_OF_NUMBERS.get(dtype.kind) if isinstance(dtype, np.dtype) else None
    return Field(name=name, storage=storage, level=Level.CONTINUOUS) if storage else None


def as_target(field: Field) -> Field:
    """The field in the target's role. Two whole numbers, such as 0/1 or 1/2, are classes."""
    level = Level.FLAG if field.level is Level.CONTINUOUS and len(field.values) == 2 else field.level
    return field.model_copy(update={"role": Role.TARGET, "level": level, "reason": ""})


def storage_of(column: pd.Series) -> Storage:
    cells = column.dtype.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    storage = _STORAGE_OF_KIND.get(pd.api.types.infer_dtype(cells, skipna=True), Storage.TEXT)
    if storage is Storage.TIMESTAMP and pd.api.types.is_datetime64_dtype(column.dtype):
        known = column.dropna()
        return Storage.DATE if (known == known.dt.normalize()).all() else storage
    return storage


def _with_range(column: pd.Series, field: Field) -> Field:
    values = numbers(column, field)
    found: dict[str, object] = {"level": Level.CONTINUOUS}
    low, high = values.min(initial=np.inf), -np.inf
    if np.isnan(low):
        found["missing_share"] = np.count_nonzero(np.isnan(values)) / len(values)
        low = np.fmin.reduce(values)
    if len(values):
        high = np.fmax.reduce(values)
    if np.isinf(low) or np.isinf(high):
        values = values[np.isfinite(values)]
        low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    if low <= high:
        found |= {"low": float(low), "high": float(high)}
        if not field.is_date and low.is_integer() and high.is_integer():
            found["values"] = _few_whole_numbers(values)
    return field.model_copy(update=found)


def _few_whole_numbers(values: np.ndarray) -> tuple[Value, ...]:
    for part in (values[:_GLIMPSE], values):
        found = pd.unique(part)
        found = found[~np.isnan(found)]
        if len(found) > MOST_CATEGORIES or (found != np.round(found)).any():
            return ()
    return tuple(plain(value) for value in np.sort(found))


def _with_categories(column: pd.Series, field: Field) -> Field:
    codes, found = distinct(column)
    declared = np.zeros(len(found), bool)
    if field.missing_codes:
        declared = positions(found, field.missing_codes) >= 0
    kept = {label(value): plain(value) for value, skip in zip(found, declared, strict=True) if not skip}
    values = list(kept.values())
    if not isinstance(column.dtype, pd.CategoricalDtype):
        values.sort(key=lambda value: (isinstance(value, str), value))
    missing = np.count_nonzero(np.append(declared, True).take(codes) if declared.any() else codes < 0)
    return field.model_copy(
        update={"values": tuple(values), "missing_share": int(missing) / max(len(codes), 1)}
    )


def screen(column: pd.Series, field: Field, rows: int) -> Field:
    """The measured field, set aside if it would mislead a model. The column may stand for more rows."""
    known = round(rows * (1 - field.missing_share))
    if field.is_categorical:
        if len(field.values) == known >= _FEWEST_ROWS_TO_JUDGE:
            reason = _("Every record has a different text")
        elif len(field.values) > MOST_CATEGORIES:
            reason = _("{count:,} categories, over the limit of {limit}").format(
                count=len(field.values), limit=MOST_CATEGORIES
            )
        else:
            return field
        return field.model_copy(
            update={"level": Level.TYPELESS, "role": Role.NONE, "values": (), "reason": reason}
        )
    if known >= _FEWEST_ROWS_TO_JUDGE and not field.is_date and _is_serial(column, field, known):
        return field.model_copy(update={"role": Role.NONE, "reason": _("Looks like a serial number")})
    return field


def _is_serial(column: pd.Series, field: Field, known: int) -> bool:
    """Distinct whole numbers that count the rows, nearly fill their range, or are named as an identifier."""
    if field.low is None or field.high is None or not (field.low.is_integer() and field.high.is_integer()):
        return False
    span = field.high - field.low + 1
    named = bool(_IDENTIFIER_NAME.search(field.name))
    if span < known or not (named or span <= 1.25 * known):
        return False
    values = column.dropna()
    return bool((values % 1 == 0).all() and values.is_unique)
