"""What a workbook shows but calamine does not tell: padding zeros, its day zero, an .ods sheet's shape."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.reading.grid import DAY_ZERO, MAC_DAY_ZERO, Cells, Merge

_SAMPLED_ROWS = 200
_ZEROS = re.compile(r"(00+)(_.|;.*)?")
# Quick looks, so that only a workbook that has such a format is opened a second time.
_IN_XLSX = re.compile(rb'formatCode="00+["_;]')
_IN_XLS = re.compile(rb"\x1e\x04.{6}(\x0000|\x010\x000\x00)", re.DOTALL)
_MAC_IN_XLSX = re.compile(rb'date1904="(1|true)"')
_MAC_IN_XLS = b"\x22\x00\x02\x00\x01\x00"
_ODS_ROW = re.compile(r"<table:table-row\b([^>]*)>")
_ODS_REPEATS = re.compile(r'columns-repeated="([0-9]{1,9})"')
_ODS_CELL = re.compile(r"<table:(?:covered-)?table-cell\b([^>]*)>(?:\s*<text:p>(\d+)<)?")


def padded_columns(data: bytes, sheet: str) -> dict[int, int]:
    """The sheet's columns whose first numbers are shown like 000123, each with its count of digits."""
    formats: dict[int, set[str]] = {}
    with suppress(Exception):  # these libraries refuse some files whose values calamine has read
        for column, code in _number_formats(data, sheet):
            formats.setdefault(column, set()).add(code)
    widths = {
        column: {len(zeros[1]) for code in codes if (zeros := _ZEROS.fullmatch(code))}
        for column, codes in formats.items()
    }
    return {column: found.pop() for column, found in widths.items() if len(found) == 1}


def padded(cells: Cells, digits: int) -> Cells:
    """The numbers as the sheet shows them, unless that would round one."""
    if cells.numbers is None or (np.nan_to_num(cells.numbers) % 1).any() or (cells.numbers < 0).any():
        return cells
    shown = pc.utf8_lpad(cells.written(), digits, "0")
    return Cells(pc.if_else(pa.array(np.isnan(cells.numbers)), cells.text, shown))


def day_zero(data: bytes) -> str:
    if data.startswith(b"PK"):
        return MAC_DAY_ZERO if _MAC_IN_XLSX.search(part(data, "xl/workbook.xml")) else DAY_ZERO
    with suppress(Exception):  # as above
        if _MAC_IN_XLS in data and _xls_book(data).datemode:
            return MAC_DAY_ZERO
    return DAY_ZERO


def ods_merges(data: bytes, sheet: str) -> Iterator[Merge]:
    for row, cells in _ods_rows(_ods_sheet(data, sheet)):
        if "-spanned=" in cells:
            for column, cell in _ods_cells(cells):
                down, across = _count(cell[1], "rows-spanned"), _count(cell[1], "columns-spanned")
                if down > 1 or across > 1:
                    yield Merge(row, column, row + down - 1, column + across - 1)


def ods_corners(content: bytes) -> Iterator[tuple[int, int]]:
    """For each sheet, how many rows and columns there are up to its last value."""
    for table in _ods_tables(content):
        height = width = 0
        for row, cells in _ods_rows(table):
            if (last := cells.rfind("office:value-type")) >= 0:
                repeats = [int(count) - 1 for count in _ODS_REPEATS.findall(cells, 0, last)]
                before = cells.count("<table:table-cell", 0, last) + cells.count("<table:covered-", 0, last)
                height, width = row + 1, max(width, before + sum(repeats))
        yield height, width


def _number_formats(data: bytes, sheet: str) -> Iterator[tuple[int, str]]:
    """The column and format of the numbers in the first rows."""
    if not data.startswith(b"PK"):
        return _xls_formats(data, sheet) if _IN_XLS.search(data, 0, 2**20) else iter(())
    if _IN_XLSX.search(part(data, "xl/styles.xml")):
        return _xlsx_formats(data, sheet)
    return _ods_formats(data, sheet)


def _xlsx_formats(data: bytes, sheet: str) -> Iterator[tuple[int, str]]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    book[sheet].reset_dimensions()
    for row in book[sheet].iter_rows(max_row=_SAMPLED_ROWS):
        yield from ((cell.column - 1, cell.number_format) for cell in row if type(cell.value) in (int, float))


def _xls_book(data: bytes) -> Any:
    import xlrd

    return xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())


def _xls_formats(data: bytes, sheet: str) -> Iterator[tuple[int, str]]:
    import xlrd

    book = _xls_book(data)
    cells = book.sheet_by_name(sheet)
    for row in range(min(cells.nrows, _SAMPLED_ROWS)):
        for column, cell in enumerate(cells.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                yield column, book.format_map[book.xf_list[cell.xf_index].format_key].format_str


def _ods_formats(data: bytes, sheet: str) -> Iterator[tuple[int, str]]:
    """An .ods file keeps the text that each cell shows."""
    for row, cells in _ods_rows(_ods_sheet(data, sheet)):
        if row >= _SAMPLED_ROWS:
            return
        for column, cell in _ods_cells(cells):
            if 'office:value-type="float"' in cell[1] and (cell[2] or "").startswith("0"):
                yield column, "0" * len(cell[2])


def _ods_tables(content: bytes) -> list[str]:
    return content.decode(errors="replace").split("<table:table ")[1:]


def _ods_sheet(data: bytes, sheet: str) -> str:
    for table in _ods_tables(part(data, "content.xml")):
        if (name := re.search(r'table:name="([^"]*)"', table)) and html.unescape(name[1]) == sheet:
            return table
    return ""


def _ods_rows(table: str) -> Iterator[tuple[int, str]]:
    row, parts = 0, _ODS_ROW.split(table)
    for attributes, cells in zip(parts[1::2], parts[2::2], strict=True):
        yield row, cells
        row += _count(attributes, "rows-repeated")


def _ods_cells(cells: str) -> Iterator[tuple[int, re.Match[str]]]:
    column = 0
    for cell in _ODS_CELL.finditer(cells):
        yield column, cell
        column += _count(cell[1], "columns-repeated")


def _count(attributes: str, name: str) -> int:
    found = re.search(rf'table:number-{name}="([0-9]{{1,9}})"', attributes)
    return int(found[1]) if found else 1


def part(data: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(name) if name in archive.namelist() else b""
