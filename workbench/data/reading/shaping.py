"""From a grid to a data frame: the rules that every format without stored types goes through."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.reading.columns import Column
from workbench.data.reading.decimals import file_decimals
from workbench.data.reading.grid import Cells, Grid
from workbench.data.reading.header import Header, find_header, unique_names
from workbench.data.reading.notes import Account, Fix, Note, quoted
from workbench.data.reading.records import find_records
from workbench.data.values import Positions
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.threads import side_by_side

_MOST_BATCHES = 50  # a job for each of thousands of short columns would cost more than the columns do


def frame_of(grid: Grid, account: Account) -> pd.DataFrame:
    """Its index says where each record stands in the grid."""
    filled_rows = grid.filled_rows()
    if not len(filled_rows):
        raise empty()
    header = find_header(grid, filled_rows, account)
    rows = find_records(grid, header, filled_rows, account)
    if not len(rows):
        message = _("It has field names in row {row}, but no data under them. Check the sheet and the rows.")
        raise WorkbenchError(message.format(row=header.top + 1))
    names = _checked_names(grid, header, rows, account)
    kept = [at for at, cells in enumerate(grid.columns) if names[at] or cells.take(rows).filled().any()]
    names = unique_names([names[at] for at in kept], account)
    if len(kept) == 1:
        rows = _with_blanks(rows, filled_rows)
    decimals = file_decimals(grid, [grid.columns[at] for at in kept], rows, account)
    sources = _merged_sources(grid, rows, dict(zip(kept, names, strict=True)), account)

    def convert(position: int, own: Account) -> Any:
        at = kept[position]
        cells = grid.columns[at].repeated(sources[at]) if at in sources else grid.columns[at].take(rows)
        return Column(names[position], cells, rows, decimals, own, grid.day_zero).values()

    frame = converted(names, convert, account)
    frame.index = pd.Index(rows)
    return frame


def empty() -> WorkbenchError:
    return WorkbenchError(_("It is empty: there is no data to read. Choose another file or sheet."))


def converted(names: Sequence[str], convert: Callable[[int, Account], Any], account: Account) -> pd.DataFrame:
    """Convert the columns side by side, and keep their notes in the columns' order."""
    options = account.options
    if unknown := {*options.as_text, *options.as_number, *options.as_date, *options.merge_case} - set(names):
        message = _("The settings name {names}, but there is no such field.")
        account.warn(message.format(names=quoted(sorted(unknown))))

    def convert_all(batch: range) -> tuple[dict[str, Any], list[Note]]:
        own = replace(account, notes=[])
        return {names[position]: convert(position, own) for position in batch}, own.notes

    columns: dict[str, Any] = {}
    size = len(names) // _MOST_BATCHES + 1
    batches = (range(len(names))[start : start + size] for start in range(0, len(names), size))
    for values, notes in side_by_side(convert_all, batches):
        account.task.report(len(columns) / len(names), _("Finding each field's type"))
        account.notes.extend(notes)
        columns |= values
    return pd.DataFrame(columns, copy=False)


def _checked_names(grid: Grid, header: Header, rows: Positions, account: Account) -> list[str]:
    """In delimited text, a record with more fields than there are names has shifted cells."""
    if header.top >= len(grid.widths):
        return header.names
    width = max(grid.widths[header.top : max(header.end, header.top + 1)])
    extra = np.zeros(len(rows), bool)
    for cells in grid.columns[width:]:
        extra |= cells.take(rows).filled()
    if not extra.any():
        return header.names
    sampled = {grid.widths[row] for row in rows[:1000] if row < len(grid.widths)}
    if (
        sampled == {width + 1} == {len(grid.columns)}
        and extra.mean() > 0.5
        and _are_row_names(grid.columns[0].take(rows))
    ):
        account.guessed(
            _("The names are one short, so the first column was taken to hold the rows' own names.")
        )
        return ["", *header.names[:-1]]
    message = _(
        "Line {line} has more fields than the {count} of line {first}. "
        "Put quotation marks around any value that holds the delimiter, "
        "or choose another delimiter or first row."
    )
    raise WorkbenchError(
        message.format(line=grid.line(int(rows[extra.argmax()])), count=width, first=grid.line(header.top))
    )


def _are_row_names(cells: Cells) -> bool:
    """As R writes them."""
    return len(cells.text.unique()) == len(cells) and cells.text.null_count == 0


def _with_blanks(rows: Positions, filled_rows: Positions) -> Positions:
    """In a table of one column, a blank row is a missing value, unless every other row is blank."""
    if (np.diff(rows) > 1).all():
        return rows
    return np.union1d(rows, np.setdiff1d(np.arange(rows[0], rows[-1]), filled_rows))


def _merged_sources(
    grid: Grid, rows: Positions, names: dict[int, str], account: Account
) -> dict[int, Positions]:
    """For each column with cells that span several records: the row that has each record's value."""
    sources: dict[int, Positions] = {}
    if grid.merges:
        account.used["fill_merged"] = account.options.fill_merged
    for merge in grid.merges if account.options.fill_merged else ():
        if merge.bottom > merge.top >= rows[0] and merge.left in names and merge.top < rows[-1]:
            if merge.left not in sources:
                sources[merge.left] = rows.copy()
            first, end = np.searchsorted(rows, [merge.top, merge.bottom + 1])
            sources[merge.left][first:end] = merge.top
    if sources:
        message = _("In {names}, a merged cell's value was given to each record that it spans.")
        fix = Fix(_("Only to the first"), "fill_merged", False)
        account.guessed(message.format(names=quoted(names[at] for at in sorted(sources))), fix)
    return sources
