"""Users' expressions. DuckDB parses and evaluates them; we only see to it that each looks at one record."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.data.fields import Field, Schema, Storage
from workbench.data.table import Table
from workbench.data.values import as_texts, is_missing, numbers
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.libraries import pa, pd
from workbench.steps import engine, sql
from workbench.task import Cancelled, Task
from workbench.threads import interruptible

THIS_FIELD = "@FIELD"

_QUOTED_OR_THIS_FIELD = re.compile(rf"""'[^']*'|"[^"]*"|--[^\n]*|({THIS_FIELD})\b""", re.IGNORECASE)
_WORD = re.compile(r"""'[^']*'|--[^\n]*|[@\d]\w*|\w+\s*\(|"(?P<quoted>(?:[^"]|"")*)"|(?P<bare>\w+)""")
_CLOCK_WORDS = ("current_date", "current_timestamp")
_BEYOND_THE_RECORD = ("WINDOW", "SUBQUERY", "STAR", "POSITIONAL_REFERENCE", "PARAMETER")
_EXACT_WHOLE_NUMBERS = 2**53

Tree = dict[str, Any]


def for_field(text: str, name: str) -> str:
    """The expression with this field in place of @FIELD."""
    return _QUOTED_OR_THIS_FIELD.sub(lambda found: sql.quoted(name) if found[1] else found[0], text)


def mentions_this_field(text: str) -> bool:
    return any(found[1] for found in _QUOTED_OR_THIS_FIELD.finditer(text))


@dataclass(frozen=True)
class Expression:
    text: str
    fields: tuple[Field, ...]
    """Those that it reads."""

    @classmethod
    def over(cls, text: str, schema: Schema) -> Expression:
        found = (_field_named(name, schema) for name in names_in(text))
        return cls(text, tuple({field.name: field for field in found if field}.values()))

    def sql(self) -> str:
        """With declared missing codes as NULL."""
        return self._rewritten(sql.known)

    def values(self, frame: pd.DataFrame, task: Task) -> pd.Series:
        """Text comes as categories."""
        column = self._evaluated(frame, task)
        kind = column.type
        if pa.types.is_string(kind) or pa.types.is_large_string(kind):
            found = column.dictionary_encode().to_pandas()
            found = found.cat.reorder_categories(found.cat.categories.sort_values())
        elif pa.types.is_boolean(kind):
            found = column.to_pandas(
                types_mapper={kind: pd.BooleanDtype()}.get if column.null_count else None
            )
        elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
            found = column.cast(pa.timestamp("us"), safe=False).to_pandas()
        elif pa.types.is_signed_integer(kind):
            found = column.cast(pa.int64()).to_pandas()
        elif pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_integer(kind):
            found = column.cast(pa.float64(), safe=False).to_pandas()
        elif pa.types.is_null(kind):
            found = pd.Series(np.full(len(frame), np.nan))
        else:
            raise WorkbenchError(
                _(
                    "The expression must give a number, a text, a date, or true or false. "
                    "For the time between two dates, use date_diff('day', first, second)."
                )
            )
        values: pd.Series = found.set_axis(frame.index)
        return values

    def holds(self, frame: pd.DataFrame, task: Task) -> NDArray[np.bool_]:
        """Where a condition is true; not where it is false or unknown."""
        column = self._evaluated(frame, task)
        if not pa.types.is_boolean(column.type):
            raise WorkbenchError(_("A condition must be true or false. Compare something, as in age > 30."))
        return np.asarray(column.fill_null(False).to_numpy(), bool)

    def _evaluated(self, frame: pd.DataFrame, task: Task) -> Any:
        # DuckDB takes names that differ only in case for the same, so it is given names of our own.
        aliases = {field.name: f"#field{number}#" for number, field in enumerate(self.fields)}
        columns = {aliases[field.name]: _arrow(frame[field.name], field) for field in self.fields}
        records = pa.table(columns or {"#": pa.nulls(len(frame))})
        text = self._rewritten(lambda field: sql.quoted(aliases[field.name]))
        with _explaining(aliases), engine.connection() as cursor:
            cursor.register("records", records)
            # Only what looks at one record may stand in a WHERE clause.
            cursor.sql(f"SELECT 1 FROM records WHERE ({text}) IS NULL")
            try:
                found = interruptible(cursor.sql(f"SELECT {text} FROM records").to_arrow_table, task)
            except Cancelled:
                cursor.interrupt()
                raise
        return found.column(0)

    def _rewritten(self, reference: Callable[[Field], str]) -> str:
        schema, tree = Schema(self.fields), _parsed(self.text)
        for part in list(_parts(tree)):
            if part["class"] == "COLUMN_REF" and (field := _field_named(_name(part), schema)):
                part.clear()
                part.update(_only_expression(_parsed(reference(field))))
            elif part["class"] == "CONSTANT":
                _as_double(part)
        return _converted("json_deserialize_sql", json.dumps(tree)).removeprefix("SELECT ")


