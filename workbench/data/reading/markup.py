"""HTML tables and Excel 2003 XML, which web sites export under the name .xls."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from workbench.data.reading.grid import Grid, Merge, columns_of
from workbench.data.reading.limits import MOST_MARKUP_CELLS, check_shape
from workbench.data.reading.notes import Account
from workbench.data.reading.sheets import named_sheet, tell_sheet
from workbench.data.reading.text import Text
from workbench.errors import WorkbenchError
from workbench.language import _

_START = re.compile(
    r"\s*<(!doctype|!--|\?xml|(html|head|meta|body|table|style|div|form|link)[\s>]|[^\n]*>\s*<table[\s>])",
    re.IGNORECASE,
)
_BREAK = "\0"


@dataclass(eq=False)
class _Table:
    name: str
    rows: list[dict[int, str]] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    covered_until: dict[int, int] = field(default_factory=dict)
    """For each column, the last row that a cell above reaches down to."""
    width: int = 0
    column: int = 0
    cell: tuple[int, list[str]] | None = None
    tags: set[str] = field(default_factory=set)

    @property
    def is_only_heading(self) -> bool:
        return self.tags == {"th"}

    def open_row(self, number: int = 0) -> None:
        self.close_cell()
        height = max(number, len(self.rows) + 1)
        check_shape(height, max(self.width, 1), MOST_MARKUP_CELLS)
        self.rows.extend({} for _row in range(height - len(self.rows)))
        self.column = 0

    def open_cell(self, number: int, across: int, down: int) -> None:
        self.close_cell()
        if not self.rows:
            self.open_row()
        row, column = len(self.rows) - 1, max(self.column, number - 1)
        while self.covered_until.get(column, -1) >= row:
            column += 1
        self.column, self.width = column + across, max(self.width, column + 1)
        check_shape(len(self.rows), self.column, MOST_MARKUP_CELLS)
        if across > 1 or down > 1:
            self.merges.append(Merge(row, column, row + down - 1, self.column - 1))
            self.covered_until |= dict.fromkeys(range(column, self.column), row + down - 1)
        self.cell = (column, [])

    def close_cell(self) -> None:
        if self.cell:
            column, pieces = self.cell
            self.rows[-1][column] = re.sub(r"[ \t]*[\r\n]\s*", " ", "".join(pieces)).replace(_BREAK, "\n")
        self.cell = None


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[_Table] = []
        self._open: list[_Table] = []
        self._sheet_name = ""
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.removeprefix("ss:")
        given = {name.removeprefix("ss:"): value or "" for name, value in attrs}

        def count(name: str) -> int:
            return int(given[name]) if re.fullmatch(r"[0-9]{1,9}", given.get(name, "")) else 0

        if tag == "worksheet":
            self._sheet_name = given.get("name", "")
        elif tag == "table":
            # A page whose records scroll keeps their names in a table of its own, just before them.
            if not (self.tables and self.tables[-1].is_only_heading and self.tables[-1] not in self._open):
                self.tables.append(_Table(self._sheet_name or str(len(self.tables) + 1)))
            self._open.append(self.tables[-1])
        elif tag in ("script", "style", "comment"):
            self._hidden = True
        elif self._open and tag in ("tr", "row"):
            self._open[-1].open_row(count("index"))
        elif self._open and tag in ("td", "th", "cell"):
            self._open[-1].tags.add(tag)
            across = max(count("colspan"), count("mergeacross") + 1)
            self._open[-1].open_cell(count("index"), across, max(count("rowspan"), count("mergedown") + 1))
        elif tag in ("br", "p", "div"):
            self.handle_data(_BREAK)

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in ("script", "style", "comment"):
            self._hidden = False
        elif self._open and tag in ("td", "th", "cell", "tr", "row", "table"):
            self._open[-1].close_cell()
            if tag == "table":
                self._open.pop()

    def handle_data(self, data: str) -> None:
        if self._open and not self._hidden and (cell := self._open[-1].cell):
            cell[1].append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))


def is_markup(text: Text) -> bool:
    with text.lines() as lines:
        return bool(_START.match(lines.read(1000)))


def markup_grid(text: Text, account: Account) -> Grid:
    parser, size = _Parser(), len(text)
    with text.lines() as lines:
        while block := lines.read(2**16):
            account.task.report(0.8 * lines.buffer.tell() / size, _("Reading rows"))
            parser.feed(block)
    parser.close()
    for table in parser.tables:
        table.close_cell()
    tables = {table.name: table for table in parser.tables if table.width}
    if not tables:
        raise WorkbenchError(_("It is a web page or XML file with no table. Save the data as .xlsx or .csv."))
    names = list(tables)
    largest = max(names, key=lambda name: len(tables[name].rows) * tables[name].width)
    table = tables[named_sheet(names, account) or largest]
    tell_sheet(table.name, account)
    rows = ([row.get(column) for column in range(table.width)] for row in table.rows)
    return Grid(columns_of(rows, len(table.rows), table.width, account.task.part(0.8, 1)), table.merges)
