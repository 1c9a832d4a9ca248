"""Delimited text as a grid."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.data.reading.dialect import SAMPLE_CHARACTERS, UNUSED, WIDE_SPACE, Dialect, guess_dialect
from workbench.data.reading.grid import Cells, Grid
from workbench.data.reading.limits import check_shape
from workbench.data.reading.notes import Account, Fix
from workbench.data.reading.text import Text, not_a_table
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.task import Task
from workbench.threads import side_by_side

_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|%PDF-|\{\\rtf|MIME-Version:')
# The tables that database consoles draw: +----+----+, ----+---- or ├────┼────┤, with bars between the cells.
_RULE = re.compile(r"^(?=.*[+┌┬├┼└┴])(?=.*[-=─]{3})[-=+| ─┌┬┐├┼┤└┴┘]+\r?$", re.MULTILINE)
_SIDES = re.compile(r"^\|(.*)\| *\r?$", re.MULTILINE)
_NULL = re.compile(r"(?<![^|\n]) +NULL +(?![^|\r\n])")
_SAMPLE_ROWS, _SAMPLE_CELLS = 1_000, 100_000
_PIECE_BYTES, _PIECE_BYTES_A_COLUMN = 2**22, 10_000
_FILLER = "\x1e"
_CHEAP_WIDTH = 50  # wider files have their lines counted first, to be refused early


def delimited_grid(text: Text, account: Account) -> Grid:
    with text.lines() as lines:
        sample = lines.read(SAMPLE_CHARACTERS) + lines.readline(SAMPLE_CHARACTERS)
    if _OTHER_FORMAT.match(sample):
        raise WorkbenchError(
            _("It is JSON, PDF, RTF or a web archive, not a table. Save its data as .xlsx or .csv.")
        )
    delimiter = None
    if hint := _HINT.match(sample):  # its line stays, blank, so that rows keep their numbers
        text, delimiter = replace(text, start=text.start + len(hint[0].encode(text.codec))), hint[1]
    elif account.options.delimiter in (None, "", "|") and _is_framed(sample):
        text = text.rewritten(_unframed)
        account.guessed(_("The lines drawn around the table were left out."))
        account.used["delimiter"] = "|"
        return _grid(text, Dialect("|", ""), account.task)
    elif not account.options.delimiter and _mixes_commas(sample) and _mixes_commas(text.whole()):
        text, sample = text.rewritten(lambda whole: whole.replace("，", ",")), sample.replace("，", ",")
        fix = Fix(_("Only the plain comma"), "delimiter", ",")
        account.guessed(_("Both the plain and the Chinese comma were taken to part the fields."), fix)
    return _grid(text, guess_dialect(sample.replace("\0", ""), delimiter, account), account.task)


def _is_framed(sample: str) -> bool:
    lines = [line for line in sample.splitlines() if line.strip()]
    ruled, barred = sum(map(bool, map(_RULE.match, lines))), sum("|" in line or "│" in line for line in lines)
    return bool(ruled and barred > 1 and ruled + barred > 0.6 * len(lines))


def _unframed(text: str) -> str:
    """A console shows a missing value as NULL. A drawn line stays, blank, so that rows keep their numbers."""
    return _NULL.sub("", _SIDES.sub(r"\1", _RULE.sub("", text.replace("│", "|"))))


def _mixes_commas(text: str) -> bool:
    """Typed with the input method now on, now off: the rows are equally long only if both kinds count."""
    if "，" not in text or "," not in text or any(mark in text for mark in '"\t'):
        return False
    lines = [line for line in text.splitlines() if "," in line or "，" in line]
    plain, wide = (np.array([line.count(comma) for line in lines]) for comma in ",，")
    return bool(np.ptp(plain) and not np.ptp(plain + wide))


def _grid(text: Text, dialect: Dialect, task: Task) -> Grid:
    widths = _first_widths(text, dialect, task)
    usual = mode(filter(None, widths)) if any(widths) else 1
    try:
        columns = _columns(text, dialect, max([1, *widths]), _PIECE_BYTES, task)
    except pd.errors.ParserError:  # a later row is longer, or the quotes misled the cutting, or one is open
        try:
            columns = _columns(text, dialect, max(_widths(text, dialect, task)), len(text), task)
        except pd.errors.ParserError:
            _check_quotes(text, dialect, task)
            raise not_a_table() from None
    if dialect.quote and any(_may_have_swallowed_rows(cells, dialect, usual) for cells in columns):
        _check_quotes(text, dialect, task)
    return Grid(columns, delimiter=dialect.delimiter, widths=widths)


def _first_widths(text: Text, dialect: Dialect, task: Task) -> list[int]:
    widths, cells = [], 0
    for width in islice(_widths(text, dialect, task), _SAMPLE_ROWS):
        widths.append(width)
        if (cells := cells + width) > _SAMPLE_CELLS:
            break
    return widths


def _widths(text: Text, dialect: Dialect, task: Task) -> Iterator[int]:
    with text.lines() as lines:
        for row in dialect.rows(lines):
            task.check()
            yield len(row)


def _columns(text: Text, dialect: Dialect, width: int, piece_bytes: int, task: Task) -> list[Cells]:
    check_shape(0, width)
    if width > _CHEAP_WIDTH:
        check_shape(sum(piece.count(b"\n") for piece, _done in text.pieces(_PIECE_BYTES)), width)

    def parse(piece: tuple[bytes, float]) -> tuple[Any, float]:
        return _parsed(piece[0], dialect, width), piece[1]

    parts, height, size = [], 0, max(piece_bytes, width * _PIECE_BYTES_A_COLUMN)
    for part, done in side_by_side(parse, text.pieces(size, dialect.quote)):
        task.report(done, _("Reading rows"))
        parts.append(part)
        height += len(part)
        check_shape(height, width)
    if not parts:
        return []
    return [Cells(text) for text in pa.concat_tables(parts).columns]


def _parsed(piece: bytes, dialect: Dialect, width: int) -> Any:
    """An Arrow table of text. Arrow's own parser is the quicker, but takes only full rows, plainly parted."""
    if b"\0" in piece:  # a parser would cut the cell short
        raise not_a_table()
    names, delimiter = [str(column) for column in range(width)], dialect.delimiter
    if delimiter == " ":
        piece = piece.replace(WIDE_SPACE.encode(), b" ")
    elif not delimiter.isascii():  # both take only a delimiter of one byte
        piece, delimiter = piece.replace(delimiter.encode(), UNUSED.encode()), UNUSED
    is_padded = delimiter == " " or (b" " in piece and f"{delimiter} ".encode() in piece)
    table = None if is_padded else _parsed_full_rows(piece, Dialect(delimiter, dialect.quote), names)
    if table is None:
        table = _parsed_any_rows(piece, Dialect(delimiter, dialect.quote), names, is_padded)
    if delimiter != dialect.delimiter:
        return pa.table([pc.replace_substring(text, delimiter, dialect.delimiter) for text in table], names)
    return table