def rows_where(condition: str, table: Table, task: Task) -> NDArray[np.bool_]:
    return Expression.over(condition, table.schema).holds(table.frame, task)


@lru_cache(256)
def names_in(text: str) -> tuple[str, ...]:
    """The names that an expression takes for fields. Refuses one that is malformed or looks further."""
    if not text.strip():
        raise WorkbenchError(_("The expression is empty. Open this node and write one."))
    if mentions_this_field(text):
        raise WorkbenchError(_("@FIELD stands for each of the chosen fields, and none is chosen here."))
    tree = _parsed(text)
    _only_expression(tree)
    parts = list(_parts(tree))
    for part in parts:
        if part["class"] in _BEYOND_THE_RECORD:
            raise _beyond_the_record()
        if part["class"] == "LAMBDA":
            raise WorkbenchError(_("An expression cannot hold a lambda. Write it with plain functions."))
        if part["class"] == "FUNCTION" and part["function_name"].lower() in engine.unrepeatable_functions():
            message = _(
                "{function}() may give another result on every run, so it cannot be used. "
                "To pick records at random, use a Sample or Partition node."
            )
            raise WorkbenchError(message.format(function=part["function_name"]))
        if part["class"] == "FUNCTION" and part["schema"] not in ("", "main"):
            message = _("Write {function}({name}) rather than {name}.{function}().")
            raise WorkbenchError(message.format(function=part["function_name"], name=part["schema"]))
    return tuple(dict.fromkeys(_name(part) for part in parts if part["class"] == "COLUMN_REF"))


def _name(reference: Tree) -> str:
    return ".".join(reference["column_names"])


def _field_named(name: str, schema: Schema) -> Field | None:
    if name in schema:
        return schema[name]
    alike = [each for each in schema.names if each.casefold() == name.casefold()]
    if len(alike) == 1:
        return schema[alike[0]]
    if name.lower() in _CLOCK_WORDS:
        return None
    if close := alike or get_close_matches(name, schema.names, 1):
        message = _("There is no field “{name}”. Did you mean “{other}”?")
        raise WorkbenchError(message.format(name=name, other=close[0]))
    message = _("There is no field “{name}”. Text goes in single quotes, and awkward names in double quotes.")
    raise WorkbenchError(message.format(name=name))


@lru_cache(256)
def _converted(function: str, text: str) -> str:
    """Between a query and its syntax tree. Each fold asks the same again."""
    return str(engine.answer(f"SELECT {function}(?)", text)[0])


def _parsed(text: str) -> Tree:
    with _explaining({}):
        answer = _converted("json_serialize_sql", f"SELECT {text}")
    try:
        tree: Tree = json.loads(answer)
    except RecursionError:
        raise WorkbenchError(
            _("The expression is nested too deeply. Divide it over several nodes.")
        ) from None
    if tree["error"]:
        message = _("The expression cannot be read: {reason}.")
        raise WorkbenchError(message.format(reason=tree["error_message"].splitlines()[0].rstrip(".")))
    return tree


