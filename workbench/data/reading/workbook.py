"""Excel and OpenDocument workbooks as a grid."""

import io
import re

import python_calamine as calamine

from workbench.data.reading import limits
from workbench.data.reading.appearance import day_zero, ods_merges, padded, padded_columns
from workbench.data.reading.grid import Grid, Merge, columns_of
from workbench.data.reading.notes import Account
from workbench.data.reading.sheets import named_sheet, tell_sheet
from workbench.data.reading.survey import check_archive, check_sheet
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.task import Cancelled

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_COVER_NAME = re.compile(
    r"说明|說明|封面|目录|目錄|字典"
    r"|^(read ?me|notes?|cover|contents|instructions|about|info|metadata|codebook)$",
    re.IGNORECASE,
)
_LONGEST_COVER = 30
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def workbook_grid(data: bytes, account: Account) -> Grid:
    if data.startswith(COMPOUND) and _ENCRYPTED in data:
        raise _locked()
    account.task.report(0.0, _("Opening the workbook"))
    try:
        if data.startswith(ZIP):
            check_archive(data)
        # From a buffer, so that the contents decide the format, not the name.
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            return _chosen_grid(workbook, data, account)
    except calamine.PasswordError:
        raise _locked() from None
    except (WorkbenchError, Cancelled, MemoryError):
        raise
    except BaseException as error:  # zip, XML and date errors of many types, and Rust's panics
        if "limit exceeded" in str(error):
            raise limits.too_many_cells(limits.MOST_SHEET_CELLS) from None
        raise _damaged() from error


def _chosen_grid(workbook: calamine.CalamineWorkbook, data: bytes, account: Account) -> Grid:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted := named_sheet(names, account):
        candidates = [wanted]
    else:
        sheets.sort(
            key=lambda sheet: (
                sheet.visible != calamine.SheetVisibleEnum.Visible,
                bool(_COVER_NAME.search(sheet.name)),
            )
        )
        candidates = [sheet.name for sheet in sheets]
    chosen = None
    for name in candidates:
        account.task.check()
        sheet, merges = _loaded(workbook, data, name)
        is_table = sheet.height > 1 and (sheet.width > 1 or sheet.height > _LONGEST_COVER)
        if is_table or chosen is None or (chosen[0].height < 2 <= sheet.height):
            chosen = sheet, merges
        if is_table:
            break
    if chosen is None:
        return Grid([])
    sheet, merges = chosen
    tell_sheet(sheet.name, account)
    if not (sheet.start and sheet.end):
        return Grid([])
    height, left = sheet.end[0] + 1, sheet.start[1]
    limits.check_shape(height, sheet.width, limits.MOST_SHEET_CELLS)
    # The rows start at the top of the sheet, but at its first used column.
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    columns = columns_of(rows, height, sheet.width, account.task.part(0.6, 1.0))
    for column, digits in padded_columns(data, sheet.name).items():
        if 0 <= column - left < len(columns):
            columns[column - left] = padded(columns[column - left], digits)
    shifted = (merge._replace(left=merge.left - left, right=merge.right - left) for merge in merges)
    return Grid(columns, [merge for merge in shifted if merge.left >= 0], day_zero=day_zero(data))


def _loaded(
    workbook: calamine.CalamineWorkbook, data: bytes, name: str
) -> tuple[calamine.CalamineSheet, list[Merge]]:
    if data.startswith(ZIP) and not check_sheet(data, name):
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False), list(ods_merges(data, name))
    return sheet, [Merge(*first, *last) for first, last in sheet.merged_cell_ranges]


def _locked() -> WorkbenchError:
    return WorkbenchError(_("It is protected by a password. Open it in Excel and save a copy without one."))


def _damaged() -> WorkbenchError:
    return WorkbenchError(
        _(
            "It is damaged, protected by a password, or not a workbook. "
            "If Excel opens it, save it again as .xlsx."
        )
    )
