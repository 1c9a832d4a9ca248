"""Delimited text as a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.reading.encoding import Text, not_a_table
from workbench.data.reading.grid import Cells, Grid, matches
from workbench.data.reading.limits import check_shape
from workbench.data.reading.notes import Account, Fix
from workbench.data.reading.numbers import ANY_NUMBER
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
    "none": N_("None: one field"),
}

_UNUSED = "\x1f"
_CHARACTERS = {"tab": "\t", "\\t": "\t", "space": " ", "none": _UNUSED, "comma": ",", "semicolon": ";"}
_QUOTES = {"double": '"', "single": "'", "none": ""}
_CANDIDATES = ",\t;|，"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 6_000, 1_000
_CELLS_AT_ONCE = 1_000_000
_CHEAP_WIDTH = 50  # wider files have their lines counted first, to be refused early

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str

    def rows(self, lines: Any, strict: bool = False) -> Any:
        if self.delimiter == " ":
            lines = (line.strip(" ").replace("\t", " ") for line in lines)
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
    if "\0" in sample:
        raise not_a_table()
    hint = _HINT.match(sample)
    if hint:  # blanked, so that rows keep their numbers
        text = Text(text.data.replace(hint[0].encode(text.codec), b"", 1), text.codec)
    dialect = _dialect(sample, hint[1] if hint else None, account)
    if dialect.delimiter.isascii():
        return _grid(text, dialect, account.task)
    # The parser takes only a delimiter of one byte.
    swapped = Text(text.lines().read().replace(dialect.delimiter, _UNUSED).encode(), "utf-8")
    grid = _grid(swapped, replace(dialect, delimiter=_UNUSED), account.task)
    columns = [Cells(pc.replace_substring(cells.text, _UNUSED, dialect.delimiter)) for cells in grid.columns]
    return replace(grid, columns=columns, delimiter=dialect.delimiter)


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
    if not delimiter and name not in (",", "tab"):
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
    """Under a lone name, the delimiter is a part of the values: rare, or inside numbers."""
    rows = _sample_rows(sample, dialect)
    if not rows or len(rows[0]) > 1:
        return False
    split = [row for row in rows if len(row) > 1]
    if matches(pa.array([dialect.delimiter.join(row) for row in split], pa.string()), ANY_NUMBER).all():
        return True
    first = rows.index(split[0])
    table = [row for row in rows[first : first + 3] if len(row) == len(split[0])]
    return len(split) < len(rows) / 2 and len(table) < 3


def _is_spaced(sample: str, dialect: _Dialect) -> bool:
    rows = (
        _sample_rows(sample, dialect)[:-1]
        if len(sample) > _SAMPLE_CHARACTERS
        else _sample_rows(sample, dialect)
    )
    if len(rows) < 2 or len(rows[0]) < 2 or {len(row) for row in rows[1:]} - {len(rows[0]), len(rows[0]) + 1}:
        return False
    if len({len(row) for row in rows[1:]}) > 1:
        return False
    return len(rows[0]) > 3 or bool(matches(pa.array(rows[-1]), ANY_NUMBER).any())


def _grid(text: Text, dialect: _Dialect, task: Task) -> Grid:
    widths = [len(row) for row in islice(dialect.rows(text.lines()), _SAMPLE_ROWS)]
    if not any(widths):
        widths = [len(row) for row in _all_rows(text, dialect, task)]
        if not any(widths):
            return Grid([])
    try:
        columns = _columns(text, dialect, max(widths), task)
    except pd.errors.ParserError:  # a later row is longer, or a quote is never closed
        width = max(len(row) for row in _all_rows(text, dialect, task))
        try:
            columns = _columns(text, dialect, width, task)
        except pd.errors.ParserError:
            _check_quotes(text, dialect, task)
            raise not_a_table() from None
    usual = Counter(filter(None, widths)).most_common(1)[0][0]
    if (
        dialect.quote
        and dialect.quote.encode() in text.data
        and _may_have_swallowed_rows(columns, dialect, usual)
    ):
        _check_quotes(text, dialect, task)
    return Grid(columns, delimiter=dialect.delimiter, widths=widths)


def _columns(text: Text, dialect: _Dialect, width: int, task: Task) -> list[Cells]:
    check_shape(0, width)
    if width > _CHEAP_WIDTH:
        check_shape(_count_lines(text.data), width)
    stream, height = text.stream(), 0
    chunks: list[list[Any]] = [[] for _column in range(width)]
    with pd.read_csv(
        stream,
        encoding=text.codec,
        sep=r"\s+" if dialect.delimiter == " " else dialect.delimiter,
        quotechar=dialect.quote or '"',
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        header=None,
        names=list(range(width)),
        dtype=pd.ArrowDtype(pa.string()),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
        chunksize=max(_CELLS_AT_ONCE // width, 500),
    ) as parts:
        for part in parts:
            task.report(stream.tell() / len(text.data), _("Reading rows"))
            height += len(part)
            check_shape(height, width)
            for found, (_name, column) in zip(chunks, part.items(), strict=True):
                cells = pa.array(column.array)
                found.extend(cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells])
    return [Cells(pa.chunked_array(found, pa.string())) for found in chunks]


def _count_lines(data: bytes, step: int = 2**24) -> int:
    return sum(data.count(b"\n", start, start + step) for start in range(0, len(data), step))


def _all_rows(text: Text, dialect: _Dialect, task: Task) -> Iterator[list[str]]:
    for row in dialect.rows(text.lines()):
        task.check()
        yield row


def _may_have_swallowed_rows(columns: list[Cells], dialect: _Dialect, width: int) -> bool:
    """A quote left open runs on to the next one, and makes one cell of the rows between."""
    for cells in columns:
        for chunk in cells.text.chunks:
            raw = (chunk.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
            if b"\n" in raw or b"\r" in raw:
                broken = chunk.filter(pc.match_substring_regex(chunk, r"[\r\n]"))
                if (pc.max(pc.count_substring(broken, dialect.delimiter)).as_py() or 0) >= width - 1:
                    return True
    return False


def _check_quotes(text: Text, dialect: _Dialect, task: Task) -> None:
    rows, line = dialect.rows(text.lines(), strict=True), 0
    try:
        for _row in rows:
            task.check()
            line = rows.line_num
    except csv.Error:
        message = _(
            "A quotation mark on line {line} is not closed, so the rows after it cannot be told apart. "
            "Correct the line, or set Quotes to None."
        )
        raise WorkbenchError(message.format(line=line + 1)) from None