def _full_row(dialect: Dialect, width: int) -> bytes:
    return dialect.delimiter.join(_FILLER * width).encode() + b"\n"


def _parsed_full_rows(piece: bytes, dialect: Dialect, names: list[str]) -> Any:
    # Arrow lets a quote stay open. That would swallow this last row.
    piece = b"".join(
        [piece, b"" if piece.endswith((b"\n", b"\r")) else b"\n", _full_row(dialect, len(names))]
    )
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(piece),
            pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=min(len(piece), 2**30)),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return table.slice(0, len(table) - 1) if table[-1][-1].as_py() == _FILLER else None


def _parsed_any_rows(piece: bytes, dialect: Dialect, names: list[str], is_padded: bool) -> Any:
    frame = pd.read_csv(
        # Without a full row first, pandas would take a long first row's extra fields for an index.
        io.BytesIO(_full_row(dialect, len(names)) + piece),
        sep=r"\s+" if dialect.delimiter == " " else dialect.delimiter,
        quotechar=dialect.quote or '"',
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=is_padded,
        header=None,
        names=names,
        dtype=pd.ArrowDtype(pa.string()),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
    )
    return pa.table([pa.array(column.array) for _name, column in frame.items()], names).slice(1)


def _may_have_swallowed_rows(cells: Cells, dialect: Dialect, width: int) -> bool:
    """A quote left open runs on to the next one, and makes one cell of the rows between."""
    for chunk in cells.text.chunks:
        if np.frombuffer(chunk.buffers()[2] or b"", np.uint8).min(initial=255) <= ord("\r"):
            broken = chunk.filter(pc.match_substring_regex(chunk, r"[\r\n]"))
            if len(broken) and pc.max(pc.count_substring(broken, dialect.delimiter)).as_py() >= width - 1:
                return True
    return False


def _check_quotes(text: Text, dialect: Dialect, task: Task) -> None:
    line = 0
    try:
        with text.lines() as lines:
            rows = dialect.rows(lines, strict=True)
            for _row in rows:
                task.check()
                line = rows.line_num
    except csv.Error:
        message = _(
            "A quotation mark on line {line} is not closed, so the rows after it cannot be told apart. "
            "Correct the line, or set Quotes to None."
        )
        raise WorkbenchError(message.format(line=line + 1)) from None
