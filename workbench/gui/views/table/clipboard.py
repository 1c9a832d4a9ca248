"""Cells as a spreadsheet takes them from the clipboard."""

import csv
import io
import re
from functools import partial
from html import escape

from workbench.data.fields import Field, Storage
from workbench.data.table import Table
from workbench.data.writing import FORMULA_START
from workbench.errors import WorkbenchError
from workbench.gui.views.table.cells import exact_texts, is_number
from workbench.induction.tree import Longs
from workbench.language import _
from workbench.task import Task

MOST_CELLS = 2_000_000
_CELLS_AT_ONCE = 10_000
_EXCEL_DIGITS = 15
# Excel reads the style and LibreOffice the attribute: both say that the cell is text, whatever it looks like.
_TEXT_CELL = """<td style='mso-number-format:"\\@"' sdnum="1033;0;@">"""
# HTML drops these spaces, unless they are written as Excel itself writes them.
_SPACES = re.compile("^ +| +$| {2,}")
_SPACE_RUN = "<span style='mso-spacerun:yes'>{}</span>"
_PAGE = (
    '<html><head><meta charset="utf-8"><style>br{mso-data-placement:same-cell}</style></head><body><table>'
)


def copied(table: Table, rows: Longs, fields: list[Field], with_names: bool, task: Task) -> dict[str, bytes]:
    """By media type. Spreadsheets prefer the HTML; in the plain text, an apostrophe disarms a formula."""
    if len(rows) * len(fields) > MOST_CELLS:
        message = _("{count:,} cells are too many to copy. Select at most {most:,}, or use an Export node.")
        raise WorkbenchError(message.format(count=len(rows) * len(fields), most=MOST_CELLS))
    plain, page = io.BytesIO(), io.BytesIO()

    def write(columns: list[list[str]], kinds: list[Field | None]) -> None:
        """A column without a field is text."""
        flags = [
            [not field or _is_text(text, field) for text in each]
            for each, field in zip(columns, kinds, strict=True)
        ]
        text = io.StringIO()
        csv.writer(text, csv.excel_tab).writerows(
            zip(*map(partial(map, _plain), columns, flags), strict=True)
        )
        plain.write(text.getvalue().encode(errors="replace"))
        lines = zip(*map(partial(map, _html), columns, flags), strict=True)
        page.write("".join(f"<tr>{''.join(line)}</tr>" for line in lines).encode(errors="replace"))

    page.write(_PAGE.encode())
    if with_names:
        write([[field.name] for field in fields], [None] * len(fields))
    step = max(_CELLS_AT_ONCE // len(fields), 1)
    for start in range(0, len(rows), step):
        task.check()
        columns = (table.frame[field.name].iloc[rows[start : start + step]] for field in fields)
        write([[text or "" for text in exact_texts(column)] for column in columns], [*fields])
    page.write(b"</table></body></html>")
    return {"text/plain": plain.getvalue().removesuffix(b"\r\n"), "text/html": page.getvalue()}


def _is_text(text: str, field: Field) -> bool:
    if is_number(field):
        # A spreadsheet would round a longer whole number, and take -inf for a formula.
        return text.endswith("inf") or (
            len(text.lstrip("-")) > _EXCEL_DIGITS and text.lstrip("-").isdecimal()
        )
    return bool(text) and field.storage is Storage.TEXT


def _plain(text: str, is_text: bool) -> str:
    return "'" + text if is_text and re.match(FORMULA_START, text) else text


def _html(text: str, is_text: bool) -> str:
    if not is_text:
        return f"<td>{escape(text)}</td>"
    spaced = _SPACES.sub(lambda run: _SPACE_RUN.format("&nbsp;" * len(run[0])), escape(text))
    return f"{_TEXT_CELL}{'<br>'.join(spaced.splitlines())}</td>"
