"""Writing names and values as DuckDB SQL."""

import re

from workbench.data.fields import Field, Storage, Value
from workbench.data.values import declared_numbers, label, number_text
from workbench.steps.engine import keywords

_PLAIN_NAME = re.compile(r"[^\W\d]\w*")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def written(name: str) -> str:
    """The name as a user would type it: quoted only if it must be."""
    return name if _PLAIN_NAME.fullmatch(name) and name.lower() not in keywords() else quoted(name)


def literal(value: Value | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return repr(value)


def double(number: float) -> str:
    """With an exponent, since SQL reads 0.1 as a decimal, whose arithmetic differs."""
    text = repr(float(number))
    return text if "e" in text else f"{text}e0"


def value_of(value: Value, field: Field) -> str:
    """One of the field's values, in the field's own type."""
    if field.is_date:
        return f"TIMESTAMP {literal(label(value))}"
    return literal(label(value) if field.storage is Storage.TEXT else value)


def bound_of(number: float, field: Field) -> str:
    """A point on a continuous field's scale, on which dates count seconds."""
    return value_of(number_text(number, field), field) if field.is_date else double(number)


def known(field: Field) -> str:
    """The field, NULL where it holds a declared missing code."""
    name = quoted(field.name)
    if field.storage is Storage.TEXT:
        codes = [value_of(code, field) for code in field.missing_codes]
    else:
        codes = [bound_of(number, field) for number in declared_numbers(field)]
    return f"CASE WHEN {name} IN ({', '.join(codes)}) THEN NULL ELSE {name} END" if codes else name


def known_number(field: Field) -> str:
    """As `known`, for a field that is continuous, however it is stored."""
    return known(field) if field.is_date else f"CAST({known(field)} AS DOUBLE)"
