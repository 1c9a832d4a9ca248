"""What differs between databases. sqlglot spells names, strings and types."""

import csv
import math
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlglot import exp

from workbench.data.fields import Value
from workbench.errors import WorkbenchError
from workbench.language import _

_SQLGLOT_NAMES = {"postgresql": "postgres", "sqlserver": "tsql"}
# Categories differ by case and accents, which these databases ignore unless told.
_COLLATIONS = {"mysql": "utf8mb4_0900_bin", "sqlserver": "Latin1_General_100_BIN2"}


@dataclass(frozen=True)
class Dialect:
    key: str

    def spelt(self, expression: exp.Expression) -> str:
        return expression.sql(_SQLGLOT_NAMES.get(self.key, self.key), copy=False)

    def name(self, text: str) -> str:
        return self.spelt(exp.to_identifier(_without_null(text), quoted=True))

    def table(self, text: str) -> str:
        """Dots divide a schema from a table, except between double quotes."""
        parts = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], delimiter="."), [])
        if not parts or not all(parts):
            message = _("“{name}” is not the name of a table. Give one such as sales or shop.sales.")
            raise WorkbenchError(message.format(name=text))
        return ".".join(map(self.name, parts))

    def string(self, text: str) -> str:
        if self.key == "mysql" and "\\" in text:  # what a backslash means depends on the server's mode
            return f"_utf8mb4 X'{text.encode().hex()}'"
        if self.key == "sqlserver":  # a backslash would join two lines
            pieces = text.replace("\\\n", "\\\0\n").replace("\\\r", "\\\0\r") if _without_null(text) else text
            return " + ".join("N" + self.spelt(exp.Literal.string(piece)) for piece in pieces.split("\0"))
        return self.spelt(exp.Literal.string(_without_null(text)))

    def value(self, value: Value) -> str:
        if isinstance(value, bool):
            return str(int(value)) if self.key == "sqlserver" else self.spelt(exp.Boolean(this=value))
        return self.string(value) if isinstance(value, str) else number(value)

    def as_text(self, sql: str) -> str:
        if self.key == "sqlite":
            return f"CAST({sql} AS TEXT) || ''"  # which drops a column's NOCASE
        if self.key == "mysql":
            return self.exactly(f"CAST({sql} AS CHAR CHARACTER SET utf8mb4)")
        if self.key == "sqlserver":  # the style asks for ISO dates
            return self.exactly(f"CONVERT(NVARCHAR(4000), {sql}, 121)")
        return self._cast(sql, "TEXT")

    def exactly(self, sql: str) -> str:
        """Text that equals only the very same text."""
        return f"{sql} COLLATE {_COLLATIONS[self.key]}" if self.key in _COLLATIONS else sql

    def as_number(self, sql: str) -> str:
        # SQLite takes DOUBLE too, and that keeps its query right in DuckDB, whose REAL is single.
        return f"CAST({sql} AS DOUBLE)" if self.key == "sqlite" else self._cast(sql, "DOUBLE")

    def as_moment(self, sql: str) -> str:
        kind = {"mysql": "DATETIME(6)", "sqlserver": "DATETIME2"}.get(self.key, "TIMESTAMP")
        return f"CAST({sql} AS {kind})"

    def moment(self, value: datetime) -> str:
        text = value.isoformat(" ")
        if self.key == "sqlite":
            return self.string(text.rstrip("0") if value.microsecond else text)
        return self.as_moment(self.string(text))

    def trimmed(self, sql: str, blanks: str) -> str:
        if self.key == "mysql":  # its TRIM removes a string, not any of its characters
            return f"REGEXP_REPLACE({sql}, CONCAT('^[', {blanks}, ']+|[', {blanks}, ']+$'), '')"
        return f"TRIM({blanks} FROM {sql})" if self.key == "sqlserver" else f"TRIM({sql}, {blanks})"

    def _cast(self, sql: str, kind: str) -> str:
        return f"CAST({sql} AS {self.spelt(exp.DataType.build(kind))})"


def number(value: float) -> str:
    """Text that every database reads as exactly this number."""
    if value == int(value) and abs(value) < 2**63:
        return str(int(value))
    text = repr(value)
    if abs(Decimal(text) - Decimal(value)) > Decimal(math.ulp(value)) * Decimal("0.49"):
        return f"{value:.17e}"  # SQLite may round the wrong way so near to halfway between two floats
    return text if len(text) < 16 or "e" in text else text + "e0"  # as a decimal, it would be rounded twice


def real(value: float) -> str:
    """For arithmetic, which decimals would round or overflow."""
    text = number(value)
    return text + "e0" if "." in text and "e" not in text else text


def _without_null(text: str) -> str:
    if "\0" in text:
        message = _(
            "SQL cannot hold the null character in {text!r}. Remove it from the data and learn again."
        )
        raise WorkbenchError(message.format(text=text))
    return text
