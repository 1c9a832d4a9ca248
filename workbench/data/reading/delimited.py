"""Delimited text as a grid."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.reading.dates import ANY_DATE
from workbench.data.reading.encoding import Text, not_a_table
from workbench.data.reading.grid import Cells, Grid, matches
from workbench.data.reading.limits import check_shape
from workbench.data.reading.notes import Account, Fix
from workbench.data.reading.numbers import ANY_NUMBER
from workbench.data.reading.threads import side_by_side
from workbench.errors import WorkbenchError
from workbench.language import N_, _
from workbench.task import Task

DELIMITERS = {
    ",": N_("Comma"),
    "tab": N_("Tab"),
    ";": N_("Semicolon"),
    "|": N_("Vertical bar"),
    "space": N_("Spaces"),
    "，": N_("Chinese comma"),
    "；": N_("Chinese semicolon"),
    "none": N_("None: one field"),
}

_UNUSED, _WIDE_SPACE = "\x1f", "\u3000"
_CHARACTERS = {"tab": "\t", "\\t": "\t", "space": " ", "none": _UNUSED, "comma": ",", "semicolon": ";"}
_QUOTES = {"double": '"', "single": "'", "none": ""}
_CANDIDATES = ",\t;|，；"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|%PDF-|\{\\rtf|MIME-Version:')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 6_000, 1_000
_PIECE_BYTES = 2**22
_CHEAP_WIDTH = 50  # wider files have their lines counted first, to be refused early

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str

    def rows(self, lines: Any, strict: bool = False) -> Any:
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").replace(_WIDE_SPACE, " ").strip(" ") for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )


def delimited_grid(text: Text, account: Account) -> Grid:
    with text.lines() as lines:
        sample = lines.read(_SAMPLE_CHARACTERS) + lines.readline(_SAMPLE_CHARACTERS)
    if _OTHER_FORMAT.match(sample):
        raise WorkbenchError(
            _("It is JSON, PDF, RTF or a web archive, not a table. Save its data as .xlsx or .csv.")
        )
    if not account.options.delimiter and _mixes_commas(sample):
        with text.lines() as lines:
            whole = lines.read()
        if _mixes_commas(whole):
            text, sample = Text(whole.replace("，", ",").encode(), "utf-8"), sample.replace("，", ",")
            fix = Fix(_("Only the plain comma"), "delimiter", ",")
            account.guessed(_("Both the plain and the Chinese comma were taken to part the fields."), fix)
    hint = _HINT.match(sample)
    if hint:  # its line stays, blank, so that rows keep their numbers
        text = replace(text, start=text.start + len(hint[0].encode(text.codec)))
    return _grid(text, _dialect(sample.replace("\0", ""), hint[1] if hint else None, account), account.task)


def _mixes_commas(text: str) -> bool:
    """Typed with the input method now on, now off: the rows are equally long only if both kinds count."""
    if "，" not in text or "," not in text or any(mark in text for mark in '"\t'):
        return False
    lines = [line for line in text.splitlines() if "," in line or "，" in line]
    plain, wide = (np.array([line.count(comma) for line in lines]) for comma in ",，")
    return bool(np.ptp(plain) and not np.ptp(plain + wide))


def _dialect(sample: str, hinted: str | None, account: Account) -> _Dialect:
    options = account.options
    delimiter = _CHARACTERS.get(options.delimiter, options.delimiter) if options.delimiter else hinted
    if delimiter is not None and (len(delimiter) != 1 or delimiter in "\r\n\0\"'"):
        message = _("“{text}” cannot be the delimiter. Give one character, or tab, space or none.")
        raise WorkbenchError(message.format(text=delimiter))
    sniffed = _sniffed(sample, delimiter or _CANDIDATES)
    dialect = _Dialect(delimiter or sniffed.delimiter, _QUOTES.get(options.quote, sniffed.quote))
    if not delimiter and _is_one_column(sample, dialect):
        spaced = replace(dialect, delimiter=" ")
        dialect = spaced if _is_spaced(sample, spaced) else replace(dialect, delimiter=_UNUSED)
    name = next(
        (name for name in DELIMITERS if _CHARACTERS.get(name) == dialect.delimiter), dialect.delimiter
    )
    account.used["delimiter"] = name
    account.used["quote"] = next(name for name, mark in _QUOTES.items() if mark == dialect.quote)
    if not delimiter and name not in (",", "tab", "none"):
        account.guessed(_("The delimiter was taken to be: {name}.").format(name=_(DELIMITERS[name])))
    if dialect.quote == "'" and options.quote == "guess":
        account.guessed(
            _("Single quotation marks were taken off the fields."), Fix(_("Keep them"), "quote", "double")
        )
    return dialect


def _sniffed(sample: str, candidates: str) -> _Dialect:
    present = [mark for mark in candidates if mark in sample]
    if len(present) <= 1 and "'" not in sample:
        return _Dialect(present[0] if present else _UNUSED, '"')
    import clevercsv

    found = clevercsv.Sniffer().sniff(sample, delimiters=present or [_UNUSED])
    delimiter = (found and found.delimiter) or (present[0] if present else _UNUSED)
    # An apostrophe that only opens a cell is Excel's mark for text, not a quote.
    edge = re.escape(delimiter)
    opened = len(re.findall(rf"(?m)(?:^|{edge}) *'", sample))
    closed = len(re.findall(rf"(?m)(?:^|{edge}) *'(?:[^'\n]|'')*'(?={edge}|\r?$)", sample))
    return _Dialect(delimiter, "'" if found and found.quotechar == "'" and closed > 0.9 * opened else '"')


def _sample_rows(sample: str, dialect: _Dialect) -> list[list[str]]:
    return [row for row in dialect.rows(io.StringIO(sample, newline="")) if any(row)]


def _is_one_column(sample: str, dialect: _Dialect) -> bool:
    """Under a lone name, the delimiter is a part of the values: rare, or inside numbers or prose."""
    rows = _sample_rows(sample, dialect)
    if not rows or len(rows[0]) > 1:
        return False
    split = [row for row in rows if len(row) > 1]
    if matches(pa.array([dialect.delimiter.join(row) for row in split], pa.string()), ANY_NUMBER).all():
        return True
    is_prose = dialect.delimiter in "，；" or sample.count(dialect.delimiter) == sample.count(", ")
    if is_prose and not (
        _has_number(split[len(split) // 2]) or max(map(len, split)) == min(map(len, split)) > 2
    ):
        return True
    first = rows.index(split[0])
    table = [row for row in rows[first : first + 3] if len(row) == len(split[0])]
    ends_sample = rows[first:] == table and (len(table) > 1 or len(table[0]) > 3)
    return len(split) < len(rows) / 2 and len(table) < 3 and not ends_sample


def _is_spaced(sample: str, dialect: _Dialect) -> bool:
    """Every row has as many words, and they are too many, or too numeric, to be one name each."""
    rows = _sample_rows(sample, dialect)[: -1 if len(sample) > _SAMPLE_CHARACTERS else None]
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or len(rows[0]) < 2 or widths.pop() - len(rows[0]) not in (0, 1):
        return False
    if matches(pa.array([" ".join(rows[-1])]), ANY_DATE).all():
        return False
    are_chinese = all(len(name) > 1 and not name.isascii() for name in rows[0])  # one name has no spaces
    return len(rows[0]) > 3 or are_chinese or _has_number(rows[-1])


def _has_number(row: list[str]) -> bool:
    return bool(matches(pa.array([cell.strip() for cell in row]), ANY_NUMBER).any())


def _grid(text: Text, dialect: _Dialect, task: Task) -> Grid:
    widths = list(islice(_widths(text, dialect, task), _SAMPLE_ROWS))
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


def _widths(text: Text, dialect: _Dialect, task: Task) -> Iterator[int]:
    with text.lines() as lines:
        for row in dialect.rows(lines):
            task.check()
            yield len(row)


def _columns(text: Text, dialect: _Dialect, width: int, piece_bytes: int, task: Task) -> list[Cells]:
    check_shape(0, width)
    if width > _CHEAP_WIDTH:
        check_shape(sum(piece.count(b"\n") for piece, _done in text.pieces(_PIECE_BYTES)), width)

    def parse(piece: tuple[bytes, float]) -> tuple[list[Any], float]:
        return _parsed(piece[0], dialect, width), piece[1]

    chunks: list[list[Any]] = [[] for _column in range(width)]
    height = 0
    # A full row leads each piece, or the parser would take a long first row's extra fields for an index.
    full_row = dialect.delimiter.join("\x1e" * width) + "\n"
    pieces = text.pieces(max(piece_bytes, width * 2_000), dialect.quote, full_row)
    for columns, done in side_by_side(parse, pieces):
        task.report(done, _("Reading rows"))
        height += len(columns[0])
        check_shape(height, width)
        for found, cells in zip(chunks, columns, strict=True):
            found.extend(cells.chunks)
    return [Cells(pa.chunked_array(found, pa.string())) for found in chunks]


def _parsed(piece: bytes, dialect: _Dialect, width: int) -> list[Any]:
    if b"\0" in piece:  # the parser would cut the cell short
        raise not_a_table()
    delimiter = dialect.delimiter
    if delimiter == " ":
        piece = piece.replace(_WIDE_SPACE.encode(), b" ")
    elif not delimiter.isascii():  # the parser takes only a delimiter of one byte
        piece, delimiter = piece.replace(delimiter.encode(), _UNUSED.encode()), _UNUSED
    frame = pd.read_csv(
        io.BytesIO(piece),
        sep=r"\s+" if delimiter == " " else delimiter,
        quotechar=dialect.quote or '"',
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=b" " in piece and f"{delimiter} ".encode() in piece,  # it slows the parser
        header=None,
        names=list(range(width)),
        dtype=pd.ArrowDtype(pa.string()),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
    )
    arrays = (pa.array(column.array) for _name, column in frame.items())
    chunked = (each if isinstance(each, pa.ChunkedArray) else pa.chunked_array([each]) for each in arrays)
    columns = [cells.slice(1) for cells in chunked]
    if delimiter != dialect.delimiter:
        return [pc.replace_substring(cells, delimiter, dialect.delimiter) for cells in columns]
    return columns


def _may_have_swallowed_rows(cells: Cells, dialect: _Dialect, width: int) -> bool:
    """A quote left open runs on to the next one, and makes one cell of the rows between."""
    for chunk in cells.text.chunks:
        if np.frombuffer(chunk.buffers()[2] or b"", np.uint8).min(initial=255) <= ord("\r"):
            broken = chunk.filter(pc.match_substring_regex(chunk, r"[\r\n]"))
            if len(broken) and pc.max(pc.count_substring(broken, dialect.delimiter)).as_py() >= width - 1:
                return True
    return False


def _check_quotes(text: Text, dialect: _Dialect, task: Task) -> None:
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
