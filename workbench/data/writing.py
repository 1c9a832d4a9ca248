"""Tables as Excel, CSV and Parquet files, in which users' text stays text."""

from __future__ import annotations

import codecs
import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from workbench.data.fields import Storage
from workbench.data.profile import storage_of
from workbench.data.values import label
from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.language import _
from workbench.libraries import pa, pc, pd
from workbench.task import Task

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767

FORMULA_START = r"^\s*[=+\-@＝＋－＠]"
_HARMLESS = r"^(-+|[+-]?[0-9]*\.?[0-9]*)$"
# What XML cannot hold, and text that Excel would take for its escape of that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_EXCEL_DIGITS = 15


def write_table(frame: pd.DataFrame, path: Path, task: Task | None = None) -> None:
    """Write in the format that the name's ending asks for. A failure leaves the previous file whole."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise unknown_format(path)
    columns = [_arrow(column) for _name, column in frame.items()]
    with replacing(path) as draft:
        write(pa.table(columns, names=[str(name) for name in frame.columns]), draft, task or Task())


def unknown_format(path: Path) -> WorkbenchError:
    message = _("Cannot tell which format {name} should have. End its name with .xlsx, .csv or .parquet.")
    return WorkbenchError(message.format(name=path.name))


def check_destination(path: Path, sources: Iterable[Path], may_replace: bool) -> None:
    """Refuse to write over a source file under any of its names, or over another file without leave."""
    exists = os.path.exists(path)  # noqa: PTH110 (unlike Path.exists, it never raises)
    for source in sources:
        if os.path.realpath(source) == os.path.realpath(path) or (
            exists and source.exists() and path.samefile(source)
        ):
            message = _("{path} is a file that is being read, so it is never replaced. Choose another name.")
            raise WorkbenchError(message.format(path=path))
    if exists and not may_replace:
        message = _(
            "{path} already exists. Choose another name, "
            "or agree to replace it (on the command line, with --force)."
        )
        raise WorkbenchError(message.format(path=path))


def _arrow(column: pd.Series) -> Any:
    try:
        cells = pa.array(column, from_pandas=True)
    except pa.ArrowException:  # numbers and text in one column
        return pa.array(column.astype(object).map(label, na_action="ignore"), pa.string(), from_pandas=True)
    if pa.types.is_timestamp(cells.type) and storage_of(column) is Storage.DATE:
        return cells.cast(pa.date32())
    return cells


def _slices(table: Any, cells: int, task: Task) -> Iterator[Any]:
    rows = max(cells // max(table.num_columns, 1), 1)
    for start in range(0, table.num_rows, rows):
        task.report(start / table.num_rows, _("Writing"))
        yield table.slice(start, rows)


def _decoded(cells: Any) -> Any:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def _is_text(cells: Any) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def _write_parquet(table: Any, path: Path, task: Task) -> None:
    import pyarrow.parquet

    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, table.schema) as writer:
        for part in _slices(table, 2_000_000, task):
            writer.write_table(part)


def _write_csv(table: Any, path: Path, task: Task) -> None:
    import pyarrow.csv

    names = _csv_cells(pa.array(table.column_names, pa.string())).to_pylist()
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel assumes the system's code page
        pyarrow.csv.write_csv(pa.table([pa.array([], pa.string())] * len(names), names=names), file)
        for part in _slices(table, 500_000, task):
            safe = pa.table([_csv_cells(cells.combine_chunks()) for cells in part.columns], names=names)
            pyarrow.csv.write_csv(safe, file, pyarrow.csv.WriteOptions(include_header=False))


def _csv_cells(cells: Any) -> Any:
    if pa.types.is_dictionary(cells.type):
        return _csv_cells(cells.dictionary).take(cells.indices)
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
    if not _is_text(cells):
        return cells
    risky = pc.match_substring_regex(cells, FORMULA_START)
    if not pc.any(risky).as_py():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _write_xlsx(table: Any, path: Path, task: Task) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    _check_fits_sheet(table)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Data")
    sheet.freeze_panes = "A2"
    for number, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True), 1):
        shown = [name, *map(str, cells.slice(0, 100).drop_null().to_pylist())]
        widest = max(len(text.encode("gb18030", "replace")) for text in shown)  # a Chinese character is two
        sheet.column_dimensions[get_column_letter(number)].width = min(max(widest + 2, 9), 50)

    def stored(value: Any) -> Any:
        value = _excel_value(value)
        is_risky = isinstance(value, str) and (value.startswith(("=", "#")) or _NEEDS_ESCAPE.search(value))
        return excel_cell(sheet, value) if is_risky or _is_long(value) else value

    names = [excel_cell(sheet, name) for name in table.column_names]
    for cell in names:
        cell.font = Font(bold=True)
    with _StoppableFile(path, task) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        try:
            sheet.append(names)
            for part in _slices(table, 5_000, task):
                for row in zip(*(_decoded(cells).to_pylist() for cells in part.columns), strict=True):
                    sheet.append([stored(value) for value in row])
        finally:
            sheet.close()
        ExcelWriter(workbook, archive).save()


class _StoppableFile(io.BufferedWriter):
    """Packing a large sheet is one long call, which only its writes can interrupt."""

    def __init__(self, path: Path, task: Task) -> None:
        super().__init__(io.FileIO(path, "w"))
        self._task = task

    def write(self, data: Any) -> int:
        self._task.check()
        return super().write(data)


def excel_cell(sheet: Any, value: Any) -> Any:
    """A cell for a write-only sheet, in which text stays text and a number keeps every digit."""
    from openpyxl.cell import WriteOnlyCell

    value = _excel_value(value)
    if not isinstance(value, str) and not _is_long(value):
        return WriteOnlyCell(sheet, value)
    cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)))
    cell.data_type = "s" if isinstance(value, str) else "n"
    return cell


def _is_long(value: Any) -> bool:
    """Whether openpyxl would drop a digit."""
    return isinstance(value, float) and float(f"{value:.16g}") != value


def _excel_value(value: Any) -> Any:
    """The value, or its text if a cell cannot hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, int) and abs(value) >= 10**_EXCEL_DIGITS:
        return str(value)
    if getattr(value, "year", 1900) < 1900 or (isinstance(value, datetime) and value.tzinfo):
        return label(value)
    return value


def _check_fits_sheet(table: Any) -> None:
    if table.num_rows >= SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        message = _(
            "The table has {rows:,} records and {columns:,} fields, but an Excel sheet holds at most "
            "{most_rows:,} and {most_columns:,}. Write a .csv or .parquet file instead."
        )
        raise WorkbenchError(
            message.format(
                rows=table.num_rows,
                columns=table.num_columns,
                most_rows=SHEET_ROWS - 1,
                most_columns=SHEET_COLUMNS,
            )
        )
    for name, cells in zip(table.column_names, map(_decoded, table.columns), strict=True):
        if _is_text(cells) and (pc.max(pc.utf8_length(cells)).as_py() or 0) > CELL_CHARACTERS:
            message = _(
                "The field “{name}” has a text longer than the {most:,} characters that an Excel cell holds. "
                "Write a .csv or .parquet file instead."
            )
            raise WorkbenchError(message.format(name=name, most=CELL_CHARACTERS))


_WRITERS = {".xlsx": _write_xlsx, ".csv": _write_csv, ".parquet": _write_parquet}