def _only_expression(tree: Tree) -> Tree:
    query = tree["statements"][0]["node"] if len(tree["statements"]) == 1 else {}
    clauses = ("modifiers", "where_clause", "group_expressions", "having", "sample", "qualify")
    if (
        len(query.get("select_list", ())) != 1
        or query["from_table"]["type"] != "EMPTY"
        or query["select_list"][0]["alias"]
        or any(query[clause] for clause in clauses)
    ):
        raise WorkbenchError(
            _("Write one expression and nothing after it. A name with spaces goes in double quotes.")
        )
    expression: Tree = query["select_list"][0]
    return expression


def _parts(tree: Tree) -> Iterator[Tree]:
    pending: list[Any] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            if "class" in item:
                yield item
            pending.extend(reversed(item.values()))
        elif isinstance(item, list):
            pending.extend(reversed(item))


def _as_double(constant: Tree) -> None:
    """0.1 must be the very number that a field holding 0.1 has, and no decimal."""
    literal = constant["literal"]
    if literal["kind"] == "NUMERIC" and "e" not in literal["text"].lower():
        literal["text"] += "e0"


def _arrow(column: pd.Series, field: Field) -> Any:
    """The column as the type that it had when the expression was written, whatever a new file made of it."""
    if field.storage is Storage.TEXT:
        texts = as_texts(column, field)
        codes = pa.array(texts.codes, mask=texts.codes < 0 if texts.codes.min(initial=0) < 0 else None)
        return pa.DictionaryArray.from_arrays(
            codes, pa.array(list(texts.categories), pa.string()), safe=False
        )
    if field.storage is Storage.INTEGER and column.dtype == np.int64:
        return pa.array(column.to_numpy(), mask=is_missing(column, field) if field.missing_codes else None)
    values = numbers(column, field)
    if field.is_date:
        moments = pa.array(np.round(values * 1e6), from_pandas=True).cast(pa.int64(), safe=False)
        return moments.cast(pa.timestamp("us")).cast(
            pa.date32() if field.storage is Storage.DATE else pa.timestamp("us")
        )
    found = pa.array(values, from_pandas=bool(np.isnan(values.min(initial=0))))
    if field.storage is Storage.BOOLEAN:
        return found.cast(pa.bool_())
    if field.storage is Storage.INTEGER and not (np.abs(values) > _EXACT_WHOLE_NUMBERS).any():
        return found if (values % 1 > 0).any() else found.cast(pa.int64())
    return found


def _beyond_the_record() -> WorkbenchError:
    return WorkbenchError(
        _(
            "An expression sees one record at a time, so that test records cannot leak into training. "
            "For means and totals, use a Filler, Normalize or Aggregate node."
        )
    )


@contextmanager
def _explaining(aliases: dict[str, str]) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.Error as error:
        if "WHERE clause cannot" in str(error) or "UNNEST" in str(error):
            raise _beyond_the_record() from None
        lines = str(error).partition(" Error: ")[2].splitlines() or [str(error)]
        reason = " ".join([lines[0], *(line for line in lines if line.startswith("Did you mean"))])
        for name, alias in aliases.items():
            reason = reason.replace(alias, name)
        message = (
            _("The expression fails on some records: {reason}. To leave those missing, put try(…) around it.")
            if isinstance(error, duckdb.DataError | duckdb.InvalidInputException)
            else _("The expression cannot be worked out: {reason}")
        )
        raise WorkbenchError(message.format(reason=reason.rstrip("."))) from None


def fields_named(*texts: str) -> list[str]:
    """The words that may name fields. It is asked at each edit of a stream, so it does not wake DuckDB."""
    found = (word for text in texts for word in _WORD.finditer(text))
    return [
        word["bare"] or word["quoted"].replace('""', '"') for word in found if word["bare"] or word["quoted"]
    ]
